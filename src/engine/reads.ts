import { invalid } from '../errors.js';
import { masker } from '../mask/read-mask.js';
import { Pace } from '../pace.js';
import type { PlanContext } from '../plan/context.js';
import { planList, planQuery } from '../plan/plan-query.js';
import type { Plan } from '../plan/plan.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import { respond } from '../plan/respond.js';
import type { ListResponse, QueryResponse } from '../plan/response.js';
import { copy } from '../value/json.js';
import { instantOf } from '../value/time.js';
import type { Access } from './access.js';
import type { ReadOptions, Reads } from './api.js';
import { checkOpen, kindFor, type Context } from './context.js';

/** Lists and queries of one caller, in one namespace or, without one, in all. */
export function reads(context: Context, access: Access, namespace: string | undefined): Reads {
  const { database, kinds, limits, typePackage } = context;
  const kind: PlanContext['kind'] = (name) => kindFor(context, name, 'list');
  const scope: PlanContext['scope'] = (name, traverse) =>
    access.scope(kinds.get(name), namespace, traverse);

  /** The outermost list must be within reach, whatever its parameters; the rest narrows silently. */
  function planning(outermost: unknown, options: ReadOptions | undefined): PlanContext {
    checkOpen(context);
    if (access.limited && namespace !== undefined && typeof outermost === 'string') {
      access.check('read', kinds.get(outermost), namespace);
    }
    const now = instantOf(context.now());
    return { limits, now, typePackage, kind, scope, lenient: options?.lenient };
  }

  function narrowed(plan: Plan): Plan {
    if (!access.limited) return plan;
    const references = plan.references.map((each) => ({ ...each, plan: narrowed(each.plan) }));
    if (plan.kind !== 'Namespace') return { ...plan, references };
    const operands = [access.reachedNamespaces(kinds.get(plan.kind)), plan.filter];
    return { ...plan, references, filter: { kind: 'and', operands } };
  }

  const answer = (plan: Plan, options: ReadOptions | undefined): Promise<ListResponse> =>
    respond(plan, database.executor, { limits, signal: options?.signal, borrow: options?.borrow });

  return {
    async list(name: string, parameters?: ListParameters, options?: ReadOptions) {
      return await answer(narrowed(planList(name, parameters, planning(name, options))), options);
    },

    async query(spec: QuerySpec, options?: ReadOptions): Promise<QueryResponse> {
      const plan = narrowed(planQuery(spec, planning(spec?.kind, options)));
      return { '@type': plan.type, ...(await answer(plan, options)) };
    },

    async *iterate(name: string, parameters?: ListParameters, options?: ReadOptions) {
      const plan = narrowed(planList(name, parameters, planning(name, options)));
      if (!plan.page) {
        const message = 'iterate gives objects. Use list for a count or a grouping.';
        throw invalid('INVALID_PARAMETER', message, { field: plan.count ? 'count' : 'group' });
      }
      const mask = masker(plan.mask);
      const pace = new Pace(options?.signal);
      for await (const objects of database.executor.iterate(plan, pace)) {
        for (const object of objects) {
          if (pace.signal?.aborted || pace.due) await pace.rest();
          yield options?.borrow ? mask(object) : copy(mask(object));
        }
      }
    },
  };
}
