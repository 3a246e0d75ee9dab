import { addDuration, parseDuration } from '../../value/duration.js';
import { isIntegerText, isLongInteger, parseDecimal } from '../../value/number.js';
import type { Instant } from '../../value/time.js';
import type { ArithmeticOperator } from '../tree.js';
import { asInstant, asNumber, timeValue, type Value } from './value.js';

/** The value of a bare number, or of a duration, which is its seconds. Nothing for other text. */
export function constantOf(text: string): number | string | undefined {
  const decimal = parseDecimal(text);
  if (decimal) return decimal.long ? text : decimal.value;
  const nanoseconds = parseDuration(text);
  return nanoseconds === undefined ? undefined : Number(`${nanoseconds}e-9`);
}

const OPERATIONS: Record<ArithmeticOperator, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const isSafe = (number: number): boolean => Math.abs(number) <= Number.MAX_SAFE_INTEGER;

const isInteger = (value: Value): value is number | string =>
  typeof value === 'string' ? isIntegerText(value) : Number.isSafeInteger(value);

/** Keeps every digit of a sum or difference of 64-bit integers, such as times in nanoseconds. */
function exactly(operator: '+' | '-', a: number | string, b: number | string): Value {
  const digits = String(operator === '+' ? BigInt(a) + BigInt(b) : BigInt(a) - BigInt(b));
  return isLongInteger(digits) ? digits : Number(digits);
}

function shifted(instant: Instant, seconds: number): Value | undefined {
  if (Number.isInteger(seconds))
    return timeValue({ ms: instant.ms + seconds * 1000, ns: instant.ns });
  return timeValue(addDuration(instant, parseDuration(`${seconds.toFixed(9)}s`)!));
}

function secondsBetween(later: Instant, earlier: Instant): number {
  const [ms, ns] = [later.ms - earlier.ms, later.ns - earlier.ns];
  const nanoseconds = ms * 1e6 + ns;
  if (Number.isSafeInteger(nanoseconds)) return nanoseconds / 1e9;
  // Past 104 days a double rounds the nanoseconds, so whole seconds are kept apart from them.
  return Math.trunc(ms / 1000) + ((ms % 1000) * 1e6 + ns) / 1e9;
}

/** The result of one operation, or nothing where it has none. */
export function calculate(operator: ArithmeticOperator, a: Value, b: Value): Value | undefined {
  const x = asNumber(a);
  const y = asNumber(b);
  const additive = operator === '+' || operator === '-';
  if (x !== undefined && y !== undefined) {
    // Adding 0 turns -0 into 0.
    const result = OPERATIONS[operator](x, y) + 0;
    const rounded = !(isSafe(x) && isSafe(y) && isSafe(result));
    if (rounded && additive && isInteger(a) && isInteger(b)) return exactly(operator, a, b);
    return Number.isFinite(result) ? result : undefined;
  }
  if (!additive) return undefined;
  const [from, to] = [asInstant(a), asInstant(b)];
  if (from && y !== undefined) return shifted(from, operator === '+' ? y : -y);
  if (operator === '+') return to && x !== undefined ? shifted(to, x) : undefined;
  return from && to && secondsBetween(from, to);
}

/** `calculate` for lists of doubles, into the first. It leaves NaN where a double may not be the result. */
export function calculateAll(
  operator: ArithmeticOperator,
  xs: Float64Array,
  ys: Float64Array,
): void {
  const operate = OPERATIONS[operator];
  for (let i = 0; i < xs.length; i++) {
    const result = operate(xs[i]!, ys[i]!);
    xs[i] = isSafe(xs[i]!) && isSafe(ys[i]!) && isSafe(result) ? result : NaN;
  }
}
