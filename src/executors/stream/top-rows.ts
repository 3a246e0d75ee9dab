import { sortInSteps, type Work } from '../../pace.js';
import type { SortTerm } from '../../plan/plan.js';
import type { JsonObject } from '../../value/json.js';
import { compareKeys, extremeKey, type SortKey } from '../../value/order.js';
import { valuesAt } from '../../value/values-at.js';
import { compareText } from '../../value/text.js';

/** Where a row stands in a page's order. */
export interface SortPosition {
  readonly keys: readonly SortKey[];
  readonly uuid: string;
  /** Ascends in the order of the source. */
  readonly position: number;
}

export interface PositionedRow extends SortPosition {
  readonly row: JsonObject;
}

export type Order = (a: SortPosition, b: SortPosition) => number;

export function sortPositionOf(
  row: JsonObject,
  position: number,
  sort: readonly SortTerm[],
): SortPosition {
  const keys = sort.map((term) =>
    extremeKey(valuesAt(row, term.path), term.descending, term.declared),
  );
  return { keys, uuid: typeof row.uuid === 'string' ? row.uuid : '', position };
}

/** Sorted rows go by their keys, then by uuid; what still ties stays in the source's order. */
export function orderOf(sort: readonly SortTerm[]): Order {
  if (sort.length === 0) return (a, b) => a.position - b.position;
  return (a, b) => {
    for (let i = 0; i < sort.length; i++) {
      const order = compareKeys(a.keys[i]!, b.keys[i]!);
      if (order !== 0) return sort[i]!.descending ? -order : order;
    }
    return compareText(a.uuid, b.uuid) || a.position - b.position;
  };
}

/** The first rows of an order among those met so far. */
export interface TopRows {
  rows: PositionedRow[];
  /** No place after this one is among the first. */
  bar: SortPosition | undefined;
}

export function belongsInTop({ bar }: TopRows, place: SortPosition, order: Order): boolean {
  return !bar || order(place, bar) < 0;
}

/** Sorts and cuts only when twice `count` are held, so that most rows cost one comparison. */
export function addToTop(top: TopRows, row: PositionedRow, count: number, order: Order): void {
  if (top.rows.push(row) < 2 * count) return;
  top.rows.sort(order).length = count;
  top.bar = top.rows.at(-1);
}

export function* firstRows(top: TopRows, count: number, order: Order): Work<PositionedRow[]> {
  top.rows = yield* sortInSteps(top.rows, order);
  return top.rows.slice(0, count);
}
