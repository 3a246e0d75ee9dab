/** A moment, to the nanosecond. */
export interface Instant {
  /** Whole milliseconds since 1970, rounded down. */
  readonly ms: number;
  /** Nanoseconds past `ms`: 0 to 999,999. */
  readonly ns: number;
}

export const DAY_MS = 86_400_000;
/** 0001-01-01T00:00:00Z */
export const FIRST_MS = -62_135_596_800_000;
/** 9999-12-31T23:59:59.999Z */
export const LAST_MS = 253_402_300_799_999;

/** Among times, those that RFC 3339 allows, and dates. */
const RFC_3339 = /^.{10}(?:.\d\d:\d\d:\d\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d))?$/;
const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const SPACE = 0x20;
const PLUS = 0x2b;
const DASH = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const COLON = 0x3a;
const UPPER_Z = 0x5a;
const LOWER_T = 0x74;
const LOWER_Z = 0x7a;
/** The bit that makes an ASCII letter lower-case. */
const LOWER_CASE = 0x20;
/** Above the range of every part of a time, so that one test refuses a part for either reason. */
const NOT_DIGITS = 10_000;

/** Days from 0001-01-01 to the start of a month, counted from 0; month 12 is the next January. */
function daysBefore(year: number, month: number): number {
  // The years whose February is over. `| 0` keeps the division in integers, which is much faster.
  const past = month > 1 ? year : year - 1;
  const centuries = (past / 100) | 0;
  const leapDays = (past >> 2) - centuries + (centuries >> 2);
  return (year - 1) * 365 + leapDays + DAYS_BEFORE_MONTH[month]!;
}

/** The start of a month, counted from 0, in year 1 or later. `Date.UTC` would take year 1 for 1901. */
export function monthStart(year: number, month: number): number {
  return FIRST_MS + daysBefore(year, month) * DAY_MS;
}

// The functions from here to `timeNs` run once a row. They read each character once and allocate
// nothing, and they never read past the end of a text, which would undo V8's optimisation.

const isDigit = (value: number): boolean => value >>> 0 <= 9;

/** The number that two digits spell. */
function pair(text: string, at: number): number {
  const tens = text.charCodeAt(at) - ZERO;
  const ones = text.charCodeAt(at + 1) - ZERO;
  return isDigit(tens) && isDigit(ones) ? tens * 10 + ones : NOT_DIGITS;
}

/** The minutes ahead of UTC of the zone that fills a text from `at`, or NaN. */
function zoneMinutes(text: string, at: number): number {
  const { length } = text;
  let sign = text.charCodeAt(at);
  if (sign === SPACE && at + 1 < length) sign = text.charCodeAt(++at);
  const size = length - at;
  if (size === 1) return (sign | LOWER_CASE) === LOWER_Z ? 0 : NaN;
  if (sign !== PLUS && sign !== DASH) return size === 3 && text.endsWith('UTC') ? 0 : NaN;
  if (size !== 3 && size !== 5 && (size !== 6 || text.charCodeAt(at + 3) !== COLON)) return NaN;
  const hours = pair(text, at + 1);
  const minutes = size === 3 ? 0 : pair(text, length - 2);
  if (hours > 23 || minutes > 59) return NaN;
  return sign === DASH ? 0 - hours * 60 - minutes : hours * 60 + minutes;
}

/** Milliseconds from midnight UTC that all after the date stands for, or NaN. */
function clockMs(text: string): number {
  const { length } = text;
  if (length < 16 || text.charCodeAt(13) !== COLON) return NaN;
  const separator = text.charCodeAt(10);
  if ((separator | LOWER_CASE) !== LOWER_T && separator !== SPACE) return NaN;
  const hour = pair(text, 11);
  const minute = pair(text, 14);
  if (hour > 23 || minute > 59) return NaN;
  let ms = (hour * 60 + minute) * 60_000;
  let at = 16;
  if (length >= 19 && text.charCodeAt(16) === COLON) {
    const second = pair(text, 17);
    if (second > 59) return NaN;
    ms += second * 1000;
    at = 19;
    if (length > 20 && text.charCodeAt(19) === DOT) {
      for (at = 20; at < length && at < 29; at++) {
        const digit = text.charCodeAt(at) - ZERO;
        if (!isDigit(digit)) break;
        if (at < 23) ms += digit * (at === 20 ? 100 : at === 21 ? 10 : 1);
      }
      if (at === 20) return NaN;
    }
  }
  const isUtc = at === length || (at === length - 1 && text.charCodeAt(at) === UPPER_Z);
  return isUtc ? ms : ms - zoneMinutes(text, at) * 60_000;
}

/**
 * The whole milliseconds of a time, or NaN for any other text; `timeNs` settles a tie. A time is a date,
 * then perhaps a clock, whose seconds and zone may each be left out. With no zone it is UTC.
 */
export function timeMs(text: string): number {
  if (text.length < 10 || text.charCodeAt(4) !== DASH || text.charCodeAt(7) !== DASH) return NaN;
  const year = pair(text, 0) * 100 + pair(text, 2);
  const month = pair(text, 5) - 1;
  const day = pair(text, 8);
  if (year < 1 || year > 9999 || month < 0 || month > 11 || day < 1) return NaN;
  if (day > 28 && day > daysBefore(year, month + 1) - daysBefore(year, month)) return NaN;
  const midnight = FIRST_MS + (daysBefore(year, month) + day - 1) * DAY_MS;
  const ms = midnight + (text.length > 10 ? clockMs(text) : 0);
  return ms >= FIRST_MS && ms <= LAST_MS ? ms : NaN;
}

/** The nanoseconds past `timeMs`, for a text that is a time. */
export function timeNs(text: string): number {
  if (text.length < 24 || text.charCodeAt(19) !== DOT) return 0;
  let ns = 0;
  let ended = false;
  for (let at = 20; at < 29; at++) {
    const digit = at < text.length ? text.charCodeAt(at) - ZERO : -1;
    ended ||= !isDigit(digit);
    if (at >= 23) ns = ns * 10 + (ended ? 0 : digit);
  }
  return ns;
}

/** Whether a value is a time that a write may give: RFC 3339, or a date. */
export function isStrictTime(value: unknown): boolean {
  return typeof value === 'string' && RFC_3339.test(value) && !Number.isNaN(timeMs(value));
}

export function parseTime(text: string): Instant | undefined {
  const ms = timeMs(text);
  return Number.isNaN(ms) ? undefined : { ms, ns: timeNs(text) };
}

/** The two ends of a range test the same text in turn, so the last reading is kept. */
const last = { text: '', ms: NaN };

/** Orders a stored text against an instant. NaN if the text is not a time. */
export function compareToInstant(text: string, instant: Instant): number {
  if (text !== last.text) {
    last.text = text;
    last.ms = timeMs(text);
  }
  const difference = last.ms - instant.ms;
  return difference === 0 ? timeNs(text) - instant.ns : difference;
}

export function instantOf(date: Date): Instant {
  return { ms: date.getTime(), ns: 0 };
}

/** Whether a text would be a time, had the `+` of its zone not become a space, as it does in a URL. */
export function lostItsPlus(text: string): boolean {
  return parseTime(text.replace(/ (?=\d\d(?::?\d\d)?$)/, '+')) !== undefined;
}
