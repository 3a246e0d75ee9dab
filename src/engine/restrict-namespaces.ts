import { Allowance } from '../aggregate/allowance.js';
import type { Filter } from '../filter/tree.js';
import type { Catalogue } from '../kinds/kind.js';
import { DEFAULT_LIMITS } from '../limits.js';
import type { Pace } from '../pace.js';
import { cursorGone, type Executor } from '../plan/executor.js';
import { planList } from '../plan/plan-query.js';
import type { Plan, ReferencePlan } from '../plan/plan.js';
import type { Access } from './access.js';

const listsNamespaces = (plan: Plan): boolean =>
  plan.kind === 'Namespace' || plan.references.some((each) => listsNamespaces(each.plan));

/**
 * An executor that hides the Namespace records of namespaces out of the caller's reach. Namespace
 * ranges cannot do that, since such a record is stored in the parent. A filter in the plan would not apply
 * to the extra queries that `explain` runs for its hints.
 */
export function restrictNamespaces(inner: Executor, access: Access, kinds: Catalogue): Executor {
  const narrowed = new WeakMap<Plan, Plan>();

  const reference = (each: ReferencePlan): ReferencePlan => ({ ...each, plan: narrow(each.plan) });

  // A reader identifies plans by reference, so each plan is restricted only once.
  function narrow(plan: Plan): Plan {
    if (!listsNamespaces(plan)) return plan;
    if (!narrowed.has(plan)) {
      const reached = plan.kind === 'Namespace' && access.reachedNamespaces(kinds.get(plan.kind));
      narrowed.set(plan, {
        ...plan,
        scope: reached && plan.scope ? { ...plan.scope, only: reached } : plan.scope,
        filter: reached ? { kind: 'and', operands: [reached, plan.filter] } : plan.filter,
        references: plan.references.map(reference),
      });
    }
    return narrowed.get(plan)!;
  }

  /** An executor looks for a sorted page's `page_id` in the whole scope, hidden records included. */
  async function checkCursors(plan: Plan, pace: Pace): Promise<void> {
    for (const each of plan.references) await checkCursors(each.plan, pace);
    const { kind, page, now, scope } = plan;
    if (kind !== 'Namespace' || page?.after === undefined || page.sort.length === 0) return;
    const value = { kind: 'quoted', text: page.after } as const;
    const filter: Filter = { kind: 'compare', path: ['uuid'], operator: '==', value };
    const context = { limits: DEFAULT_LIMITS, now, kind: kinds.get, scope: () => scope };
    const probe = narrow({ ...planList(kind, { count: true }, context), filter });
    const reader = await inner.open(probe, { pace, allowance: new Allowance(DEFAULT_LIMITS) });
    try {
      if ((await reader.select(probe)).count === 0) throw cursorGone(page.after);
    } finally {
      await reader.close();
    }
  }

  return {
    async open(plan, run) {
      if (listsNamespaces(plan)) await checkCursors(plan, run.pace);
      const reader = await inner.open(narrow(plan), run);
      if (!listsNamespaces(plan)) return reader;
      return {
        select: (each) => reader.select(narrow(each)),
        selectEach: (each, parents) => reader.selectEach(reference(each), parents),
        close: () => reader.close(),
      };
    },
    async *iterate(plan, pace) {
      await checkCursors(plan, pace);
      yield* inner.iterate(narrow(plan), pace);
    },
    placement: inner.placement && ((plan, run) => inner.placement!(narrow(plan), run)),
  };
}
