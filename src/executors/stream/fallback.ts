// Adapters that were written before expressions and summaries still give right answers to them.
import { conditionsOf, isPathCondition, type Filter } from '../../filter/tree.js';
import type { Limits } from '../../limits.js';
import type { Executor } from '../../plan/executor.js';
import type { Plan } from '../../plan/plan.js';
import { streamExecutor } from './executor.js';
import { executorRows, placementUnless } from './source.js';

const isPlain = (filter: Filter): boolean => conditionsOf(filter).every(isPathCondition);

function needsAnalysis({ filter, count, summary, page, references }: Plan): boolean {
  return (
    !isPlain(filter) ||
    summary !== undefined ||
    (page !== undefined &&
      (count || typeof page.cursor === 'object' || page.sort.some((term) => term.expression))) ||
    references.some((reference) => needsAnalysis(reference.plan))
  );
}

/** An executor that streams the plans which `inner` does not say that it can answer. */
export function withFallback(inner: Executor, limits: Limits): Executor {
  if (inner.analysis) return inner;
  const executorFor = (plan: Plan): Executor =>
    needsAnalysis(plan)
      ? streamExecutor(
          executorRows(inner, (_, filter) => isPlain(filter)),
          limits,
        )
      : inner;
  const reason = "The store's executor does not answer expressions, summaries, totals or cursors.";
  return {
    analysis: true,
    open: (plan, run) => executorFor(plan).open(plan, run),
    iterate: (plan, pace) => executorFor(plan).iterate(plan, pace),
    placement: placementUnless(inner, needsAnalysis, reason),
  };
}
