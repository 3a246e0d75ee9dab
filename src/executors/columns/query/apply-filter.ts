import { indexesPassing, pausable } from '../../../filter/pausable.js';
import type { ValueTest } from '../../../filter/value-test.js';
import { STEP, type Work } from '../../../pace.js';
import type { Scalar } from '../../../value/json.js';
import {
  add,
  batchesOf,
  intersect,
  remove,
  size,
  subtract,
  unite,
  type Bits,
} from '../data/bits.js';
import type { Column } from '../data/column.js';
import { copyOf, returnScratch, zeroed } from '../../../arrays/scratch.js';
import { RowLists } from '../indexes/row-lists.js';
import { suitsTimeOrder, TimeOrder } from '../indexes/time-order.js';
import { Times } from '../indexes/times.js';
import { Trigrams } from '../indexes/trigrams.js';
import { isFewValued, ValueBits } from '../indexes/value-bits.js';
import type { TableSnapshot } from '../tables/table-snapshot.js';
import { scanCodes, scanEntries, scanSides, scanTexts } from './scans.js';
import type { Step } from './steps.js';

/** Past this many bitsets to combine, a pass over the codes is faster. */
const MOST_BITSETS = 24;

/** Runs a scan over all the words. It yields after `cells` cells or so, and never within a word. */
function* inWords(
  column: Column,
  bits: Bits,
  cells: number,
  scan: (from: number, to: number) => void,
): Work<void> {
  const words = Math.ceil((cells / 32) * (column.rows / column.cells));
  for (let from = 0; from < bits.length; from += words) {
    while (from < bits.length && bits[from] === 0) from++;
    yield yield* pausable(() => scan(from, Math.min(bits.length, from + words)));
  }
}

/** Decides an entry of a column, from its milliseconds where those settle it. */
function* judge(column: Column, test: ValueTest): Work<(entry: number) => boolean> {
  const { values } = column;
  const { holds, time } = test;
  const byValue = (entry: number): boolean => values[entry] !== undefined && holds(values[entry]);
  if (!time) return byValue;
  const times = yield* column.index(Times).update();
  return (entry) => {
    const ms = times[entry]!;
    return ms > time.ms ? time.later : ms < time.ms ? !time.later : byValue(entry);
  };
}

/** The codes, of the first `entries` in a dictionary, that pass. */
function* passingCodes(column: Column, test: ValueTest, entries: number): Work<number[]> {
  if (test.candidates)
    return test.candidates.flatMap((value) => column.dictionary!.get(value) ?? []);
  const holds = yield* judge(column, test);
  const step = test.regex || column.spec.view === 'elements' ? 32 : STEP;
  return yield* indexesPassing(1, entries, step, holds);
}

/** Combines the bitsets of some codes with `bits`: by `intersect` or by `subtract`. */
function* combine(column: Column, codes: number[], bits: Bits, by: typeof intersect): Work<void> {
  const index = column.index(ValueBits);
  if (codes.length === 1) return by(bits, index.of(codes[0]!));
  const any = zeroed(bits.length);
  for (const code of codes) yield unite(any, index.of(code));
  by(bits, any);
  returnScratch(any);
}

function* byDictionary(column: Column, test: ValueTest, bits: Bits): Work<void> {
  const entries = column.values.length;
  const few = isFewValued(column);
  const codes = yield* passingCodes(column, test, entries);
  if (few && !column.offsets && codes.length * 2 > entries) {
    const failing = [];
    for (let code = column.empty > 0 ? 0 : 1; code < entries; code++) {
      if (!codes.includes(code)) failing.push(code);
    }
    if (failing.length > 0) yield* combine(column, failing, bits, subtract);
  } else if (codes.length === 0) {
    bits.fill(0);
  } else if (few && codes.length <= MOST_BITSETS) {
    yield* combine(column, codes, bits, intersect);
  } else {
    const verdicts = new Uint8Array(column.values.length);
    for (const code of codes) verdicts[code] = 1;
    yield* inWords(column, bits, 32 * STEP, (from, to) => {
      if (column.offsets) scanEntries(column, (code) => verdicts[code] === 1, bits, from, to);
      else scanCodes(column.codes!, verdicts, bits, from, to);
    });
  }
}

/** Leaves in `bits` the rows that have one of the values. */
export function* keepRowsWith(column: Column, values: Iterable<Scalar>, bits: Bits): Work<void> {
  const lists = column.index(RowLists);
  yield* lists.update();
  const found = zeroed(bits.length);
  let work = 0;
  for (const value of values) {
    const rows = lists.rowsOf(value);
    for (let i = 0; i < rows.length && rows[i]! < bits.length * 32; i++) add(found, rows[i]!);
    if ((work += rows.length + 32) < 32 * STEP) continue;
    work = 0;
    yield;
  }
  intersect(bits, found);
  returnScratch(found);
}

/** Asks about the rows that are still in, one by one. */
function* byRow(column: Column, test: ValueTest, bits: Bits): Work<void> {
  const holds = yield* judge(column, test);
  yield* inWords(column, bits, 8 * STEP, (from, to) => scanEntries(column, holds, bits, from, to));
}

/** Searches the texts of the rows that are still in, and that trigrams do not rule out. */
function* bySearch(column: Column, test: ValueTest, bits: Bits): Work<void> {
  if (!column.dictionary) yield* column.index(Trigrams).restrict(test.regex!, bits, size(bits));
  const holds = yield* judge(column, test);
  for (const rows of batchesOf(bits)) {
    for (let at = 0; at < rows.length; yield) {
      at = yield* pausable(() => scanTexts(column, holds, bits, rows, at));
    }
  }
}

/** Asks only about the rows in the literal's own millisecond, and those that have no place in time. */
function* byTimeOrder(column: Column, test: ValueTest, bits: Bits): Work<void> {
  const { ms, later } = test.time!;
  const { timeline, times } = yield* column.index(TimeOrder).update();
  const holds = yield* judge(column, test);
  const { rows, placed } = timeline;
  let place = timeline.placeFrom(times, ms);
  const earlier = timeline.before(place);
  for (; place < rows.length && times[rows[place]!] === ms; place++) {
    if (holds(rows[place]!) !== later) add(earlier, rows[place]!);
    if (place % STEP === 0) yield;
  }
  yield* inWords(column, bits, 128 * STEP, (from, to) => {
    const end = Math.max(from, Math.min(to, placed.length));
    scanSides(placed, earlier, later, holds, bits, from, end);
    scanEntries(column, holds, bits, end, to);
  });
  returnScratch(earlier);
}

/** Leaves in `bits` the rows in which some value passes. */
function* keepPassing(column: Column, test: ValueTest, bits: Bits): Work<void> {
  const entries = column.values.length;
  if (isFewValued(column)) yield* byDictionary(column, test, bits);
  else if (test.candidates && test.candidates.length * 16 < entries) {
    yield* keepRowsWith(column, test.candidates, bits);
  } else if (column.dictionary && entries < size(bits)) yield* byDictionary(column, test, bits);
  else if (test.time && suitsTimeOrder(column)) yield* byTimeOrder(column, test, bits);
  else if (test.regex) yield* bySearch(column, test, bits);
  else yield* byRow(column, test, bits);
}

/** Leaves in `bits` the rows that `apply` would drop. */
function* opposite(bits: Bits, apply: (bits: Bits) => Work<void>): Work<void> {
  const passing = copyOf(bits);
  yield* apply(passing);
  subtract(bits, passing);
  returnScratch(passing);
}

/** Leaves in `bits` the rows that meet a condition. */
export function applyTest(column: Column, test: ValueTest, bits: Bits): Work<void> {
  if (!test.negated) return keepPassing(column, test, bits);
  return opposite(bits, (passing) => keepPassing(column, test, passing));
}

/** Leaves in `bits` the rows in which one column compares as it should with another. */
function* applyPair(
  table: TableSnapshot,
  { specs, holds }: Step & { kind: 'pair' },
  bits: Bits,
): Work<void> {
  const [left, right] = specs.map((spec) => table.column(spec)) as [Column, Column];
  for (const rows of batchesOf(bits)) {
    for (let i = 0; i < rows.length; i++) {
      if (!holds(left.valuesOf(rows[i]!), right.valuesOf(rows[i]!))) remove(bits, rows[i]!);
      if (i % 64 === 63) yield;
    }
  }
}

/** Roughly how much work a step is for each row that it meets; below 1, rows do not matter. */
export function costOf(table: TableSnapshot, step: Step): number {
  if (step.kind === 'pair') return 50;
  if (step.kind === 'not') return costOf(table, step.step);
  if (step.kind !== 'test') return step.steps.reduce((sum, part) => sum + costOf(table, part), 0);
  const column = table.column(step.spec);
  const { candidates, regex, time } = step.test;
  if (candidates || isFewValued(column)) return 0.01;
  return (regex ? 100 : time ? 1 : 10) * (column.dictionary ? 0.5 : 1);
}

/** Leaves in `bits` the rows that pass a step. Cheap parts go first, so costly ones meet fewer rows. */
export function* applyFilter(table: TableSnapshot, step: Step, bits: Bits): Work<void> {
  if (step.kind === 'pair') return yield* applyPair(table, step, bits);
  if (step.kind === 'test') return yield* applyTest(table.column(step.spec), step.test, bits);
  if (step.kind === 'not')
    return yield* opposite(bits, (rest) => applyFilter(table, step.step, rest));
  const parts = step.steps
    .map((part) => ({ part, cost: costOf(table, part) }))
    .sort((a, b) => a.cost - b.cost);
  if (step.kind === 'and') {
    for (const { part } of parts) yield yield* applyFilter(table, part, bits);
    return;
  }
  // A row passes `or` unless it fails every part.
  yield* opposite(bits, function* (failing) {
    for (const { part } of parts)
      yield yield* opposite(failing, (rest) => applyFilter(table, part, rest));
  });
}
