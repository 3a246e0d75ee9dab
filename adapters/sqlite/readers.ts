import { closeSync, constants, copyFileSync, chmodSync, existsSync } from 'node:fs';
import { mkdtempSync, openSync, rmSync, statSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type Library from 'better-sqlite3';
import { replaced } from '../../src/storage/store-errors.js';
import { mayWrite } from '../disk/store-options.js';
import type { TableView } from '../disk/tables.js';
import { SqliteConnection } from './connection.js';

/** Connections kept for the next view. More are opened only while several states are being read. */
const MOST_IDLE = 4;

/** A store locks readers out only briefly, while another process recovers or removes its log. */
const READ_WAIT_MS = 5000;

class ReadConnection extends SqliteConnection implements TableView {
  constructor(
    database: Library.Database,
    readonly release: () => void,
  ) {
    super(database);
  }
}

/** SQLite keeps its log beside the file, so a writer needs the folder too. */
export const mayWriteBeside = (path: string): boolean => mayWrite(path) && mayWrite(dirname(path));

/** Whether a process has the file open, or died with it open. */
export const hasLog = (path: string): boolean => existsSync(`${path}-wal`);

function stampOf(path: string): string {
  const { size, mtimeNs } = statSync(path, { bigint: true });
  return `${size} ${mtimeNs}`;
}

/** A private copy of the file, marked as having no log. */
function copyOf(path: string): { folder: string; file: string } {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-'));
  const file = join(folder, 'copy.db');
  try {
    copyFileSync(path, file, constants.COPYFILE_FICLONE);
    chmodSync(file, 0o600);
    const descriptor = openSync(file, 'r+');
    writeSync(descriptor, Uint8Array.of(1, 1), 0, 2, 18);
    closeSync(descriptor);
  } catch (error) {
    rmSync(folder, { recursive: true });
    throw error;
  }
  return { folder, file };
}

/**
 * Read connections, one for each view. SQLite cannot read a file in WAL mode where there is no log
 * and it may not make one, and better-sqlite3 does not offer `immutable`. Such a file is read from a
 * copy, until a writer opens or changes the original.
 */
export class Readers {
  /** The id of the store, once it is known. */
  #id: string | undefined;
  readonly #writable: boolean;
  #idle: ReadConnection[] = [];
  #copy: { folder: string; file: string; stamp: string } | undefined;

  constructor(
    private readonly Database: typeof Library,
    private readonly path: string,
  ) {
    this.#writable = mayWriteBeside(path);
  }

  /**
   * Until this is called, reads never wait for a lock: another program's file may stay locked, and
   * waiting blocks the thread.
   */
  identified(id: string): void {
    this.#id = id;
    for (const { database } of this.#idle) database.pragma(`busy_timeout = ${READ_WAIT_MS}`);
  }

  /** The state is fixed by the view's first read. */
  view(): ReadConnection {
    if ((!this.#writable && this.#idle.length === 0) || this.#copy) this.#chooseFile();
    const reader = this.#idle.pop() ?? this.#connect();
    reader.run('BEGIN');
    return reader;
  }

  close(): void {
    for (const reader of this.#idle.splice(0)) reader.database.close();
    if (this.#copy) rmSync(this.#copy.folder, { recursive: true, force: true });
    this.#copy = undefined;
  }

  #chooseFile(): void {
    for (;;) {
      const stamp = hasLog(this.path) ? undefined : stampOf(this.path);
      if (stamp === this.#copy?.stamp) return;
      this.close();
      // The next round checks that no writer came while the copy was made.
      if (stamp) this.#copy = { ...copyOf(this.path), stamp };
    }
  }

  #connect(): ReadConnection {
    const copy = this.#copy;
    const timeout = this.#id ? READ_WAIT_MS : 0;
    // Only a connection that may write removes the log when it is the last to close.
    const options = { fileMustExist: true, readonly: !this.#writable, timeout };
    const database = new this.Database(copy?.file ?? this.path, options);
    const reader: ReadConnection = new ReadConnection(database, () => {
      reader.rollBack();
      if (copy === this.#copy && this.#idle.length < MOST_IDLE) this.#idle.push(reader);
      else database.close();
    });
    try {
      // A new connection opens whatever is at the path now, and versions mean nothing in another store.
      if (this.#id && this.#id !== reader.id()) throw replaced();
    } catch (error) {
      database.close();
      throw error;
    }
    return reader;
  }
}
