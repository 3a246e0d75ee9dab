import { Allowance } from '../../aggregate/allowance.js';
import { bucketsOf, inWindow } from '../../aggregate/buckets.js';
import { distinctJson, groupKey, groupValue, keyEntry } from '../../aggregate/group-key.js';
import type { Grouping, TimeGrouping, ValueGrouping } from '../../aggregate/grouping.js';
import { bucketResponse, groupResponse, type Group, type Totals } from '../../aggregate/totals.js';
import { addValue, emptyTotal, mergeTotal, type ValueTotal } from '../../aggregate/value-total.js';
import { pastLimit, type Limits } from '../../limits.js';
import { STEP, type Work } from '../../pace.js';
import { canonicalJson, type Json, type JsonObject } from '../../value/json.js';
import { numberOf } from '../../value/number.js';
import { valuesAt } from '../../value/values-at.js';
import { timeMs } from '../../value/time.js';

/**
 * A bucket's index, or a group's values: the canonical JSON of each, or nothing for the empty group,
 * joined by line breaks, which compact JSON never holds. It is shorter to hash than the final key.
 */
type Key = string | number;

interface Tally {
  count: number;
  readonly uuids: string[] | undefined;
  readonly uniques: Set<string>[] | undefined;
  readonly value: ValueTotal | undefined;
}

export type Tallies = Map<Key, Tally>;

/** The JSON of this many scalars is remembered: most groupings meet the same few again and again. */
const MOST_SPELLED = 4096;

function bucketKeys(grouping: TimeGrouping): (row: JsonObject) => Key[] {
  const buckets = bucketsOf(grouping);
  return (row) => {
    const keys: number[] = [];
    for (const path of grouping.paths) {
      for (const value of valuesAt(row, path)) {
        if (inWindow(value, grouping)) keys.push(buckets.indexOf(timeMs(value)));
      }
    }
    return keys.length > 1 ? [...new Set(keys)] : keys;
  };
}

function wholeKey({ paths }: ValueGrouping, row: JsonObject, spelled: Map<Json, string>): Key[] {
  let key = '';
  for (let i = 0; i < paths.length; i++) {
    const value = groupValue(row, paths[i]!.path);
    if (i > 0) key += '\n';
    if (value === undefined) continue;
    let json = spelled.get(value);
    if (json === undefined) {
      json = canonicalJson(value);
      if (typeof value !== 'object' && spelled.size < MOST_SPELLED) spelled.set(value, json);
    }
    key += json;
  }
  return [key];
}

function elementKeys({ paths }: ValueGrouping, row: JsonObject, limits: Limits): Key[] {
  const choices = paths.map(({ path }) => distinctJson(row, path));
  // The combinations multiply, so too many are refused before any is made.
  const combinations = choices.reduce((product, { length }) => product * (length || 1), 1);
  if (combinations > limits.groups) throw pastLimit(limits, 'groups');
  return choices
    .map((values) => (values.length > 0 ? values : ['']))
    .reduce((keys, values) => keys.flatMap((key) => values.map((value) => `${key}\n${value}`)));
}

/** Adds rows to the groups of a grouping, and stops as soon as a response could not hold them. */
export class GroupTally {
  readonly #grouping: Grouping;
  readonly #allowance: Allowance;
  readonly #spelled = new Map<Json, string>();
  readonly #keysOf: (row: JsonObject) => Key[];
  /** Whether every uuid and unique value that is gathered ends up in the response. */
  readonly #showsAll: boolean;
  /** What rows have added to other groups than their first. */
  #excess = 0;

  constructor(grouping: Grouping, limits: Limits) {
    this.#grouping = grouping;
    this.#allowance = new Allowance(limits);
    this.#showsAll = grouping.by === 'time' || grouping.limit === undefined;
    if (grouping.by === 'time') this.#keysOf = bucketKeys(grouping);
    else if (grouping.unwind) this.#keysOf = (row) => elementKeys(grouping, row, limits);
    else this.#keysOf = (row) => wholeKey(grouping, row, this.#spelled);
  }

  add(tallies: Tallies, row: JsonObject): void {
    const keys = this.#keysOf(row);
    for (const key of keys) {
      const tally = tallies.get(key) ?? this.#start(tallies, key);
      tally.count++;
      if (tally.uuids ?? tally.uniques ?? tally.value) this.#measure(tally, row, key !== keys[0]);
    }
  }

  #start(tallies: Tallies, key: Key): Tally {
    const { uuids, uniques, value } = this.#grouping;
    this.#allowance.spend('groups', 1);
    const tally = {
      count: 0,
      uuids: uuids ? [] : undefined,
      uniques: uniques.length > 0 ? uniques.map(() => new Set<string>()) : undefined,
      value: value && emptyTotal(),
    };
    tallies.set(key, tally);
    return tally;
  }

  #measure(tally: Tally, row: JsonObject, again: boolean): void {
    const { uniques, value } = this.#grouping;
    let items = 0;
    let counted = 0;
    if (tally.uuids && typeof row.uuid === 'string') {
      tally.uuids.push(row.uuid);
      items++;
    }
    for (let i = 0; i < uniques.length; i++) {
      const seen = tally.uniques![i]!;
      const before = seen.size;
      for (const json of distinctJson(row, uniques[i]!.path)) seen.add(json);
      if (uniques[i]!.values) items += seen.size - before;
      else counted += seen.size - before;
    }
    if (value) for (const met of valuesAt(row, value.path)) addValue(tally.value!, numberOf(met));
    if (items > 0 && this.#showsAll) this.#allowance.spend('responseItems', items);
    if (again) this.#allowance.checkHeld((this.#excess += items + counted));
  }
}

export function mergeTallies(into: Tallies, other: Tallies): void {
  for (const [key, added] of other) {
    const tally = into.get(key);
    if (!tally) {
      into.set(key, added);
      continue;
    }
    tally.count += added.count;
    for (const uuid of added.uuids ?? []) tally.uuids!.push(uuid);
    added.uniques?.forEach((seen, i) => seen.forEach((json) => tally.uniques![i]!.add(json)));
    if (added.value) mergeTotal(tally.value!, added.value);
  }
}

function* totalsOf<Name>(
  grouping: Grouping,
  tallies: Tallies,
  name: (key: Key) => Name,
): Work<Totals<Name>[]> {
  const totals: Totals<Name>[] = [];
  for (const [key, tally] of tallies) {
    const uniques = tally.uniques?.map((seen, i) =>
      grouping.uniques[i]!.values ? [...seen] : seen.size,
    );
    const { count, uuids, value } = tally;
    if (
      totals.push({ key: name(key), count, uuids: uuids?.slice(), uniques, value }) % STEP ===
      0
    ) {
      yield;
    }
  }
  return totals;
}

/** The groups of a response. The tallies stay as they are, since parents may share them. */
export function* groupsOf(
  grouping: Grouping,
  tallies: Tallies,
  allowance: Allowance,
): Work<Record<string, Group>> {
  if (grouping.by === 'time') {
    return yield* bucketResponse(grouping, yield* totalsOf(grouping, tallies, Number), allowance);
  }
  const name = (key: Key): string => {
    const values = String(key).split('\n');
    return groupKey(grouping.paths.map((at, i) => keyEntry(grouping, at, values[i] || undefined)));
  };
  return yield* groupResponse(grouping, yield* totalsOf(grouping, tallies, name), allowance);
}
