import type { AnyGrouping } from '../../aggregate/aggregation.js';
import { predicateOf } from '../../filter/predicate.js';
import { pathsOf, type Filter } from '../../filter/tree.js';
import type { Limits } from '../../limits.js';
import { inputsOf } from '../../plan/inputs.js';
import type { Page } from '../../plan/plan.js';
import { inScope, type Scope } from '../../plan/scope.js';
import { semiJoinTest, type SemiJoin } from '../../plan/semi-join.js';
import type { JsonObject } from '../../value/json.js';
import type { KeysAndValues } from '../../value/scalar-map.js';
import type { Path } from '../../value/path.js';
import { someValueAt } from '../../value/values-at.js';
import type { Instant } from '../../value/time.js';
import type { SortPosition } from '../../plan/top-rows.js';
import type { Watch } from './watch.js';

/** The rows that one pass looks at. */
export interface Selection {
  readonly kind: string;
  readonly scope: Scope | undefined;
  readonly filter: Filter;
  readonly now: Instant;
  readonly joins: readonly SemiJoin[];
  /** The paths that the pass shows of a row, or nothing where it shows all of it. */
  readonly shown: readonly Path[] | undefined;
  /** Examples to look for among all the rows of the kind. */
  readonly watch?: Watch | undefined;
}

/** One pass over the rows of a kind, as data that can cross to a worker thread. */
export interface Pass extends Selection {
  readonly limits: Limits;
  readonly grouping?: AnyGrouping | undefined;
  readonly page?: Page | undefined;
  /** The page starts after this place. */
  readonly after?: SortPosition | undefined;
  /** Gathers the distinct scalars that the rows reach here. */
  readonly keysAt?: Path | undefined;
  /** Gives a separate result for each parent that a key leads to. Without it all go to parent 0. */
  readonly parents?:
    { readonly path: Path; readonly byKey: KeysAndValues<readonly number[]> } | undefined;
}

/** Decides whether a row is one that a selection asks for. */
export function selectorOf({ scope, filter, now, joins }: Selection): (row: JsonObject) => boolean {
  const passes = predicateOf(filter, now);
  const joined = joins.map((join) => {
    const { holds, negated } = semiJoinTest(join);
    return (row: JsonObject) => someValueAt(row, join.path, holds) !== negated;
  });
  return (row) => {
    for (const test of joined) if (!test(row)) return false;
    return inScope(scope, row) && passes(row);
  };
}

/** Every path that deciding and gathering a row reads. A source may leave out the others. */
export function pathsRead(pass: Selection & Partial<Pass>): Path[] {
  const { scope, joins, keysAt, parents } = pass;
  return [
    ...[...inputsOf(pass), ...joins, ...(parents ? [parents] : [])].flatMap(pathsOf),
    ...(keysAt ? [keysAt] : []),
    ...(pass.watch?.searches ?? []).flatMap((search) =>
      pathsRead({ ...search, kind: pass.kind, now: pass.now, joins: [], shown: [] }),
    ),
    ...(scope ? [['tenant_meta', 'namespace'], ['propagate']] : []),
  ];
}
