import type { Allowance } from '../../../aggregate/allowance.js';
import { groupKey, keyEntry } from '../../../aggregate/group-key.js';
import type { ValueGrouping } from '../../../aggregate/grouping.js';
import {
  groupResponse,
  groupsOf,
  withinLimit,
  type Group,
  type Totals,
} from '../../../aggregate/totals.js';
import type { Work } from '../../../pace.js';
import { BATCH, sizeOfBoth, type Bits, type Rows } from '../data/bits.js';
import type { Codes, Column } from '../data/column.js';
import { PairTable } from '../data/pair-table.js';
import { ValueBits } from '../indexes/value-bits.js';
import type { TableSnapshot } from '../tables/table-snapshot.js';
import { jsonAt, nameGroups } from './group-names.js';
import type { RowSet } from './row-set.js';
import { Members, Tally } from './tally.js';

/** Up to this many values, counting each one's bitset beats a pass over the rows. */
const MOST_BITSETS = 24;

function* countByBitsets(
  grouping: ValueGrouping,
  column: Column,
  bits: Bits,
): Work<Totals<string>[]> {
  const totals: Totals<string>[] = [];
  for (let code = column.empty > 0 ? 0 : 1; code < column.values.length; code++) {
    const count = sizeOfBoth(bits, column.index(ValueBits).of(code));
    const entry = keyEntry(grouping, grouping.paths[0]!, jsonAt(column, code));
    if (count > 0) totals.push({ key: groupKey([entry]), count });
    yield;
  }
  return totals;
}

/** Splits each row's group by one more path: a group is its parent group and a code. */
function refine(codes: Codes, level: PairTable, rows: Rows, groups: Int32Array): void {
  for (let i = 0; i < rows.length; i++) groups[i] = level.idOf(groups[i]!, codes[rows[i]!]!);
}

/** Adds one more path's code to each row's combination of codes, as a digit in base `width`. */
function combine(codes: Codes, width: number, rows: Rows, combinations: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    combinations[i] = Math.imul(combinations[i]!, width) + codes[rows[i]!]!;
  }
}

/** Turns combinations into groups, through a table that has a place for every possible one. */
function lookUp(
  known: Int32Array,
  rows: Rows,
  groups: Int32Array,
  groupOf: (row: number) => number,
): void {
  for (let i = 0; i < rows.length; i++) {
    const combination = groups[i]!;
    if (known[combination] === 0) known[combination] = groupOf(rows[i]!) + 1;
    groups[i] = known[combination]! - 1;
  }
}

function* tallyRows(tally: Tally, levels: PairTable[], selection: RowSet): Work<void> {
  const { keys } = tally;
  const widths = keys.map((column) => column.values.length);
  const possible = widths.reduce((product, width) => product * width);
  const known = possible <= selection.size ? new Int32Array(possible) : undefined;
  const groupOf = (row: number): number =>
    levels.reduce((parent, level, path) => level.idOf(parent, keys[path]!.codes![row]!), 0);
  const groups = new Int32Array(Math.min(BATCH, selection.size));
  for (const rows of selection.batches()) {
    groups.fill(0);
    for (const [path, { codes }] of keys.entries()) {
      if (known) combine(codes!, widths[path]!, rows, groups);
      else refine(codes!, levels[path]!, rows, groups);
    }
    if (known) lookUp(known, rows, groups, groupOf);
    yield tally.add(rows, groups, levels.at(-1)!.size);
  }
}

/** Counts each row once for each combination of its cells, turning them like an odometer. */
function* tallyCombinations(tally: Tally, levels: PairTable[], selection: RowSet): Work<void> {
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

export function* valueGroups(
  table: TableSnapshot,
  grouping: ValueGrouping,
  selection: RowSet,
  allowance: Allowance,
): Work<Record<string, Group>> {
  const tally = new Tally(table, grouping, allowance, selection.size);
  const { keys, countsOnly } = tally;
  if (selection.bits && countsOnly && keys.length === 1 && keys[0]!.values.length <= MOST_BITSETS) {
    const totals = yield* countByBitsets(grouping, keys[0]!, selection.bits);
    return yield* groupResponse(grouping, totals, allowance);
  }
  const levels = keys.map(() => new PairTable());
  if (keys.some((column) => column.offsets)) yield* tallyCombinations(tally, levels, selection);
  else yield* tallyRows(tally, levels, selection);
  const { ordered, keyOf } = yield* nameGroups(grouping, keys, levels);
  const kept = yield* withinLimit(grouping, Array.from(ordered), (group) => tally.countOf(group));
  const totalsOf = yield* tally.finish(kept);
  const totalsAt = (i: number): Totals<string> => totalsOf(kept[i]!, keyOf(kept[i]!));
  return yield* groupsOf(grouping, kept.length, totalsAt, allowance);
}
