import type { Grouping } from '../../aggregate/grouping.js';
import { predicateOf } from '../../filter/predicate.js';
import { conditionsOf, type Filter } from '../../filter/tree.js';
import type { Limits } from '../../limits.js';
import type { Page } from '../../plan/plan.js';
import { inScope, type Scope } from '../../plan/scope.js';
import type { JsonObject, Scalar } from '../../value/json.js';
import type { Path } from '../../value/path.js';
import { someValueAt } from '../../value/values-at.js';
import type { Instant } from '../../value/time.js';
import type { SortPosition } from './top-rows.js';

/** Keeps the rows that reach one of `keys` at `path`, or those that reach none. */
export interface Join {
  readonly path: Path;
  readonly keys: ReadonlySet<Scalar>;
  readonly matched: boolean;
}

/** The rows that one pass looks at. */
export interface Selection {
  readonly kind: string;
  readonly scope: Scope | undefined;
  readonly filter: Filter;
  readonly now: Instant;
  readonly joins: readonly Join[];
  /** The paths that the pass shows of a row, or nothing where it shows all of it. */
  readonly shown: readonly Path[] | undefined;
}

/** One pass over the rows of a kind, as data that can cross to a worker thread. */
export interface Pass extends Selection {
  readonly limits: Limits;
  readonly grouping?: Grouping | undefined;
  readonly page?: Page | undefined;
  /** The page starts after this place. */
  readonly after?: SortPosition | undefined;
  /** Gathers the distinct scalars that the rows reach here. */
  readonly keysAt?: Path | undefined;
  /** Gives a separate result for each parent that a key leads to. Without it all go to parent 0. */
  readonly parents?:
    { readonly path: Path; readonly byKey: ReadonlyMap<Scalar, readonly number[]> } | undefined;
}

/** Decides whether a row is one that a selection asks for. */
export function selectorOf({ scope, filter, now, joins }: Selection): (row: JsonObject) => boolean {
  const passes = predicateOf(filter, now);
  const joined = joins.map(({ path, keys, matched }) => {
    const isKey = (value: unknown): boolean => keys.has(value as Scalar);
    return (row: JsonObject) => someValueAt(row, path, isKey) === matched;
  });
  return (row) => {
    for (const test of joined) if (!test(row)) return false;
    return inScope(scope, row) && passes(row);
  };
}

/** Every path that deciding and gathering a row reads. A source may leave out the others. */
export function pathsRead(pass: Selection & Partial<Pass>): Path[] {
  const { scope, filter, joins, grouping, page, keysAt, parents } = pass;
  const holders = [
    ...conditionsOf(filter),
    ...joins,
    ...(page?.sort ?? []),
    ...(grouping?.by === 'value' ? grouping.paths : []),
    ...(grouping?.uniques ?? []),
    grouping?.value,
    parents,
  ];
  return [
    ...holders.flatMap((holder) => (holder ? [holder.path] : [])),
    ...(grouping?.by === 'time' ? grouping.paths : []),
    ...(keysAt ? [keysAt] : []),
    ...(scope ? [['tenant_meta', 'namespace'], ['propagate']] : []),
    ...(page || grouping?.uuids ? [['uuid']] : []),
  ];
}
