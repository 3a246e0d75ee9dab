import { printFilter } from '../filter/print.js';
import type { Plan } from '../plan/plan.js';
import type { Context } from './context.js';

/** Starts to time a read. The function that it gives reports the read to `onQuery`. */
export function startReport(
  { onQuery, database }: Context,
  plan: Pick<Plan, 'kind' | 'filter'>,
  namespace: string | undefined,
): (() => void) | undefined {
  if (!onQuery) return undefined;
  const [began, built] = [performance.now(), database.stats().columnsBuilt];
  return () => {
    const ms = performance.now() - began;
    const columnsBuilt = database.stats().columnsBuilt - built;
    const report = {
      kind: plan.kind,
      namespace,
      filter: printFilter(plan.filter),
      ms,
      columnsBuilt,
    };
    // A hook that fails, at once or later, must not fail the read.
    (async () => onQuery(report))().catch(console.error);
  };
}
