/** A binary search from `low` up to `high`, which it gives if none passes. Once one does, all later must. */
export function firstWhere(low: number, high: number, passes: (index: number) => boolean): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
