import { Pace } from '../pace.js';
import { copy, type JsonObject } from '../value/json.js';
import type { Executor } from './executor.js';
import { notIterable } from './not-iterable.js';
import type { Plan } from './plan.js';
import type { RespondOptions } from './respond.js';
import { shaperOf } from './select.js';

/** Every match of a plan, one at a time, as its mask or its selected columns show it. */
export async function* iterateOver(
  plan: Plan,
  executor: Executor,
  options: Pick<RespondOptions, 'signal' | 'borrow'> | undefined,
): AsyncIterable<JsonObject> {
  if (!plan.page || plan.count) {
    throw notIterable(
      plan.page ? 'total' : plan.count ? 'count' : plan.summary ? 'summary' : 'group',
    );
  }
  const shape = shaperOf(plan);
  const pace = new Pace(options?.signal);
  for await (const objects of executor.iterate(plan, pace)) {
    for (const object of objects) {
      if (pace.signal?.aborted || pace.due) await pace.rest();
      yield options?.borrow ? shape(object) : copy(shape(object));
    }
  }
}
