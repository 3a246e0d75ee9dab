import type { Grouping } from '../aggregate/grouping.js';
import type { Filter } from '../filter/tree.js';
import type { Path } from '../value/path.js';
import type { Instant } from '../value/time.js';
import type { Scope } from './scope.js';

/** A checked request, as plain data that can cross to a worker thread. Every executor runs this. */
export interface Plan {
  /** The kind, which is also the name of its collection. */
  readonly kind: string;
  /** The `@type` of its result. */
  readonly type: string;
  /** Absent where every object is in scope. */
  readonly scope: Scope | undefined;
  /** The caller's filter, with `ci_run_uuid` added. */
  readonly filter: Filter;
  /** The request's one reading of the clock. */
  readonly now: Instant;
  readonly count: boolean;
  readonly grouping: Grouping | undefined;
  /** Absent beside a count or a grouping. */
  readonly page: Page | undefined;
  /** Absent for whole objects. */
  readonly mask: readonly Path[] | undefined;
  /** Without a page, only those with `keep` have an effect. */
  readonly references: readonly ReferencePlan[];
}

export interface SortTerm {
  readonly path: Path;
  readonly descending: boolean;
  /** The kind's own order for the path's values. */
  readonly declared: readonly string[];
}

export interface Page {
  /** Ties, and everything when this is empty, go by ascending uuid. */
  readonly sort: readonly SortTerm[];
  /** `Infinity` for every match. */
  readonly size: number;
  /** Matches to skip; 0 beside `after`. */
  readonly offset: number;
  /** The uuid after which the page starts. */
  readonly after: string | undefined;
  /** Whether the response says where the next page starts. */
  readonly cursors: boolean;
}

export interface ReferencePlan {
  /** Where the result goes under `meta.references`. */
  readonly key: string;
  readonly from: Path;
  readonly to: Path;
  /**
   * Narrows the parents before they are paged, counted or grouped. A child counts when it is in the
   * child plan's scope and passes its filter and its own `keep` references.
   */
  readonly keep: 'matched' | 'unmatched' | undefined;
  readonly plan: Plan;
}
