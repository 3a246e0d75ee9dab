import { Code, TrommelError } from '../errors.js';

/**
 * A sum that is not rounded until the end, so that the order in which a store meets its rows cannot
 * change the answer.
 */
export interface ExactSum {
  /** Doubles that do not overlap, smallest first. */
  parts: number[];
  /** The same for terms near the largest double, scaled down so that no order overflows. */
  hugeParts?: number[];
}

/** No number of terms below this can add up to infinity. */
export const HUGE = 2 ** 960;
const SCALE = 2 ** 64;

/** What is lost when `a + b` is rounded to `sum`. */
export const roundingError = (a: number, b: number, sum: number): number =>
  Math.abs(a) < Math.abs(b) ? a - (sum - b) : b - (sum - a);

/** Adds to an exact sum, keeping what each addition rounds off (Shewchuk's expansion). */
function addExactly(parts: number[], value: number): void {
  let kept = 0;
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i]!;
    const sum = value + part;
    const lost = roundingError(value, part, sum);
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

export function addTerm(sum: ExactSum, term: number): void {
  if (Math.abs(term) < HUGE) addExactly(sum.parts, term);
  else addExactly((sum.hugeParts ??= []), term / SCALE);
}

export function addSum(into: ExactSum, other: ExactSum): void {
  for (const part of other.parts) addExactly(into.parts, part);
  for (const part of other.hugeParts ?? []) addExactly((into.hugeParts ??= []), part);
}

/** The double nearest to a sum with one more term. */
export function roundedSum(sum: ExactSum, term: number): number {
  const parts = [...sum.parts];
  addExactly(parts, term);
  for (const part of sum.hugeParts ?? []) addExactly(parts, part * SCALE);
  // Adding 0 turns -0 into 0.
  const total = rounded(parts) + 0;
  if (Number.isFinite(total)) return total;
  const message = 'A sum is too large for a JSON number.';
  throw new TrommelError(Code.FAILED_PRECONDITION, 'SUM_OVERFLOW', message);
}
