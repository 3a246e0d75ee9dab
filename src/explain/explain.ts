import { Allowance } from '../aggregate/allowance.js';
import type { ValueGrouping } from '../aggregate/grouping.js';
import { printFilter } from '../filter/print.js';
import { equals, EVERYTHING, type Filter, type PathCondition } from '../filter/tree.js';
import { Pace } from '../pace.js';
import type { Executor } from '../plan/executor.js';
import type { Plan, ReferencePlan } from '../plan/plan.js';
import type { Scope } from '../plan/scope.js';
import { keeping } from '../plan/semi-join.js';
import { put, type JsonObject } from '../value/json.js';
import { printPath, type Path } from '../value/path.js';
import { someValueAt, type Reached } from '../value/values-at.js';
import type { Finder } from './check.js';
import type { Explanation } from './explanation.js';
import { explanationOf } from './hints.js';
import { joinHint } from './join-check.js';
import { checksOf } from './plan-checks.js';
import {
  exists,
  explainProbesOf,
  MOST_MISSING,
  nearMisses,
  SAMPLE_VALUES,
  type DataStats,
  type ExplainProbes,
} from './probes.js';
import { askerOf, firstObjects, unbounded, type Ask, type AskOptions } from './questions.js';
import { pathsOfRows } from './survey.js';
import { ValueSample } from './value-sample.js';

export interface ExplainOptions extends AskOptions {
  /** The scope that this caller's list of a kind would have with `traverse`. */
  readonly traversed?: ((kind: string) => Scope | undefined) | undefined;
}

const SAMPLE_ROWS = 500;
const PROBE_ROWS = 100;

/** Asks an executor only for counts, top groups and short pages, all within the plan's scope. */
class ExecutorStats implements DataStats {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(
    readonly plan: Plan,
    readonly probes: ExplainProbes,
    readonly ask: Ask,
  ) {}

  #once<T>(question: string, find: () => Promise<T>): Promise<T> {
    if (!this.#answers.has(question)) this.#answers.set(question, find());
    return this.#answers.get(question) as Promise<T>;
  }

  #rows(filter: Filter, size: number, mask?: Path[]): Promise<JsonObject[]> {
    return firstObjects(this.ask, this.plan, filter, size, mask);
  }

  readonly find: Finder = async (filter) => (await this.#rows(filter, 1))[0];

  async countWith(changes: Partial<Plan>): Promise<number> {
    return (await this.ask(this.plan, { ...changes, count: true })).count_response!.count;
  }

  count(filter: Filter): Promise<number> {
    return this.#once(`count ${printFilter(filter)}`, () => this.countWith({ filter }));
  }

  #pathsWhere(filter: Filter): Promise<Path[]> {
    return this.#once(`paths ${printFilter(filter)}`, async () =>
      pathsOfRows(await this.#rows(filter, SAMPLE_ROWS)),
    );
  }

  /** A rare branch may be missing from the first rows, so rows that have the path's parent are added. */
  async pathsNear(path: Path): Promise<readonly Path[]> {
    const common = await this.#pathsWhere(EVERYTHING);
    for (let length = Math.min(path.length - 1, 8); length > 0; length--) {
      const below = await this.#pathsWhere(exists(path.slice(0, length)));
      if (below.length > 0) return [...common, ...below];
    }
    return common;
  }

  async #sample(condition: PathCondition, size: number, test?: PathCondition): Promise<Reached[]> {
    const { path } = condition;
    const sample = new ValueSample(test, this.plan.now);
    for (const row of await this.#rows(condition, size, [path])) someValueAt(row, path, sample.add);
    return sample.values();
  }

  /** Grouping finds rare values too, but would be slow where nearly every row has its own. */
  #valuesAt(path: Path): Promise<{ values: Reached[]; all: boolean }> {
    return this.#once(`values ${printPath(path)}`, async () => {
      const values = await this.#sample(exists(path), SAMPLE_ROWS);
      const maps = values.some((value) => typeof value === 'object');
      if (maps || values.length > SAMPLE_ROWS / 2) return { values, all: false };
      const grouping: ValueGrouping = {
        by: 'value',
        paths: [{ name: 'value', path, list: false }],
        unwind: true,
        limit: SAMPLE_VALUES,
        uuids: false,
        uniques: [],
        value: undefined,
      };
      const keys = Object.keys(
        (await this.ask(this.plan, { filter: exists(path), grouping })).group_response!.groups,
      );
      const grouped = keys.map((key) => (JSON.parse(key) as [{ value: Reached }])[0].value);
      return { values: grouped, all: keys.length < SAMPLE_VALUES };
    });
  }

  async valuesFor(condition: PathCondition): Promise<readonly Reached[]> {
    const { path } = condition;
    const { values, all } = await this.#valuesAt(path);
    if (all) return values;
    const found = [...values];
    let missing = 0;
    for (const literal of this.probes.sought.get(condition)!) {
      if ((await this.count(equals(path, literal))) > 0) continue;
      for (const probe of nearMisses(path, literal))
        found.push(...(await this.#sample(probe, PROBE_ROWS, probe)));
      if (++missing === MOST_MISSING) break;
    }
    return [...new Set(found)];
  }
}

/** Explains a plan and its references on any executor. Nothing outside their scopes is read. */
export async function explain(
  plan: Plan,
  executor: Executor,
  options: ExplainOptions,
): Promise<Explanation> {
  const { signal, traversed } = options;
  const pace = new Pace(signal);
  const ask = askerOf(executor, options);

  async function explainList(
    list: Plan,
    join?: { reference: ReferencePlan; inParents: Finder },
  ): Promise<Explanation> {
    const probes = explainProbesOf(list, join?.reference.to);
    const stats = new ExecutorStats(list, probes, ask);
    const scope = list.scope && traversed?.(list.kind);
    const wider = scope && JSON.stringify(scope) !== JSON.stringify(list.scope);
    const references = keeping(list);
    const beyond = {
      traversed: wider ? await stats.countWith({ scope }) : undefined,
      kept: references.length > 0 ? await stats.countWith({ references }) : undefined,
    };
    const explanation = await explanationOf(list, probes, checksOf(list), stats, beyond, pace);
    const mismatch = join && (await joinHint(join.reference, join.inParents, stats.find));
    if (mismatch) explanation.hints.push(mismatch);
    for (const reference of list.references) {
      const inner = await explainList(reference.plan, { reference, inParents: stats.find });
      put((explanation.references ??= {}), reference.key, inner);
    }
    return explanation;
  }

  const explanation = await explainList(plan);
  const placement = await executor.placement?.(plan, {
    pace,
    allowance: new Allowance(unbounded(options.limits)),
  });
  return placement ? { ...explanation, placement } : explanation;
}
