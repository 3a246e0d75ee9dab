// The keys of `group_response`, which are JSON text, and the order that they give the groups.
import { byBucket } from '../arrays/by-bucket.js';
import { countUp } from '../arrays/count-up.js';
import { PairTable } from '../arrays/pair-table.js';
import { sortInSteps } from '../arrays/sort.js';
import { STEP, type Work } from '../pace.js';
import { compareText } from '../value/text.js';
import type { Allowance } from './allowance.js';
import type { GroupTable } from './group-table.js';
import type { ValueGrouping } from './grouping.js';
import { jsonOf } from './vector.js';

/** One path's part of the keys of some groups: each distinct text, and its rank among the others. */
interface KeyParts {
  readonly texts: readonly string[];
  readonly ranks: Int32Array;
  /** For each of the groups, the index of its text. */
  readonly indexes: Int32Array;
}

/** Each part comes with the punctuation before it, and the last with the bracket after it. */
function* keyPartsOf(
  grouping: ValueGrouping,
  table: GroupTable,
  key: number,
  groups: Int32Array,
  written: (bytes: number) => void,
): Work<KeyParts> {
  const at = grouping.paths[key]!;
  const head = `${key === 0 ? '[' : ','}{"key":${JSON.stringify(at.name)},"value":`;
  const end = key === grouping.paths.length - 1 ? '}]' : '}';
  const empty = at.list && !grouping.unwind ? '[]' : 'null';
  const codes = table.codes[key]!;
  const known = new PairTable();
  const indexes = new Int32Array(groups.length);
  /** The texts past the path's name, which are all that tells them apart. */
  const tails: string[] = [];
  for (let i = 0; i < groups.length; i++) {
    if (i % STEP === STEP - 1) yield;
    if ((indexes[i] = known.idOf(0, codes[groups[i]!]!)) < tails.length) continue;
    const entry = table.keyOf(groups[i]!, key);
    const tail = (entry === undefined ? empty : jsonOf(entry)) + end;
    tails.push(tail);
    written(head.length + tail.length);
    if (tail.length > STEP) yield;
  }
  const sorted = yield* sortInSteps([...tails.keys()], (a, b) => compareText(tails[a]!, tails[b]!));
  const ranks = new Int32Array(tails.length);
  sorted.forEach((index, rank) => (ranks[index] = rank));
  return { texts: tails.map((tail) => head + tail), ranks, indexes };
}

/** Groups in the order of a response, and the key of the one at each index. */
export interface KeyedGroups {
  readonly groups: ArrayLike<number>;
  keyAt(index: number): string;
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
  const groups = largest(table.groupsIn(partition), counts, limit ?? Infinity);
  const parts: KeyParts[] = [];
  let bytes = 0;
  const written = (more: number): void => allowance?.checkBytes((bytes += more));
  let order = countUp(groups.length);
  // A stable sort by each key, the last first.
  for (let key = grouping.paths.length - 1; key >= 0; key--) {
    const { ranks, indexes } = (parts[key] = yield* keyPartsOf(
      grouping,
      table,
      key,
      groups,
      written,
    ));
    const buckets = order.map((place) => ranks[indexes[place]!]!);
    order = (yield* byBucket(order, buckets, ranks.length)).items;
  }
  if (limit !== undefined) {
    const countAt = (place: number): number => counts[groups[place]!]!;
    const bySize = yield* sortInSteps(Array.from(order), (a, b) => countAt(b) - countAt(a));
    order = Int32Array.from(bySize.slice(0, limit));
  }
  return {
    groups: order.map((place) => groups[place]!),
    // Unlike `join`, this copies no text until the key is used.
    keyAt: (i) =>
      parts.reduce((text, { texts, indexes }) => text + texts[indexes[order[i]!]!]!, ''),
  };
}
