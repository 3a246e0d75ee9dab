import type { Allowance } from '../../aggregate/allowance.js';
import { groupKey, keyEntry } from '../../aggregate/group-key.js';
import type { ValueGrouping } from '../../aggregate/grouping.js';
import {
  groupResponse,
  groupsOf,
  withinLimit,
  type Group,
  type Totals,
} from '../../aggregate/totals.js';
import type { Work } from '../../pace.js';
import { BATCH, sizeOfBoth, type Bits, type Rows } from '../data/bits.js';
import type { Codes, Column } from '../data/column.js';
import { PairTable } from '../data/pair-table.js';
import { ValueBits } from '../indexes/value-bits.js';
import type { Frame } from '../tables/frame.js';
import { jsonAt, nameGroups } from './group-names.js';
import type { Selection } from './selection.js';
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

/** The same for a column with `width` codes, where `known` has a place for every possible pair. */
function refineDensely(
  codes: Codes,
  level: PairTable,
  rows: Rows,
  groups: Int32Array,
  known: Int32Array,
  width: number,
): void {
  for (let i = 0; i < rows.length; i++) {
    const code = codes[rows[i]!]!;
    const at = groups[i]! * width + code;
    if (known[at] === 0) known[at] = level.idOf(groups[i]!, code) + 1;
    groups[i] = known[at]! - 1;
  }
}

function* tallyRows(tally: Tally, levels: PairTable[], selection: Selection): Work<void> {
  let possible = 1;
  const refiners = tally.keys.map(({ codes, values: { length: width } }, path) => {
    const known = (possible *= width) <= selection.size ? new Int32Array(possible) : undefined;
    return (rows: Rows, groups: Int32Array): void =>
      known
        ? refineDensely(codes!, levels[path]!, rows, groups, known, width)
        : refine(codes!, levels[path]!, rows, groups);
  });
  const groups = new Int32Array(Math.min(BATCH, selection.size));
  for (const rows of selection.batches()) {
    groups.fill(0);
    for (const refiner of refiners) refiner(rows, groups);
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

export function* valueGroups(
  frame: Frame,
  grouping: ValueGrouping,
  selection: Selection,
  allowance: Allowance,
): Work<Record<string, Group>> {
  const tally = new Tally(frame, grouping, allowance, selection.size);
  const { keys } = tally;
  const countsOnly = !grouping.uuids && !grouping.value && grouping.uniques.length === 0;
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
