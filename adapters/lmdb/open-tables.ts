import { statSync } from 'node:fs';
import { join } from 'node:path';
import type * as Library from 'lmdb';
import {
  cutShort,
  damaged,
  missingPackage,
  openInOldRelease,
  storeNotFound,
} from '../../src/storage/store-errors.js';
import { ownRequire } from '../disk/driver.js';
import { mayWrite, type DiskSettings } from '../disk/store-options.js';
import type { Tables } from '../disk/tables.js';
import { TableAccess, type LmdbDatabase } from './table-access.js';
import { checkLength } from './check-length.js';
import { checkFolder, markFinished } from './folder.js';
import { keyEncoder } from './keys.js';
import { Writes } from './writes.js';

interface Environment {
  readonly database: LmdbDatabase;
  /** Release 0.1.0 shares the map below, but its databases read text. */
  readonly readsBytes?: true;
  readonly writable: boolean;
  readonly writes: Writes;
  users: number;
}

/**
 * The open environments, by data file: LMDB's locks belong to a process, so all its stores on one
 * folder share one. The map is global because a program may load both builds of this module.
 */
const environments = ((globalThis as Record<symbol, unknown>)[Symbol.for('trommel.lmdb')] ??=
  new Map()) as Map<string, Environment>;

/** Its CommonJS build is one file, and loads in half the time of its ES modules. */
function loadLibrary(): typeof Library {
  try {
    return ownRequire()('lmdb') as typeof Library;
  } catch (error) {
    throw missingPackage('lmdb', error);
  }
}

function dataFileOf(path: string): string | undefined {
  const found = statSync(join(path, 'data.mdb'), { bigint: true, throwIfNoEntry: false });
  return found?.size ? `${found.dev} ${found.ino}` : undefined;
}

function connect(library: typeof Library, path: string): Environment {
  const exists = dataFileOf(path) !== undefined;
  const lock = join(path, 'lock.mdb');
  const lockable = mayWrite(statSync(lock, { throwIfNoEntry: false }) ? lock : path);
  const writable = !exists || (mayWrite(join(path, 'data.mdb')) && lockable);
  const options = {
    path,
    noSubdir: false,
    readOnly: !writable,
    // Texts and bytes are stored as they are, and a read lends lmdb's own buffer.
    encoder: { encode: (value: unknown) => value, decode: (bytes: Buffer) => bytes },
    keyEncoder,
    // Otherwise a commit is acknowledged before its flush.
    overlappingSync: false,
    // This batching would hold the write lock until the event loop's next turn.
    eventTurnBatching: false,
    pageSize: 8192,
    maxReaders: 2048,
  } as const;
  const database = library.open(options as Library.RootDatabaseOptionsWithPath) as LmdbDatabase;
  return { database, readsBytes: true, writable, writes: new Writes(database), users: 0 };
}

function viewOf(database: LmdbDatabase): TableAccess {
  // lmdb keeps a read transaction until the next timer, which would hide another process's commit.
  database.resetReadTxn();
  return new TableAccess(database, database.useReadTransaction());
}

async function idOf(
  { database, writes }: Environment,
  { path, create }: DiskSettings,
  isNew: boolean,
): Promise<string> {
  const view = viewOf(database);
  let id: string | undefined;
  try {
    id = view.id();
  } finally {
    view.release();
  }
  if (id) return id;
  if (!isNew) throw damaged(`its head is missing (${path})`);
  if (!create) throw storeNotFound(path);
  return writes.run((writer) => writer.id() ?? writer.initialise(), true);
}

export async function openTables(settings: DiskSettings, library = loadLibrary()): Promise<Tables> {
  const isNew = checkFolder(settings);
  const data = join(settings.path, 'data.mdb');
  const known = dataFileOf(settings.path);
  if (!known && !isNew) throw cutShort(data);
  if (!known && !settings.create) throw storeNotFound(settings.path);
  const environment = (known && environments.get(known)) || connect(library, settings.path);
  if (!environment.readsBytes) throw openInOldRelease(settings.path);
  const file = known ?? dataFileOf(settings.path)!;
  environments.set(file, environment);
  environment.users++;
  const { database, writes } = environment;

  async function close(): Promise<void> {
    if (--environment.users > 0) return;
    environments.delete(file);
    await database.close();
  }

  try {
    checkLength(database, data);
    const id = await idOf(environment, settings, isNew);
    if (isNew && !settings.readOnly && mayWrite(settings.path)) markFinished(settings.path);
    return {
      id,
      readOnly: settings.readOnly || !environment.writable,
      view: () => viewOf(database),
      write: (work) => writes.run(work, settings.flush),
      // Even a cache is flushed: a commit that reached the disk in part could damage the objects.
      writeCache: (work) => writes.run(work, settings.flush),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
