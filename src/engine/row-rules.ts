import { Allowance } from '../aggregate/allowance.js';
import { allOf, hasUuid, type Filter } from '../filter/tree.js';
import type { Catalogue } from '../kinds/kind.js';
import { DEFAULT_LIMITS } from '../limits.js';
import type { Pace } from '../pace.js';
import { cursorGone, type Executor } from '../plan/executor.js';
import { everyMatchOf, type Plan, type ReferencePlan } from '../plan/plan.js';
import { ruleKeyOf } from '../plan/scope.js';
import type { Access } from './access.js';

/** Whether a rule reaches the same objects at any time, so that they can have columns of their own. */
const isSteady = (rule: Filter): boolean => !ruleKeyOf(rule).includes('"kind":"now"');

/**
 * An executor that leaves out the objects which a caller's rules do not reach. A filter in the plan
 * would not apply to the extra queries that `explain` runs for its hints.
 */
export function withRowRules(inner: Executor, access: Access, kinds: Catalogue): Executor {
  const ruled = new WeakMap<Plan, Plan>();

  const ruledReference = (each: ReferencePlan): ReferencePlan => {
    const plan = withRule(each.plan);
    return plan === each.plan ? each : { ...each, plan };
  };

  // A reader identifies plans by reference, so each plan gets its rule only once.
  function withRule(plan: Plan): Plan {
    if (!ruled.has(plan)) {
      const rule = access.rowRule(kinds.get(plan.kind));
      const references = plan.references.map(ruledReference);
      const same = !rule && references.every((each, i) => each === plan.references[i]);
      const only = rule && plan.scope && isSteady(rule) && { ...plan.scope, only: rule };
      const scope = only || plan.scope;
      const filter = !rule || (only && inner.wholeScope) ? plan.filter : allOf([rule, plan.filter]);
      ruled.set(plan, same ? plan : { ...plan, scope, filter, references });
    }
    return ruled.get(plan)!;
  }

  /** An executor looks for a sorted page's `page_id` in the whole scope, hidden records included. */
  async function checkCursor(plan: Plan, pace: Pace): Promise<void> {
    const { kind, page, now, scope } = plan;
    if (page?.after === undefined || page.sort.length === 0 || page.cursor) return;
    const filter = hasUuid(page.after);
    const probe = withRule({
      ...everyMatchOf({ kind, scope, now, filter }),
      count: true,
      page: undefined,
    });
    const reader = await inner.open(probe, { pace, allowance: new Allowance(DEFAULT_LIMITS) });
    try {
      if ((await reader.select(probe)).count === 0) throw cursorGone(page.after);
    } finally {
      await reader.close();
    }
  }

  return {
    async open(plan, run) {
      if (withRule(plan) === plan) return inner.open(plan, run);
      await checkCursor(plan, run.pace);
      const reader = await inner.open(withRule(plan), run);
      return {
        select: (each) => reader.select(withRule(each)),
        async selectEach(each, parents) {
          // Only now, since a reference that is never answered has no cursor to fail on.
          await checkCursor(each.plan, run.pace);
          return reader.selectEach(ruledReference(each), parents);
        },
        close: () => reader.close(),
      };
    },
    async *iterate(plan, pace) {
      if (withRule(plan) !== plan) await checkCursor(plan, pace);
      yield* inner.iterate(withRule(plan), pace);
    },
    placement: inner.placement && ((plan, run) => inner.placement!(withRule(plan), run)),
  };
}
