import type { Answer, Executor, Reader, Run } from '../../src/plan/executor.js';
import { inputsOf } from '../../src/plan/inputs.js';
import { groupingOf, type Plan, type ReferencePlan } from '../../src/plan/plan.js';
import { semiJoinResolver } from '../../src/plan/semi-join.js';
import { streamExecutor } from '../../src/executors/stream/executor.js';
import type { Selection } from '../../src/executors/stream/pass.js';
import type { Scalar } from '../../src/value/json.js';
import { ScalarSet } from '../../src/value/scalar-map.js';
import { countChildren, siblingsIn } from './child-counts.js';
import { ALL } from './conditions.js';
import { bytesOf, inCommands, KEY_BYTES } from './documents.js';
import { isFailure } from './failures.js';
import { groupsInDatabase } from './groups.js';
import { childrenOf, countsOf, type Matches } from './matches.js';
import type { NamespaceSamples } from './namespace-samples.js';
import { byFilter, byJoins, byScope, expressionOf, together, type Pushdown } from './pushdown.js';
import { pagesOf } from './pages.js';
import { COMPUTED, NotPushable, type Finish } from './placements.js';
import { addKeys, rowsOf } from './rows.js';
import type { Session } from './session.js';

type Parents = readonly (readonly Scalar[])[];

/** Says that MongoDB cannot even select a plan's matches exactly. */
class NotSelectable extends NotPushable {}

const OUTDATED = 'The store has an earlier format. Opening it for writing migrates it.';

/** Answers plans from one snapshot: in MongoDB where it can, and as a stream where it cannot. */
export class MongoReader implements Reader {
  /** The plans that were finished as a stream. */
  readonly finishes = new Map<Plan, Finish>();
  readonly stream: Executor;
  readonly #siblings: Map<ReferencePlan, ReferencePlan[]>;
  /** Counts that came with a sibling's pass, until their reference is asked for the same parents. */
  readonly #counted = new Map<ReferencePlan, { parents: string; counts: number[] }>();
  readonly #matches = new Map<Plan, Promise<Matches>>();
  /** Each `keep` reference costs a pass of its own, once. */
  readonly #semiJoinsOf = semiJoinResolver(async ({ plan, to }) => {
    const keys = new ScalarSet();
    await addKeys(
      this.session,
      plan.kind,
      (await this.matchesOf(plan)).stages[0]!.$match,
      to,
      keys,
    );
    return keys.values;
  });
  #streamReader: Promise<Reader> | undefined;

  constructor(
    readonly session: Session,
    readonly samples: NamespaceSamples,
    readonly plan: Plan,
    readonly run: Run,
  ) {
    const rows = rowsOf(session, (selection) => this.#pushdown(selection));
    this.stream = streamExecutor(rows, run.allowance.limits);
    this.#siblings = siblingsIn(plan);
  }

  async select(plan: Plan): Promise<Answer> {
    try {
      const [answer] = await answersOf(await this.matchesOf(plan), plan);
      return answer!;
    } catch (error) {
      return (await this.#streamAfter(error, plan)).select(plan);
    }
  }

  async selectEach(reference: ReferencePlan, parents: Parents): Promise<Answer[]> {
    const answers: Answer[][] = [];
    const { plan, to } = reference;
    for (const some of inCommands(parents, (keys) => keys)) {
      try {
        if (this.session.connection.outdated) throw new NotSelectable(OUTDATED);
        if (bytesOf(some[0]!) > KEY_BYTES) throw new NotSelectable('A parent has too many keys.');
        if (plan.page || groupingOf(plan)) {
          answers.push(await answersOf(childrenOf(await this.matchesOf(plan), to, some), plan));
        } else answers.push((await this.#countEach(reference, some)).map((count) => ({ count })));
      } catch (error) {
        answers.push(await (await this.#streamAfter(error, plan)).selectEach(reference, some));
      }
    }
    return answers.flat();
  }

  close(): void {
    this.session.close();
  }

  /** Exactly the matches of a plan. */
  matchesOf(plan: Plan): Promise<Matches> {
    if (!this.#matches.has(plan)) this.#matches.set(plan, this.#select(plan));
    return this.#matches.get(plan)!;
  }

  async #select(plan: Plan): Promise<Matches> {
    const { session, run } = this;
    if (session.connection.outdated) throw new NotSelectable(OUTDATED);
    const exactly = ({ query, inexactReason }: Pushdown): Pushdown['query'] => {
      if (inexactReason) throw new NotSelectable(inexactReason);
      return query;
    };
    const filter = exactly(byFilter(plan.filter, plan.now));
    const joins = await this.#semiJoinsOf(plan);
    const scope = await this.#scopeOf(plan);
    const $match = exactly(together({ query: filter }, byJoins(joins), scope));
    return { session, run, kind: plan.kind, scope: scope.query, stages: [{ $match }] };
  }

  async #scopeOf({ kind, scope }: Pick<Plan, 'kind' | 'scope'>): Promise<Pushdown> {
    if (!scope) return { query: ALL };
    return byScope(scope, await this.samples.fieldFor(this.session, kind, scope));
  }

  async #pushdown(selection: Selection): Promise<Pushdown> {
    const { filter, now, joins } = selection;
    const scope = await this.#scopeOf(selection);
    if (this.session.connection.outdated) return { ...scope, inexactReason: OUTDATED };
    return together(byFilter(filter, now), byJoins(joins), scope);
  }

  async #countEach(reference: ReferencePlan, parents: Parents): Promise<number[]> {
    const siblings = this.#siblings.get(reference) ?? [];
    const { plan } = reference;
    if (siblings.length < 2) {
      return (await countChildren(await this.matchesOf(plan), reference, parents, [true]))[0]!;
    }
    const asked = JSON.stringify(parents);
    if (this.#counted.get(reference)?.parents !== asked) {
      const filters = siblings.map((sibling) => sibling.plan.filter);
      const { query } = await this.#pushdown({
        ...plan,
        filter: { kind: 'or', operands: filters },
        joins: [],
        shown: [],
      });
      const matches = {
        session: this.session,
        run: this.run,
        kind: plan.kind,
        scope: ALL,
        stages: [{ $match: query }],
      };
      const tests = filters.map((filter) => expressionOf(filter, plan.now));
      const counts = await countChildren(matches, reference, parents, tests);
      siblings.forEach((sibling, i) =>
        this.#counted.set(sibling, { parents: asked, counts: counts[i]! }),
      );
    }
    return this.#counted.get(reference)!.counts;
  }

  /** The reader that finishes a plan which MongoDB could not. Any other error is thrown on. */
  #streamAfter(error: unknown, plan: Plan): Promise<Reader> {
    const tooLarge = isFailure(error, 'stageTooLarge');
    if (!tooLarge && !(error instanceof NotPushable)) throw error;
    const reason = tooLarge ? 'A step of it is too large for MongoDB.' : (error as Error).message;
    this.finishes.set(plan, { reason, selected: !(error instanceof NotSelectable) });
    return (this.#streamReader ??= this.stream.open(this.plan, this.run));
  }
}

/** Nothing is spent of the allowance until the database has answered, so a stream can start afresh. */
async function answersOf(matches: Matches, plan: Plan): Promise<Answer[]> {
  const [{ page, count, now }, grouping] = [plan, groupingOf(plan)];
  if (inputsOf({ grouping, page }).some(({ expression }) => expression))
    throw new NotPushable(COMPUTED);
  const counts = count ? await countsOf(matches) : undefined;
  const answers = page
    ? await pagesOf(matches, plan, page)
    : grouping && (await groupsInDatabase(matches, grouping, now));
  return (matches.partitions ?? [0]).map((partition, i) => ({
    ...(counts && { count: counts.get(partition) ?? 0 }),
    ...answers?.[i],
  }));
}
