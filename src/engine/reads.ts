import { withFallback } from '../executors/stream/fallback.js';
import type { Explanation } from '../explain/explanation.js';
import { AS_TEXT } from '../json/json-text.js';
import type { PlanContext } from '../plan/context.js';
import type { Executor } from '../plan/executor.js';
import { iterateOver } from '../plan/iterate.js';
import { planList, planQuery } from '../plan/plan-query.js';
import type { Plan } from '../plan/plan.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import { respond } from '../plan/respond.js';
import type { ListResponse, QueryResponse } from '../plan/response.js';
import type { Scope } from '../plan/scope.js';
import { instantOf } from '../value/time.js';
import type { Access } from './access.js';
import type { ReadOptions, Reads } from './api.js';
import { readOptions } from './call-options.js';
import { checkOpen, kindFor, type Context } from './context.js';
import { withFieldRules } from './field-rules.js';
import { startReport } from './query-report.js';
import { withRowRules } from './row-rules.js';

/** The executor that gives what a caller may see. */
export function executorFor(context: Context, access: Access): Executor {
  const whole = withFallback(context.database.executor, context.limits);
  if (!access.limited) return whole;
  return withFieldRules(withRowRules(whole, access, context.kinds), access, context);
}

/** Lists and queries of one caller, in one namespace or, without one, in all. */
export function reads(context: Context, access: Access, namespace: string | undefined): Reads {
  const { kinds, limits, typePackage } = context;
  const kind: PlanContext['kind'] = (name) => kindFor(context, name, 'list');
  const scope: PlanContext['scope'] = (name, traverse) =>
    access.scope(kinds.get(name), namespace, traverse);

  /** The outermost list must be within the caller's reach. Anything else out of reach is left out. */
  function planning(outermost: unknown, options: ReadOptions | undefined): PlanContext {
    checkOpen(context);
    readOptions(options);
    if (access.limited && namespace !== undefined && typeof outermost === 'string') {
      access.check('read', kinds.get(outermost), namespace);
    }
    const now = instantOf(context.now());
    return { limits, now, typePackage, kind, scope, lenient: options?.lenient };
  }

  const executor = executorFor(context, access);

  function answer(
    plan: Plan,
    options: (ReadOptions & { [AS_TEXT]?: unknown }) | undefined,
    called: unknown,
  ): Promise<ListResponse> {
    const asText = options?.[AS_TEXT] === called;
    const report = startReport(context, plan, namespace);
    const response = respond(plan, executor, {
      limits,
      signal: options?.signal,
      borrow: options?.borrow,
      asText,
    });
    return report ? response.finally(report) : response;
  }

  async function explained(plan: Plan, options: ReadOptions | undefined): Promise<Explanation> {
    const { explain } = await import('../explain/explain.js');
    const traversed = (name: string): Scope | undefined => scope(name, true);
    const report = startReport(context, plan, namespace);
    return explain(plan, executor, { limits, signal: options?.signal, traversed }).finally(report);
  }

  const untyped = {
    async explain(name: string, parameters?: ListParameters, options?: ReadOptions) {
      return explained(planList(name, parameters, planning(name, options)), options);
    },

    async explainQuery(spec: QuerySpec, options?: ReadOptions) {
      return explained(planQuery(spec, planning(spec?.kind, options)), options);
    },

    async warnings(spec: QuerySpec, options?: ReadOptions) {
      const plan = planQuery(spec, planning(spec?.kind, options));
      const { storeWarnings } = await import('../explain/store-warnings.js');
      return storeWarnings(plan, executor, { limits, signal: options?.signal });
    },

    async list(
      name: string,
      parameters?: ListParameters,
      options?: ReadOptions,
    ): Promise<ListResponse> {
      return await answer(
        planList(name, parameters, planning(name, options)),
        options,
        untyped.list,
      );
    },

    async query(spec: QuerySpec, options?: ReadOptions): Promise<QueryResponse> {
      const plan = planQuery(spec, planning(spec?.kind, options));
      return { '@type': plan.type, ...(await answer(plan, options, untyped.query)) };
    },

    async *iterate(name: string, parameters?: ListParameters, options?: ReadOptions) {
      const plan = planList(name, parameters, planning(name, options));
      const report = startReport(context, plan, namespace);
      try {
        yield* iterateOver(plan, executor, options);
      } finally {
        report?.();
      }
    },
  };
  // A plan has a page, a count or groups exactly where the parameters' type says so.
  return untyped as Reads;
}
