import { Queue } from '../../src/queue.js';
import { DEFAULT_JOIN_KEYS } from '../../src/storage/default-join-keys.js';
import type { Records, Store } from '../../src/storage/store.js';
import { closed, missingPackage } from '../../src/storage/store-errors.js';
import { parsePath } from '../../src/value/path.js';
import type { JoinKeysOf } from './layout.js';
import type { OpenMongoStore } from './open-store.js';
import { settingsOf, type MongoOptions, type MongoSettings } from './options.js';

export type { MongoOptions };

/** A store with every part of the contract that suits a database server. */
export type MongoStore = Required<Omit<Store, 'snapshot' | 'chunks' | 'takesJson'>>;

async function connect(settings: MongoSettings, joinKeysOf: JoinKeysOf): Promise<OpenMongoStore> {
  await import('mongodb').catch((cause: unknown) => {
    throw missingPackage('mongodb', cause);
  });
  const { openMongoStore } = await import('./open-store.js');
  return openMongoStore(settings, joinKeysOf);
}

/**
 * A store in a MongoDB replica set or sharded cluster, which runs queries itself. The URL names the
 * database; without one it is `trommel`.
 */
export function mongodb(url: string | URL, options: MongoOptions = {}): MongoStore {
  const settings = settingsOf(url, options);
  let store: OpenMongoStore | undefined;
  // No engine tells a store that is used alone, or behind a wrapper without `setJoinKeys`.
  let joinKeysOf: JoinKeysOf = () => DEFAULT_JOIN_KEYS.map((path) => parsePath(path));
  // Opening and closing run one at a time, however their calls overlap.
  const lifecycle = new Queue();

  function current(): OpenMongoStore {
    if (!store) throw closed();
    return store;
  }

  return {
    open: () =>
      lifecycle.run(async () => {
        store ??= await connect(settings, (collection) => joinKeysOf(collection));
      }),

    close: () =>
      lifecycle.run(async () => {
        const ending = store;
        store = undefined;
        await ending?.close();
      }),

    setJoinKeys(given) {
      joinKeysOf = given;
    },

    get: async (collection, keys) => current().get(collection, keys),
    async *scan(collection) {
      yield* current().scan(collection);
    },
    collections: async () => current().collections(),
    commit: async (writes) => current().commit(writes),
    consistent: async <T>(read: (records: Records) => Promise<T>) => current().consistent(read),

    executor: {
      analysis: true,
      open: async (plan, run) => current().executor.open(plan, run),
      async *iterate(plan, pace) {
        yield* current().executor.iterate(plan, pace);
      },
      placement: async (plan, run) => current().executor.placement(plan, run),
    },
  };
}
