import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Library from 'lmdb';
import { damaged, missingPackage, notFound } from '../store-errors.js';
import { mayWrite, type Settings } from '../store-options.js';
import type { Tables } from '../tables.js';
import { Access, type Database } from './access.js';
import { checkFolder } from './folder.js';
import { keyEncoder } from './keys.js';

interface Environment {
  readonly database: Database;
  readonly writable: boolean;
  /** Whether a commit flushes by itself. The first to open decides. */
  readonly flushes: boolean;
  users: number;
}

/**
 * The open environments, by data file. Opening takes the write lock on this thread, which would wait
 * for ever if a commit of this thread held it, so all stores on one folder share one. The map is
 * global because a program may load both builds of this module.
 */
const environments = ((globalThis as Record<symbol, unknown>)[Symbol.for('trommel.lmdb')] ??=
  new Map()) as Map<string, Environment>;

/** Its CommonJS build is one file, and loads in half the time of its ES modules. */
function loadLibrary(): typeof Library {
  try {
    return createRequire(import.meta.url)('lmdb') as typeof Library;
  } catch (error) {
    throw missingPackage('lmdb', error);
  }
}

function dataFileOf(path: string): string | undefined {
  const found = statSync(join(path, 'data.mdb'), { bigint: true, throwIfNoEntry: false });
  return found?.size ? `${found.dev} ${found.ino}` : undefined;
}

function connect(library: typeof Library, { path, flush }: Settings): Environment {
  const exists = dataFileOf(path) !== undefined;
  const lock = join(path, 'lock.mdb');
  const lockable = mayWrite(statSync(lock, { throwIfNoEntry: false }) ? lock : path);
  const writable = !exists || (mayWrite(join(path, 'data.mdb')) && lockable);
  const options = {
    path,
    noSubdir: false,
    readOnly: !writable,
    encoding: 'string',
    keyEncoder,
    // Otherwise a commit is acknowledged before its flush.
    overlappingSync: false,
    noSync: writable && !flush,
    // Commits come grouped already, and this batching leaves a failed one's promise unhandled.
    eventTurnBatching: false,
    pageSize: 8192,
    maxReaders: 2048,
  } as const;
  const database = library.open(options as Library.RootDatabaseOptionsWithPath) as Database;
  return { database, writable, flushes: flush, users: 0 };
}

/** lmdb's thread waits for the lock and flushes. Only a child transaction is undone by a throw. */
async function transact<T>(database: Database, work: (writer: Access) => T): Promise<T> {
  try {
    return await database.childTransaction(() => work(new Access(database)));
  } catch (error) {
    // The cause of a failed commit comes as a second rejected promise.
    await (error as { commitError?: Promise<never> }).commitError;
    throw error;
  }
}

function sync(database: Database): Promise<void> {
  const { sync } = database as unknown as { sync(done: (error?: Error) => void): void };
  return new Promise((resolve, reject) => {
    sync.call(database, (error) => (error ? reject(error) : resolve()));
  });
}

function viewOf(database: Database): Access {
  // lmdb keeps a read transaction until the next timer, which would hide another process's commit.
  database.resetReadTxn();
  return new Access(database, database.useReadTransaction());
}

/** Reading a mapped page that the file lacks would end the process with a signal. */
function checkLength(database: Database, path: string): void {
  type Count = 'pageSize' | 'treeBranchPageCount' | 'treeLeafPageCount' | 'overflowPages';
  const stats = database.getStats() as Record<Count, number>;
  // A sound file may end before its last page, if that is free, but not before as many as are in use.
  const pages = stats.treeBranchPageCount + stats.treeLeafPageCount + stats.overflowPages + 2;
  const file = join(path, 'data.mdb');
  if (statSync(file).size < pages * stats.pageSize) throw damaged(`${file} is cut short`);
}

async function idOf(database: Database, { path, create }: Settings): Promise<string> {
  const view = viewOf(database);
  let id: string | undefined;
  try {
    id = view.id();
  } finally {
    view.release();
  }
  if (id) return id;
  if (!create) throw notFound(path);
  return transact(database, (writer) => writer.id() ?? writer.initialise());
}

export async function openTables(settings: Settings): Promise<Tables> {
  const library = loadLibrary();
  checkFolder(settings);
  const known = dataFileOf(settings.path);
  if (!known && !settings.create) throw notFound(settings.path);
  const environment = (known && environments.get(known)) || connect(library, settings);
  const file = known ?? dataFileOf(settings.path)!;
  environments.set(file, environment);
  environment.users++;
  const { database } = environment;

  async function close(): Promise<void> {
    if (--environment.users > 0) return;
    environments.delete(file);
    await database.close();
  }

  try {
    checkLength(database, settings.path);
    return {
      id: await idOf(database, settings),
      readOnly: settings.readOnly || !environment.writable,
      view: () => viewOf(database),
      async write(work) {
        const result = await transact(database, work);
        if (settings.flush && !environment.flushes) await sync(database);
        return result;
      },
      writeCache: (work) => transact(database, work),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
