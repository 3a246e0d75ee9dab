import { evaluatorOf } from '../filter/expression/evaluate.js';
import { collationOf } from '../filter/expression/functions.js';
import { sortInSteps } from '../arrays/sort.js';
import type { Work } from '../pace.js';
import type { Instant } from '../value/time.js';
import type { Page, SortTerm } from './plan.js';
import type { JsonObject } from '../value/json.js';
import { compareKeys, extremeKey, sortKey, type SortKey } from '../value/order.js';
import { compareText } from '../value/text.js';

/** Where a row stands in a page's order. */
export interface SortPosition {
  readonly keys: readonly SortKey[];
  readonly uuid: string;
  /** Ascends in the order of the source. The start of a page in uuid order has `Infinity`. */
  readonly position: number;
}

export interface PositionedRow<Row = JsonObject> extends SortPosition {
  readonly row: Row;
}

export type Order = (a: SortPosition, b: SortPosition) => number;

/** The key by which a term sorts each row. */
export function sortKeyReader(term: SortTerm, now: Instant): (row: JsonObject) => SortKey {
  const [read, collation] = [evaluatorOf(term, now), collationOf(term)];
  return (row) => extremeKey(read(row), term.descending, collation);
}

export const uuidOf = ({ uuid }: JsonObject): string => (typeof uuid === 'string' ? uuid : '');

export function sortPositioner(
  sort: readonly SortTerm[],
  now: Instant,
): (row: JsonObject, position: number) => SortPosition {
  const readers = sort.map((term) => sortKeyReader(term, now));
  return (row, position) => ({
    keys: readers.map((read) => read(row)),
    uuid: uuidOf(row),
    position,
  });
}

/** Where a page starts by its `page_cursor`, if that names a place. */
export function cursorPosition({ cursor, after, sort }: Page): SortPosition | undefined {
  if (typeof cursor !== 'object') return undefined;
  const keys = sort.map((term, i) => sortKey(cursor.keys[i] ?? undefined, collationOf(term)));
  return { keys, uuid: after!, position: cursor.position ?? Infinity };
}

/** Whether a row comes after the start of a page. */
export function isAfter(row: SortPosition, start: SortPosition, order: Order): boolean {
  // Without keys or a position, the start is a place in uuid order, where its row need not exist.
  const byUuid = start.keys.length === 0 && start.position === Infinity;
  return (byUuid ? compareText(row.uuid, start.uuid) : order(row, start)) > 0;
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
export interface TopRows<Row = JsonObject> {
  rows: PositionedRow<Row>[];
  /** A row that sorts after this one cannot be among the first. */
  bar: SortPosition | undefined;
}

export function belongsInTop(
  { bar }: TopRows<unknown>,
  place: SortPosition,
  order: Order,
): boolean {
  return !bar || order(place, bar) < 0;
}

/** Sorts and cuts only when twice `count` are held, so that most rows cost one comparison. */
export function addToTop<Row>(
  top: TopRows<Row>,
  row: PositionedRow<Row>,
  count: number,
  order: Order,
): void {
  if (top.rows.push(row) < 2 * count) return;
  top.rows.sort(order).length = count;
  top.bar = top.rows.at(-1);
}

export function* firstRows<Row>(
  top: TopRows<Row>,
  count: number,
  order: Order,
): Work<PositionedRow<Row>[]> {
  top.rows = yield* sortInSteps(top.rows, order);
  return top.rows.slice(0, count);
}
