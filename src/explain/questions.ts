// Small questions about the objects in a plan's scope, for any executor.
import type { Filter } from '../filter/tree.js';
import type { Limits } from '../limits.js';
import { Pace } from '../pace.js';
import type { Executor } from '../plan/executor.js';
import type { Plan } from '../plan/plan.js';
import { respond } from '../plan/respond.js';
import type { ListResponse } from '../plan/response.js';
import type { JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';

export interface AskOptions {
  readonly limits: Limits;
  readonly signal?: AbortSignal | undefined;
}

/** Answers a plan of which only the kind, scope, filter and clock are kept, with some changes. */
export type Ask = (plan: Plan, changes: Partial<Plan>) => Promise<ListResponse>;

/** Limits for these questions, whose answers are small and are not part of the response. */
export const unbounded = (limits: Limits): Limits => ({
  ...limits,
  responseItems: Infinity,
  groups: Infinity,
});

export function askerOf(executor: Executor, { limits, signal }: AskOptions): Ask {
  const pace = new Pace(signal);
  const options = { limits: unbounded(limits), signal, borrow: true };
  return async ({ kind, type, scope, filter, now }, changes) => {
    await pace.rest();
    const bare = { count: false, grouping: undefined, page: undefined, mask: undefined };
    const question = { kind, type, scope, filter, now, ...bare, references: [], ...changes };
    return respond(question, executor, options);
  };
}

export async function firstObjects(
  ask: Ask,
  plan: Plan,
  filter: Filter,
  size: number,
  mask?: Path[],
): Promise<JsonObject[]> {
  const page = { sort: [], size, offset: 0, after: undefined, cursors: false };
  return (await ask(plan, { filter, page, mask })).list!.objects;
}
