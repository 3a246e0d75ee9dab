import type { Exact, Paged, ReadOptions, ResponseTo } from '../engine/api.js';
import { abortable } from '../engine/call-options.js';
import { invalid } from '../errors.js';
import type { Explanation } from '../explain/explanation.js';
import { resolveLimits, type Limits } from '../limits.js';
import { checkOptions, FUNCTION, OBJECT } from '../options.js';
import type { KindFacts } from '../plan/context.js';
import type { Executor } from '../plan/executor.js';
import { iterateOver } from '../plan/iterate.js';
import { planList } from '../plan/plan-query.js';
import type { Plan } from '../plan/plan.js';
import type { ListParameters } from '../plan/request.js';
import { respond } from '../plan/respond.js';
import { readClock } from '../value/clock.js';
import { isObject, type JsonObject } from '../value/json.js';
import { instantOf } from '../value/time.js';
import { shown } from '../wording.js';
import { listOfObjects, rowExecutor } from './row-executor.js';

export interface RowsOptions {
  readonly limits?: Partial<Limits>;
  readonly now?: () => Date;
}

type RowReadOptions = Omit<ReadOptions, 'borrow'>;

/** Lists over plain objects. Without a mask or `select`, a list gives those same objects. */
export interface Rows<Row> {
  list<const P extends ListParameters = Paged>(
    parameters?: Exact<P>,
    options?: RowReadOptions,
  ): Promise<ResponseTo<P, Row>>;
  iterate(
    parameters: ListParameters & { select: string },
    options?: RowReadOptions,
  ): AsyncIterable<JsonObject>;
  /** Every match, in order. */
  iterate(parameters?: ListParameters, options?: RowReadOptions): AsyncIterable<Row>;
  explain(parameters?: ListParameters, options?: RowReadOptions): Promise<Explanation>;
}

const ROW: KindFacts = { kind: 'Row', listType: 'ListRowsResponse', listPaths: [], orders: {} };

function checkedRows(given: Iterable<unknown>): JsonObject[] {
  if (typeof given?.[Symbol.iterator] !== 'function') {
    throw invalid('INVALID_PARAMETER', `Expected a list of objects, not ${shown(given)}.`);
  }
  const rows = [...given];
  const wrong = rows.findIndex((row) => !isObject(row));
  if (wrong < 0) return rows as JsonObject[];
  const message = `Row [${wrong}] must be an object, not ${shown(rows[wrong])}.`;
  throw invalid('INVALID_OBJECT', message, { field: `[${wrong}]` });
}

/** Queries any objects. Columns are built as queries need them, so do not change the objects. */
export function fromRows<Row extends object>(
  given: Iterable<Row>,
  settings: RowsOptions = {},
): Rows<Row> {
  checkOptions(settings, { limits: OBJECT, now: FUNCTION });
  const limits = resolveLimits(settings.limits);
  const rows = checkedRows(given);
  let opening: Promise<Executor> | undefined;
  const executor = (): Promise<Executor> => (opening ??= rowExecutor(listOfObjects(rows), limits));

  function planOf(parameters: unknown, options: RowReadOptions | undefined): Plan {
    const lenient = options?.lenient === true;
    abortable(options, ['signal', 'lenient'], lenient);
    const now = instantOf(readClock(settings.now));
    const context = { limits, now, lenient, kind: () => ROW, scope: () => undefined };
    return planList(ROW.kind, parameters, context);
  }

  const untyped = {
    async list(parameters?: ListParameters, options?: RowReadOptions) {
      const plan = planOf(parameters, options);
      return respond(plan, await executor(), { limits, signal: options?.signal, borrow: true });
    },
    async *iterate(parameters?: ListParameters, options?: RowReadOptions) {
      const plan = planOf(parameters, options);
      yield* iterateOver(plan, await executor(), { ...options, borrow: true });
    },
    async explain(parameters?: ListParameters, options?: RowReadOptions) {
      const plan = planOf(parameters, options);
      const { explain } = await import('../explain/explain.js');
      return explain(plan, await executor(), { limits, signal: options?.signal });
    },
  };
  return untyped as Rows<Row>;
}
