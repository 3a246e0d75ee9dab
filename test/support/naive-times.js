// Times are nanoseconds since 1970. A wall time is what a clock in some zone shows, read as UTC.
import { fractionOf, midnight, NS_PER_MS, timeOf } from './naive-values.js';

export const SECOND = 10n ** 9n;
const DAY = 86_400n * SECOND;
export const UNITS = {
  ns: 1n,
  us: 1000n,
  ms: NS_PER_MS,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
  d: DAY,
  w: 7n * DAY,
};
export const FIRST = midnight(1, 0, 1);
export const DURATION = String.raw`[+-]?(?:\d+(?:\.\d+)?(?:ns|us|ms|s|m|h|d|w))+`;

export function durationOf(text) {
  let total = 0n;
  for (const [, number, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) {
    const [over, under] = fractionOf(`0${number}`);
    total += (over * UNITS[unit]) / under;
  }
  return text.startsWith('-') ? -total : total;
}

export const secondsOf = (nanoseconds) => Number(`${nanoseconds}e-9`);
export const roundDown = (value, step) => value - (((value % step) + step) % step);
const dateOf = (time) => new Date(Number(roundDown(time, NS_PER_MS) / NS_PER_MS));

/** A time in RFC 3339, or nothing outside the years 1 to 9999. */
export function textOf(time) {
  if (time < FIRST || time >= midnight(10_000, 0, 1)) return undefined;
  const fraction = `.${String(time - roundDown(time, SECOND)).padStart(9, '0')}`;
  return `${dateOf(time).toISOString().slice(0, 19)}${fraction.replace(/\.?0*$/, '')}Z`;
}

const MONTHS = { year: 12, quarter: 3, month: 1 };
const LENGTHS = { week: '1w', isoweek: '1w', day: '1d', hour: '1h', minute: '1m', second: '1s' };
const lengthOf = (unit) => durationOf(LENGTHS[unit] ?? unit);

/** The start of a time's bucket in UTC. `unit` is a name or a duration. */
export function bucketStart(time, unit, size = 1) {
  let start;
  if (unit in MONTHS) {
    const date = dateOf(time);
    const months = (date.getUTCFullYear() - 2000) * 12 + date.getUTCMonth();
    start = midnight(2000, roundDown(months, MONTHS[unit] * size), 1);
  } else {
    const day = unit === 'isoweek' ? 3 : lengthOf(unit) % UNITS.w === 0n ? 2 : 1;
    const origin = midnight(2000, 0, day);
    start = origin + roundDown(time - origin, lengthOf(unit) * BigInt(size));
  }
  return start < FIRST ? FIRST : start;
}

const clocks = new Map();
const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

function offsetAt(time, timeZone) {
  if (!timeZone) return 0n;
  if (!clocks.has(timeZone)) {
    const shown = { weekday: 'short', hour: 'numeric', minute: 'numeric', second: 'numeric' };
    clocks.set(timeZone, new Intl.DateTimeFormat('en', { timeZone, hourCycle: 'h23', ...shown }));
  }
  const [weekday, ...clock] = clocks.get(timeZone).format(dateOf(time)).match(/\w+/g);
  const days = ((WEEKDAYS.indexOf(weekday) - dateOf(time).getUTCDay() + 8) % 7) - 1;
  const seconds = clock.reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return BigInt(days) * DAY + seconds * SECOND - (roundDown(time, SECOND) - roundDown(time, DAY));
}

/** The times at which a zone's clocks show a wall time. For one that they skip, the time past the gap. */
function timesShowing(wall, zone) {
  const guesses = [wall - DAY, wall + DAY].map((near) => wall - offsetAt(near, zone));
  const real = guesses.filter((time) => time + offsetAt(time, zone) === wall);
  return real.length > 0 ? real : [guesses[0]];
}

/** `time` if the clocks show `wall` then, and otherwise the end of the gap that holds `wall`. */
function pastGap(time, wall, zone) {
  const offset = offsetAt(time, zone);
  if (time + offset === wall) return time;
  let start = time;
  while (offsetAt(start - SECOND, zone) === offset) start -= SECOND;
  return start;
}

/** An hour that the clocks repeat is two buckets, but the day that holds it is one. */
export function zonedBucket(time, unit, zone) {
  const wall = bucketStart(time + offsetAt(time, zone), unit);
  const starts = timesShowing(wall, zone)
    .map((start) => pastGap(start, wall, zone))
    .filter((start) => FIRST <= start && start <= time);
  return (!(unit in MONTHS) && lengthOf(unit) < DAY ? starts.at(-1) : starts[0]) ?? FIRST;
}

export function partOf(time, unit, zone) {
  const wall = dateOf(time + offsetAt(time, zone));
  return {
    year: wall.getUTCFullYear(),
    month: wall.getUTCMonth() + 1,
    day: wall.getUTCDate(),
    hour: wall.getUTCHours(),
    minute: wall.getUTCMinutes(),
    weekday: ((wall.getUTCDay() + 6) % 7) + 1,
  }[unit];
}

/** Reads a time, or one of the two written forms that the generated data has. */
export function writtenTime(text, order, zone) {
  if (timeOf(text) !== undefined && /:.*[Zz+C-]/.test(text)) return timeOf(text);
  let wall = timeOf(text);
  const [, a, b, year, clock] = /^(\d+)\/(\d+)\/(\d{4}) (\d\d:\d\d)$/.exec(text) ?? [];
  if (year && order !== 'ymd') {
    const [month, day] = (order === 'mdy' ? [a, b] : [b, a]).map((part) => part.padStart(2, '0'));
    wall = timeOf(`${year}-${month}-${day} ${clock}`);
  }
  if (/^[A-Z]\w\w \d+, \d{4} \d+:\d\d [AP]M$/.test(text))
    wall = BigInt(Date.parse(`${text} UTC`)) * NS_PER_MS;
  return wall === undefined ? undefined : timesShowing(wall, zone)[0];
}
