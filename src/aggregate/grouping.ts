import type { Interval } from '../value/buckets.js';
import type { Path } from '../value/path.js';
import { compareToInstant, type Instant } from '../value/time.js';

export const OPERATORS = ['min', 'max', 'sum', 'avg'] as const;
export type Operator = (typeof OPERATORS)[number];

export interface GroupPath {
  /** The path as the request spelled it, which is how the response names it. */
  readonly name: string;
  readonly path: Path;
  /** Whether the kind declares a list here, which makes the empty group's value `[]`. */
  readonly list: boolean;
}

export interface UniquePath {
  readonly name: string;
  readonly path: Path;
  /** The kind's own order for the path's values. */
  readonly declared: readonly string[];
  /** Whether `unique_counts` has it, and whether `unique_values` has. */
  readonly count: boolean;
  readonly values: boolean;
}

/** What each group reports beside its count. */
export interface GroupMembers {
  readonly uuids: boolean;
  readonly uniques: readonly UniquePath[];
  readonly value: { readonly path: Path; readonly operator: Operator } | undefined;
}

export interface ValueGrouping extends GroupMembers {
  readonly by: 'value';
  readonly paths: readonly GroupPath[];
  readonly unwind: boolean;
  readonly limit: number | undefined;
}

export interface TimeGrouping extends GroupMembers {
  readonly by: 'time';
  readonly paths: readonly Path[];
  readonly interval: Interval;
  readonly size: number;
  /** The window, both ends included. */
  readonly start: Instant;
  readonly end: Instant;
  readonly cumulative: boolean;
}

export type Grouping = ValueGrouping | TimeGrouping;

/** Whether a reached value is a time inside the grouping's window. */
export function inWindow(value: unknown, { start, end }: TimeGrouping): value is string {
  if (typeof value !== 'string') return false;
  return compareToInstant(value, start) >= 0 && compareToInstant(value, end) <= 0;
}
