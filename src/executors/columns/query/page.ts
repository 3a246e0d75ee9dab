import { sortInSteps } from '../../../arrays/sort.js';
import type { Work } from '../../../pace.js';
import type { Page } from '../../../plan/plan.js';
import { compareText } from '../../../value/text.js';
import {
  add,
  batchesOf,
  listInto,
  nth,
  size,
  wordsFor,
  type Bits,
  type Rows,
} from '../data/bits.js';
import { returnScratch, zeroed } from '../../../arrays/scratch.js';
import type { UuidIndex } from '../indexes/uuid-order.js';
import type { RowOrder } from './row-order.js';
import { rowSetOfRows, type RowSet } from './row-set.js';

/** The rows of a page, and the offset of the next match while any remain. */
export interface PageRows {
  readonly rows: number[];
  readonly next: number | undefined;
}

/** Gathers the rows that come before `bound`, the last row that could still be wanted. */
function addCandidates(order: RowOrder, rows: Rows, bound: number, into: number[]): void {
  for (let i = 0; i < rows.length; i++) {
    if (bound < 0 || order.compare(rows[i]!, bound) < 0) into.push(rows[i]!);
  }
}

/**
 * The first `count` rows, in order. Candidates are sorted and cut whenever they have doubled, which
 * costs about what a heap does on random rows, and far less on rows that arrive in reverse.
 */
function* firstRows(batches: Iterable<Rows>, order: RowOrder, count: number): Work<number[]> {
  const compare = (a: number, b: number): number => order.compare(a, b);
  let best: number[] = [];
  let bound = -1;
  for (const batch of batches) {
    for (let at = 0; at < batch.length; at += 128) {
      addCandidates(order, batch.subarray(at, at + 128), bound, best);
      if (best.length < 2 * count) continue;
      best = yield* sortInSteps(best, compare);
      best.length = count;
      bound = best[count - 1]!;
    }
    yield;
  }
  return (yield* sortInSteps(best, compare)).slice(0, count);
}

/** The places of a selection's placed rows. */
function* placesOf(bits: Bits, { length, places }: UuidIndex): Work<Bits> {
  if (!places) return bits;
  const placed = zeroed(wordsFor(length));
  for (const rows of batchesOf(bits)) {
    for (let i = 0; i < rows.length && rows[i]! < length; i++) add(placed, places[rows[i]!]!);
    yield;
  }
  return placed;
}

/** A page in uuid order, read straight off the bitset: only unplaced rows are compared. */
function* uuidPage(bits: Bits, total: number, order: RowOrder, page: Page): Work<PageRows> {
  const { placing } = order;
  const end = Math.min(placing.length, bits.length * 32);
  const places = yield* placesOf(bits, placing);
  const placed = placing.places || end < bits.length * 32 ? size(bits, end) : total;
  const unplaced = new Int32Array(total - placed);
  listInto(bits, end, unplaced);

  let offset = page.offset;
  if (page.after !== undefined) {
    const { after } = page;
    offset = size(places, Math.min(placing.placeAfter(after), places.length * 32));
    for (const row of unplaced) if (compareText(placing.uuidOf(row), after) <= 0) offset++;
  }
  // However the unplaced rows fall, this many placed ones come before the page.
  const passed = Math.min(placed, Math.max(0, offset - unplaced.length));
  const wanted = offset - passed + page.size;
  const near = new Int32Array(Math.min(wanted, placed - passed));
  listInto(places, nth(places, passed), near);
  if (places !== bits) returnScratch(places);
  let rows: number[] = [];
  for (const place of near) rows.push(placing.rowAt(place));
  if (unplaced.length > 0) {
    rows = yield* sortInSteps(rows.concat(Array.from(unplaced)), (a, b) => order.compare(a, b));
  }
  return pageRows(rows.slice(offset - passed, wanted), offset, total);
}

function pageRows(rows: number[], offset: number, total: number): PageRows {
  return { rows, next: offset + rows.length < total ? offset + rows.length : undefined };
}

/** One page of a selection. `follows` tells the rows after its start, if it has `after`. */
export function* pageOf(
  selection: RowSet,
  order: RowOrder,
  page: Page,
  follows: ((row: number) => boolean) | undefined,
): Work<PageRows> {
  if (page.sort.length === 0 && selection.bits) {
    return yield* uuidPage(selection.bits, selection.size, order, page);
  }
  if (!follows) {
    const count = page.offset + page.size;
    const likely = yield* order.shortlist(selection, count);
    const rows = yield* firstRows(likely ? batchesOf(likely) : selection.batches(), order, count);
    if (likely) returnScratch(likely);
    return pageRows(rows.slice(page.offset), page.offset, selection.size);
  }
  const later = new Int32Array(selection.size);
  let count = 0;
  for (const rows of selection.batches()) {
    for (const row of rows) if (follows(row)) later[count++] = row;
    yield;
  }
  const batches = rowSetOfRows(later.subarray(0, count)).batches();
  return pageRows(
    yield* firstRows(batches, order, page.size),
    selection.size - count,
    selection.size,
  );
}
