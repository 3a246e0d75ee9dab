import type { Limits } from '../limits.js';
import type { Executor } from '../plan/executor.js';
import { heldScanOf } from '../storage/held.js';
import { attempt, guarded } from '../storage/guarded.js';
import type { Store, StoredRecord, Write } from '../storage/store.js';
import { ColumnExecutor } from '../executors/columns/column-executor.js';
import { ColumnCache, type Stats } from '../executors/columns/tables/column-cache.js';
import { Queue } from '../queue.js';
import { ResidentSource } from '../executors/columns/tables/resident-source.js';
import { SnapshotSource } from '../executors/columns/tables/snapshot-source.js';

export type { Stats };

/** An open store with the executor that serves it. Every write must pass through `commit`. */
export interface Database {
  readonly executor: Executor;
  readonly takesJson: boolean;
  readonly holdsText: boolean;
  get(collection: string, keys: readonly string[]): Promise<(StoredRecord | undefined)[]>;
  scan(collection: string): AsyncIterable<StoredRecord[]> | Iterable<StoredRecord[]>;
  commit(writes: readonly Write[]): Promise<boolean>;
  stats(): Stats;
  close(): Promise<void>;
}

type Parts = Omit<Database, 'close'>;

function assemble(given: Store, limits: Limits): Parts {
  const store = guarded(given);
  const cache = new ColumnCache(limits.columnBytes);
  const { snapshot } = store;
  const scanHeld = heldScanOf(given);
  const source = snapshot
    ? new SnapshotSource({ ...store, snapshot }, cache)
    : new ResidentSource(store, cache, scanHeld);
  return {
    executor: given.executor ?? new ColumnExecutor(source, store),
    takesJson: given.takesJson === true,
    holdsText: scanHeld !== undefined,
    get: async (collection, keys) => store.get(collection, keys),
    scan: store.scan,
    commit: async (writes) => (given.executor ? store : source).commit(writes),
    stats: () => ({ ...cache.stats }),
  };
}

/** Engines that are given the same store object share its columns, and so see each other's writes. */
const opened = new WeakMap<Store, { readonly queue: Queue; users: number; parts?: Parts }>();

export async function openDatabase(store: Store, limits: Limits): Promise<Database> {
  const shared = opened.get(store) ?? { queue: new Queue(), users: 0 };
  opened.set(store, shared);
  const parts = await shared.queue.run(async () => {
    if (shared.users === 0) await attempt(() => store.open?.());
    shared.users++;
    return (shared.parts ??= assemble(store, limits));
  });
  let closing: Promise<void> | undefined;
  const leave = async (): Promise<void> => {
    if (--shared.users > 0) return;
    shared.parts = undefined;
    await attempt(() => store.close?.());
  };
  return { ...parts, close: () => (closing ??= shared.queue.run(leave)) };
}
