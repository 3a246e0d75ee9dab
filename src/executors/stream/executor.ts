import { Allowance } from '../../aggregate/allowance.js';
import { Code, TrommelError } from '../../errors.js';
import { EVERYTHING } from '../../filter/tree.js';
import type { Limits } from '../../limits.js';
import { STEP, type Pace, type Work } from '../../pace.js';
import {
  cursorGone,
  type Answer,
  type Executor,
  type Reader,
  type Run,
} from '../../plan/executor.js';
import type { Page, Plan, ReferencePlan } from '../../plan/plan.js';
import type { JsonObject, Scalar } from '../../value/json.js';
import { shown } from '../../wording.js';
import { ResultCollector, isAfter, type PartialResult } from './result-collector.js';
import { groupsOf } from './group-tally.js';
import { selectorOf, type Join, type Pass, type Selection } from './pass.js';
import type { RowSource } from './source.js';
import { firstRows, orderOf, sortPositionOf, type SortPosition } from './top-rows.js';

/** Rows between looks at the clock. */
const STRIDE = 64;

/** Parents with the same keys have the same children, so they share one result. */
export function sharesOf(parents: readonly (readonly Scalar[])[]): {
  shares: number[];
  byKey: Map<Scalar, number[]>;
} {
  const known = new Map<string, number>();
  const byKey = new Map<Scalar, number[]>();
  const shares = parents.map((keys) => {
    const text = JSON.stringify(keys);
    if (known.has(text)) return known.get(text)!;
    const share = known.size;
    known.set(text, share);
    for (const key of keys) if (!byKey.get(key)?.push(share)) byKey.set(key, [share]);
    return share;
  });
  return { shares, byKey };
}

function* answerOf(plan: Plan, share: PartialResult, allowance: Allowance): Work<Answer> {
  const { grouping, page } = plan;
  if (!page) {
    const groups = grouping && (yield* groupsOf(grouping, share.tallies!, allowance));
    return { ...(plan.count && { count: share.count }), ...(groups && { groups }) };
  }
  const first = yield* firstRows(share.top!, page.offset + page.size, orderOf(page.sort));
  const objects = first.slice(page.offset).map(({ row }) => row);
  allowance.spend('responseItems', objects.length);
  const next = share.passed + page.offset + page.size;
  return { page: { objects, next: next < share.count ? next : undefined } };
}

function cursorRepeated(uuid: string): TrommelError {
  const message = `page_id ${shown(uuid)} names more than one row. Use page_token.`;
  return new TrommelError(Code.FAILED_PRECONDITION, 'CURSOR_GONE', message, { field: 'page_id' });
}

class StreamReader implements Reader {
  readonly #joins = new Map<ReferencePlan, Join>();

  constructor(
    readonly source: RowSource,
    readonly limits: Limits,
    readonly run: Run,
  ) {}

  async select(plan: Plan): Promise<Answer> {
    if (plan.page?.sort.length === 0 && !this.source.readsAll) return this.#nextRows(plan);
    const collector = await this.#gather(await this.#passOf(plan));
    return this.run.pace.run(answerOf(plan, collector.shareOf(0), this.run.allowance));
  }

  async selectEach(
    { plan, to }: ReferencePlan,
    parents: readonly (readonly Scalar[])[],
  ): Promise<Answer[]> {
    const { shares, byKey } = sharesOf(parents);
    const pass = await this.#passOf(plan);
    const joins = [{ path: to, keys: new Set(byKey.keys()), matched: true }, ...pass.joins];
    const forParents = { ...pass, joins, parents: { path: to, byKey } };
    const collector =
      byKey.size > 0 ? await this.#gather(forParents) : new ResultCollector(forParents);
    const { pace, allowance } = this.run;
    const answers: Answer[] = [];
    for (const share of shares) {
      answers.push(await pace.run(answerOf(plan, collector.shareOf(share), allowance)));
      if (pace.due) await pace.rest();
    }
    return answers;
  }

  close(): void {}

  /** The matches of an unsorted plan from its page's start on, and how many came before them. */
  async *unsorted(plan: Plan): AsyncGenerator<{ rows: JsonObject[]; passed: number }> {
    const { after, page, ...selection } = await this.#passOf(plan);
    const order = orderOf([]);
    let passed = 0;
    for await (const { rows, positions } of this.#selected(selection)) {
      const kept = rows.filter((row, i) => {
        const due = after
          ? isAfter(sortPositionOf(row, positions[i]!, []), after, order)
          : passed >= page!.offset;
        if (!due) passed++;
        return due;
      });
      if (kept.length > 0) yield { rows: kept, passed };
    }
  }

  /** An unsorted page, which holds nothing before its start and reads nothing past its end. */
  async #nextRows(plan: Plan): Promise<Answer> {
    const { size } = plan.page!;
    const objects: JsonObject[] = [];
    for await (const { rows, passed } of this.unsorted(plan)) {
      const wanted = rows.slice(0, size - objects.length);
      this.run.allowance.spend('responseItems', wanted.length);
      for (const row of wanted) objects.push(row);
      if (wanted.length < rows.length) return { page: { objects, next: passed + size } };
    }
    return { page: { objects, next: undefined } };
  }

  async *#selected(
    selection: Selection,
  ): AsyncGenerator<{ rows: JsonObject[]; positions: number[] }> {
    const { pace } = this.run;
    const selects = selectorOf(selection);
    let seen = 0;
    for await (const batch of this.source.batches(selection, pace)) {
      const rows: JsonObject[] = [];
      const positions: number[] = [];
      for (let i = 0; i < batch.rows.length; i++, seen++) {
        if (i % STRIDE === STRIDE - 1 && pace.due) await pace.rest();
        if (!selects(batch.rows[i]!)) continue;
        rows.push(batch.rows[i]!);
        positions.push(batch.positions?.[i] ?? seen);
      }
      await pace.rest();
      yield { rows, positions };
    }
  }

  async #gather(pass: Pass): Promise<ResultCollector> {
    const { pace } = this.run;
    const collector = new ResultCollector(pass);
    if (this.source.gather) await this.source.gather(collector, pace);
    else {
      for await (const { rows, positions } of this.#selected(pass)) {
        for (let i = 0; i < rows.length; i++) {
          collector.add(rows[i]!, positions[i]!);
          if (i % STRIDE === STRIDE - 1 && pace.due) await pace.rest();
        }
      }
    }
    return collector;
  }

  /** The pass that counts a plan's matches. Each `keep` reference costs a pass of its own, once. */
  async #matchesOf({ kind, scope, filter, now, references }: Plan): Promise<Pass> {
    const joins: Join[] = [];
    for (const reference of references.filter(({ keep }) => keep)) {
      if (!this.#joins.has(reference)) {
        const children = { ...(await this.#matchesOf(reference.plan)), keysAt: reference.to };
        const { keys } = (await this.#gather(children)).collected;
        const matched = reference.keep === 'matched';
        this.#joins.set(reference, { path: reference.from, keys, matched });
      }
      joins.push(this.#joins.get(reference)!);
    }
    return { kind, scope, filter, now, joins, shown: [], limits: this.limits };
  }

  async #passOf(plan: Plan): Promise<Pass> {
    const { grouping, page, mask, references } = plan;
    const matches = await this.#matchesOf(plan);
    if (!page) return { ...matches, grouping };
    const shown = mask && [['uuid'], ...mask, ...references.map(({ from }) => from)];
    return { ...matches, page, shown, after: await this.#cursorOf(matches, page) };
  }

  async #cursorOf(matches: Pass, page: Page): Promise<SortPosition | undefined> {
    const { after: uuid, sort } = page;
    if (uuid === undefined) return undefined;
    if (sort.length === 0 && this.source.byUuid) return { keys: [], uuid, position: NaN };
    const finding = await this.#gather({
      ...matches,
      filter: EVERYTHING,
      joins: [{ path: ['uuid'], keys: new Set([uuid]), matched: true }],
      page: { ...page, size: 1 },
      limits: unlimited(this.limits),
    });
    const { count, top } = finding.shareOf(0);
    if (count !== 1) throw count === 0 ? cursorGone(uuid) : cursorRepeated(uuid);
    const { keys, position } = top!.rows[0]!;
    return { keys, uuid, position };
  }
}

const unlimited = (limits: Limits): Limits => ({ ...limits, responseItems: Infinity });

/** Runs plans over rows as they stream by. Unsorted rows come in the order of the source. */
export function streamExecutor(source: RowSource, limits: Limits): Executor {
  return {
    open: async (_plan, run) => new StreamReader(source, limits, run),

    async *iterate(plan: Plan, pace: Pace) {
      const all = unlimited(limits);
      const reader = new StreamReader(source, all, { pace, allowance: new Allowance(all) });
      const page = plan.page!;
      if (page.sort.length === 0) {
        for await (const { rows } of reader.unsorted(plan)) yield rows;
        return;
      }
      const { objects } = (await reader.select({ ...plan, page: { ...page, size: Infinity } }))
        .page!;
      for (let at = 0; at < objects.length; at += STEP) yield objects.slice(at, at + STEP);
    },
  };
}
