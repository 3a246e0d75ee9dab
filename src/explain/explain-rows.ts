import { predicateOf, type Predicate } from '../filter/predicate.js';
import { printFilter } from '../filter/print.js';
import type { Condition, Filter } from '../filter/tree.js';
import type { Pace } from '../pace.js';
import type { Plan } from '../plan/plan.js';
import { inScope } from '../plan/scope.js';
import type { JsonObject } from '../value/json.js';
import { printPath, type Path } from '../value/path.js';
import { someReached, type Reached } from '../value/reach.js';
import type { Explanation } from './explanation.js';
import { explanationOf } from './hints.js';
import {
  equals,
  exists,
  filtersOf,
  inquiryOf,
  probesOf,
  type Evidence,
  type Inquiry,
} from './inquiry.js';
import { Survey, type Batches } from './survey.js';
import { ValueSample } from './value-sample.js';

interface Tally {
  readonly test: Predicate;
  count: number;
}

/** The values at one path, and those near each sought value for as long as that has not turned up. */
interface Watch {
  readonly path: Path;
  readonly sample: ValueSample;
  readonly probes: { readonly sought: Tally; readonly sample: ValueSample }[];
}

/** Answers a whole inquiry from one look at each row. */
class Witness implements Evidence {
  readonly #tallies = new Map<string, Tally>();
  readonly #watches = new Map<string, Watch>();
  readonly #survey = new Survey(false);
  #unseen: Tally[];

  constructor(plan: Plan, inquiry: Inquiry) {
    for (const [text, filter] of filtersOf(plan, inquiry)) {
      this.#tallies.set(text, { test: predicateOf(filter, plan.now), count: 0 });
    }
    this.#unseen = inquiry.paths.map((path) => this.#tally(exists(path)));
    for (const [{ path }, literals] of inquiry.sought) {
      const name = printPath(path);
      const watch = this.#watches.get(name) ?? {
        path,
        sample: new ValueSample(undefined, plan.now),
        probes: [],
      };
      this.#watches.set(name, watch);
      for (const literal of literals) {
        const sought = this.#tally(equals(path, literal));
        for (const probe of probesOf(path, literal))
          watch.probes.push({ sought, sample: new ValueSample(probe, plan.now) });
      }
    }
  }

  #tally(filter: Filter): Tally {
    return this.#tallies.get(printFilter(filter))!;
  }

  add(row: JsonObject): void {
    for (const tally of this.#tallies.values()) if (tally.test(row)) tally.count++;
    // Walking whole rows is the dearest part, and only a path that never occurs needs it.
    if (this.#unseen.length > 0) {
      this.#unseen = this.#unseen.filter(({ count }) => count === 0);
      this.#survey.add(row);
    }
    for (const { path, sample, probes } of this.#watches.values()) {
      someReached(row, path, sample.add);
      if (!sample.full) continue;
      for (const probe of probes)
        if (probe.sought.count === 0) someReached(row, path, probe.sample.add);
    }
  }

  async count(filter: Filter): Promise<number> {
    return this.#tally(filter).count;
  }

  async pathsNear(): Promise<readonly Path[]> {
    return this.#survey.paths();
  }

  async valuesFor({ path }: Condition): Promise<readonly Reached[]> {
    const watch = this.#watches.get(printPath(path))!;
    return [...new Set([watch, ...watch.probes].flatMap(({ sample }) => sample.values()))];
  }
}

/**
 * Explains a list, without its references, in one pass and in memory that does not grow with the
 * rows. `batches` holds every row of the kind, in scope or not: it is for a caller who may see them all.
 */
export async function explainRows(plan: Plan, batches: Batches, pace: Pace): Promise<Explanation> {
  const { scope } = plan;
  const inquiry = inquiryOf(plan);
  const witness = new Witness(plan, inquiry);
  const matches = predicateOf(plan.filter, plan.now);
  const wider = scope && {
    ...scope,
    ranges: scope.ranges.map((range) => ({ ...range, descendants: true })),
  };
  let below = 0;
  for await (const rows of batches) {
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      if (inScope(scope, row)) witness.add(row);
      else if (inScope(wider, row) && matches(row)) below++;
      if (i % 16 === 0 && pace.due) await pace.rest();
    }
    await pace.rest();
  }
  const traversed = below + (await witness.count(plan.filter));
  return explanationOf(plan, inquiry, witness, { traversed }, pace);
}
