import type { Engine } from '../engine/api.js';
import { invalid } from '../errors.js';
import type { Explanation, Hint } from '../explain/explanation.js';
import { EVERYTHING } from '../filter/tree.js';
import { Pace } from '../pace.js';
import type { Executor } from '../plan/executor.js';
import { planList } from '../plan/plan-query.js';
import { groupingOf, type Plan } from '../plan/plan.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import { respond } from '../plan/respond.js';
import type { ListResponse, QueryResponse } from '../plan/response.js';
import { streamExecutor } from '../executors/stream/executor.js';
import type { RowSource } from '../executors/stream/source.js';
import { shaperOf } from '../plan/select.js';
import type { JsonObject } from '../value/json.js';
import type { FileRows, LoadRows } from './scan/file-source.js';
import type { Input } from './inputs/input.js';
import { loadRows, type LoadedFiles, type LoadFilesOptions } from './load.js';
import type { FilesOptions } from './options.js';
import { ANY_KIND, Planner } from './planner.js';
import type { FileRowSource, SourceFactory } from './sources/file-rows.js';
import type { Warnings } from './warnings.js';

export interface FileReadOptions {
  /** Ends this call. The default is the signal that the files were opened with. */
  readonly signal?: AbortSignal | undefined;
  /**
   * At the end of a list, query or iteration, gets each sign that the answer is not the one meant,
   * such as values that a range could not read. They are found in the passes that give the answer.
   */
  readonly onHint?: ((hint: Hint) => void) | undefined;
}

/** Exported files, queried in place. Each call reads them again; only joined files are held between calls. */
export interface Files {
  /** The most broken rows that one pass has skipped, under `skipInvalid`. */
  readonly skipped: number;
  /** Every match, unless there is a `page_size`. Unsorted rows come in file order. */
  list(parameters?: ListParameters, options?: FileReadOptions): Promise<ListResponse>;
  query(spec: QuerySpec, options?: FileReadOptions): Promise<QueryResponse>;
  /** Every match from the page's start on. Unsorted, none is held. */
  iterate(parameters?: ListParameters, options?: FileReadOptions): AsyncIterable<JsonObject>;
  /** What `iterate` gives, many rows at a time. */
  batches(parameters?: ListParameters, options?: FileReadOptions): AsyncIterable<JsonObject[]>;
  explain(parameters?: ListParameters, options?: FileReadOptions): Promise<Explanation>;
  explainQuery(spec: QuerySpec, options?: FileReadOptions): Promise<Explanation>;
  /** The rows of every kind and namespace, as they are. */
  rows(options?: FileReadOptions): AsyncIterable<FileRows>;
  /** Stores every row in an engine, under its kind. */
  load(engine: Engine, options?: LoadFilesOptions): Promise<LoadedFiles>;
  /** Closes pipes, such as standard input, and deletes their spools. */
  close(): Promise<void>;
}

interface Prepared {
  readonly plan: Plan;
  readonly source: FileRowSource;
}

export interface Opened {
  readonly source: SourceFactory;
  /** The same files without the diff or the joins. */
  readonly plainSource: SourceFactory;
  readonly inputs: readonly Input[];
  readonly warnings: Warnings;
  readonly skipped: () => number;
}

export class OpenFiles implements Files {
  readonly #opened: Opened;
  readonly #planner: Planner;
  readonly #options: FilesOptions;

  constructor(planner: Planner, opened: Opened) {
    this.#opened = opened;
    this.#planner = planner;
    this.#options = planner.options;
  }

  get skipped(): number {
    return this.#opened.skipped();
  }

  async list(parameters?: ListParameters, options?: FileReadOptions): Promise<ListResponse> {
    return this.#respond(await this.#prepareList(parameters, options), options);
  }

  async query(spec: QuerySpec, options?: FileReadOptions): Promise<QueryResponse> {
    const prepared = this.#prepareQuery(spec);
    return { '@type': prepared.plan.type, ...(await this.#respond(prepared, options)) };
  }

  async *iterate(
    parameters?: ListParameters,
    options?: FileReadOptions,
  ): AsyncGenerator<JsonObject> {
    for await (const rows of this.batches(parameters, options)) yield* rows;
  }

  async *batches(
    parameters?: ListParameters,
    options?: FileReadOptions,
  ): AsyncGenerator<JsonObject[]> {
    const { plan, source } = await this.#prepareList(parameters, options);
    if (!plan.page || plan.count) {
      throw invalid(
        'INVALID_PARAMETER',
        'A count or a grouping has no objects to iterate. Use list.',
      );
    }
    const shape = shaperOf(plan);
    const { executor, report } = await this.#watched({ plan, source }, options);
    for await (const rows of this.#stream(executor.iterate(plan, this.#pace(options)))) {
      let stopped = true;
      try {
        yield rows.map(shape);
        stopped = false;
      } finally {
        if (stopped) await report();
      }
    }
    await report();
  }

  async explain(parameters?: ListParameters, options?: FileReadOptions): Promise<Explanation> {
    const { plan, source } = await this.#prepareList(parameters, options, true);
    const { explainRows } = await import('../explain/explain-rows.js');
    const pace = this.#pace(options);
    const all = { ...plan, scope: undefined, filter: EVERYTHING, joins: [], shown: undefined };
    async function* rows(): AsyncGenerator<JsonObject[]> {
      for await (const batch of source.batches(all, pace)) yield batch.rows;
    }
    return this.#call(explainRows(plan, rows(), pace));
  }

  async explainQuery(spec: QuerySpec, options?: FileReadOptions): Promise<Explanation> {
    const { plan, source } = this.#prepareQuery(spec);
    const { explain } = await import('../explain/explain.js');
    const context = this.#planner.context();
    return this.#call(
      explain(plan, this.#executor(source), {
        limits: context.limits,
        signal: this.#pace(options).signal,
        traversed: (kind) => context.scope(kind, true),
      }),
    );
  }

  async *rows(options?: FileReadOptions): AsyncGenerator<FileRows> {
    const batches = this.#source(this.#planner.kind, true).batches(undefined, this.#pace(options));
    for await (const { file, kind, rows } of this.#stream(batches)) yield { file, kind, rows };
  }

  /** `rows`, with the ordinary rows of JSON as text. */
  rowsAsText(): AsyncIterable<LoadRows> {
    const [source, pace] = [this.#source(this.#planner.kind, true), this.#pace(undefined)];
    return this.#stream(source.rowsToLoad?.(pace) ?? source.batches(undefined, pace));
  }

  async load(engine: Engine, options: LoadFilesOptions = {}): Promise<LoadedFiles> {
    const { namespace = this.#options.namespace, signal = this.#options.signal } = options;
    // File names and CSV cells are read by the kinds of the engine that will hold the rows.
    const planner = new Planner({ kinds: engine.kinds, kind: this.#options.kind });
    const source = this.#source(planner.kind, true, planner);
    const pace = new Pace(signal);
    const rows = source.rowsToLoad?.(pace) ?? source.batches(undefined, pace);
    return loadRows(this.#stream(rows), engine, {
      ...options,
      namespace,
      signal,
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.#opened.inputs.map((input) => input.close?.()));
  }

  /** Gives the warnings that wait for the end of a call. */
  async #call<T>(work: Promise<T>): Promise<T> {
    const { warnings } = this.#opened;
    await work.then(
      () => warnings.flush(true),
      () => warnings.flush(false),
    );
    return work;
  }

  async *#stream<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
    let ended = false;
    try {
      yield* items;
      ended = true;
    } finally {
      this.#opened.warnings.flush(ended);
    }
  }

  #pace(options: FileReadOptions | undefined): Pace {
    return new Pace(options?.signal ?? this.#options.signal);
  }

  #executor(source: RowSource): Executor {
    return streamExecutor(source, this.#planner.limits);
  }

  /** The executor for a call, and a function that gives `onHint` what its passes have found. */
  async #watched({ plan, source }: Prepared, options: FileReadOptions | undefined) {
    const onHint = options?.onHint;
    const watch =
      onHint &&
      (await import('../explain/watched-source.js')).watched(
        source,
        plan,
        this.#options.spool ?? true,
      );
    const report = async (): Promise<void> => {
      for (const hint of (await watch?.warnings(this.#pace(options))) ?? []) onHint!(hint);
    };
    return { executor: this.#executor(watch?.source ?? source), report };
  }

  async #respond(
    { plan, source }: Prepared,
    options: FileReadOptions | undefined,
  ): Promise<ListResponse> {
    const { signal } = this.#pace(options);
    // Rows are parsed anew for each call, but a child may belong to several parents.
    const borrow = plan.references.length === 0;
    const { limits } = this.#planner;
    const { executor, report } = await this.#watched({ plan, source }, options);
    const response = await this.#call(respond(plan, executor, { limits, signal, borrow }));
    await report();
    return response;
  }

  /** Without a kind in the options every row is listed, under the rules of the first row's kind. */
  async #prepareList(
    parameters: ListParameters | undefined,
    options: FileReadOptions | undefined,
    namesKind = false,
  ): Promise<Prepared> {
    const { kind, kinds, names } = this.#planner;
    const context = this.#planner.context();
    const plan = planList(kind ?? ANY_KIND, parameters, context);
    const source = this.#source(kind, kind === undefined);
    const usesKind =
      namesKind || groupingOf(plan) || plan.select || plan.page?.sort.length || plan.scope;
    if (kind === undefined && usesKind) {
      const plain = this.#opened.plainSource({ kinds, names, usualKind: kind, anyKind: true });
      const { now } = plan;
      const kindOnly = {
        kind: ANY_KIND,
        scope: undefined,
        filter: EVERYTHING,
        now,
        joins: [],
        shown: [],
      };
      for await (const first of plain.batches(kindOnly, this.#pace(options))) {
        return { plan: first.kind ? planList(first.kind, parameters, context) : plan, source };
      }
    }
    return { plan, source };
  }

  #prepareQuery(spec: QuerySpec): Prepared {
    const { plan, rules } = this.#planner.query(
      spec,
      this.#opened.inputs.map(({ name }) => name),
    );
    return { plan, source: this.#opened.source(rules) };
  }

  #source(
    usualKind: string | undefined,
    anyKind: boolean,
    { kinds, names } = this.#planner,
  ): FileRowSource {
    return this.#opened.source({ kinds, names, usualKind, anyKind });
  }
}
