import { randomInt } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { AnyBulkWriteOperation } from 'mongodb';
import { Code, TrommelError } from '../../src/errors.js';
import type { Write } from '../../src/storage/store.js';
import { DURABLE } from './connection.js';
import { documentOf, type StoredDocument } from './documents.js';
import { batchTooLarge, isFailure, isWorthRetrying } from './failures.js';
import { CURRENT, VERSION } from './fields.js';
import type { Layout } from './layout.js';
import { byKeys } from './records.js';
import { storedText } from './scalars.js';
import { Session, within } from './session.js';
import { noteKeys } from './snapshots.js';

/** How long MongoDB lets a transaction live, by default. */
const LIFETIME_MS = 60_000;
/** Longer than `LIFETIME_MS`, so that a transaction left by a dead process is outlasted. */
const CONTEND_MS = 90_000;
/**
 * Documents are built this many at a time, which bounds their memory and how long the thread is
 * blocked.
 */
const BULK_SIZE = 512;

/** Random, since a counter would make every write in the cluster wait for one document. */
const newVersion = (): number => randomInt(1, 2 ** 48) * 32 + randomInt(32);

/** A write of one document is atomic as it is. The driver's retry never applies it twice. */
async function applyOne(
  session: Session,
  { collection, key, value, expect }: Write,
): Promise<boolean> {
  const records = session.collection(collection);
  const _id = storedText(key);
  const document = value && documentOf(key, newVersion(), value);
  if (expect === 'absent') {
    if (!document) return (await byKeys(session, collection, [_id], { _id: 1 })).size === 0;
    try {
      await session.run((own) => records.insertOne(document, { session: own }));
      return true;
    } catch (error) {
      if (isFailure(error, 'duplicateKey')) return false;
      throw error;
    }
  }
  const always = expect === undefined;
  const filter = always ? { _id } : { _id, [VERSION]: expect };
  const changed = await session.run(async (own) =>
    document
      ? (await records.replaceOne(filter, document, { session: own, upsert: always })).matchedCount
      : (await records.deleteOne(filter, { session: own })).deletedCount,
  );
  return always || changed === 1;
}

type BulkOperation = AnyBulkWriteOperation<StoredDocument>;

/**
 * Applies one collection's writes inside a transaction. Each key that it reads it also writes, so a
 * concurrent change of any of them is a conflict. Reading first lets new keys be plain inserts.
 */
async function applyMany(session: Session, name: string, writes: Write[]): Promise<boolean> {
  const ids = writes.map(({ key }) => storedText(key));
  const stored = await byKeys(session, name, ids, { [VERSION]: 1 });
  const allowed = ({ expect }: Write, i: number): boolean =>
    expect === undefined || expect === (stored.get(ids[i]!)?.[VERSION] ?? 'absent');
  if (!writes.every(allowed)) return false;

  const version = newVersion();
  const putOf = ({ key, value }: Write): BulkOperation[] => {
    const _id = storedText(key);
    const document = value && documentOf(key, version, value);
    // A missing key that is to stay missing is inserted and deleted, which claims it.
    if (!stored.has(_id)) return [{ insertOne: { document: document ?? { _id, ...CURRENT } } }];
    return document ? [{ replaceOne: { filter: { _id }, replacement: document } }] : [];
  };
  const deleteOf = ({ key }: Write): BulkOperation[] => [
    { deleteOne: { filter: { _id: storedText(key) } } },
  ];
  await send(session, name, writes, putOf);
  await send(
    session,
    name,
    writes.filter(({ value }) => !value),
    deleteOf,
  );
  return true;
}

/** Builds each bulk write while the database works on the previous one. */
async function send(
  session: Session,
  name: string,
  writes: Write[],
  operationsOf: (write: Write) => BulkOperation[],
): Promise<void> {
  const build = async (at: number): Promise<BulkOperation[]> => {
    await nextTurn();
    return writes.slice(at, at + BULK_SIZE).flatMap(operationsOf);
  };
  // With ordered writes, a router would send each run of keys for one shard separately.
  const write = async (operations: BulkOperation[]): Promise<unknown> =>
    operations.length > 0 &&
    session.run((own) =>
      session.collection(name).bulkWrite(operations, { session: own, ordered: false }),
    );
  let ready: BulkOperation[] = [];
  for (let at = 0; at < writes.length; at += BULK_SIZE)
    [, ready] = await Promise.all([write(ready), build(at)]);
  await write(ready);
}

async function transact(session: Session, byCollection: Map<string, Write[]>): Promise<boolean> {
  await session.run(async (own) =>
    own.startTransaction({ readConcern: { level: 'local' }, writeConcern: DURABLE }),
  );
  for (const [name, writes] of byCollection) {
    // Closing the session undoes the transaction.
    if (!(await applyMany(session, name, writes))) return false;
  }
  const keys = Array.from(byCollection, ([name, writes]): [string, string[]] => [
    name,
    writes.map(({ key }) => storedText(key)),
  ]);
  const finished = session.connection.sharded ? await noteKeys(session, keys) : undefined;
  await session.run((own) => own.commitTransaction());
  finished?.();
  return true;
}

function contended(cause: unknown): TrommelError {
  const message = `Other writers have kept these objects locked for ${CONTEND_MS / 1000} seconds.`;
  return new TrommelError(Code.UNAVAILABLE, 'STORE_BUSY', message, { cause });
}

export async function commit(layout: Layout, writes: readonly Write[]): Promise<boolean> {
  const byCollection = new Map<string, Write[]>();
  for (const write of writes) {
    if (!byCollection.get(write.collection)?.push(write))
      byCollection.set(write.collection, [write]);
  }
  await Promise.all([...byCollection.keys()].map((name) => layout.prepare(name)));
  if (writes.length === 1)
    return within(new Session(layout.connection), (session) => applyOne(session, writes[0]!));
  const end = Date.now() + CONTEND_MS;
  for (let attempt = 1; ; attempt++) {
    const start = Date.now();
    try {
      return await within(new Session(layout.connection), (session) =>
        transact(session, byCollection),
      );
    } catch (error) {
      if (!isWorthRetrying(error) || isFailure(error, 'batchTooLarge')) throw error;
      // MongoDB reports a transaction that it ended between two commands as worth trying again.
      if (Date.now() - start >= LIFETIME_MS) throw batchTooLarge(error);
      if (Date.now() > end) throw contended(error);
      await sleep(Math.random() * Math.min(500, 5 * 2 ** attempt));
    }
  }
}
