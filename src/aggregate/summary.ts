import type { Expression, Filter, Subject } from '../filter/tree.js';
import type { Collation } from '../value/order.js';
import type { Measure } from './measures.js';

export interface SummaryColumn {
  readonly name: string;
  /**
   * Computes it from a group's `by` values, its count and its measures, which are read as the paths
   * `0`, `1` and so on, in that order.
   */
  readonly formula: Expression;
  readonly collation: Collation;
}

/** The list parameter `summary`, checked. */
export interface Summary {
  readonly by: 'summary';
  /** What makes the groups. These are the first columns. */
  readonly keys: readonly Subject[];
  /** Each measure that some column calls, once. */
  readonly measures: readonly Measure[];
  readonly columns: readonly SummaryColumn[];
  /** Its paths start with the name of a column. */
  readonly having: Filter | undefined;
  /** Ties go by the keys, ascending. */
  readonly sort: readonly { readonly column: number; readonly descending: boolean }[];
  readonly limit: number | undefined;
}
