import { Allowance } from '../../src/aggregate/allowance.js';
import { DEFAULT_LIMITS } from '../../src/limits.js';
import type { Pace } from '../../src/pace.js';
import type { Executor, Run } from '../../src/plan/executor.js';
import type { Plan } from '../../src/plan/plan.js';
import { present } from '../../src/plan/respond.js';
import type { JsonObject } from '../../src/value/json.js';
import { objectOf } from './documents.js';
import { isFailure } from './failures.js';
import { NamespaceSamples } from './namespace-samples.js';
import { everyMatch } from './pages.js';
import { NotPushable, placementsOf } from './placements.js';
import { MongoReader } from './reader.js';
import type { Snapshots } from './snapshots.js';

const kindsOf = (plan: Plan): string[] => [
  plan.kind,
  ...plan.references.flatMap((reference) => kindsOf(reference.plan)),
];

export function executorOf(snapshots: Snapshots): Required<Executor> {
  const samples = new NamespaceSamples();

  async function open(plan: Plan, run: Run): Promise<MongoReader> {
    const session = await snapshots.open(kindsOf(plan), run.pace.signal);
    return new MongoReader(session, samples, plan, run);
  }

  async function* fromOneState(plan: Plan, pace: Pace): AsyncGenerator<readonly JsonObject[]> {
    const reader = await open(plan, { pace, allowance: new Allowance(DEFAULT_LIMITS) });
    try {
      const pipeline = await everyMatch(await reader.matchesOf(plan), plan.page!);
      for await (const batch of reader.session.batches(plan.kind, pipeline))
        yield batch.map(objectOf);
    } catch (error) {
      if (!(error instanceof NotPushable)) throw error;
      yield* reader.stream.iterate(plan, pace);
    } finally {
      reader.close();
    }
  }

  return {
    analysis: true,
    open,

    /** A walk in uuid order that outlives its snapshot or its cursor goes on from a new one. */
    async *iterate(plan, pace) {
      for (let page = plan.page!; ;) {
        let after: string | undefined;
        try {
          for await (const objects of fromOneState({ ...plan, page }, pace)) {
            after = objects.at(-1)!.uuid as string;
            yield objects;
          }
          return;
        } catch (error) {
          if (!isFailure(error, 'expired') || page.sort.length > 0 || after === undefined)
            throw error;
          page = { ...page, offset: 0, after, cursor: undefined };
        }
      }
    },

    /** Some parts turn out not to be pushable only when the data is met, so this runs the plan. */
    async placement(plan, run) {
      const reader = await open(plan, run);
      try {
        const { page } = await reader.select(plan);
        await present(plan, page?.objects ?? [], reader, run, true);
        return placementsOf(plan, reader.finishes);
      } finally {
        reader.close();
      }
    },
  };
}
