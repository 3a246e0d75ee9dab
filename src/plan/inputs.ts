import { aggregationOf, inputOf } from '../aggregate/aggregation.js';
import type { Input } from '../aggregate/vector.js';
import { conditionsOf } from '../filter/tree.js';
import type { Path } from '../value/path.js';
import type { Plan } from './plan.js';

/** Something that a plan reads of its rows, and what for. */
export interface PlanInput extends Input {
  /** `identity` is the uuid, which orders a page or is listed for a group. */
  readonly use: 'filter' | 'group' | 'measure' | 'sort' | 'identity';
}

/** Everything that choosing, grouping and ordering a plan's own rows reads, apart from scope and joins. */
export function inputsOf({
  filter,
  grouping,
  page,
}: Partial<Pick<Plan, 'filter' | 'grouping' | 'page'>>): PlanInput[] {
  const inputs: PlanInput[] = [];
  const add = (use: PlanInput['use'], path: Path): unknown =>
    inputs.push({ use, view: 'reached', path });
  for (const { path } of filter ? conditionsOf(filter) : []) add('filter', path);
  if (grouping) {
    const { keys, measures } = aggregationOf(grouping);
    for (const key of keys) inputs.push({ use: 'group', ...key });
    for (const measure of measures) {
      inputs.push({ use: measure.name === 'uuids' ? 'identity' : 'measure', ...inputOf(measure) });
    }
  }
  for (const { path } of page?.sort ?? []) add('sort', path);
  if (page) add('identity', ['uuid']);
  return inputs;
}
