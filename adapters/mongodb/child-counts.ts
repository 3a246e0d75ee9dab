// References that only count, which is what a dashboard asks for, several at a time.
import { groupingOf, type Plan, type ReferencePlan } from '../../src/plan/plan.js';
import type { Scalar } from '../../src/value/json.js';
import { partitionsOf } from '../../src/executors/stream/executor.js';
import { reaches } from './conditions.js';
import { firstOf } from './fields.js';
import { grouped, type Accumulators } from './grouped.js';
import { each, type Matches } from './matches.js';
import { expressionOf } from './pushdown.js';
import { originalScalar } from './scalars.js';

/** The tests of all the references in a pass must fit in one command. */
const LONGEST_TEST = 20_000;

/** For each reference that can share a pass with others, all that share it. */
export function siblingsIn(
  plan: Plan,
  found = new Map<ReferencePlan, ReferencePlan[]>(),
): Map<ReferencePlan, ReferencePlan[]> {
  const passes = new Map<string, ReferencePlan[]>();
  for (const reference of plan.references) {
    const { from, to, plan: child } = reference;
    siblingsIn(child, found);
    if (child.page || groupingOf(child) || child.references.length > 0) continue;
    const test = expressionOf(child.filter, child.now);
    if (test === undefined || JSON.stringify(test).length > LONGEST_TEST) continue;
    const pass = JSON.stringify([child.kind, child.scope, from, to]);
    if (!passes.get(pass)?.push(reference)) passes.set(pass, [reference]);
    found.set(reference, passes.get(pass)!);
  }
  return found;
}

/** For each test, how many of each parent's children pass it. A test is an expression. */
export async function countChildren(
  matches: Matches,
  { to }: ReferencePlan,
  parents: readonly (readonly Scalar[])[],
  tests: readonly unknown[],
): Promise<number[][]> {
  const { partitions, byKey } = partitionsOf(parents);
  const counts = tests.map(() => new Float64Array(parents.length));
  const sums: Accumulators = {};
  tests.forEach(
    (test, i) => (sums[`n${i}`] = ['$sum', test === true ? 1 : { $cond: [test, 1, 0] }]),
  );
  const stages = [{ $match: reaches(to, byKey.keys) }, ...matches.stages];
  await each({ ...matches, stages }, grouped({ key: firstOf(to, 'scalars') }, sums), (children) => {
    const owners = [children._id.key].flat().flatMap((key) => byKey.get(originalScalar(key)) ?? []);
    for (const partition of new Set(owners))
      counts.forEach((of, i) => (of[partition]! += children[`n${i}`]));
  });
  return counts.map((of) => partitions.map((partition) => of[partition]!));
}
