import { STEP, type Work } from '../pace.js';

function* merge<T>(left: T[], right: T[], compare: (a: T, b: T) => number): Work<T[]> {
  if (compare(left.at(-1)!, right[0]!) <= 0) return left.concat(right);
  const merged: T[] = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length) {
    merged.push(compare(left[i]!, right[j]!) <= 0 ? left[i++]! : right[j++]!);
    if (merged.length % (8 * STEP) === 0) yield;
  }
  return merged.concat(left.slice(i), right.slice(j));
}

/** A stable sort that can be paused. It may reorder `items`; use what it returns. */
export function* sortInSteps<T>(items: T[], compare: (a: T, b: T) => number): Work<T[]> {
  if (items.length <= 2 * STEP) return items.sort(compare);
  const half = items.length >> 1;
  const left = yield* sortInSteps(items.slice(0, half), compare);
  yield;
  const right = yield* sortInSteps(items.slice(half), compare);
  yield;
  return yield* merge(left, right, compare);
}

/**
 * The first `count` items, in order. Candidates are sorted and cut whenever they have doubled, so that
 * most items cost one comparison.
 */
export function* firstInOrder<T>(
  items: T[],
  count: number,
  compare: (a: T, b: T) => number,
): Work<T[]> {
  let best: T[] = [];
  for (let i = 0, full = false; i < items.length; i++) {
    if (i % STEP === STEP - 1) yield;
    if (full && compare(items[i]!, best[count - 1]!) >= 0) continue;
    if (best.push(items[i]!) < 2 * count) continue;
    best = (yield* sortInSteps(best, compare)).slice(0, count);
    full = true;
  }
  return (yield* sortInSteps(best, compare)).slice(0, count);
}
