import type { Allowance } from '../../aggregate/allowance.js';
import { groupKey, keyEntry } from '../../aggregate/group-key.js';
import type { ValueGrouping } from '../../aggregate/grouping.js';
import { groupResponse, type Group, type Totals } from '../../aggregate/totals.js';
import { sortInSteps, STEP, type Work } from '../../pace.js';
import { compareText } from '../../value/text.js';
import { BATCH, sizeOfBoth, type Bits, type Rows } from '../data/bits.js';
import { jsonOf } from '../data/column-spec.js';
import type { Codes, Column } from '../data/column.js';
import { PairTable } from '../data/pair-table.js';
import { ValueBits } from '../indexes/value-bits.js';
import type { Frame } from '../tables/frame.js';
import type { Selection } from './selection.js';
import { Members, Tally } from './tally.js';

/** Up to this many values, counting each one's bitset beats a pass over the rows. */
const MOST_BITSETS = 24;

function entryOf(grouping: ValueGrouping, path: number, column: Column, code: number): string {
  const value = column.values[code];
  return keyEntry(grouping, grouping.paths[path]!, value === undefined ? value : jsonOf(value));
}

function* countByBitsets(
  grouping: ValueGrouping,
  column: Column,
  bits: Bits,
): Work<Totals<string>[]> {
  const totals: Totals<string>[] = [];
  for (let code = column.empty > 0 ? 0 : 1; code < column.values.length; code++) {
    const count = sizeOfBoth(bits, column.index(ValueBits).of(code));
    if (count > 0) totals.push({ key: groupKey([entryOf(grouping, 0, column, code)]), count });
    yield;
  }
  return totals;
}

/** Splits each row's group by one more path: a group is its parent group and a code. */
function refine(codes: Codes, level: PairTable, rows: Rows, groups: Int32Array): void {
  for (let i = 0; i < rows.length; i++) groups[i] = level.idOf(groups[i]!, codes[rows[i]!]!);
}

function* tallyRows(tally: Tally, levels: PairTable[], selection: Selection): Work<void> {
  const groups = new Int32Array(Math.min(BATCH, selection.size));
  for (const rows of selection.batches()) {
    groups.fill(0);
    tally.keys.forEach((column, path) => refine(column.codes!, levels[path]!, rows, groups));
    yield tally.add(rows, groups, levels.at(-1)!.size);
  }
}

/** Counts each row once for each combination of its cells, turning them like an odometer. */
function* tallyCombinations(tally: Tally, levels: PairTable[], selection: Selection): Work<void> {
  const { keys } = tally;
  const members = new Members(tally, levels.at(-1)!);
  const cells = keys.map(() => 0);
  const groups = [0];
  for (const rows of selection.batches()) {
    for (const row of rows) {
      cells[0] = keys[0]!.firstCell(row);
      for (let path = 0; path >= 0;) {
        const column = keys[path]!;
        if (cells[path] === column.firstCell(row + 1)) {
          path--;
          continue;
        }
        const group = levels[path]!.idOf(groups[path]!, column.codes![cells[path]!++]!);
        if (path + 1 < keys.length) {
          groups[++path] = group;
          cells[path] = keys[path]!.firstCell(row);
        } else if (members.add(row, group)) yield;
      }
    }
  }
  members.flush();
}

/**
 * The groups in the order of their keys, and each one's key. Level by level, only the distinct
 * entries are written and compared as text.
 */
function* named(
  grouping: ValueGrouping,
  keys: Column[],
  levels: PairTable[],
): Work<{ ordered: number[]; keyOf: (group: number) => string }> {
  const texts: string[][] = [];
  let ordered: number[] = [];
  let places = new Int32Array(1);
  for (const [path, level] of levels.entries()) {
    const entries = new Map<number, { text: string; place: number }>();
    const entryAt = [];
    for (let id = 0; id < level.size; id++) {
      const code = level.second(id);
      let entry = entries.get(code);
      if (!entry)
        entries.set(code, (entry = { text: entryOf(grouping, path, keys[path]!, code), place: 0 }));
      if (entryAt.push(entry) % STEP === 0) yield;
    }
    const sorted = yield* sortInSteps([...entries.values()], (a, b) => compareText(a.text, b.text));
    sorted.forEach((entry, place) => (entry.place = place));
    const ranks = entryAt.map(({ place }, id) => places[level.first(id)]! * sorted.length + place);
    ordered = yield* sortInSteps([...ranks.keys()], (a, b) => ranks[a]! - ranks[b]!);
    places = new Int32Array(level.size);
    ordered.forEach((id, place) => (places[id] = place));
    texts.push(entryAt.map(({ text }) => text));
  }
  const entries = levels.map(() => '');
  const keyOf = (group: number): string => {
    for (let path = levels.length - 1; path >= 0; group = levels[path--]!.first(group)) {
      entries[path] = texts[path]![group]!;
    }
    return groupKey(entries);
  };
  return { ordered, keyOf };
}

export function* valueGroups(
  frame: Frame,
  grouping: ValueGrouping,
  selection: Selection,
  allowance: Allowance,
): Work<Record<string, Group>> {
  const tally = new Tally(frame, grouping, allowance);
  const { keys } = tally;
  const countsOnly = !grouping.uuids && !grouping.value && grouping.uniques.length === 0;
  if (selection.bits && countsOnly && keys.length === 1 && keys[0]!.values.length <= MOST_BITSETS) {
    const totals = yield* countByBitsets(grouping, keys[0]!, selection.bits);
    return yield* groupResponse(grouping, totals, allowance);
  }
  const levels = keys.map(() => new PairTable());
  if (keys.some((column) => column.offsets)) yield* tallyCombinations(tally, levels, selection);
  else yield* tallyRows(tally, levels, selection);
  const { ordered, keyOf } = yield* named(grouping, keys, levels);
  return yield* groupResponse(grouping, yield* tally.totals(ordered, keyOf), allowance, true);
}
