// The things that `trommel bench` times. Each counts the same rows.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { memory } from '../../../adapters/memory/index.js';
import { openDatabase } from '../../engine/database.js';
import { TrommelError } from '../../errors.js';
import { predicateOf } from '../../filter/predicate.js';
import type { Filter } from '../../filter/tree.js';
import { DEFAULT_LIMITS as limits } from '../../limits.js';
import { planList } from '../../plan/plan-query.js';
import { respond } from '../../plan/respond.js';
import type { Store } from '../../storage/store.js';
import type { JsonObject } from '../../value/json.js';
import type { Instant } from '../../value/time.js';
import { note } from '../output/streams.js';
import { requireEmpty, withStore } from '../whole-store.js';

/** Rows by key. */
export type RowsByUuid = ReadonlyMap<string, JsonObject>;

export interface Counter {
  /** Decides every row anew: nothing keeps an answer, only columns. */
  count(filter: Filter): number | Promise<number>;
  close?(): Promise<void>;
}

export interface Subject {
  readonly name: string;
  readonly buildsColumns: boolean;
  /** Gives a counter that has no columns yet. */
  start(now: Instant): Counter | Promise<Counter>;
}

type Visit = (subject: Subject) => Promise<void>;

const KIND = { kind: 'Row', listType: 'ListRowsResponse', listPaths: [], orders: {} };
const BATCH = 4096;

function predicate(rows: readonly JsonObject[]): Subject {
  const start = (now: Instant): Counter => ({
    count(filter) {
      const matches = predicateOf(filter, now);
      let count = 0;
      for (const row of rows) if (matches(row)) count++;
      return count;
    },
  });
  return { name: 'predicate', buildsColumns: false, start };
}

function onStore(name: string, store: Store): Subject {
  async function start(now: Instant): Promise<Counter> {
    // A store object of its own shares no columns with the last one, and finds none saved.
    const bare = { ...store, chunks: undefined, open: undefined, close: undefined };
    const { executor, close } = await openDatabase(bare, limits);
    const context = { limits, now, kind: () => KIND, scope: () => undefined };
    const plan = planList(KIND.kind, { count: true }, context);
    const count = async (filter: Filter): Promise<number> =>
      (await respond({ ...plan, filter }, executor, { limits })).count_response!.count;
    return { count, close };
  }
  return { name, buildsColumns: !store.executor, start };
}

async function putAll(store: Store, entries: readonly [string, JsonObject | null][]) {
  for (let at = 0; at < entries.length; at += BATCH) {
    const batch = entries.slice(at, at + BATCH);
    await store.commit(batch.map(([key, value]) => ({ collection: KIND.kind, key, value })));
  }
}

async function visitStore(
  name: string,
  store: Store,
  rows: RowsByUuid,
  visit: Visit,
): Promise<void> {
  await putAll(store, [...rows]);
  await visit(onStore(name, store));
}

async function visitEmbedded(name: string, rows: RowsByUuid, visit: Visit): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-bench-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const interrupted = (signal: NodeJS.Signals): void => {
    remove();
    process.kill(process.pid, signal);
  };
  process.once('SIGINT', interrupted).once('SIGTERM', interrupted);
  try {
    const url = `${name}:${join(folder, name)}`;
    await withStore(url, {}, (store) => visitStore(name, store, rows, visit));
  } catch (error) {
    if (!(error instanceof TrommelError && error.reason === 'MISSING_PACKAGE')) throw error;
    note(`Left out ${name}. ${error.message}`);
  } finally {
    process.off('SIGINT', interrupted).off('SIGTERM', interrupted);
    remove();
  }
}

function visitMongodb(url: string, rows: RowsByUuid, visit: Visit): Promise<void> {
  return withStore(url, {}, async (store) => {
    await requireEmpty(store, 'The MongoDB database');
    const deletions = [...rows.keys()].map((key): [string, null] => [key, null]);
    await visitStore('mongodb', store, rows, visit).finally(() => putAll(store, deletions));
  });
}

/** Visits the row predicate and each installed store, one at a time, and leaves nothing behind. */
export async function eachSubject(
  rows: RowsByUuid,
  mongodb: string | undefined,
  visit: Visit,
): Promise<void> {
  await visit(predicate([...rows.values()]));
  await visitStore('memory', memory(), rows, visit);
  for (const name of ['sqlite', 'lmdb']) await visitEmbedded(name, rows, visit);
  if (mongodb !== undefined) await visitMongodb(mongodb, rows, visit);
}
