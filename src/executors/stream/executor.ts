import { Allowance } from '../../aggregate/allowance.js';
import { GroupTable } from '../../aggregate/group-table.js';
import { Code, TrommelError } from '../../errors.js';
import { indexesPassing } from '../../filter/pausable.js';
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
import { groupedAnswers } from '../../plan/grouped-answer.js';
import { pathsShown } from '../../plan/inputs.js';
import { groupingOf, type Page, type Plan, type ReferencePlan } from '../../plan/plan.js';
import { semiJoinResolver } from '../../plan/semi-join.js';
import {
  cursorPosition,
  firstRows,
  isAfter,
  orderOf,
  uuidOf,
  type SortPosition,
} from '../../plan/top-rows.js';
import type { JsonObject, Scalar } from '../../value/json.js';
import { ScalarMap, ScalarSet } from '../../value/scalar-map.js';
import { shown } from '../../wording.js';
import { ResultCollector, rowOf, type PartialResult } from './result-collector.js';
import { selectorOf, type Pass, type Selection } from './pass.js';
import type { RowSource } from './source.js';

/** Rows between looks at the clock. */
const STRIDE = 64;

/** Parents with the same keys have the same children, so they are one partition. */
export function partitionsOf(parents: readonly (readonly Scalar[])[]): {
  partitions: number[];
  byKey: ScalarMap<number[]>;
} {
  const known = new ScalarSet();
  const byKey = new ScalarMap<number[]>();
  const partitions = parents.map((keys) => {
    const count = known.values.length;
    const partition = known.add(JSON.stringify(keys));
    if (partition < count) return partition;
    for (const key of keys) if (!byKey.get(key)?.push(partition)) byKey.set(key, [partition]);
    return partition;
  });
  return { partitions, byKey };
}

function* pageOf(page: Page, result: PartialResult, allowance: Allowance): Work<Answer['page']> {
  const first = yield* firstRows(result.top!, page.offset + page.size, orderOf(page.sort));
  const objects: JsonObject[] = [];
  for (const { row } of first.slice(page.offset))
    if (objects.push(rowOf(row)) % STRIDE === 0) yield;
  allowance.spend('responseItems', objects.length);
  const next = result.passed + page.offset + page.size;
  return {
    objects,
    next: next < result.count ? next : undefined,
    lastPosition: first.at(-1)?.position,
  };
}

/** The answer for each of some partitions. */
function* answersOf(
  plan: Plan,
  collector: ResultCollector,
  partitions: readonly number[],
  allowance: Allowance,
): Work<Answer[]> {
  const [{ count, page, now }, grouping] = [plan, groupingOf(plan)];
  const table = grouping && (yield* GroupTable.of(collector.grouper!.flush()));
  const groupsOf = table && (yield* groupedAnswers(grouping, table, now, allowance));
  const answers: Answer[] = [];
  for (const partition of partitions) {
    const result = collector.resultOf(partition);
    yield void answers.push({
      ...(count && { count: result.count }),
      ...(groupsOf && (yield* groupsOf(partition))),
      ...(page && { page: yield* pageOf(page, result, allowance) }),
    });
  }
  return answers;
}

function cursorRepeated(uuid: string): TrommelError {
  const message = `page_id ${shown(uuid)} names more than one row. Use page_token.`;
  return new TrommelError(Code.FAILED_PRECONDITION, 'CURSOR_GONE', message, { field: 'page_id' });
}

class StreamReader implements Reader {
  /** Each `keep` reference costs a pass of its own, once. */
  readonly #semiJoinsOf = semiJoinResolver(async ({ plan, to }) => {
    return (await this.#gather({ ...(await this.#matchesOf(plan)), keysAt: to })).keys.values;
  });

  constructor(
    readonly source: RowSource,
    readonly limits: Limits,
    readonly run: Run,
  ) {}

  async select(plan: Plan): Promise<Answer> {
    if (plan.page?.sort.length === 0 && !plan.count && !this.source.readsAll)
      return this.#nextRows(plan);
    const collector = await this.#gather(await this.#passOf(plan));
    return (await this.run.pace.run(answersOf(plan, collector, [0], this.run.allowance)))[0]!;
  }

  async selectEach(
    { plan, to }: ReferencePlan,
    parents: readonly (readonly Scalar[])[],
  ): Promise<Answer[]> {
    const { partitions, byKey } = partitionsOf(parents);
    const pass = await this.#passOf(plan);
    const { keys, values } = byKey;
    const joins = [{ path: to, keys, matched: true }, ...pass.joins];
    const forParents = { ...pass, joins, parents: { path: to, byKey: { keys, values } } };
    const collector =
      keys.length > 0 ? await this.#gather(forParents) : new ResultCollector(forParents);
    return this.run.pace.run(answersOf(plan, collector, partitions, this.run.allowance));
  }

  close(): void {}

  /** The matches of an unsorted plan from its page's start on, and how many came before them. */
  async *unsorted(
    plan: Plan,
  ): AsyncGenerator<{ rows: JsonObject[]; positions: number[]; passed: number }> {
    const { after, page, ...selection } = await this.#passOf(plan);
    const order = orderOf([]);
    let passed = 0;
    for await (const { rows, positions } of this.#selected(selection)) {
      const first = rows.findIndex((row, i) =>
        after
          ? isAfter({ keys: [], uuid: uuidOf(row), position: positions[i]! }, after, order)
          : passed + i >= page!.offset,
      );
      passed += first < 0 ? rows.length : first;
      if (first >= 0) yield { rows: rows.slice(first), positions: positions.slice(first), passed };
    }
  }

  /** An unsorted page, which holds nothing before its start and reads nothing past its end. */
  async #nextRows(plan: Plan): Promise<Answer> {
    const { size } = plan.page!;
    const objects: JsonObject[] = [];
    let lastPosition: number | undefined;
    for await (const { rows, positions, passed } of this.unsorted(plan)) {
      const wanted = rows.slice(0, size - objects.length);
      this.run.allowance.spend('responseItems', wanted.length);
      for (const row of wanted) objects.push(row);
      lastPosition = positions[wanted.length - 1] ?? lastPosition;
      if (wanted.length < rows.length)
        return { page: { objects, next: passed + size, lastPosition } };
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
      const passes = (i: number): boolean => selects(batch.rows[i]!);
      const passing = await pace.run(indexesPassing(0, batch.rows.length, STRIDE, passes));
      const rows = passing.map((i) => batch.rows[i]!);
      const positions = passing.map((i) => batch.positions?.[i] ?? seen + i);
      seen += batch.rows.length;
      await pace.rest();
      yield { rows, positions };
    }
  }

  async #gather(pass: Pass): Promise<ResultCollector> {
    const { pace } = this.run;
    if (this.source.gather) return this.source.gather(pass, pace);
    const collector = new ResultCollector(pass);
    for await (const { rows, positions } of this.#selected(pass)) {
      await pace.run(collector.addAll(rows, (i) => positions[i]!));
    }
    return collector;
  }

  /** The pass that counts a plan's matches. */
  async #matchesOf(plan: Plan): Promise<Pass> {
    const { kind, scope, filter, now } = plan;
    const joins = await this.#semiJoinsOf(plan);
    return { kind, scope, filter, now, joins, shown: [], limits: this.limits };
  }

  async #passOf(plan: Plan): Promise<Pass> {
    const { page } = plan;
    const matches = await this.#matchesOf(plan);
    if (!page) return { ...matches, grouping: groupingOf(plan) };
    const start = await this.#cursorOf(matches, page);
    // Rows in uuid order need no position, and may have another in each pass.
    const after = start && this.source.byUuid ? { ...start, position: Infinity } : start;
    return { ...matches, page, shown: pathsShown(plan), after };
  }

  async #cursorOf(matches: Pass, page: Page): Promise<SortPosition | undefined> {
    const { after: uuid, sort } = page;
    if (uuid === undefined || page.cursor) return cursorPosition(page);
    if (sort.length === 0 && this.source.byUuid) return { keys: [], uuid, position: Infinity };
    const finding = await this.#gather({
      ...matches,
      filter: EVERYTHING,
      joins: [{ path: ['uuid'], keys: [uuid], matched: true }],
      page: { ...page, size: 1 },
      limits: unlimited(this.limits),
    });
    const { count, top } = finding.resultOf(0);
    if (count !== 1) throw count === 0 ? cursorGone(uuid) : cursorRepeated(uuid);
    const { keys, position } = top!.rows[0]!;
    return { keys, uuid, position };
  }
}

const unlimited = (limits: Limits): Limits => ({ ...limits, responseItems: Infinity });

/** Runs plans over rows as they stream by. Unsorted rows come in the order of the source. */
export function streamExecutor(source: RowSource, limits: Limits): Executor {
  return {
    analysis: true,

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
