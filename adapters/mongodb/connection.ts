import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient, type ClientSession, type Db } from 'mongodb';
import { wrongOption } from '../../src/errors.js';
import { closed } from '../../src/storage/store-errors.js';
import { failureOf, isFailure, unreachable } from './failures.js';
import type { MongoSettings } from './options.js';

/** A write is acknowledged once it is in the journal of a majority, whatever the URL says. */
export const DURABLE = { w: 'majority', j: true } as const;

/** How long an operation runs before, and between, checks that the database is still there. */
const CHECK_EVERY_MS = 500;
const SET_UP_ATTEMPTS = 20;

function clientOf({ url, unavailableAfterMs }: MongoSettings): MongoClient {
  try {
    return new MongoClient(url, {
      serverSelectionTimeoutMS: unavailableAfterMs,
      readPreference: 'primary',
    });
  } catch (cause) {
    const message = `The MongoDB URL is not valid: ${(cause as Error).message}`;
    throw wrongOption('url', message);
  }
}

/** The link to the database. It tells a slow operation from one that will never be answered. */
export class MongoConnection {
  readonly client: MongoClient;
  readonly db: Db;
  /** Whether the URL leads to routers of a sharded cluster. */
  sharded = false;
  /** Whether forms may be of an earlier format, so that only keys, scopes and JSON can be trusted. */
  outdated = false;
  /** The driver would connect again for work that outlives `close`, and keep the process alive. */
  closed = false;
  /** Checks and kills go through a pool of their own, which long queries cannot use up. */
  readonly #spare: MongoClient;
  readonly #unfinished = new Set<Promise<unknown>>();
  #check: Promise<void> | undefined;

  constructor(readonly settings: MongoSettings) {
    this.client = clientOf(settings);
    this.#spare = clientOf(settings);
    this.db = this.client.db(settings.database, { writeConcern: DURABLE });
  }

  async open(): Promise<void> {
    await Promise.all([this.client.connect(), this.#spare.connect()]).catch((error: unknown) => {
      throw failureOf(error);
    });
  }

  /**
   * Waits for an operation for as long as every shard answers. Left alone, a router would look for a
   * lost shard for 15 seconds or more, and a frozen server would never be given up.
   */
  watch<T>(operation: Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      let timer: NodeJS.Timeout | undefined;
      const settle = (finish: () => void): void => {
        clearTimeout(timer);
        timer = undefined;
        signal?.removeEventListener('abort', aborted);
        finish();
      };
      const fail = (error: unknown): void => settle(() => reject(failureOf(error)));
      const aborted = (): void => fail(signal!.reason);
      const check = (): void => void this.#answers().then(() => timer?.refresh(), fail);
      timer = setTimeout(check, CHECK_EVERY_MS);
      signal?.addEventListener('abort', aborted);
      operation.then((result) => settle(() => resolve(result)), fail);
    });
  }

  /** Changes how a collection is set up. Several servers may do so at once, so a step may be repeated. */
  async setUp(step: () => Promise<unknown>): Promise<unknown> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.watch(step());
      } catch (error) {
        if (!isFailure(error, 'busy') || attempt === SET_UP_ATTEMPTS) throw error;
        await sleep(100 * attempt);
      }
    }
  }

  /** Ends whatever a session is running, on every shard that can be reached. */
  kill({ id }: ClientSession): Promise<unknown> {
    return this.#inTime((signal) =>
      this.#spare.db('admin').command({ killSessions: [id] }, { signal }),
    );
  }

  /** Makes `close` wait for some work, whose failure nobody need handle. */
  track<T>(work: Promise<T>): Promise<T> {
    const done: Promise<unknown> = work
      .catch(() => undefined)
      .finally(() => this.#unfinished.delete(done));
    this.#unfinished.add(done);
    return work;
  }

  async close(): Promise<void> {
    while (this.#unfinished.size > 0) await Promise.all(this.#unfinished);
    this.closed = true;
    await Promise.allSettled([this.client.close(), this.#spare.close()]);
  }

  #answers(): Promise<void> {
    // The cheapest command that a router sends to every shard, and that any user may run.
    const command = { listDatabases: 1, nameOnly: true, filter: { name: '' } };
    return (this.#check ??= this.#inTime(async (signal) => {
      await this.#spare.db('admin').command(command, { signal });
    }).finally(() => (this.#check = undefined)));
  }

  #inTime<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.closed) return Promise.reject(closed());
    const late = new AbortController();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(unreachable(new Error(`No answer in ${this.settings.unavailableAfterMs} ms.`)));
        late.abort();
      }, this.settings.unavailableAfterMs);
      void work(late.signal)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }
}
