import { sortInSteps, STEP, type Work } from '../pace.js';
import { put, type Json, type Scalar } from '../value/json.js';
import { compareKeys, sortKey } from '../value/order.js';
import { compareText } from '../value/text.js';
import type { Allowance } from './allowance.js';
import { bucketKey, bucketsOf } from './buckets.js';
import type { Measures, TimeGrouping, ValueGrouping } from './grouping.js';
import { emptyTotal, mergeTotal, resultOf, type ValueTotal } from './value-total.js';

/** One group of a response. It holds only the members that were asked for. */
export interface Group {
  aggregation_count: { count: number };
  aggregation_uuids?: string[];
  aggregation_value?: { value: number };
  unique_counts?: Record<string, { count: number }>;
  unique_values?: Record<string, Json[]>;
}

/** What an executor gathers for one group. Nothing in it need be in order. */
export interface Totals<Key> {
  /** The group's key, or the bucket's index. */
  readonly key: Key;
  count: number;
  uuids?: string[] | undefined;
  /**
   * For each of the grouping's `uniques`: the canonical JSON of its distinct values, or just how many
   * there are where the values were not asked for.
   */
  uniques?: (readonly string[] | number)[] | undefined;
  value?: ValueTotal | undefined;
}

/** Unique values in sort order, maps last, and equal keys by their JSON text. */
function* inOrder(jsons: readonly string[], declared: readonly string[]): Work<Json[]> {
  const items = [];
  for (const json of jsons) {
    const value = JSON.parse(json) as Json;
    const key = typeof value === 'object' ? undefined : sortKey(value as Scalar, declared);
    if (items.push({ json, value, key }) % STEP === 0) yield;
  }
  const sorted = yield* sortInSteps(items, (a, b) => {
    const order = a.key && b.key ? compareKeys(a.key, b.key) : Number(!a.key) - Number(!b.key);
    return order || compareText(a.json, b.json);
  });
  return sorted.map((item) => item.value);
}

/** The members of a group that are one number each. */
function summary(measures: Measures, totals: Totals<unknown>): Group {
  const group: Group = { aggregation_count: { count: totals.count } };
  const value = measures.value && totals.value && resultOf(totals.value, measures.value.operator);
  if (value !== undefined) group.aggregation_value = { value };
  for (let i = 0; i < measures.uniques.length; i++) {
    const { name, count } = measures.uniques[i]!;
    const found = totals.uniques?.[i] ?? 0;
    const size = typeof found === 'number' ? found : found.length;
    if (count) put((group.unique_counts ??= {}), name, { count: size });
  }
  return group;
}

/** Adds the members of a group that are lists. */
function* addLists(
  group: Group,
  measures: Measures,
  totals: Totals<unknown>,
  allowance: Allowance,
): Work<void> {
  if (measures.uuids) {
    const uuids = totals.uuids ?? [];
    allowance.spend('responseItems', uuids.length);
    group.aggregation_uuids = yield* sortInSteps(uuids, compareText);
  }
  for (const [index, { name, values, declared }] of measures.uniques.entries()) {
    if (!values) continue;
    const found = (totals.uniques?.[index] ?? []) as readonly string[];
    allowance.spend('responseItems', found.length);
    put((group.unique_values ??= {}), name, yield* inOrder(found, declared));
  }
}

/**
 * The groups of a response that are chosen and in order already. Each one's totals are asked for when
 * needed, so that they need not all be held.
 */
export function* groupsOf(
  measures: Measures,
  count: number,
  totalsAt: (index: number) => Totals<string>,
  allowance: Allowance,
): Work<Record<string, Group>> {
  allowance.spend('groups', count);
  const groups: Record<string, Group> = {};
  const lists = measures.uuids || measures.uniques.some((unique) => unique.values);
  for (let i = 0; i < count; i++) {
    const totals = totalsAt(i);
    const group = (groups[totals.key] = summary(measures, totals));
    if (lists) yield* addLists(group, measures, totals, allowance);
    if (lists || i % STEP === STEP - 1) yield;
  }
  return groups;
}

/** Of groups in the order of their keys, those that a grouping's `limit` keeps, largest first. */
export function* withinLimit<T>(
  { limit }: ValueGrouping,
  groups: T[],
  countOf: (group: T) => number,
): Work<T[]> {
  if (limit === undefined) return groups;
  return (yield* sortInSteps(groups, (a, b) => countOf(b) - countOf(a))).slice(0, limit);
}

/** The groups of a response: in the order of their keys, or largest first under `limit`. */
export function* groupResponse(
  grouping: ValueGrouping,
  totals: Totals<string>[],
  allowance: Allowance,
): Work<Record<string, Group>> {
  allowance.check('groups', totals.length);
  const byKey = yield* sortInSteps(totals, (a, b) => compareText(a.key, b.key));
  const kept = yield* withinLimit(grouping, byKey, ({ count }) => count);
  return yield* groupsOf(grouping, kept.length, (i) => kept[i]!, allowance);
}

/** The time buckets of a response, oldest first. */
export function* bucketResponse(
  grouping: TimeGrouping,
  totals: Totals<number>[],
  allowance: Allowance,
): Work<Record<string, Group>> {
  allowance.check('groups', totals.length);
  const buckets = bucketsOf(grouping);
  const running = { count: 0, value: emptyTotal() };
  const keyed: Totals<string>[] = [];
  for (const bucket of yield* sortInSteps(totals, (a, b) => a.key - b.key)) {
    const named = { ...bucket, key: bucketKey(buckets.startOf(bucket.key)) };
    if (grouping.cumulative) {
      named.count = running.count += bucket.count;
      if (bucket.value) mergeTotal(running.value, bucket.value);
      named.value = emptyTotal();
      mergeTotal(named.value, running.value);
    }
    if (keyed.push(named) % STEP === 0) yield;
  }
  return yield* groupsOf(grouping, keyed.length, (i) => keyed[i]!, allowance);
}
