// The hints that are worth giving beside any answer, and cheap enough to look for on every run.
import {
  conditionsOf,
  EVERYTHING,
  expressionOf,
  operandsOf,
  subjectsOf,
  type Expression,
  type Filter,
} from '../filter/tree.js';
import type { Plan } from '../plan/plan.js';
import { printPath, type Path } from '../value/path.js';
import { hintsOf, type Finder } from './check.js';
import type { Hint } from './explanation.js';
import { joinHint, keySearches } from './join-check.js';
import { pathHint } from './path-hint.js';
import { checksOf } from './plan-checks.js';
import { exists, flatConditions, joinsOf, otherSubjects } from './probes.js';

/** What is known of the rows in the scope of one list. */
export interface Evidence {
  readonly find: Finder;
  /** The paths of some of the rows. */
  paths(): Promise<readonly Path[]>;
  /** Whether `find` has seen only the rows that the answer needed. */
  readonly partial?: boolean;
}

const MOST_PATHS = 40;

/** The paths of an expression, apart from those that `coalesce` allows to be absent. */
function requiredIn(expression: Expression): Path[] {
  if (expression.kind === 'path') return [expression.path];
  const optional = expression.kind === 'call' && expression.name === 'coalesce';
  return optional ? [] : operandsOf(expression).flatMap(requiredIn);
}

function requiredPaths(plan: Plan, joinedAt: Path | undefined): Path[] {
  const tested = flatConditions(conditionsOf(plan.filter)).filter(({ kind }) => kind !== 'exists');
  const subjects = [...otherSubjects(plan), ...tested.flatMap(subjectsOf)];
  const all = [...(joinedAt ? [joinedAt] : []), ...subjects.map(expressionOf).flatMap(requiredIn)];
  return [...new Map(all.map((path) => [printPath(path), path])).values()].slice(0, MOST_PATHS);
}

/** Every filter that `warningsOf` may ask about, with the list in whose scope it asks. */
export function searchesOf(plan: Plan, joinedAt?: Path): { plan: Plan; filter: Filter }[] {
  const keys = [...(joinedAt ? [joinedAt] : []), ...joinsOf(plan).map(({ from }) => from)];
  const own = [
    EVERYTHING,
    ...requiredPaths(plan, joinedAt).map(exists),
    ...checksOf(plan).flatMap(({ searches }) => searches),
    ...keys.flatMap(keySearches),
  ];
  return [
    ...own.map((filter) => ({ plan, filter })),
    ...joinsOf(plan).flatMap((reference) => searchesOf(reference.plan, reference.to)),
  ];
}

/** The warnings of a plan, and those of its references, whose messages start with their keys. */
export async function warningsOf(
  plan: Plan,
  evidenceFor: (plan: Plan) => Evidence,
  joinedAt?: Path,
): Promise<Hint[]> {
  const { find, paths, partial } = evidenceFor(plan);
  if (!(await find(EVERYTHING))) return [];
  const hints: Hint[] = [];
  for (const path of requiredPaths(plan, joinedAt)) {
    if (!(await find(exists(path)))) hints.push(pathHint(path, await paths(), partial));
  }
  hints.push(...(await hintsOf(checksOf(plan), find)));
  for (const reference of joinsOf(plan)) {
    const mismatch = await joinHint(reference, find, evidenceFor(reference.plan).find);
    const inner = await warningsOf(reference.plan, evidenceFor, reference.to);
    for (const hint of mismatch ? [mismatch, ...inner] : inner) {
      hints.push({ ...hint, message: `${reference.key}: ${hint.message}` });
    }
  }
  return hints;
}
