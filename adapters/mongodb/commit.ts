import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnyBulkWriteOperation } from 'mongodb';
import { Code, TrommelError } from '../../src/errors.js';
import { Pace } from '../../src/pace.js';
import type { Write } from '../../src/storage/store.js';
import { DURABLE } from './connection.js';
import { documentOf, type StoredDocument } from './documents.js';
import { isFailure, isWorthRetrying } from './failures.js';
import { VERSION } from './fields.js';
import type { Layout } from './layout.js';
import { byKeys } from './records.js';
import { storedText } from './scalars.js';
import { Session, within } from './session.js';

interface Change extends Pick<Write, 'collection' | 'expect'> {
  readonly _id: string;
  readonly document: StoredDocument | null;
}

/** Longer than MongoDB lets a transaction live, so that one left by a dead process is outlasted. */
const CONTEND_MS = 90_000;

/** A change of one document is atomic as it is. The driver's retry never applies it twice. */
async function applyOne(
  session: Session,
  { collection, _id, document, expect }: Change,
): Promise<boolean> {
  const records = session.collection(collection);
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

/**
 * Applies one collection's changes inside a transaction. Each key that it reads it also writes, so a
 * concurrent change of any of them is a conflict. Reading first lets new keys be plain inserts.
 */
async function applyMany(session: Session, name: string, changes: Change[]): Promise<boolean> {
  const stored = await byKeys(
    session,
    name,
    changes.map(({ _id }) => _id),
    { [VERSION]: 1 },
  );
  const allowed = ({ _id, expect }: Change): boolean =>
    expect === undefined || expect === (stored.get(_id)?.[VERSION] ?? 'absent');
  if (!changes.every(allowed)) return false;
  const puts: AnyBulkWriteOperation<StoredDocument>[] = [];
  const deletes: typeof puts = [];
  for (const { _id, document } of changes) {
    // A missing key that is to stay missing is inserted and deleted, which claims it.
    if (!stored.has(_id)) puts.push({ insertOne: { document: document ?? { _id } } });
    else if (document) puts.push({ replaceOne: { filter: { _id }, replacement: document } });
    if (!document) deletes.push({ deleteOne: { filter: { _id } } });
  }
  for (const operations of [puts, deletes].filter(({ length }) => length > 0)) {
    // In order, a router would send each run of keys for one shard separately.
    await session.run((own) =>
      session.collection(name).bulkWrite(operations, { session: own, ordered: false }),
    );
  }
  return true;
}

async function transact(session: Session, byCollection: Map<string, Change[]>): Promise<boolean> {
  await session.run(async (own) =>
    own.startTransaction({ readConcern: { level: 'local' }, writeConcern: DURABLE }),
  );
  for (const [name, changes] of byCollection) {
    // Closing the session undoes the transaction.
    if (!(await applyMany(session, name, changes))) return false;
  }
  await session.run((own) => own.commitTransaction());
  return true;
}

function contended(cause: unknown): TrommelError {
  const message = `Other writers have kept these objects locked for ${CONTEND_MS / 1000} seconds.`;
  return new TrommelError(Code.UNAVAILABLE, 'STORE_BUSY', message, { cause });
}

export async function commit(layout: Layout, writes: readonly Write[]): Promise<boolean> {
  // A counter would make every write in the cluster wait for one document.
  const version = randomInt(1, 2 ** 48) * 32 + randomInt(32);
  const byCollection = new Map<string, Change[]>();
  const pace = new Pace();
  for (const { collection, key, value, expect } of writes) {
    const document = value && documentOf(key, version, value);
    const change = { collection, _id: storedText(key), document, expect };
    if (!byCollection.get(collection)?.push(change)) byCollection.set(collection, [change]);
    if (pace.due) await pace.rest();
  }
  await Promise.all([...byCollection.keys()].map((name) => layout.prepare(name)));
  if (writes.length === 1) {
    const [only] = byCollection.get(writes[0]!.collection)!;
    return within(new Session(layout.connection), (session) => applyOne(session, only!));
  }
  const end = Date.now() + CONTEND_MS;
  for (let attempt = 1; ; attempt++) {
    try {
      return await within(new Session(layout.connection), (session) =>
        transact(session, byCollection),
      );
    } catch (error) {
      if (!isWorthRetrying(error) || isFailure(error, 'batchTooLarge')) throw error;
      if (Date.now() > end) throw contended(error);
      await sleep(Math.random() * Math.min(500, 5 * 2 ** attempt));
    }
  }
}
