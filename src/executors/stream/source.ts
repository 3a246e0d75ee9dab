import { conjunctsOf, type Filter } from '../../filter/tree.js';
import type { Pace } from '../../pace.js';
import type { Executor } from '../../plan/executor.js';
import { everyMatchOf, type Plan } from '../../plan/plan.js';
import type { JsonObject } from '../../value/json.js';
import type { ResultCollector } from './result-collector.js';
import type { Pass, Selection } from './pass.js';

export interface Batch {
  readonly rows: readonly JsonObject[];
  /**
   * An ascending number for each row, the same in every pass. Needed only from a source that leaves
   * rows out and is not in uuid order.
   */
  readonly positions?: readonly number[];
}

/** Rows that can be read from the start, as often as a query needs. */
export interface RowSource {
  /** Whether rows come in ascending uuid order, so that a `page_id` need not name an existing row. */
  readonly byUuid: boolean;
  /** Reads on after an unsorted page is full, for a source that checks its rows as it goes. */
  readonly readsAll?: boolean;
  /** The rows of the selection's kind. Leaving out those that it does not select is optional. */
  batches(selection: Selection, pace: Pace): AsyncIterable<Batch>;
  /** Collects exactly the rows that a pass selects, in some faster way than `batches`. */
  gather?(pass: Pass, pace: Pace): Promise<ResultCollector>;
}

/**
 * Another executor's objects as a source. It is given the parts of a filter that `isPushed` allows,
 * and `change` may replace each batch.
 */
export function executorRows(
  executor: Executor,
  isPushed: (kind: string, filter: Filter) => boolean,
  change = (_kind: string, rows: readonly JsonObject[]): readonly JsonObject[] => rows,
): RowSource {
  return {
    byUuid: true,
    async *batches({ kind, scope, filter, now }, pace) {
      const operands = conjunctsOf(filter).filter((part) => isPushed(kind, part));
      const plan = everyMatchOf({ kind, scope, now, filter: { kind: 'and', operands } });
      for await (const rows of executor.iterate(plan, pace)) yield { rows: change(kind, rows) };
    },
  };
}

/** `inner`'s placement, except of the plans that are streamed instead, for a reason. */
export function placementUnless(
  inner: Executor,
  isStreamed: (plan: Plan) => boolean,
  reason: string,
): Executor['placement'] {
  return (
    inner.placement &&
    (async (plan, run) =>
      isStreamed(plan)
        ? [{ part: 'query', where: 'process', reason }]
        : inner.placement!(plan, run))
  );
}
