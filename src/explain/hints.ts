import { printFilter } from '../filter/print.js';
import { EVERYTHING, isPathCondition } from '../filter/tree.js';
import type { Pace } from '../pace.js';
import type { Plan } from '../plan/plan.js';
import { printPath } from '../value/path.js';
import { timeText } from '../value/time-text.js';
import { counted } from '../wording.js';
import { hintsOf, type Check } from './check.js';
import { conditionHints } from './condition-hints.js';
import type { Explanation, Hint } from './explanation.js';
import { pathHint } from './path-hint.js';
import { exists, type DataStats, type ExplainProbes } from './probes.js';
import { describePlan } from './describe-plan.js';

/** Counts that reach beyond the plan's own filter or scope. */
export interface Beyond {
  /** Matches of the filter with `traverse`. */
  readonly traversed?: number | undefined;
  readonly kept?: number | undefined;
}

/** Hints past this many would not be read, and each may cost a look at the data. */
const MOST_HINTS = 50;

const objects = (count: number, which = ''): string => counted(count, `${which}object`);

async function dataHints(
  plan: Plan,
  probes: ExplainProbes,
  checks: readonly Check[],
  stats: DataStats,
  pace: Pace,
): Promise<Hint[]> {
  const hints = new Map<string, Hint>();
  const add = (hint: Hint): unknown => hints.set(hint.message, hint);
  for (const path of probes.paths) {
    await pace.rest();
    if (hints.size < MOST_HINTS && (await stats.count(exists(path))) === 0)
      add(pathHint(path, await stats.pathsNear(path)));
  }
  for (const [condition, sought] of probes.sought) {
    await pace.rest();
    if (hints.size >= MOST_HINTS || (await stats.count(exists(condition.path))) === 0) continue;
    (await conditionHints(condition, sought, stats, plan.now)).forEach(add);
  }
  for (const condition of probes.conditions) {
    if (
      hints.size >= MOST_HINTS ||
      isPathCondition(condition) ||
      (await stats.count(condition)) > 0
    )
      continue;
    add({ reason: 'NO_MATCH', message: `No object in scope matches ${printFilter(condition)}.` });
  }
  const quoted = [...hints.values()].filter(({ reason }) => reason === 'QUOTED_NUMBER');
  for (const hint of await hintsOf(checks, stats.find)) {
    // A QUOTED_NUMBER hint for the same path already says this, with better advice.
    if (hint.suggestion || !quoted.some(({ path }) => path === hint.path)) add(hint);
  }
  return [...hints.values()];
}

/** Why matches may still make an empty answer. */
async function* afterFilter(
  { grouping, ranking, page: listed }: Plan,
  { windowed }: ExplainProbes,
  stats: DataStats,
  left: number,
): AsyncGenerator<Hint> {
  const page = ranking ?? listed;
  if (left === 0) {
    yield {
      reason: 'NONE_KEPT',
      message: 'Objects match the filter, but the references with keep leave none.',
    };
  } else if (grouping?.by === 'time' && (await stats.count(windowed!)) === 0) {
    const window = `from ${timeText(grouping.start)} to ${timeText(grouping.end)}`;
    const message = `No match has a time at ${grouping.paths.map(printPath).join(' or ')} ${window}.`;
    yield { reason: 'EMPTY_WINDOW', message };
  } else if (page && page.offset >= left) {
    const message = `page_token ${page.offset} is past the end: the list holds ${objects(left)}.`;
    yield { reason: 'PAST_THE_END', message };
  }
}

/** The explanation of one list. An empty answer always gets a hint. */
export async function explanationOf(
  plan: Plan,
  probes: ExplainProbes,
  checks: readonly Check[],
  stats: DataStats,
  { traversed = 0, kept }: Beyond,
  pace: Pace,
): Promise<Explanation> {
  const inScope = await stats.count(EVERYTHING);
  const matched = await stats.count(plan.filter);
  const conditions: Explanation['conditions'] = [];
  for (const condition of probes.conditions) {
    conditions.push({
      condition: printFilter(condition),
      matched: await stats.count(condition),
    });
  }
  const hints: Hint[] = [];
  if (traversed > matched) {
    const message = `With traverse, the filter matches ${objects(traversed - matched, 'more ')} in the namespaces below.`;
    hints.push({ reason: 'TRAVERSE', message });
  }
  if (inScope === 0)
    hints.push({
      reason: 'EMPTY_SCOPE',
      message: 'There is no object in scope, whatever the filter.',
    });
  else hints.push(...(await dataHints(plan, probes, checks, stats, pace)));
  if (matched > 0)
    for await (const hint of afterFilter(plan, probes, stats, kept ?? matched)) hints.push(hint);
  else if (inScope > 0 && conditions.every((condition) => condition.matched > 0)) {
    const message =
      'Each condition matches some object in scope, but none matches the filter as a whole.';
    hints.push({ reason: 'NO_OVERLAP', message });
  }
  return {
    plan: describePlan(plan),
    in_scope: inScope,
    matched,
    ...(kept !== undefined && { kept }),
    conditions,
    hints,
  };
}
