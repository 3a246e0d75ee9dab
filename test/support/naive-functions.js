// What arithmetic and each function make of one value. Nothing stands for a value that is dropped.
import { RE2JS } from 're2js';
import {
  partOf,
  roundDown,
  SECOND,
  secondsOf,
  textOf,
  UNITS,
  writtenTime,
  zonedBucket,
} from './naive-times.js';
import { fractionOf, isIntegerText, isNumeric, timeOf, versionOf } from './naive-values.js';

const finite = (number) => (Number.isFinite(number) ? number + 0 : undefined);

/** As in JSON text, an integer that a double would round is kept whole. */
function integer(digits) {
  const rounds = isIntegerText(digits) && String(Number(digits)) !== String(BigInt(digits));
  return rounds ? digits : finite(Number(digits));
}

function nearestNanosecond(seconds) {
  const [over, under] = fractionOf(Math.abs(seconds));
  return ((2n * over * SECOND + under) / (2n * under)) * BigInt(Math.sign(seconds));
}

export function calculate(operator, a, b) {
  const direction = { '+': 1n, '-': -1n }[operator];
  const isInteger = (value) => Number.isSafeInteger(value) || isIntegerText(value);
  if (direction && isInteger(a) && isInteger(b))
    return integer(String(BigInt(a) + direction * BigInt(b)));
  if (isNumeric(a) && isNumeric(b)) {
    const [x, y] = [Number(a), Number(b)];
    return finite({ '+': x + y, '-': x - y, '*': x * y, '/': x / y }[operator]);
  }
  const [from, to] = [timeOf(a), timeOf(b)];
  if (direction && from !== undefined && isNumeric(b))
    return textOf(from + direction * nearestNanosecond(Number(b)));
  if (operator === '+' && isNumeric(a) && to !== undefined) return calculate('+', b, a);
  const both = from !== undefined && to !== undefined;
  return operator === '-' && both ? secondsOf(from - to) : undefined;
}

const ofText =
  (change) =>
  (value, ...options) =>
    typeof value === 'string' ? change(value, ...options) : undefined;
const ofTime =
  (change) =>
  (value, ...options) =>
    timeOf(value) === undefined ? undefined : change(timeOf(value), ...options);

export const FUNCTIONS = {
  number(value) {
    if (typeof value === 'number') return value;
    if (typeof value !== 'string') return undefined;
    const digits = value.replace(/^\$|%$|,(?=\d{3})/g, '');
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(digits) ? integer(digits) : undefined;
  },
  time(value, form, zone) {
    if (!(form in UNITS)) {
      const time = ofText(writtenTime)(value, form, zone);
      return time === undefined ? undefined : textOf(time);
    }
    if (!isNumeric(value)) return undefined;
    const [over, under] = fractionOf(String(value));
    return textOf((over * UNITS[form]) / under);
  },
  version: (value) => (versionOf(value) ? String(value) : undefined),
  lower: ofText((text) => text.toLowerCase()),
  split: ofText((text, separator) =>
    text
      .split(separator)
      .map((piece) => piece.trim())
      .filter(Boolean),
  ),
  extract: ofText((text, pattern) => {
    const matcher = RE2JS.compile(pattern).matcher(text);
    if (!matcher.find()) return undefined;
    return (matcher.groupCount() > 0 ? matcher.group(1) : null) ?? matcher.group(0);
  }),
  bucket: ofTime((time, unit, zone) => textOf(zonedBucket(time, unit, zone))),
  part: ofTime(partOf),
  bin(value, width) {
    if (!isNumeric(value)) return undefined;
    const scaled = (text) => {
      const [over, under] = fractionOf(text);
      return (over * 10n ** 400n) / under;
    };
    return finite(Number(`${roundDown(scaled(String(Number(value))), scaled(width))}e-400`));
  },
};
