import type { Work } from '../pace.js';

/** Items sorted into numbered buckets. */
export interface Bucketed {
  readonly items: Int32Array;
  /** Where each bucket starts in `items`, then the end. */
  readonly starts: Int32Array;
}

const ITEMS_A_STEP = 32_768;

function count(bucketOf: Int32Array, next: Int32Array, from: number, to: number): void {
  for (let i = from; i < to; i++) next[bucketOf[i]! + 2]!++;
}

function place(items: Int32Array, bucketOf: Int32Array, next: Int32Array, into: Int32Array): void {
  for (let i = 0; i < items.length; i++) into[next[bucketOf[i]! + 1]!++] = items[i]!;
}

/** A stable counting sort. `bucketOf[i]`, below `buckets`, is the bucket of `items[i]`. */
export function* byBucket(
  items: Int32Array,
  bucketOf: Int32Array,
  buckets: number,
  sorted: Int32Array = new Int32Array(items.length),
): Work<Bucketed> {
  const next = new Int32Array(buckets + 2);
  for (let at = 0; at < items.length; at += ITEMS_A_STEP) {
    yield count(bucketOf, next, at, Math.min(items.length, at + ITEMS_A_STEP));
  }
  for (let bucket = 2; bucket < next.length; bucket++) next[bucket]! += next[bucket - 1]!;
  for (let at = 0; at < items.length; at += ITEMS_A_STEP) {
    yield place(items.subarray(at, at + ITEMS_A_STEP), bucketOf.subarray(at), next, sorted);
  }
  return { items: sorted, starts: next.subarray(0, buckets + 1) };
}
