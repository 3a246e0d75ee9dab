import { aggregationOf, inputOf, type AnyGrouping } from '../aggregate/aggregation.js';
import type { Input } from '../aggregate/vector.js';
import {
  conditionsOf,
  pathsOf,
  subjectsOf,
  type Condition,
  type Filter,
  type Subject,
} from '../filter/tree.js';
import type { Path } from '../value/path.js';
import type { Page, Plan } from './plan.js';

/** Something that a plan reads of its rows, and what for. */
export interface PlanInput extends Input {
  /** `identity` is the uuid, which orders a page or is listed for a group. */
  readonly use: 'filter' | 'group' | 'measure' | 'sort' | 'identity';
}

interface PlanParts {
  readonly filter?: Filter;
  readonly grouping?: AnyGrouping | undefined;
  readonly page?: Page | undefined;
}

const reached = ({ path, expression }: Subject): Input => ({ view: 'reached', path, expression });

/** The stored paths that a filter reads. */
export const pathsIn = (filter: Filter): Path[] =>
  conditionsOf(filter).flatMap(subjectsOf).flatMap(pathsOf);

/** What a condition tests: one input, or for `field(…)` two. */
export function conditionInputs(condition: Condition): Input[] {
  if (condition.kind !== 'any') return subjectsOf(condition).map(reached);
  const inner = pathsIn(condition.filter);
  const mask = inner.some(({ length }) => length === 0) ? undefined : inner;
  return [{ ...reached(condition), view: 'elements', mask }];
}

/** Everything that choosing, grouping and ordering a plan's own rows reads, apart from scope and joins. */
export function inputsOf({ filter, grouping, page }: PlanParts): PlanInput[] {
  const inputs: PlanInput[] = [];
  const add = (use: PlanInput['use'], input: Input): unknown => inputs.push({ use, ...input });
  for (const input of filter ? conditionsOf(filter).flatMap(conditionInputs) : [])
    add('filter', input);
  if (grouping) {
    const { keys, measures } = aggregationOf(grouping);
    for (const key of keys) add('group', key);
    for (const measure of measures)
      add(measure.name === 'uuids' ? 'identity' : 'measure', inputOf(measure));
  }
  for (const term of page?.sort ?? []) if (!term.children) add('sort', reached(term));
  if (page) add('identity', reached({ path: ['uuid'] }));
  return inputs;
}

/** The paths that making the response reads of a page's objects, or nothing if it shows them whole. */
export function pathsShown({ mask, select, references, page, ranking }: Plan): Path[] | undefined {
  const shown = select?.flatMap(pathsOf) ?? mask;
  const ordering = inputsOf({ page: ranking ?? page }).flatMap(pathsOf);
  return shown && [...ordering, ...shown, ...references.map(({ from }) => from)];
}
