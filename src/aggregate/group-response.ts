// `group_response`: the wire format of `group` and `group_by_time`.
import { sortInSteps } from '../arrays/sort.js';
import { STEP, type Work } from '../pace.js';
import { bucketsOf } from '../value/buckets.js';
import { put, type Json } from '../value/json.js';
import type { Allowance } from './allowance.js';
import { shownGroups, type KeyedGroups } from './group-key.js';
import type { GroupTable } from './group-table.js';
import type { Grouping, TimeGrouping } from './grouping.js';

/** One group of a response. It holds only the members that were asked for. */
export interface Group {
  aggregation_count: { count: number };
  aggregation_uuids?: string[];
  aggregation_value?: { value: number };
  unique_counts?: Record<string, { count: number }>;
  unique_values?: Record<string, Json[]>;
}

/** A bucket's key: its start, with the quotes of a JSON string. */
function bucketKey(startMs: number): string {
  return `"${new Date(startMs).toISOString().slice(0, 19)}Z"`;
}

/** A partition's time buckets, oldest first. A bucket's one key is its index. */
function* shownBuckets(
  grouping: TimeGrouping,
  table: GroupTable,
  partition: number,
): Work<KeyedGroups> {
  const buckets = bucketsOf(grouping);
  const indexOf = (group: number): number => table.keyOf(group, 0) as number;
  const all = Array.from(table.groupsIn(partition));
  const groups = yield* sortInSteps(all, (a, b) => indexOf(a) - indexOf(b));
  return { groups, keyAt: (i) => bucketKey(buckets.startOf(indexOf(groups[i]!))) };
}

/** Adds to each bucket's count and value those of all earlier ones. */
function* accumulate(grouping: TimeGrouping, table: GroupTable): Work<void> {
  const { counts, accumulators } = table.aggregator;
  const value = grouping.value && accumulators[0]!;
  const state = value?.state();
  for (let partition = 0; partition < table.partitions; partition++) {
    const { groups } = yield* shownBuckets(grouping, table, partition);
    for (let i = 1; i < groups.length; i++) {
      counts[groups[i]!]! += counts[groups[i - 1]!]!;
      value?.merge(state, groups[i - 1]!, groups[i]!);
      if (i % STEP === 0) yield;
    }
  }
}

/** The members of a group that are one number each. Measures are in the order of `aggregationOf`. */
function numbersOf({ value, uniques }: Grouping, table: GroupTable, number: number): Group {
  const group: Group = { aggregation_count: { count: table.aggregator.counts[number]! } };
  const result = value ? table.results[0]!(number) : null;
  if (result !== null) group.aggregation_value = { value: result as number };
  for (let i = 0; i < uniques.length; i++) {
    if (!uniques[i]!.count) continue;
    const found = table.results[value ? i + 1 : i]!(number) as number | Json[];
    const count = typeof found === 'number' ? found : found.length;
    put((group.unique_counts ??= {}), uniques[i]!.name, { count });
  }
  return group;
}

/** Adds the members of a group that are lists. */
function* addLists(
  { value, uniques, uuids }: Grouping,
  table: GroupTable,
  number: number,
  group: Group,
  allowance: Allowance,
): Work<void> {
  const listOf = (i: number): Work<Json[]> => table.listOf(number, value ? i + 1 : i, allowance);
  if (uuids) group.aggregation_uuids = (yield* listOf(uniques.length)) as string[];
  for (const [i, { name, values }] of uniques.entries()) {
    if (values) put((group.unique_values ??= {}), name, yield* listOf(i));
  }
}

/** Ends a table's measures, and gives a way to make the groups of any partition, as often as needed. */
export function* groupResponder(
  grouping: Grouping,
  table: GroupTable,
  allowance: Allowance,
): Work<(partition: number) => Work<Record<string, Group>>> {
  if (grouping.by === 'time' && grouping.cumulative) yield* accumulate(grouping, table);
  yield* table.finish();
  const lists = grouping.uuids || grouping.uniques.some((unique) => unique.values);
  return function* (partition) {
    allowance.check('groups', table.groupsIn(partition).length);
    const { groups, keyAt } = yield* grouping.by === 'time'
      ? shownBuckets(grouping, table, partition)
      : shownGroups(grouping, table, partition, allowance);
    allowance.spend('groups', groups.length);
    const response: Record<string, Group> = {};
    for (let i = 0; i < groups.length; i++) {
      const key = allowance.holdKey(keyAt(i));
      const group = (response[key] = numbersOf(grouping, table, groups[i]!));
      if (lists) yield* addLists(grouping, table, groups[i]!, group, allowance);
      allowance.hold(group);
      if (lists || key.length > STEP || i % STEP === STEP - 1) yield;
    }
    return response;
  };
}
