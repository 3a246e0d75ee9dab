import { groupKey, keyEntry } from '../../../aggregate/group-key.js';
import type { GroupPath, ValueGrouping } from '../../../aggregate/grouping.js';
import { sortInSteps, STEP, type Work } from '../../../pace.js';
import { compareText } from '../../../value/text.js';
import { byBucket } from '../data/by-bucket.js';
import { jsonOf } from '../data/column-spec.js';
import type { Column } from '../data/column.js';
import type { PairTable } from '../data/pair-table.js';

export function jsonAt(column: Column, code: number): string | undefined {
  const value = column.values[code];
  return value === undefined ? value : jsonOf(value);
}

/** One path's entry in some groups' keys. */
interface KeyPart {
  readonly text: string;
  /** The text past the path's name, which is all that tells it from the path's other entries. */
  readonly tail: string;
  place: number;
}

/** The entry of each group of a level. Each distinct one is written, and put in order, once. */
function* entriesOf(
  grouping: ValueGrouping,
  at: GroupPath,
  column: Column,
  level: PairTable,
): Work<KeyPart[]> {
  const head = keyEntry(grouping, at, '').length - 1;
  const distinct = new Map<number, KeyPart>();
  const entries: KeyPart[] = [];
  for (let group = 0; group < level.size; group++) {
    const code = level.second(group);
    let entry = distinct.get(code);
    if (!entry) {
      const text = keyEntry(grouping, at, jsonAt(column, code));
      distinct.set(code, (entry = { text, tail: text.slice(head), place: 0 }));
    }
    if (entries.push(entry) % STEP === 0) yield;
  }
  const sorted = yield* sortInSteps([...distinct.values()], (a, b) => compareText(a.tail, b.tail));
  sorted.forEach((entry, place) => (entry.place = place));
  return entries;
}

/** The groups of the last level in the order of their keys, and a way to write each one's key. */
export function* nameGroups(
  grouping: ValueGrouping,
  keys: Column[],
  levels: PairTable[],
): Work<{ ordered: Int32Array; keyOf: (group: number) => string }> {
  const entries: KeyPart[][] = [];
  let ordered: Int32Array = new Int32Array(1);
  for (const [path, level] of levels.entries()) {
    const own = yield* entriesOf(grouping, grouping.paths[path]!, keys[path]!, level);
    entries.push(own);
    const parentPlaces = new Int32Array(ordered.length);
    ordered.forEach((parent, place) => (parentPlaces[parent] = place));
    // By the group's own entry, then, stably, by its parent's place.
    const all = new Int32Array(level.size).map((_, group) => group);
    const places = all.map((group) => own[group]!.place);
    const { items } = yield* byBucket(all, places, level.size);
    const parents = items.map((group) => parentPlaces[level.first(group)]!);
    ordered = (yield* byBucket(items, parents, parentPlaces.length)).items;
  }
  const texts = levels.map(() => '');
  const keyOf = (group: number): string => {
    for (let path = levels.length - 1; path >= 0; group = levels[path--]!.first(group)) {
      texts[path] = entries[path]![group]!.text;
    }
    return groupKey(texts);
  };
  return { ordered, keyOf };
}
