import {
  allOf,
  anyOf,
  conditionsOf,
  equals,
  EVERYTHING,
  isPathCondition,
  literalsOf,
  pathsOf,
  rewrite,
  subjectsOf,
  withSubjects,
  type Condition,
  type Expression,
  type Filter,
  type Literal,
  type PathCondition,
  type Subject,
} from '../filter/tree.js';
import { asPattern, printFilter } from '../filter/print.js';
import { inputsOf } from '../plan/inputs.js';
import { groupingOf, type Plan, type ReferencePlan } from '../plan/plan.js';
import { parseDecimal } from '../value/number.js';
import { printPath, type Path } from '../value/path.js';
import { timeText } from '../value/time-text.js';
import type { Reached } from '../value/values-at.js';
import type { Instant } from '../value/time.js';
import type { Finder } from './check.js';

/** The questions that explaining a plan asks of the data. They are known beforehand, so one pass answers them. */
export interface ExplainProbes {
  readonly conditions: readonly Condition[];
  /** Every path that the plan reads, once. */
  readonly paths: readonly Path[];
  /** For each condition, the literals to look for in the data. */
  readonly sought: ReadonlyMap<PathCondition, readonly Literal[]>;
  /** Holds for the matches that fall in some time bucket. */
  readonly windowed: Filter | undefined;
}

/** Answers about the objects in a plan's scope. */
export interface DataStats {
  /** Answers the searches of the plan's checks. */
  readonly find: Finder;
  /** Exactly how many match one of the filters of `filtersOf`. */
  count(filter: Filter): Promise<number>;
  /** Paths that occur, among which the nearest to `path` should be. */
  pathsNear(path: Path): Promise<readonly Path[]>;
  /** Some of the values at a condition's path: all if few, and among them those that pass `nearMisses`. */
  valuesFor(condition: PathCondition): Promise<readonly Reached[]>;
}

/** A filter may list 50,000 values, and a mask as many paths. Each one asked about costs a count. */
const MOST_SOUGHT = 100;
const MOST_OTHER_PATHS = 100;
const LONGEST_PROBE = 200;

/** Of one condition's values that never occur, the most that get a hint each. */
export const MOST_MISSING = 10;

/** The values at one path that are enough to judge it by. */
export const SAMPLE_VALUES = 1000;

export const exists = (path: Path): PathCondition => ({ kind: 'exists', path, negated: false });

export function isOrdering(condition: Condition): boolean {
  return (
    (condition.kind === 'compare' || condition.kind === 'field') && /[<>]/.test(condition.operator)
  );
}

/** The references that have an effect. */
export const joinsOf = ({ references, page }: Plan): ReferencePlan[] =>
  references.filter(({ keep }) => keep ?? page);

/** What a plan reads of its rows, apart from its filter. */
export function otherSubjects(plan: Plan): Subject[] {
  const { page, ranking, mask, select } = plan;
  const inputs = inputsOf({ grouping: groupingOf(plan), page: ranking ?? page }).filter(
    ({ use }) => use !== 'identity',
  );
  // A mask always keeps `uuid`, and references are added after it.
  const added = select ? /^meta\.references/ : /^(uuid$|meta\.references)/;
  const shown = (page && (select ?? mask?.map((path) => ({ path })))) ?? [];
  return [
    ...joinsOf(plan).map(({ from }) => ({ path: from })),
    ...inputs,
    ...shown.filter((subject) => !pathsOf(subject).some((path) => added.test(printPath(path)))),
  ].slice(0, MOST_OTHER_PATHS);
}

/** Conditions, and after each `any` of a path those inside it, with their paths from the row. */
export function flatConditions(conditions: readonly Condition[]): Condition[] {
  return conditions.flatMap((outer) => {
    if (outer.kind !== 'any' || outer.expression) return [outer];
    const prefixed = (part: Expression): Expression | undefined =>
      part.kind === 'path' ? { kind: 'path', path: [...outer.path, ...part.path] } : undefined;
    const inner = withSubjects(outer.filter, (subject) => rewrite(subject, prefixed));
    // Negations are dropped: on the whole row they would mean "no element", not "some element".
    const positive = conditionsOf(inner).map((each): Condition => {
      if (each.kind === 'compare' && each.operator === '!=') return { ...each, operator: '==' };
      return 'negated' in each ? { ...each, negated: false } : each;
    });
    return [outer, ...flatConditions(positive)];
  });
}

function windowedOf({ filter, grouping }: Plan): Filter | undefined {
  if (grouping?.by !== 'time') return undefined;
  const bound = (path: Path, operator: '>=' | '<=', at: Instant): Filter => {
    return { kind: 'compare', path, operator, value: { kind: 'date', text: timeText(at) } };
  };
  const operands = grouping.paths.map((path) =>
    allOf([bound(path, '>=', grouping.start), bound(path, '<=', grouping.end)]),
  );
  return allOf([filter, anyOf(operands)]);
}

/** `joinedAt` is the path by which a reference's plan is joined to its parents. */
export function explainProbesOf(plan: Plan, joinedAt?: Path): ExplainProbes {
  const conditions = conditionsOf(plan.filter);
  const flat = flatConditions(conditions);
  const all = [
    ...flat.flatMap(subjectsOf).flatMap(pathsOf),
    ...(joinedAt ? [joinedAt] : []),
    ...otherSubjects(plan).flatMap(pathsOf),
  ];
  const sought = new Map<PathCondition, readonly Literal[]>();
  let left = MOST_SOUGHT;
  for (const [i, condition] of flat.entries()) {
    if (!isPathCondition(condition)) continue;
    // A long list leaves room for the conditions after it.
    const room = Math.max(1, left - (flat.length - i - 1));
    const literals = isOrdering(condition) || left <= 0 ? [] : literalsOf(condition).slice(0, room);
    sought.set(condition, literals);
    left -= literals.length;
  }
  const paths = [...new Map(all.map((path) => [printPath(path), path])).values()];
  return { conditions, paths, sought, windowed: windowedOf(plan) };
}

/** Every filter whose count the hints may ask for, by its text. */
export function filtersOf(plan: Plan, probes: ExplainProbes): Map<string, Filter> {
  const { conditions, paths, sought, windowed } = probes;
  const values = [...sought].flatMap(([{ path }, list]) =>
    list.map((value) => equals(path, value)),
  );
  const all = [
    EVERYTHING,
    plan.filter,
    ...conditions,
    ...sought.keys(),
    ...paths.map(exists),
    ...values,
    ...(windowed ? [windowed] : []),
  ];
  return new Map(all.map((filter) => [printFilter(filter), filter]));
}

/** Conditions that find what may have been meant by a literal, among more values than a sample holds. */
export function nearMisses(path: Path, { kind, text }: Literal): PathCondition[] {
  if (kind === 'date' || kind === 'now' || text.length > LONGEST_PROBE) return [];
  const characters = [...text];
  const middle = characters.length >> 1;
  // A single typo leaves one half of the text intact.
  const parts = [characters, characters.slice(0, middle), characters.slice(middle + 1)];
  const nearby = parts
    .filter((part, i) => part.length > (i === 0 ? 0 : 2))
    .map((part): PathCondition => ({
      kind: 'matches',
      path,
      pattern: `(?i)${asPattern(part.join(''))}`,
    }));
  const unquoted =
    kind === 'quoted' && parseDecimal(text) ? [equals(path, { kind: 'bare', text })] : [];
  return [...nearby, ...unquoted];
}
