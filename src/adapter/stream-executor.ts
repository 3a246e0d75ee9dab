// The public face of the stream executor, which shows nothing of how it gathers results.
import { streamExecutor as executorOver } from '../executors/stream/executor.js';
import { DEFAULT_LIMITS, type Limits } from '../limits.js';
import type { Executor } from '../plan/executor.js';
import type { Plan } from '../plan/plan.js';
import type { JsonObject } from '../value/json.js';

/** The rows that one pass over a kind can use. */
export type Selection = Pick<Plan, 'kind' | 'scope' | 'filter' | 'now'>;

/** Rows that can be read from the start, as often as a query needs. */
export interface RowSource {
  /** Whether rows come in ascending uuid order, as a store's must for its pages to be right. */
  readonly byUuid: boolean;
  /**
   * The objects of the selection's kind. With `byUuid`, it may leave out those that the selection
   * rules out. Without, it gives them all, in the same order each time.
   */
  batches(
    selection: Selection,
    signal: AbortSignal | undefined,
  ): AsyncIterable<readonly JsonObject[]> | Iterable<readonly JsonObject[]>;
}

/** Answers any plan in this process, over rows as they stream by. */
export function streamExecutor(source: RowSource): Executor {
  const under = (limits: Limits): Executor =>
    executorOver(
      {
        byUuid: source.byUuid,
        async *batches({ kind, scope, filter, now }, { signal }) {
          for await (const rows of source.batches({ kind, scope, filter, now }, signal)) {
            yield { rows };
          }
        },
      },
      limits,
    );
  return {
    analysis: true,
    open: (plan, run) => under(run.allowance.limits).open(plan, run),
    // No limit applies to iteration.
    iterate: (plan, pace) => under(DEFAULT_LIMITS).iterate(plan, pace),
  };
}
