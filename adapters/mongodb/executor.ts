import type { Timestamp } from 'mongodb';
import { Allowance } from '../../src/aggregate/allowance.js';
import { DEFAULT_LIMITS } from '../../src/limits.js';
import type { Pace } from '../../src/pace.js';
import type { Executor, Run } from '../../src/plan/executor.js';
import type { Plan } from '../../src/plan/plan.js';
import { answersTo, present } from '../../src/plan/respond.js';
import type { JsonObject } from '../../src/value/json.js';
import { objectOf } from './documents.js';
import { isFailure } from './failures.js';
import { NamespaceSamples } from './namespace-samples.js';
import { everyMatch } from './pages.js';
import { NotPushable, placementsOf } from './placements.js';
import { MongoReader } from './reader.js';
import { Session } from './session.js';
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

  async function* fromOneState(
    session: Session,
    plan: Plan,
    pace: Pace,
  ): AsyncGenerator<readonly JsonObject[]> {
    const run = { pace, allowance: new Allowance(DEFAULT_LIMITS) };
    const reader = new MongoReader(session, samples, plan, run);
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
    wholeScope: false,
    open,

    /**
     * After an election a walk goes on in the same snapshot. One in uuid order that outlives its snapshot
     * or its cursor goes on in a new one.
     */
    async *iterate(plan, pace) {
      const failover = snapshots.connection.failover();
      let page = plan.page!;
      const sorted = page.sort.length > 0;
      for (let time: Timestamp | undefined; ;) {
        const start = page;
        let session: Session | undefined;
        try {
          session = time
            ? new Session(snapshots.connection, time, pace.signal)
            : await snapshots.open(kindsOf(plan), pace.signal);
          for await (const objects of fromOneState(session, { ...plan, page }, pace)) {
            page = sorted
              ? { ...page, offset: page.offset + objects.length }
              : { ...page, offset: 0, after: objects.at(-1)!.uuid as string, cursor: undefined };
            failover.reset();
            yield objects;
          }
          return;
        } catch (error) {
          const mayGoOn = !sorted && (page !== start || time !== undefined);
          if (mayGoOn && isFailure(error, 'expired')) time = undefined;
          else {
            await failover.waitAfter(error);
            time = session?.time;
          }
        }
      }
    },

    /** Some parts turn out not to be pushable only when the data is met, so this runs the plan. */
    async placement(plan, run) {
      const reader = await open(plan, run);
      try {
        const [answer] = await answersTo(
          plan,
          async () => [await reader.select(plan)],
          reader,
          run,
        );
        await present(plan, answer!.page?.objects ?? [], reader, run, true);
        return placementsOf(plan, reader.finishes);
      } finally {
        reader.close();
      }
    },
  };
}
