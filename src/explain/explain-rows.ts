import { predicateOf, type Predicate } from '../filter/predicate.js';
import { printFilter } from '../filter/print.js';
import { equals, type Filter, type PathCondition } from '../filter/tree.js';
import type { Pace } from '../pace.js';
import type { Plan } from '../plan/plan.js';
import { inScope } from '../plan/scope.js';
import { uuidOf } from '../plan/top-rows.js';
import { compareText } from '../value/text.js';
import type { JsonObject } from '../value/json.js';
import { printPath, type Path } from '../value/path.js';
import { someValueAt, type Reached } from '../value/values-at.js';
import type { Check, Finder } from './check.js';
import type { Explanation } from './explanation.js';
import { explanationOf } from './hints.js';
import { checksOf } from './plan-checks.js';
import {
  exists,
  explainProbesOf,
  filtersOf,
  nearMisses,
  type DataStats,
  type ExplainProbes,
} from './probes.js';
import { Survey, type Batches } from './survey.js';
import { ValueSample } from './value-sample.js';

interface Counter {
  readonly test: Predicate;
  count: number;
}

/** The values at one path, and those near each sought value for as long as that has not turned up. */
interface PathSamples {
  readonly path: Path;
  readonly sample: ValueSample;
  readonly nearby: { readonly sought: Counter; readonly sample: ValueSample }[];
}

/** Answers all the probes from one look at each row. */
class ScanStats implements DataStats {
  readonly #counters = new Map<string, Counter>();
  readonly #samples = new Map<string, PathSamples>();
  readonly #survey = new Survey(false);
  readonly #examples = new Map<Filter, { readonly test: Predicate; row?: JsonObject }>();
  readonly find: Finder = async (filter) => this.#examples.get(filter)!.row;
  #unseen: Counter[];

  constructor(plan: Plan, probes: ExplainProbes, checks: readonly Check[]) {
    for (const filter of checks.flatMap(({ searches }) => searches)) {
      this.#examples.set(filter, { test: predicateOf(filter, plan.now) });
    }
    for (const [text, filter] of filtersOf(plan, probes)) {
      this.#counters.set(text, { test: predicateOf(filter, plan.now), count: 0 });
    }
    this.#unseen = probes.paths.map((path) => this.#counter(exists(path)));
    for (const [{ path }, literals] of probes.sought) {
      const name = printPath(path);
      const samples = this.#samples.get(name) ?? {
        path,
        sample: new ValueSample(undefined, plan.now),
        nearby: [],
      };
      this.#samples.set(name, samples);
      for (const literal of literals) {
        const sought = this.#counter(equals(path, literal));
        for (const probe of nearMisses(path, literal))
          samples.nearby.push({ sought, sample: new ValueSample(probe, plan.now) });
      }
    }
  }

  #counter(filter: Filter): Counter {
    return this.#counters.get(printFilter(filter))!;
  }

  add(row: JsonObject): void {
    // The example with the least uuid is the one that a store would give.
    for (const example of this.#examples.values()) {
      const earlier = !example.row || compareText(uuidOf(row), uuidOf(example.row)) < 0;
      if (earlier && example.test(row)) example.row = row;
    }
    for (const counter of this.#counters.values()) if (counter.test(row)) counter.count++;
    // Walking whole rows is the slowest part, and only a path that never occurs needs it.
    if (this.#unseen.length > 0) {
      this.#unseen = this.#unseen.filter(({ count }) => count === 0);
      this.#survey.add(row);
    }
    for (const { path, sample, nearby } of this.#samples.values()) {
      someValueAt(row, path, sample.add);
      if (!sample.full) continue;
      for (const probe of nearby)
        if (probe.sought.count === 0) someValueAt(row, path, probe.sample.add);
    }
  }

  async count(filter: Filter): Promise<number> {
    return this.#counter(filter).count;
  }

  async pathsNear(): Promise<readonly Path[]> {
    return this.#survey.paths();
  }

  async valuesFor({ path }: PathCondition): Promise<readonly Reached[]> {
    const samples = this.#samples.get(printPath(path))!;
    return [...new Set([samples, ...samples.nearby].flatMap(({ sample }) => sample.values()))];
  }
}

/**
 * Explains a list, without its references, in one pass and in memory that does not grow with the
 * rows. `batches` holds every row of the kind, in scope or not: it is for a caller who may see them all.
 */
export async function explainRows(plan: Plan, batches: Batches, pace: Pace): Promise<Explanation> {
  const { scope } = plan;
  const probes = explainProbesOf(plan);
  const checks = checksOf(plan);
  const stats = new ScanStats(plan, probes, checks);
  const matches = predicateOf(plan.filter, plan.now);
  const wider = scope && {
    ...scope,
    ranges: scope.ranges.map((range) => ({ ...range, descendants: true })),
  };
  let below = 0;
  for await (const rows of batches) {
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      if (inScope(scope, row)) stats.add(row);
      else if (inScope(wider, row) && matches(row)) below++;
      if (i % 16 === 0 && pace.due) await pace.rest();
    }
    await pace.rest();
  }
  const traversed = below + (await stats.count(plan.filter));
  return explanationOf(plan, probes, checks, stats, { traversed }, pace);
}
