import type { Document } from 'mongodb';
import type { Records, StoredRecord } from '../../src/storage/store.js';
import { registeredNames } from './catalogue.js';
import { inCommands, RECORD, recordOf } from './documents.js';
import { storedText } from './scalars.js';
import type { Session } from './session.js';

/** The documents that have these stored keys, in any order, in batches of at most 16 MiB. */
export async function* batchesByKeys(
  session: Session,
  name: string,
  ids: readonly string[],
  projection: Document,
): AsyncGenerator<Document[]> {
  for (const some of inCommands(ids, (id) => [id])) {
    yield* session.batches(name, [{ $match: { _id: { $in: some } } }, { $project: projection }]);
  }
}

/** The same documents, by key. */
export async function byKeys(
  ...wanted: Parameters<typeof batchesByKeys>
): Promise<Map<string, Document>> {
  const found = new Map<string, Document>();
  for await (const batch of batchesByKeys(...wanted)) {
    for (const document of batch) found.set(document._id as string, document);
  }
  return found;
}

export interface SessionRecords extends Records {
  get(collection: string, keys: readonly string[]): Promise<(StoredRecord | undefined)[]>;
  scan(collection: string): AsyncIterable<StoredRecord[]>;
  collections(): Promise<string[]>;
}

/** The records as a session sees them. */
export function recordsOf(session: Session): SessionRecords {
  return {
    async get(collection, keys) {
      const ids = keys.map(storedText);
      const found = await byKeys(session, collection, ids, RECORD);
      return ids.map((id) => (found.has(id) ? recordOf(found.get(id)!) : undefined));
    },

    /** In key order, so that it can go on where it was after an election. */
    async *scan(collection) {
      const failover = session.connection.failover();
      for (let $match = {}; ;) {
        try {
          const pipeline = [{ $match }, { $sort: { _id: 1 } }, { $project: RECORD }];
          for await (const batch of session.batches(collection, pipeline)) {
            $match = { _id: { $gt: batch.at(-1)!._id } };
            failover.reset();
            yield batch.map(recordOf);
          }
          return;
        } catch (error) {
          await failover.waitAfter(error);
        }
      }
    },

    async collections() {
      const names: string[] = [];
      for (const name of await registeredNames(session)) {
        const some = await session.all(name, [{ $limit: 1 }, { $project: { _id: 1 } }]);
        if (some.length > 0) names.push(name);
      }
      return names;
    },
  };
}
