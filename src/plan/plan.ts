import type { AnyGrouping } from '../aggregate/aggregation.js';
import type { Grouping } from '../aggregate/grouping.js';
import type { Summary } from '../aggregate/summary.js';
import type { Filter, Subject } from '../filter/tree.js';
import type { Scalar } from '../value/json.js';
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
  /** Never beside `grouping`. */
  readonly summary?: Summary | undefined;
  /** Absent beside a grouping or a summary, and beside a count unless that is the page's `total`. */
  readonly page: Page | undefined;
  /**
   * The page to show, where it sorts parents by their children. `page` is then every match, and the
   * engine orders and cuts them itself.
   */
  readonly ranking?: Page | undefined;
  /** The columns that the engine makes of each object, in place of applying a mask. */
  readonly select?: readonly SelectedColumn[] | undefined;
  /** Absent for whole objects. */
  readonly mask: readonly Path[] | undefined;
  /** Without a page, only those with `keep` have an effect. */
  readonly references: readonly ReferencePlan[];
}

export interface SelectedColumn extends Subject {
  readonly name: string;
  /** Whether the kind declares a list at the path, which makes no value `[]`. */
  readonly list: boolean;
}

export interface SortTerm extends Subject {
  readonly descending: boolean;
  /** The kind's own order for the path's values. */
  readonly declared: readonly string[];
  /** Only in a `ranking`: sorts by the count or the first measure of the reference with this key. */
  readonly children?: { readonly key: string; readonly by: 'count' | 'measure' } | undefined;
}

/** Where the row that `after` names stood when its page was given. */
export interface Cursor {
  /** Its key for each sort term; `null` for none. */
  readonly keys: readonly (Scalar | null)[];
  /** Its place in a source that is not in uuid order. */
  readonly position: number | undefined;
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
  /** With `page_cursor`. Unless it is `start`, the page starts there, whatever has become of the row. */
  readonly cursor?: Cursor | 'start' | undefined;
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

/** The page of every match, in no particular order. */
export const EVERY_MATCH: Page = {
  sort: [],
  size: Infinity,
  offset: 0,
  after: undefined,
  cursors: false,
};

/** The plan of a plain list of every match, for the engine's own reads. */
export function everyMatchOf(selection: Pick<Plan, 'kind' | 'scope' | 'filter' | 'now'>): Plan {
  const rest = { count: false, grouping: undefined, mask: undefined, references: [] };
  return { ...selection, type: '', page: EVERY_MATCH, ...rest };
}

export const groupingOf = (plan: Plan): AnyGrouping | undefined => plan.summary ?? plan.grouping;
