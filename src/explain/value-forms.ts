// The forms that a value can have, as filters on it, and the function that converts it to another.
import { parseFilter } from '../filter/parse.js';
import type { Condition, Filter } from '../filter/tree.js';
import { numberOf } from '../value/number.js';
import { parseTime } from '../value/time.js';
import type { Reached } from '../value/values-at.js';
import { parseVersion } from '../value/version.js';
import { readNumber, readTime } from '../value/written.js';
import { UTC } from '../value/zone.js';

// Each is a range that only one form can be in, so the language itself says what it can read.
const NUMBER = '($ >= 0 or $ < 0)';
const TIME = '$ >= date(0001-01-01)';
const TEXT = '$ >= ""';
const VERSION = '(size(split($, ".")) > 1 and version($) exists)';
const WRITTEN_TIME = '(time($, dmy) exists or time($, mdy) exists)';
/** Digits after a leading zero are a code, which sorts well as text. */
const WRITTEN_NUMBER = '(number($) exists and not ($ >= "0" and $ < "1"))';

const FORMS = {
  number: NUMBER,
  time: TIME,
  text: TEXT,
  numberOrTime: `${NUMBER} or ${TIME}`,
  /** Empty text and `{}` are no value, so nothing is lost with them. */
  blank: '$ == "" or $ not exists',
  scalar: `${TEXT} or ${NUMBER} or $ in [true, false]`,
  storedNumber: `not (${TEXT}) and ${NUMBER}`,
  numberText: `${TEXT} and ${NUMBER}`,
  /** Text whose alphabetical order is not the order of what it stands for. */
  misordered: `${TEXT} and not (${NUMBER} or ${TIME}) and (${VERSION} or ${WRITTEN_TIME} or ${WRITTEN_NUMBER})`,
  // The numbers that `time(x, unit)` makes a time of, from the year 1 to 9999.
  s: '$ >= -62135596800 and $ < 253402300800',
  ms: '$ >= -62135596800e3 and $ < 253402300800e3',
  us: '$ >= -62135596800e6 and $ < 253402300800e6',
  ns: '$ >= -62135596800e9 and $ < 253402300800e9',
};

export type Form = keyof typeof FORMS;

const parsed = new Map<Form, Filter>();

/** The filter that the values of a form pass, for use inside `any`. */
export function formFilter(form: Form): Filter {
  if (!parsed.has(form)) {
    parsed.set(form, (parseFilter(`x any (${FORMS[form]})`) as Condition & { kind: 'any' }).filter);
  }
  return parsed.get(form)!;
}

export type Meaning = 'number' | 'time' | 'version';

/** For each meaning, the calls on `x` that would give a value that meaning. */
export const READERS: Readonly<Record<Meaning, (value: Reached, x: string) => string[]>> = {
  number: (value, x) => (readNumber(value) === undefined ? [] : [`number(${x})`]),
  version: (value, x) =>
    typeof value === 'string' && parseVersion(value) ? [`version(${x})`] : [],
  time(value, x) {
    const text = typeof value === 'object' ? '' : String(value);
    if (parseTime(text)) return [];
    const orders = /^\d{4}/.test(text) ? (['ymd'] as const) : (['dmy', 'mdy'] as const);
    const readings = orders.flatMap((order) => {
      const instant = readTime(text, order, UTC);
      return instant ? [{ call: `time(${x}, ${order})`, ms: instant.ms }] : [];
    });
    if (readings[0]?.ms === readings[1]?.ms) readings.splice(1);
    const size = Math.abs(numberOf(value));
    if (readings.length > 0 || !(size >= 1e8)) return readings.map(({ call }) => call);
    // A smaller number is unlikely to be a time. This is the unit that puts it nearest today.
    return [`time(${x}, ${size < 1e11 ? 's' : size < 1e14 ? 'ms' : size < 1e17 ? 'us' : 'ns'})`];
  },
};
