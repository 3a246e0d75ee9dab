import type { Json } from '../value/json.js';
import {
  compareKeys,
  compareRanked,
  extremeKey,
  ranked,
  sortKey,
  type SortKey,
} from '../value/order.js';
import { valuesAt } from '../value/values-at.js';
import type { Results } from './accumulator.js';
import type { Summary, SummaryColumn } from './summary.js';

/** A group that is being sorted, with its key for each term. */
export interface Sorted {
  readonly group: number;
  keys: unknown[] | undefined;
}

function sortKeyOf(cell: Json, descending: boolean, { collation }: SummaryColumn): SortKey {
  if (typeof cell !== 'object') return sortKey(cell, collation);
  return extremeKey(valuesAt(cell, []), descending, collation);
}

/** Compares groups by a summary's sort, and then by their keys. `cells` reads each of its columns. */
export function summaryOrder(
  { keys, columns, sort }: Summary,
  cells: readonly Results[],
): (a: Sorted, b: Sorted) => number {
  const count = sort.length + keys.length;
  /** Finds a term's key when a comparison first needs it. */
  const lazy =
    <Key>(term: number, find: (group: number) => Key) =>
    (item: Sorted): Key =>
      ((item.keys ??= new Array<unknown>(count))[term] ??= find(item.group)) as Key;
  const terms = sort.map(({ column, descending }, term) => {
    const keyOf = lazy(term, (group) =>
      sortKeyOf(cells[column]!(group), descending, columns[column]!),
    );
    return (a: Sorted, b: Sorted) => compareKeys(keyOf(a), keyOf(b)) * (descending ? -1 : 1);
  });
  for (const key of keys.keys()) {
    const rankOf = lazy(terms.length, (group) =>
      ranked(cells[key]!(group), columns[key]!.collation),
    );
    terms.push((a, b) => compareRanked(rankOf(a), rankOf(b)));
  }
  return (a, b) => {
    let order = 0;
    for (let i = 0; order === 0 && i < terms.length; i++) order = terms[i]!(a, b);
    return order;
  };
}
