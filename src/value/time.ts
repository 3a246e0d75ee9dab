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

const SHAPE = /^\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:[Zz]|[+-]\d\d:\d\d))?$/;
const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DASH = 0x2d;
const DOT = 0x2e;

const isLeap = (year: number): boolean => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);

/** Days in `year` before a month, counted from 0; month 12 gives the year's length. */
const daysBefore = (year: number, month: number): number =>
  DAYS_BEFORE_MONTH[month]! + (month > 1 && isLeap(year) ? 1 : 0);

/** The start of a month, counted from 0. `Date.UTC` would take year 1 for 1901. */
export function monthStart(year: number, month: number): number {
  const past = year - 1;
  const leapDays = Math.floor(past / 4) - Math.floor(past / 100) + Math.floor(past / 400);
  return FIRST_MS + (past * 365 + leapDays + daysBefore(year, month)) * DAY_MS;
}

const pair = (text: string, at: number): number =>
  (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;

/** Where the zone starts, in a text that has the shape of a time with a clock. */
const zoneAt = (text: string): number =>
  text.length - (text.charCodeAt(text.length - 1) > 0x39 ? 1 : 6);

/** `count` digits of the fraction from its digit `first`, padded with zeros. */
function fraction(text: string, first: number, count: number): number {
  if (text.length === 10 || text.charCodeAt(19) !== DOT) return 0;
  const end = zoneAt(text);
  let value = 0;
  for (let at = 20 + first; at < 20 + first + count; at++) {
    value = value * 10 + (at < end ? text.charCodeAt(at) - 48 : 0);
  }
  return value;
}

/** Milliseconds from midnight UTC that the clock and zone of a time stand for, or NaN. */
function clockMs(text: string): number {
  const hour = pair(text, 11);
  const minute = pair(text, 14);
  const second = pair(text, 17);
  if (hour > 23 || minute > 59 || second > 59) return NaN;
  const zone = zoneAt(text);
  let offset = 0;
  if (zone < text.length - 1) {
    const hours = pair(text, zone + 1);
    const minutes = pair(text, zone + 4);
    if (hours > 23 || minutes > 59) return NaN;
    offset = (hours * 60 + minutes) * (text.charCodeAt(zone) === DASH ? -1 : 1);
  }
  return ((hour * 60 + minute - offset) * 60 + second) * 1000 + fraction(text, 0, 3);
}

/**
 * The whole milliseconds of a time, or NaN for any other text. It allocates nothing, since it runs
 * once a row; `timeNs` settles a tie.
 */
export function timeMs(text: string): number {
  if (text.length < 10 || text.charCodeAt(4) !== DASH || !SHAPE.test(text)) return NaN;
  const year = pair(text, 0) * 100 + pair(text, 2);
  const month = pair(text, 5) - 1;
  const day = pair(text, 8);
  if (year < 1 || month < 0 || month > 11 || day < 1) return NaN;
  if (day > daysBefore(year, month + 1) - daysBefore(year, month)) return NaN;
  const ms = monthStart(year, month) + (day - 1) * DAY_MS + (text.length > 10 ? clockMs(text) : 0);
  return ms >= FIRST_MS && ms <= LAST_MS ? ms : NaN;
}

/** The nanoseconds past `timeMs`, for a text that is a time. */
export function timeNs(text: string): number {
  return fraction(text, 3, 6);
}

export function parseTime(text: string): Instant | undefined {
  const ms = timeMs(text);
  return Number.isNaN(ms) ? undefined : { ms, ns: timeNs(text) };
}

/** Orders a stored text against an instant. NaN if the text is not a time. */
export function compareToInstant(text: string, instant: Instant): number {
  const difference = timeMs(text) - instant.ms;
  return difference === 0 ? timeNs(text) - instant.ns : difference;
}

export function instantOf(date: Date): Instant {
  return { ms: date.getTime(), ns: 0 };
}
