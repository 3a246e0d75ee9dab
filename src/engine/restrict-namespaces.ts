import type { Catalogue } from '../kinds/kind.js';
import type { Executor } from '../plan/executor.js';
import type { Plan, ReferencePlan } from '../plan/plan.js';
import type { Access } from './access.js';

const listsNamespaces = (plan: Plan): boolean =>
  plan.kind === 'Namespace' || plan.references.some((each) => listsNamespaces(each.plan));

/**
 * An executor that hides the Namespace records of namespaces out of the caller's reach. A scope
 * cannot do that, since such a record is stored in the parent. A filter in the plan would not apply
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
        filter: reached ? { kind: 'and', operands: [reached, plan.filter] } : plan.filter,
        references: plan.references.map(reference),
      });
    }
    return narrowed.get(plan)!;
  }

  return {
    async open(plan, run) {
      const reader = await inner.open(narrow(plan), run);
      if (!listsNamespaces(plan)) return reader;
      return {
        select: (each) => reader.select(narrow(each)),
        selectEach: (each, parents) => reader.selectEach(reference(each), parents),
        close: () => reader.close(),
      };
    },
    iterate: (plan, pace) => inner.iterate(narrow(plan), pace),
    placement: inner.placement && ((plan, run) => inner.placement!(narrow(plan), run)),
  };
}
