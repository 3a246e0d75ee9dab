import { Code, TrommelError } from '../errors.js';
import type { Operator } from './grouping.js';

/** The numbers that a group has met, as plain data. */
export interface ValueTotal {
  count: number;
  min: number;
  max: number;
  /**
   * Doubles that do not overlap, smallest first, whose exact sum is the sum. Nothing is rounded until
   * the end, so the order in which a store meets its rows cannot change the answer.
   */
  parts: number[];
  /** The same for terms near the largest double, scaled down so that no order overflows. */
  hugeParts?: number[];
}

const HUGE = 2 ** 960;
const SCALE = 2 ** 64;

export function emptyTotal(): ValueTotal {
  return { count: 0, min: Infinity, max: -Infinity, parts: [] };
}

/** Adds to an exact sum, keeping what each addition rounds off (Shewchuk's expansion). */
function addExactly(parts: number[], value: number): void {
  let kept = 0;
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i]!;
    const sum = value + part;
    const lost = Math.abs(value) < Math.abs(part) ? value - (sum - part) : part - (sum - value);
    if (lost !== 0 && Number.isFinite(sum)) parts[kept++] = lost;
    value = sum;
  }
  parts[kept++] = value;
  if (parts.length !== kept) parts.length = kept;
}

/** The double nearest to an exact sum. */
function rounded(parts: readonly number[]): number {
  let at = parts.length - 1;
  let sum = parts[at] ?? 0;
  let lost = 0;
  while (at > 0 && lost === 0) {
    const part = parts[--at]!;
    const next = sum + part;
    lost = part - (next - sum);
    sum = next;
  }
  // A loss of exactly half a unit was rounded to even; the parts below it break that tie.
  const pushed = at > 0 && Math.sign(parts[at - 1]!) === Math.sign(lost);
  return pushed && sum + lost * 2 - sum === lost * 2 ? sum + lost * 2 : sum;
}

/** Adds the result of `numberOf`, which is NaN for a value that does not count. */
export function addValue(total: ValueTotal, value: number): void {
  if (Number.isNaN(value)) return;
  total.count++;
  if (value < total.min) total.min = value;
  if (value > total.max) total.max = value;
  if (Math.abs(value) < HUGE) addExactly(total.parts, value);
  else addExactly((total.hugeParts ??= []), value / SCALE);
}

export function mergeTotal(into: ValueTotal, other: ValueTotal): void {
  into.count += other.count;
  into.min = Math.min(into.min, other.min);
  into.max = Math.max(into.max, other.max);
  for (const part of other.parts) addExactly(into.parts, part);
  for (const part of other.hugeParts ?? []) addExactly((into.hugeParts ??= []), part);
}

/** A group's `aggregation_value`, or nothing if it met no number. */
export function resultOf(total: ValueTotal, operator: Operator): number | undefined {
  if (total.count === 0) return undefined;
  // Adding 0 turns -0 into 0.
  if (operator === 'min' || operator === 'max') return total[operator] + 0;
  const parts = [...total.parts];
  for (const part of total.hugeParts ?? []) addExactly(parts, part * SCALE);
  const sum = rounded(parts) + 0;
  if (!Number.isFinite(sum)) {
    const message = 'The sum of aggregation_value_field is too large for a JSON number.';
    throw new TrommelError(Code.FAILED_PRECONDITION, 'SUM_OVERFLOW', message);
  }
  return operator === 'sum' ? sum : sum / total.count;
}
