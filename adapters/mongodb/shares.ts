import type { Scalar } from '../../src/value/json.js';

/** Numbers the distinct lists of keys: parents that have the same keys have the same children. */
export function sharesOf(parents: readonly (readonly Scalar[])[]): {
  shares: number[];
  byKey: Map<Scalar, number[]>;
} {
  const lists = new Map(parents.map((keys, share) => [JSON.stringify(keys), share]));
  const byKey = new Map<Scalar, number[]>();
  for (const share of lists.values()) {
    for (const key of parents[share]!) if (!byKey.get(key)?.push(share)) byKey.set(key, [share]);
  }
  return { shares: parents.map((keys) => lists.get(JSON.stringify(keys))!), byKey };
}
