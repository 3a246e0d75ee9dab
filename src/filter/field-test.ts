// A comparison with `field(…)`: stored values against stored values.
import type { Scalar } from '../value/json.js';
import { isIntegerText } from '../value/number.js';
import { Band, compareKeys, sortKey, type Collation, type SortKey } from '../value/order.js';
import { compareText } from '../value/text.js';
import { timeNs } from '../value/time.js';
import type { Reached } from '../value/values-at.js';
import { versionIdentity } from '../value/version.js';
import { givesVersions } from './expression/functions.js';
import type { Condition } from './tree.js';
import { ORDERINGS } from './value-test.js';

/** Decides a condition from the values that its two sides reach. */
export type FieldTest = (left: readonly Reached[], right: readonly Reached[]) => boolean;

function keysOf(values: readonly Reached[], collation: Collation): SortKey[] {
  const keys: SortKey[] = [];
  for (const value of values) {
    if (typeof value === 'object') continue;
    const key = sortKey(collation === 'version' ? String(value) : value, collation);
    if (collation !== 'version' || key.version) keys.push(key);
  }
  return keys;
}

/** What equal values share. A decimal text equals a number only as it is written, as with a literal. */
function identityOf({ band, rough, value, version }: SortKey): Scalar {
  if (version) return versionIdentity(version);
  if (typeof value === 'boolean') return value;
  if (band === Band.TIME) return `t${rough} ${timeNs(value as string)}`;
  const whole =
    typeof value === 'number' ? Number.isInteger(value) : isIntegerText(value as string);
  return `s${whole ? BigInt(value!) : value}`;
}

/** Numbers, times and versions go by value among their own, and any other two texts as text. */
function order(a: SortKey, b: SortKey): number {
  if (a.band === b.band && a.band !== Band.BOOLEAN) return compareKeys(a, b);
  const texts = typeof a.value === 'string' && typeof b.value === 'string';
  return texts ? compareText(a.value as string, b.value as string) : NaN;
}

/** The least and greatest keys in each order that `order` may use. Only they can decide a range. */
function extremes(keys: SortKey[]): SortKey[] {
  if (keys.length <= 4) return keys;
  const ends = (some: SortKey[]): SortKey[] => (some.length > 0 ? [some[0]!, some.at(-1)!] : []);
  return [...new Set(keys.map(({ band }) => band))].flatMap((band) => {
    const alike = keys.filter((key) => key.band === band).sort(compareKeys);
    const texts = alike.filter(({ value }) => typeof value === 'string');
    return [
      ...ends(alike),
      ...ends(texts.sort((a, b) => compareText(a.value as string, b.value as string))),
    ];
  });
}

export function fieldTest({
  expression,
  operator,
  other,
}: Condition & { kind: 'field' }): FieldTest {
  const collation = givesVersions(expression) || givesVersions(other) ? 'version' : [];
  if (operator === '==' || operator === '!=') {
    return (left, right) => {
      const others = new Set(keysOf(right, collation).map(identityOf));
      return (
        keysOf(left, collation).some((key) => others.has(identityOf(key))) === (operator === '==')
      );
    };
  }
  const holds = ORDERINGS[operator];
  return (left, right) => {
    const others = extremes(keysOf(right, collation));
    return extremes(keysOf(left, collation)).some((a) => others.some((b) => holds(order(a, b))));
  };
}
