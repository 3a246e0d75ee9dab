import { randomInt } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { AnyBulkWriteOperation } from 'mongodb';
import { Code, TrommelError } from '../../src/errors.js';
import type { Write } from '../../src/storage/store.js';
import { documentOf, type StoredDocument } from './documents.js';
import type { Failover } from './failover.js';
import { batchTooLarge, isFailure, isWorthRetrying, noMajority, wasEvicted } from './failures.js';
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
/** A transaction that is undone this often for want of cache does not fit in it. */
const MOST_EVICTIONS = 3;
const LONGEST_PAUSE_MS = 500;
/**
 * Documents are built this many at a time, which bounds their memory and how long the thread is
 * blocked.
 */
const BULK_SIZE = 512;

/** Random, since a counter would make every write in the cluster wait for one document. */
const newVersion = (): number => randomInt(1, 2 ** 48) * 32 + randomInt(32);

/** A write of one document is atomic as it is. A retry never applies it twice. */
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
      await session.write((options) => records.insertOne(document, options));
      return true;
    } catch (error) {
      if (isFailure(error, 'duplicateKey')) return false;
      throw error;
    }
  }
  const always = expect === undefined;
  const filter = always ? { _id } : { _id, [VERSION]: expect };
  const changed = await session.write(async (options) =>
    document
      ? (await records.replaceOne(filter, document, { ...options, upsert: always })).matchedCount
      : (await records.deleteOne(filter, options)).deletedCount,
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

/** Repeating a commit is safe, and is the only way to learn the outcome of one that got no answer. */
async function finish(session: Session, failover: Failover): Promise<void> {
  try {
    await failover.retry(() => session.run((own) => own.commitTransaction()));
  } catch (error) {
    throw isFailure(error, 'timeLimit') ? noMajority(error) : error;
  }
}

async function transact(
  session: Session,
  byCollection: Map<string, Write[]>,
  failover: Failover,
): Promise<boolean> {
  const { durable, sharded } = session.connection;
  // A commit across shards ignores the write concern's timeout.
  const waits = { writeConcern: durable, maxCommitTimeMS: durable.wtimeout };
  await session.run(async (own) =>
    own.startTransaction({ readConcern: { level: 'local' }, ...waits }),
  );
  for (const [name, writes] of byCollection) {
    // Closing the session undoes the transaction.
    if (!(await applyMany(session, name, writes))) return false;
  }
  const keys = Array.from(byCollection, ([name, writes]): [string, string[]] => [
    name,
    writes.map(({ key }) => storedText(key)),
  ]);
  const finished = sharded ? await noteKeys(session, keys) : undefined;
  await finish(session, failover);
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
  // One for both uses: a commit whose outcome stays unknown has used up its time, so the transaction
  // is not run again.
  const failover = layout.connection.failover();
  for (let attempt = 1, evictions = 0; ; attempt++) {
    const start = Date.now();
    try {
      return await within(new Session(layout.connection), (session) =>
        transact(session, byCollection, failover),
      );
    } catch (error) {
      if (!isWorthRetrying(error)) {
        await failover.waitAfter(error);
        continue;
      }
      // MongoDB reports a transaction that it ended between two commands as worth trying again.
      if (Date.now() - start >= LIFETIME_MS) throw batchTooLarge(error);
      const evicted = wasEvicted(error);
      if (evicted && ++evictions === MOST_EVICTIONS) throw batchTooLarge(error);
      if (Date.now() > end) throw contended(error);
      await sleep(
        evicted ? LONGEST_PAUSE_MS : Math.random() * Math.min(LONGEST_PAUSE_MS, 5 * 2 ** attempt),
      );
    }
  }
}
