import type { Engine } from '../engine/api.js';
import { invalid, TrommelError } from '../errors.js';
import { IN_BATCHES, TextRows, type BatchedRows } from '../json/text-rows.js';
import type { JsonObject } from '../value/json.js';
import type { LoadRows } from './scan/file-source.js';

export interface LoadFilesOptions {
  /** For rows that name none. The default is the files' `namespace`, else the engine's. */
  readonly namespace?: string | undefined;
  /** Kinds to count and leave out. */
  readonly except?: readonly string[] | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Called after each commit with the number of rows stored so far, of all kinds. */
  readonly onProgress?: ((stored: number) => void) | undefined;
}

/** Numbers of rows, by kind. */
export interface LoadedFiles {
  readonly loaded: Record<string, number>;
  readonly leftOut: Record<string, number>;
}

type Rows = LoadRows['rows'];

/** One `engine.load` that is fed batch by batch, so that one pass can load interleaved kinds. */
class Feed implements BatchedRows {
  readonly stored: Promise<number>;
  #give!: (rows: Rows | undefined) => void;
  #fail!: (error: unknown) => void;
  #taken!: (failure?: Promise<unknown>) => void;
  #next = this.#expect();

  constructor(load: (rows: AsyncIterable<JsonObject>) => Promise<number>) {
    this.stored = load(this);
    this.stored.catch(() => this.#taken(this.stored));
  }

  /** Settles when the engine has taken the rows, or has failed. */
  push(rows: Rows): Promise<unknown> {
    this.#give(rows);
    return new Promise((resolve) => (this.#taken = resolve));
  }

  end(): Promise<number> {
    this.#give(undefined);
    return this.stored;
  }

  abort(error: unknown): Promise<unknown> {
    this.#next.catch(() => {});
    this.#fail(error);
    return this.stored.catch(() => {});
  }

  #expect(): Promise<Rows | undefined> {
    return new Promise((resolve, reject) => ([this.#give, this.#fail] = [resolve, reject]));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<JsonObject> {
    for await (const rows of this[IN_BATCHES]())
      yield* rows instanceof TextRows ? rows.objects() : rows;
  }

  async *[IN_BATCHES](): AsyncGenerator<Rows> {
    for (let rows; (rows = await this.#next);) {
      yield rows;
      this.#next = this.#expect();
      this.#taken();
    }
  }
}

export async function loadRows(
  batches: AsyncIterable<LoadRows>,
  engine: Engine,
  { namespace, except = [], signal, onProgress }: LoadFilesOptions,
): Promise<LoadedFiles> {
  const feeds = new Map<string, Feed>();
  const stored = new Map<string, number>();
  const leftOut = new Map<string, number>();
  const total = (): number => [...stored.values()].reduce((sum, count) => sum + count, 0);
  const start = (kind: string): Feed => {
    const report = (count: number): void => {
      stored.set(kind, count);
      onProgress?.(total());
    };
    return new Feed((rows) => engine.load(kind, rows, { namespace, signal, onProgress: report }));
  };
  let current: string | undefined;
  try {
    for await (const { file, kind, rows } of batches) {
      if (kind === undefined) {
        const advice = 'Name the file after their kind, or give one.';
        throw invalid('UNKNOWN_KIND', `${file}: The rows do not say what kind they are. ${advice}`);
      }
      current = file;
      if (except.includes(kind)) leftOut.set(kind, (leftOut.get(kind) ?? 0) + rows.length);
      else await (feeds.get(kind) ?? feeds.set(kind, start(kind)).get(kind)!).push(rows);
      current = undefined;
    }
    for (const [kind, feed] of feeds) stored.set(kind, await feed.end());
  } catch (error) {
    await Promise.all([...feeds.values()].map((feed) => feed.abort(error)));
    if (error instanceof TrommelError) {
      // The engine numbers and counts the rows of one kind, and knows no file.
      const counted = 'stored' in error && error.stored === total();
      error.message = `${current ? `${current}: ` : ''}${error.message}`;
      if (!counted) error.message += ` Rows stored from these files: ${total()}.`;
    }
    throw error;
  }
  return { loaded: Object.fromEntries(stored), leftOut: Object.fromEntries(leftOut) };
}
