import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { readSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Library from 'better-sqlite3';
import { busy, checkFormat, codeOf, missingPackage } from '../../src/storage/store-errors.js';
import { notAStore, storeNotFound } from '../../src/storage/store-errors.js';
import type { DiskSettings } from '../disk/store-options.js';
import { FORMAT, type Tables } from '../disk/tables.js';
import { SqliteConnection, SCHEMA } from './connection.js';
import { hasLog, mayWriteBeside, Readers } from './readers.js';

/** "Trml", in the file's header. */
const APPLICATION_ID = 0x54726d6c;
const APPLICATION_ID_AT = 68;
const PAGE_BYTES = 8192;

const WRITE_WAIT_MS = 60_000;
const CACHE_WAIT_MS = 200;

function loadLibrary(): typeof Library {
  try {
    const Database = createRequire(import.meta.url)('better-sqlite3') as typeof Library;
    // The native part loads with the first connection.
    new Database(':memory:').close();
    return Database;
  } catch (error) {
    // Later major versions do not run on Node 20.
    throw missingPackage('better-sqlite3', error, 'better-sqlite3@12');
  }
}

/** SQLite's own wait for a lock would block the thread, so writers fail at once and retry. */
async function whenUnlocked<T>(attempt: () => T, patience = WRITE_WAIT_MS): Promise<T> {
  const deadline = performance.now() + patience;
  for (let pause = 1; ; pause = Math.min(pause + 1, 8)) {
    try {
      return attempt();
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
  if (!hasLog(path) && !existsSync(`${path}-journal`)) return;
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

/** The real path of the file, which is made, empty, if that is allowed. */
function locate({ path, create }: DiskSettings): string {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) throw notAStore(path, 'it is a folder, and a SQLite store is a file');
  if (found && !found.isFile()) throw notAStore(path, 'it is not a plain file');
  // SQLite treats a one-byte file as an empty database.
  if (found?.size === 1) throw notAStore(path, 'it is not a SQLite file');
  if (!found) {
    if (!create) throw storeNotFound(path);
    mkdirSync(dirname(path), { recursive: true });
    closeSync(openSync(path, 'a', 0o644));
  }
  return realpathSync(path);
}

export async function openTables(settings: DiskSettings): Promise<Tables> {
  const Database = loadLibrary();
  const path = locate(settings);
  const readOnly = settings.readOnly || !mayWriteBeside(path);
  const synchronous = settings.flush ? 'FULL' : 'NORMAL';
  const readers = new Readers(Database, path);
  let connection: SqliteConnection | undefined;

  function writer(): SqliteConnection {
    connection ??= new SqliteConnection(new Database(path, { fileMustExist: true, timeout: 0 }));
    return connection;
  }

  let level: string | undefined;
  function writeAt<T>(wanted: string, work: (writer: SqliteConnection) => T): T {
    const { database } = writer();
    if (level === undefined) {
      // On macOS a plain fsync stops at the drive's cache.
      database.pragma('fullfsync = ON');
      database.pragma(`journal_size_limit = ${64 * 1024 * 1024}`);
    }
    if (level !== wanted) database.pragma(`synchronous = ${wanted}`);
    level = wanted;
    return transact(writer(), work);
  }

  function close(): void {
    readers.close();
    connection?.database.close();
  }

  function findId(): string {
    checkBeforeTouching(Database, path);
    const view = readers.view();
    let id: string | undefined;
    try {
      id = identify(view, settings.path);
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
      write: (work) => whenUnlocked(() => writeAt(synchronous, work)),
      writeCache: (work) => whenUnlocked(() => writeAt('NORMAL', work), CACHE_WAIT_MS),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
