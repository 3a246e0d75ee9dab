// Warnings on a store, from short pages.
import { predicateOf } from '../filter/predicate.js';
import {
  allOf,
  conditionsOf,
  EVERYTHING,
  isPathCondition,
  withSubjects,
  type Filter,
} from '../filter/tree.js';
import type { Executor } from '../plan/executor.js';
import type { Plan } from '../plan/plan.js';
import type { JsonObject } from '../value/json.js';
import { valuesAt } from '../value/values-at.js';
import type { Hint } from './explanation.js';
import { exists } from './probes.js';
import { askerOf, firstObjects, type AskOptions } from './questions.js';
import { pathsOfRows } from './survey.js';
import { warningsOf } from './warnings.js';

const SAMPLE_ROWS = 200;

/**
 * Rewrites a search without `any` at the paths where the sample has no list. The search then needs
 * only the columns and indexes that the answer used, and a database can run it.
 */
function withoutAny(filter: Filter, sample: readonly JsonObject[]): Filter {
  if (filter.kind === 'and') return allOf(filter.operands.map((part) => withoutAny(part, sample)));
  if (filter.kind !== 'any' || filter.expression || filter.negated) return filter;
  const { path } = filter;
  if (sample.some((row) => valuesAt(row, path).length > 1)) return filter;
  const inner = conditionsOf(filter.filter);
  if (inner.some((condition) => condition.path.length > 0)) return filter;
  const parts = filter.filter.kind === 'and' ? filter.filter.operands : [filter.filter];
  const plain = parts.filter((part) => conditionsOf(part).every(isPathCondition));
  // A search for unreadable values, which starts with `not`, must be exact. A search for misordered
  // text may drop its calls, since the caller tests the whole filter on the rows that come back.
  if (plain.length < parts.length && parts[0]!.kind === 'not') return filter;
  return allOf([exists(path), withSubjects(allOf(plain), () => ({ kind: 'path', path }))]);
}

/** The warnings of a plan on any executor. Nothing outside its scopes is read. */
export function storeWarnings(
  root: Plan,
  executor: Executor,
  options: AskOptions,
): Promise<Hint[]> {
  const ask = askerOf(executor, options);
  return warningsOf(root, (plan) => {
    const page = (filter: Filter) => firstObjects(ask, plan, filter, SAMPLE_ROWS);
    let first: Promise<JsonObject[]> | undefined;
    const sampled = (): Promise<JsonObject[]> => (first ??= page(EVERYTHING));
    return {
      paths: async () => pathsOfRows(await sampled()),
      async find(filter) {
        const [passes, sample] = [predicateOf(filter, plan.now), await sampled()];
        const near = sample.find(passes);
        if (near || sample.length < SAMPLE_ROWS) return near;
        return (await page(withoutAny(filter, sample))).find(passes);
      },
    };
  });
}
