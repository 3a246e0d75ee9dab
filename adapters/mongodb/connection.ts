import {
  MongoClient,
  ServerType,
  type AbstractCursor,
  type ClientSession,
  type Db,
  type Document,
  type TopologyDescription,
} from 'mongodb';
import { wrongOption } from '../../src/errors.js';
import { closed } from '../../src/storage/store-errors.js';
import { Failover } from './failover.js';
import { CursorLost, failureOf, unreachable } from './failures.js';
import type { MongoSettings } from './options.js';

/** How long an operation runs before, and between, checks that the database is still there. */
const CHECK_EVERY_MS = 500;
/** Below this, a busy machine would make the driver drop connections that are sound. */
const SHORTEST_CONNECT_MS = 5000;
/** The cheapest command that a router sends to every shard, and that any user may run. */
const TO_EVERY_SHARD = { listDatabases: 1, nameOnly: true, filter: { name: '' } };

type Members = 'primary' | 'secondaryPreferred';

function clientOf(settings: MongoSettings, readPreference: Members): MongoClient {
  const { url, unavailableAfterMs, failoverMs } = settings;
  // This is also how long past a heartbeat the driver leaves operations with a frozen primary.
  const connectTimeoutMS = Math.max(unavailableAfterMs, SHORTEST_CONNECT_MS);
  try {
    return new MongoClient(url, {
      ...(!/[?&]connectTimeoutMS=/i.test(url) && { connectTimeoutMS }),
      serverSelectionTimeoutMS: failoverMs,
      readPreference,
      retryReads: true,
      retryWrites: true,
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
  /** A write is acknowledged once it is in the journal of a majority, whatever the URL says. */
  readonly durable: { w: 'majority'; j: true; wtimeout: number };
  /** Whether the URL leads to routers of a sharded cluster. */
  sharded = false;
  /** Whether forms may be of an earlier format, so that only keys, scopes and JSON can be trusted. */
  outdated = false;
  /** The driver would connect again for work that outlives `close`, and keep the process alive. */
  closed = false;
  /** Checks and kills go through a pool of their own, which long queries cannot use up. */
  readonly #spare: MongoClient;
  readonly #unfinished = new Set<Promise<unknown>>();
  #topology: TopologyDescription | undefined;
  #check: Promise<unknown> | undefined;

  constructor(readonly settings: MongoSettings) {
    this.client = clientOf(settings, 'primary');
    this.client.on(
      'topologyDescriptionChanged',
      (event) => (this.#topology = event.newDescription),
    );
    this.#spare = clientOf(settings, 'secondaryPreferred');
    this.durable = { w: 'majority', j: true, wtimeout: settings.majorityTimeoutMs };
    this.db = this.client.db(settings.database, { writeConcern: this.durable });
  }

  async open(): Promise<void> {
    await this.watch(Promise.all([this.client.connect(), this.#spare.connect()]));
  }

  failover(): Failover {
    return new Failover(this.settings.failoverMs);
  }

  /**
   * Waits for an operation for as long as every shard answers. Left alone, a router would look for a
   * lost shard for 15 seconds or more, and a frozen server would never be given up. An operation on a
   * `cursor` also needs that cursor's own server, which no new primary can replace.
   */
  watch<T>(operation: Promise<T>, signal?: AbortSignal, cursor?: AbstractCursor): Promise<T> {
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
      const goOn = (): unknown =>
        cursor && this.#isLost(cursor) ? fail(new CursorLost()) : timer?.refresh();
      const check = (): void => void this.#answers().then(goOn, fail);
      timer = setTimeout(check, CHECK_EVERY_MS);
      signal?.addEventListener('abort', aborted);
      operation.then((result) => settle(() => resolve(result)), fail);
    });
  }

  /** Ends whatever a session is running, on every shard that can be reached. */
  kill({ id }: ClientSession): Promise<unknown> {
    return this.#inTime(this.settings.unavailableAfterMs, (signal) =>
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

  #isLost(cursor: AbstractCursor): boolean {
    // The driver's types leave out the server, which a cursor has from its first batch on.
    const { server } = cursor as { server?: { description: { address: string } } };
    if (!server) return false;
    const known = this.#topology?.servers.get(server.description.address);
    return !known || known.type === ServerType.Unknown;
  }

  /** While some member or router answers, there may be an election, which gets longer. */
  #answers(): Promise<unknown> {
    if (this.#check) return this.#check;
    const { unavailableAfterMs, failoverMs } = this.settings;
    const over = new AbortController();
    const ask = (command: Document, readPreference: Members, ms: number): Promise<unknown> =>
      this.#inTime(ms, (late) => {
        const signal = AbortSignal.any([late, over.signal]);
        const admin = this.#spare.db('admin');
        return new Failover(Infinity).retry(async () => {
          signal.throwIfAborted();
          return admin.command(command, { signal, readPreference });
        });
      });
    const primaries = ask(TO_EVERY_SHARD, 'primary', failoverMs);
    if (failoverMs <= unavailableAfterMs) this.#check = primaries;
    else {
      const anyMember = ask({ ping: 1 }, 'secondaryPreferred', unavailableAfterMs);
      this.#check = Promise.race([primaries, anyMember.then(() => primaries)]);
    }
    return (this.#check = this.#check.finally(() => {
      this.#check = undefined;
      over.abort();
    }));
  }

  #inTime<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.closed) return Promise.reject(closed());
    const late = new AbortController();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(unreachable(new Error(`No answer in ${ms} ms.`)));
        late.abort();
      }, ms);
      void work(late.signal)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }
}
