// Numbers and times as people write them, for the functions `number` and `time`.
import { isLongInteger, numberOf } from './number.js';
import { FIRST_MS, LAST_MS, parseTime, type Instant } from './time.js';
import type { Zone } from './zone.js';

/** No number or time is written longer, which bounds the work of the patterns. */
const LONGEST = 100;

const NUMBER =
  /^([+-]?)(?:\p{Sc}\s?([+-]?))?((?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)(?:\s?[%\p{Sc}])?$/iu;

/** The number in `+1.5`, `1e-05`, `$1,234.50` or `12%`. An integer too long for a double stays text. */
export function readNumber(value: unknown): number | string | undefined {
  if (typeof value !== 'string') return typeof value === 'number' ? value : undefined;
  if (isLongInteger(value)) return value;
  const plain = numberOf(value);
  if (!Number.isNaN(plain)) return plain + 0;
  const match = value.length <= LONGEST ? NUMBER.exec(value.trim()) : null;
  if (!match) return undefined;
  const [, before, after = '', digits] = match;
  const text = before + after + digits!.replaceAll(',', '');
  const integer = text.replace(/^(?:\+|(-))?0*(?=\d)/, '$1');
  if (isLongInteger(integer)) return integer;
  // Adding 0 turns -0 into 0.
  const number = Number(text) + 0;
  return Number.isFinite(number) ? number : undefined;
}

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );

const WEEKDAY = /(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/.source;
const DATE = /(?<date>\d{8}|(?:(?:\d+(?:st|nd|rd|th)?|[a-z]+)[\s,./-]+){2}\d+)/.source;
const HOUR = /(?:,?\s+(?:at\s+)?|[T:])(?<hour>\d\d?)/.source;
/** Only AM or PM may follow an hour that has no minutes. */
const MINUTES = /(?::(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?|(?=\s*[ap]))/
  .source;
const HALF = /\s*(?<half>[ap])\.?m\.?/.source;
const ZONE = /\s*(?<utc>Z|UTC|GMT)?(?<offset>[+-]\d\d(?::?\d\d)?)?/.source;
const TIME = new RegExp(`^(?:${WEEKDAY})?${DATE}(?:${HOUR}${MINUTES}(?:${HALF})?${ZONE})?$`, 'i');

const padded = (number: number | string, length = 2): string =>
  String(number).padStart(length, '0');

/** The order of a date's pieces. A month's name or a year of four digits overrides the one given. */
function orderOf(pieces: readonly string[], given: DateOrder): DateOrder {
  if (/^\d{4}$/.test(pieces[0]!)) return 'ymd';
  if (/^[a-z]/i.test(pieces[0]!)) return 'mdy';
  const named = /^[a-z]/i.test(pieces[1]!);
  return named && (given === 'mdy' || pieces[2]!.length === 4) ? 'dmy' : given;
}

/** A written date as `YYYY-MM-DD`, which may not be a real one. */
function isoDate(date: string, given: DateOrder): string {
  const compact = (given === 'ymd' ? /^(\d{4})(\d\d)(\d\d)$/ : /^(\d\d)(\d\d)(\d{4})$/).exec(date);
  const pieces = compact?.slice(1) ?? date.split(/[\s,./-]+/);
  const order = orderOf(pieces, given);
  const [day, month, year] = [...'dmy'].map((part) => pieces[order.indexOf(part)]!) as [
    string,
    string,
    string,
  ];
  const name = month.toLowerCase();
  const named = name.length >= 3 ? MONTHS.findIndex((whole) => whole.startsWith(name)) + 1 : 0;
  // Years of two digits run from 1969 to 2068, as in POSIX.
  const century = year.length === 2 ? (year >= '69' ? '19' : '20') : '';
  return `${century}${year}-${padded(named || month)}-${padded(day.replace(/[a-z]+$/i, ''))}`;
}

/** The time in `9/6/2022 14:05` or `Jan 5, 2021 2:05 PM`. One that names no zone is in `zone`. */
export function readTime(text: string, order: DateOrder, zone: Zone): Instant | undefined {
  const found = text.length <= LONGEST ? TIME.exec(text.trim())?.groups : undefined;
  if (!found) return undefined;
  const {
    date,
    hour = '0',
    minute = '00',
    second = '00',
    fraction = '0',
    half,
    utc,
    offset,
  } = found;
  if (half && !(Number(hour) >= 1 && Number(hour) <= 12)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hour;
  const clock = `${padded(hours)}:${minute}:${second}.${fraction}`;
  const instant = parseTime(`${isoDate(date!, order)}T${clock}${offset ?? 'Z'}`);
  if (!instant || utc || offset) return instant;
  const ms = zone.utcOf(instant.ms);
  return ms >= FIRST_MS && ms <= LAST_MS ? { ms, ns: instant.ns } : undefined;
}
