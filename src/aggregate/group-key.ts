// The keys of `group_response`, which are JSON text, and the order that they give the groups.
import { byBucket } from '../arrays/by-bucket.js';
import { sortInSteps, STEP, type Work } from '../pace.js';
import { compareText } from '../value/text.js';
import type { Allowance } from './allowance.js';
import type { GroupTable } from './group-table.js';
import type { GroupPath, ValueGrouping } from './grouping.js';
import { jsonOf } from './vector.js';

/** One path's part of a group's key. `json` is canonical, or absent for the empty group. */
function keyPart(grouping: ValueGrouping, at: GroupPath, json: string | undefined): string {
  const empty = at.list && !grouping.unwind ? '[]' : 'null';
  return `{"key":${JSON.stringify(at.name)},"value":${json ?? empty}}`;
}

/** One path's part of the keys of some groups. */
interface KeyPart {
  readonly text: string;
  /** The text past the path's name, which is all that tells it from the path's other parts. */
  readonly tail: string;
  rank: number;
}

/** One path's parts, by code. Each distinct one is written, and ranked among the others, once. */
function* partsOf(
  grouping: ValueGrouping,
  table: GroupTable,
  key: number,
  groups: Int32Array,
  written: (bytes: number) => void,
): Work<Map<number, KeyPart>> {
  const at = grouping.paths[key]!;
  const head = keyPart(grouping, at, '').length - 1;
  const codes = table.codes[key]!;
  const parts = new Map<number, KeyPart>();
  for (let i = 0; i < groups.length; i++) {
    if (i % STEP === STEP - 1) yield;
    if (parts.has(codes[groups[i]!]!)) continue;
    const entry = table.keyOf(groups[i]!, key);
    const text = keyPart(grouping, at, entry === undefined ? entry : jsonOf(entry));
    parts.set(codes[groups[i]!]!, { text, tail: text.slice(head), rank: 0 });
    written(text.length);
    if (text.length > STEP) yield;
  }
  const sorted = yield* sortInSteps([...parts.values()], (a, b) => compareText(a.tail, b.tail));
  sorted.forEach((part, rank) => (part.rank = rank));
  return parts;
}

/** Groups in the order of a response, and the key of each. */
export interface KeyedGroups {
  readonly groups: ArrayLike<number>;
  keyOf(group: number): string;
}

/** The groups that could be among the `limit` largest. Only they need keys, which settle ties. */
function largest(groups: Int32Array, counts: Float64Array, limit: number): Int32Array {
  if (groups.length <= limit) return groups;
  const least = Float64Array.from(groups, (group) => counts[group]!).sort()[groups.length - limit]!;
  return groups.filter((group) => counts[group]! >= least);
}

/** The groups that a partition's response shows: in the order of their keys, or largest first. */
export function* shownGroups(
  grouping: ValueGrouping,
  table: GroupTable,
  partition: number,
  allowance?: Allowance,
): Work<KeyedGroups> {
  const { limit } = grouping;
  const { counts } = table.aggregator;
  let groups = largest(table.groupsIn(partition), counts, limit ?? Infinity);
  const parts: Map<number, KeyPart>[] = [];
  const partOf = (group: number, key: number): KeyPart =>
    parts[key]!.get(table.codes[key]![group]!)!;
  let bytes = 0;
  const written = (more: number): void => allowance?.checkBytes((bytes += more));
  // A stable sort by each key, the last first.
  for (let key = grouping.paths.length - 1; key >= 0; key--) {
    const { size } = (parts[key] = yield* partsOf(grouping, table, key, groups, written));
    const ranks = groups.map((group) => partOf(group, key).rank);
    groups = (yield* byBucket(groups, ranks, size)).items;
  }
  const keyOf = (group: number): string => {
    // Unlike `join`, this copies no text until the key is used.
    let text = `[${partOf(group, 0).text}`;
    for (let key = 1; key < parts.length; key++) text += `,${partOf(group, key).text}`;
    return `${text}]`;
  };
  if (limit === undefined) return { groups, keyOf };
  const bySize = yield* sortInSteps(Array.from(groups), (a, b) => counts[b]! - counts[a]!);
  return { groups: bySize.slice(0, limit), keyOf };
}
