/** Items sorted into numbered buckets. */
export interface Bucketed {
  readonly items: Int32Array;
  /** Where each bucket starts in `items`, then the end. */
  readonly starts: Int32Array;
}

/** A stable counting sort. `bucketOf[i]`, below `buckets`, is the bucket of `items[i]`. */
export function byBucket(
  items: Int32Array,
  bucketOf: Int32Array,
  buckets: number,
  sorted: Int32Array = new Int32Array(items.length),
): Bucketed {
  const next = new Int32Array(buckets + 2);
  for (let i = 0; i < items.length; i++) next[bucketOf[i]! + 2]!++;
  for (let bucket = 2; bucket < next.length; bucket++) next[bucket]! += next[bucket - 1]!;
  for (let i = 0; i < items.length; i++) sorted[next[bucketOf[i]! + 1]!++] = items[i]!;
  return { items: sorted, starts: next.subarray(0, buckets + 1) };
}
