// Everything that needs the driver, which `index.ts` loads only on opening.
import type { Executor } from '../../src/plan/executor.js';
import type { Records, Write } from '../../src/storage/store.js';
import { readOnly } from '../../src/storage/store-errors.js';
import { registeredNames } from './catalogue.js';
import { commit } from './commit.js';
import { MongoConnection } from './connection.js';
import { executorOf } from './executor.js';
import { openFormat } from './format.js';
import { checkDeployment, Layout, type JoinKeysOf } from './layout.js';
import type { MongoSettings } from './options.js';
import { recordsOf, type SessionRecords } from './records.js';
import { Session, within } from './session.js';
import { Snapshots } from './snapshots.js';

export interface OpenMongoStore extends SessionRecords {
  readonly executor: Required<Executor>;
  commit(writes: readonly Write[]): Promise<boolean>;
  consistent<T>(read: (records: Records) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export async function openMongoStore(
  settings: MongoSettings,
  joinKeysOf: JoinKeysOf,
): Promise<OpenMongoStore> {
  const connection = new MongoConnection(settings);
  const snapshots = new Snapshots(connection);
  const layout = new Layout(connection, joinKeysOf);
  try {
    await connection.open();
    await connection.failover().retry(async () => {
      await checkDeployment(connection);
      await openFormat(connection);
    });
    if (!settings.readOnly) for (const kind of settings.indexes.keys()) await layout.prepare(kind);
  } catch (error) {
    await connection.close();
    throw error;
  }
  const latest = <T>(read: (session: Session) => Promise<T>): Promise<T> =>
    connection.failover().retry(() => within(new Session(connection), read));

  return {
    get: (collection, keys) => latest((session) => recordsOf(session).get(collection, keys)),
    collections: () => latest((session) => recordsOf(session).collections()),

    async *scan(collection) {
      const session = new Session(connection);
      try {
        yield* recordsOf(session).scan(collection);
      } finally {
        session.close();
      }
    },

    async commit(writes) {
      if (writes.length === 0) return true;
      if (settings.readOnly) throw readOnly();
      return connection.track(commit(layout, writes));
    },

    async consistent(read) {
      const snapshot = await snapshots.open(await latest(registeredNames));
      return within(snapshot, async (session) => {
        // On a replica set the first read fixes the state, and `read` may start several at once.
        await registeredNames(session);
        return read(recordsOf(session));
      });
    },

    executor: executorOf(snapshots),
    close: () => connection.close(),
  };
}
