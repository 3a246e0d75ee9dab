import { Queue } from '../../src/queue.js';
import type { Store } from '../../src/storage/store.js';
import { CommitQueue } from './commit-queue.js';
import { SnapshotPool, type DiskSnapshot } from './disk-snapshot.js';
import { columnName, saveChunks } from './saved-columns.js';
import { closed, withStoreErrors, readOnly, storeFailure } from '../../src/storage/store-errors.js';
import type { DiskSettings } from './store-options.js';
import type { Tables } from './tables.js';

/** A store with every part of the contract that suits a disk. */
export type DiskStore = Required<Omit<Store, 'executor' | 'consistent' | 'setJoinKeys'>>;

/** How long a caller waits for chunks to be saved. After that, saving continues in the background. */
const SAVE_WAIT_MS = 50;

interface OpenDiskStore {
  readonly tables: Tables;
  readonly snapshots: SnapshotPool;
  readonly commits: CommitQueue;
  readonly saves: Set<Promise<void>>;
}

function begin(tables: Tables): OpenDiskStore {
  const snapshots = new SnapshotPool(tables);
  return { tables, snapshots, commits: new CommitQueue(tables), saves: new Set() };
}

async function end({ tables, snapshots, commits, saves }: OpenDiskStore): Promise<void> {
  snapshots.releaseAll();
  await commits.drained();
  await Promise.allSettled(saves);
  await tables.close();
}

async function waitBriefly(work: Promise<void>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const patience = new Promise((resolve) => (timer = setTimeout(resolve, SAVE_WAIT_MS)));
  await Promise.race([work, patience]).finally(() => clearTimeout(timer));
}

export function diskStore(
  settings: DiskSettings,
  openTables: (settings: DiskSettings) => Promise<Tables>,
): DiskStore {
  let session: OpenDiskStore | undefined;
  const lifecycle = new Queue();

  /** Opening and closing run one at a time, however their calls overlap. */
  function inTurn(step: () => Promise<void>): Promise<void> {
    return lifecycle.run(step).catch((error: unknown) => {
      throw storeFailure(error, settings.path);
    });
  }

  function current(): OpenDiskStore {
    if (!session) throw closed();
    return session;
  }

  const snapshot = (): DiskSnapshot => withStoreErrors(() => current().snapshots.take());

  function latest<T>(read: (snapshot: DiskSnapshot) => T): T {
    const state = snapshot();
    try {
      return read(state);
    } finally {
      state.release();
    }
  }

  return {
    open: () =>
      inTurn(async () => {
        session ??= begin(await openTables(settings));
      }),

    close: () =>
      inTurn(async () => {
        const ending = session;
        session = undefined;
        if (ending) await end(ending);
      }),

    takesJson: true,
    snapshot,
    get: (collection, keys) => latest((state) => state.get(collection, keys)),
    collections: () => latest((state) => state.collections()),

    *scan(collection) {
      const state = snapshot();
      try {
        yield* state.scan(collection);
      } finally {
        state.release();
      }
    },

    async commit(writes) {
      const { tables, commits } = current();
      if (writes.length === 0) return true;
      if (tables.readOnly) throw readOnly();
      return commits.add(writes).catch((error: unknown) => {
        throw storeFailure(error);
      });
    },

    chunks: {
      get: (collection, column, index) =>
        withStoreErrors(() => {
          const view = current().tables.view();
          try {
            return view.chunk(columnName(collection, column), index);
          } finally {
            view.release();
          }
        }),

      async put(collection, column, chunks) {
        const { tables, saves } = current();
        if (tables.readOnly) return;
        const save = tables
          .writeCache((writer) => saveChunks(writer, columnName(collection, column), chunks))
          // A column that failed to save is rebuilt when it is next needed.
          .catch(() => undefined)
          .finally(() => saves.delete(save));
        saves.add(save);
        await waitBriefly(save);
      },
    },
  };
}
