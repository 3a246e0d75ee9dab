// A reference with `keep` is a semi-join, or an anti-join: it chooses parents by their children's keys.
import type { ValueTest } from '../filter/value-test.js';
import type { Scalar } from '../value/json.js';
import type { Path } from '../value/path.js';
import { ScalarSet } from '../value/scalar-map.js';
import type { Plan, ReferencePlan } from './plan.js';

/** Keeps the rows that reach one of `keys` at `path`, or those that reach none. */
export interface SemiJoin {
  readonly path: Path;
  readonly keys: readonly Scalar[];
  readonly matched: boolean;
}

/** The references that choose a plan's rows. */
export const keeping = ({ references }: Pick<Plan, 'references'>): ReferencePlan[] =>
  references.filter(({ keep }) => keep);

/** `keys` are those that the matches of the reference's plan reach at its `to`. */
export function semiJoinOf({ from, keep }: ReferencePlan, keys: readonly Scalar[]): SemiJoin {
  return { path: from, keys, matched: keep === 'matched' };
}

/** A semi-join as a condition on the values at its path. */
export function semiJoinTest({ keys, matched }: SemiJoin): ValueTest {
  const set = new ScalarSet(keys);
  return { holds: (value) => set.indexOf(value as Scalar) >= 0, negated: !matched };
}

/** Gives the semi-joins of any plan. `keysOf` is asked about each reference once. */
export function semiJoinResolver(
  keysOf: (reference: ReferencePlan) => Promise<readonly Scalar[]>,
): (plan: Plan) => Promise<SemiJoin[]> {
  const known = new Map<ReferencePlan, SemiJoin>();
  return async (plan) => {
    for (const reference of keeping(plan)) {
      if (!known.has(reference))
        known.set(reference, semiJoinOf(reference, await keysOf(reference)));
    }
    return keeping(plan).map((reference) => known.get(reference)!);
  };
}
