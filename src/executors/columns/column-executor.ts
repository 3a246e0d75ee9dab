import { Allowance } from '../../aggregate/allowance.js';
import { indexesPassing } from '../../filter/pausable.js';
import { predicateOf } from '../../filter/predicate.js';
import { JsonText } from '../../json/json-text.js';
import { resolveLimits } from '../../limits.js';
import type { Pace } from '../../pace.js';
import type { Answer, Executor, Reader, Run } from '../../plan/executor.js';
import type { Plan, ReferencePlan } from '../../plan/plan.js';
import { inScope } from '../../plan/scope.js';
import { trimmer } from '../../plan/trimmer.js';
import type { Records } from '../../storage/store.js';
import { roughBytes, type JsonObject, type Scalar } from '../../value/json.js';
import { UUID } from './data/column-spec.js';
import { Evaluation, type RowAnswer } from './query/evaluation.js';
import { Program } from './query/program.js';
import { ColumnCache } from './tables/column-cache.js';
import { READ_BYTES, TableSnapshot } from './tables/table-snapshot.js';
import { heldRows } from './tables/held-rows.js';
import type { TableSource, QueryState } from './tables/source.js';
import { Table } from './tables/table.js';

const READ_BATCH = 256;
const UNLIMITED = resolveLimits({ responseItems: Infinity });

/** A throwaway table of the objects in scope that a filter names by uuid. */
async function lookupTable(
  program: Program,
  state: QueryState,
  pace: Pace,
): Promise<TableSnapshot> {
  const table = new Table<JsonObject>(new ColumnCache(0), true);
  table.change(
    state.records!.flatMap((record) =>
      record && inScope(program.root.scope, record.value) ? [record.value] : [],
    ),
    [],
  );
  const tableSnapshot = new TableSnapshot(
    table,
    program.lookupColumns.values(),
    heldRows(table.rows, false),
    pace,
  );
  await tableSnapshot.ready;
  return tableSnapshot;
}

class ColumnReader implements Reader {
  constructor(
    readonly evaluation: Evaluation,
    readonly state: QueryState,
    readonly pace: Pace,
    /** Whether the outermost page may hold stored text in place of objects. */
    readonly asText: boolean,
  ) {}

  async select(plan: Plan): Promise<Answer> {
    const answer = await this.pace.run(this.evaluation.answer(plan));
    return answer.page ? (await this.#withObjects(plan, [answer]))[0]! : (answer as Answer);
  }

  async selectEach(
    reference: ReferencePlan,
    parents: readonly (readonly Scalar[])[],
  ): Promise<Answer[]> {
    const answers = await this.pace.run(this.evaluation.answerEach(reference, parents));
    return reference.plan.page ? this.#withObjects(reference.plan, answers) : (answers as Answer[]);
  }

  close(): void {
    this.state.release();
  }

  /** The objects of some rows from `at` on. The page's cursors are made from the last. */
  async #read(plan: Plan, rows: readonly number[], at: number): Promise<JsonObject[]> {
    const table = this.evaluation.tableOf(plan);
    const some = rows.slice(at, at + READ_BATCH);
    if (!this.asText || !table.store.readText) return table.read(some);
    const read = await table.store.readText(some);
    const last = read[rows.length - 1 - at];
    if (last instanceof JsonText) {
      if (plan.page!.cursor) read.splice(-1, 1, ...(await table.read(rows.slice(-1))));
      else Object.assign(last, { uuid: table.column(UUID).valueAt(rows.at(-1)!) });
    }
    return read as JsonObject[];
  }

  /** Reads the objects that the pages show, and no others. */
  async #withObjects(plan: Plan, answers: readonly RowAnswer[]): Promise<Answer[]> {
    // Parents may share children, and a store on disk would parse each again.
    const objects = new Map<number, JsonObject | undefined>();
    for (const { page } of answers) for (const row of page!.rows) objects.set(row, undefined);
    const rows = [...objects.keys()];
    const table = this.evaluation.tableOf(plan);
    let trim: ((object: JsonObject) => JsonObject) | undefined;
    for (let at = 0; at < rows.length;) {
      const read = await this.#read(plan, rows, at);
      // What comes in one read is small enough to hold as it is.
      if (table.store.parses && read.length < rows.length)
        trim ??= trimmer(plan, this.evaluation.allowance);
      for (const object of read) objects.set(rows[at++]!, trim ? trim(object) : object);
      await this.pace.rest();
    }
    return answers.map(({ page, ...counted }) => ({
      ...counted,
      page: { objects: page!.rows.map((row) => objects.get(row)!), next: page!.next },
    }));
  }
}

/** Answers plans from columns, which it builds as queries first name their paths. */
export class ColumnExecutor implements Executor {
  readonly analysis = true;
  readonly wholeScope = true;

  constructor(
    readonly source: TableSource,
    readonly records: Pick<Records, 'get'>,
  ) {}

  async open(root: Plan, run: Run, mayLookUp = true): Promise<ColumnReader> {
    const { pace, allowance } = run;
    const program = new Program(root, mayLookUp);
    const coming = this.source.open(program, pace);
    const state = await pace.wait(coming).catch((error: unknown) => {
      // An aborted request does not wait for the store, nor for work that other queries need.
      coming.then((late) => late.release()).catch(() => {});
      throw error;
    });
    if (!state.records) {
      state.release();
      return this.open(root, run, false);
    }
    try {
      const named = program.lookup && (await lookupTable(program, state, pace));
      const tableOf = (plan: Plan): TableSnapshot =>
        (plan === root && named) || state.tables.get(program.tableOf(plan))!;
      return new ColumnReader(
        new Evaluation(program, tableOf, allowance),
        state,
        pace,
        run.asText ?? false,
      );
    } catch (error) {
      state.release();
      throw error;
    }
  }

  /**
   * The matches are settled at the start, and no state is held while the caller works. Each object is
   * read when its turn comes, and left out if it no longer matches.
   */
  async *iterate(plan: Plan, pace: Pace): AsyncIterable<readonly JsonObject[]> {
    const uuids = await this.#matchingUuids(plan, pace);
    const passes = predicateOf(plan.filter, plan.now);
    for (let at = 0, size = 4; at < uuids.length;) {
      await pace.rest();
      const records = await this.records.get(plan.kind, uuids.slice(at, (at += size)));
      // The last object stands for the size of the next ones.
      const fitting = Math.ceil(READ_BYTES / roughBytes(records.at(-1)?.value));
      size = Math.min(4 * size, READ_BATCH, fitting);
      const objects = records.flatMap((record) => (record ? [record.value] : []));
      const matches = (i: number): boolean =>
        inScope(plan.scope, objects[i]!) && passes(objects[i]!);
      const passing = await pace.run(indexesPassing(0, objects.length, READ_BATCH, matches));
      yield passing.map((i) => objects[i]!);
    }
  }

  async #matchingUuids(given: Plan, pace: Pace): Promise<string[]> {
    const plan = { ...given, count: false, page: { ...given.page!, size: Infinity } };
    const reader = await this.open(plan, { pace, allowance: new Allowance(UNLIMITED) });
    try {
      const { page } = await pace.run(reader.evaluation.answer(plan));
      const uuids = reader.evaluation.tableOf(plan).column(UUID);
      return page!.rows.map((row) => uuids.valueAt(row) as string);
    } finally {
      reader.close();
    }
  }
}
