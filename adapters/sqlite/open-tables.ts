import { closeSync, openSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type Library from 'better-sqlite3';
import { busy, checkFormat, codeOf, cutShort, notAStore } from '../../src/storage/store-errors.js';
import type { Awaitable } from '../../src/storage/store.js';
import type { DiskSettings } from '../disk/store-options.js';
import { FORMAT, type Tables } from '../disk/tables.js';
import { SqliteConnection, SCHEMA } from './connection.js';
import { loadLibrary } from './library.js';
import { hasJournal, locate, sizeAtRest } from './locate.js';
import { LogLimit } from './log-limit.js';
import { hasLog, mayWriteBeside, Readers } from './readers.js';

/** "Trml", in the file's header. */
const APPLICATION_ID = 0x54726d6c;
const APPLICATION_ID_AT = 68;
const PAGE_BYTES = 8192;
const WAL_BYTES = 64 * 1024 * 1024;

const WRITE_WAIT_MS = 60_000;
const CACHE_WAIT_MS = 200;

/** SQLite's own wait for a lock would block the thread, so writers fail at once and retry. */
async function whenUnlocked<T>(attempt: () => Awaitable<T>, patience = WRITE_WAIT_MS): Promise<T> {
  const deadline = performance.now() + patience;
  for (let pause = 1; ; pause = Math.min(pause + 1, 8)) {
    try {
      return await attempt();
    } catch (error) {
      if (!String(codeOf(error)).startsWith('SQLITE_BUSY')) throw error;
      if (performance.now() > deadline) throw busy(patience / 1000);
    }
    await sleep(1 + Math.random() * pause);
  }
}

function transact<T>(writer: SqliteConnection, work: (writer: SqliteConnection) => T): T {
  writer.run('BEGIN IMMEDIATE');
  try {
    const result = work(writer);
    writer.run('COMMIT');
    return result;
  } catch (error) {
    writer.rollBack();
    throw error;
  }
}

/** The store's id, or nothing if the database is still empty. Refuses any other file. */
function identify(connection: SqliteConnection, path: string): string | undefined {
  let application: number | undefined;
  try {
    application = connection.one('PRAGMA application_id');
  } catch (error) {
    throw codeOf(error) === 'SQLITE_NOTADB' ? notAStore(path, 'it is not a SQLite file') : error;
  }
  if (application === 0 && !connection.one('SELECT count(*) FROM sqlite_schema')) return undefined;
  if (application !== APPLICATION_ID) throw notAStore(path, "it is another program's database");
  checkFormat(path, connection.one('PRAGMA user_version'), FORMAT);
  return connection.id();
}

/**
 * Whether a file that awaits a rollback is ours, or was empty: a store has a journal only while it
 * turns to WAL mode. SQLite cannot read such a file, so closing it here drops none of its locks.
 */
function mayRollBack(path: string): boolean {
  const descriptor = openSync(path, 'r');
  try {
    const start = Buffer.alloc(PAGE_BYTES + 1);
    if (readSync(descriptor, start) <= PAGE_BYTES) return true;
    return start.readUInt32BE(APPLICATION_ID_AT) === APPLICATION_ID;
  } finally {
    closeSync(descriptor);
  }
}

/** A connection that may write would apply a left-over log or journal to a file that is not ours. */
function checkBeforeTouching(Database: typeof Library, path: string): void {
  if (!hasLog(path) && !hasJournal(path)) return;
  const database = new Database(path, { readonly: true, timeout: 0 });
  try {
    database.transaction(() => identify(new SqliteConnection(database), path))();
  } catch (error) {
    if (codeOf(error) !== 'SQLITE_READONLY_ROLLBACK') throw error;
    if (!mayRollBack(path)) throw notAStore(path, "it is another program's database");
  } finally {
    database.close();
  }
}

function initialise(writer: SqliteConnection, path: string): string {
  writer.database.pragma(`page_size = ${PAGE_BYTES}`);
  writer.database.pragma('journal_mode = WAL');
  return transact(writer, () => {
    const madeMeanwhile = identify(writer, path);
    if (madeMeanwhile) return madeMeanwhile;
    const id = crypto.randomUUID();
    writer.database.exec(SCHEMA);
    writer.database.pragma(`application_id = ${APPLICATION_ID}`);
    writer.database.pragma(`user_version = ${FORMAT}`);
    writer.run('INSERT INTO head VALUES (?, 0, 0)', id);
    return id;
  });
}

export async function openTables(
  settings: DiskSettings,
  walBytes = WAL_BYTES,
  Database: typeof Library = loadLibrary(),
): Promise<Tables> {
  const path = locate(settings);
  const readOnly = settings.readOnly || !mayWriteBeside(path);
  const synchronous = settings.flush ? 'FULL' : 'NORMAL';
  const readers = new Readers(Database, path);
  const log = new LogLimit(path, walBytes);
  let connection: SqliteConnection | undefined;

  function writer(): SqliteConnection {
    connection ??= new SqliteConnection(new Database(path, { fileMustExist: true, timeout: 0 }));
    return connection;
  }

  let level: string | undefined;
  function writerAt(wanted: string): SqliteConnection {
    const { database } = writer();
    if (level === undefined) {
      // On macOS a plain fsync stops at the drive's cache.
      database.pragma('fullfsync = ON');
      database.pragma(`journal_size_limit = ${walBytes}`);
    }
    if (level !== wanted) database.pragma(`synchronous = ${wanted}`);
    level = wanted;
    return writer();
  }

  function write<T>(
    wanted: string,
    work: (writer: SqliteConnection) => T,
    patience?: number,
  ): Promise<T> {
    return whenUnlocked(async () => {
      await log.makeRoom(writerAt(wanted));
      return transact(writerAt(wanted), work);
    }, patience);
  }

  function close(): void {
    readers.close();
    connection?.database.close();
  }

  function findId(): string {
    const size = sizeAtRest(path);
    checkBeforeTouching(Database, path);
    const view = readers.view();
    let id: string | undefined;
    try {
      id = identify(view, settings.path);
      // SQLite fills the rest of a last page with zeros, and reads on.
      if (size && size % view.one<number>('PRAGMA page_size')! !== 0) throw cutShort(settings.path);
    } finally {
      view.release();
    }
    // A copy made by VACUUM INTO is not in WAL mode, so its readers would lock writers out.
    if (id && !readOnly && !hasLog(path)) {
      readers.close();
      writer().database.pragma('journal_mode = WAL');
    }
    // Connected now, while the path is sure to name this store.
    if (!readOnly) writer();
    if (id) return id;
    if (!settings.create || readOnly) throw notAStore(settings.path, 'it is empty');
    return initialise(writer(), settings.path);
  }

  try {
    const id = await whenUnlocked(findId);
    readers.identified(id);
    return {
      id,
      readOnly,
      view: () => readers.view(),
      write: (work) => write(synchronous, work),
      writeCache: (work) => write('NORMAL', work, CACHE_WAIT_MS),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
