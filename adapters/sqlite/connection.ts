import type { Database, Statement } from 'better-sqlite3';
import { damaged } from '../../src/storage/store-errors.js';
import { textsUpTo, type Head, type TableWriter } from '../disk/tables.js';

export const SCHEMA = `
  CREATE TABLE head (id TEXT NOT NULL, last INTEGER NOT NULL, forgotten INTEGER NOT NULL);
  CREATE TABLE records (
    version INTEGER PRIMARY KEY, collection INTEGER NOT NULL, key TEXT NOT NULL, json TEXT NOT NULL
  );
  CREATE UNIQUE INDEX records_by_key ON records (collection, key);
  CREATE TABLE bitmaps (
    collection INTEGER, block INTEGER, bits BLOB NOT NULL, PRIMARY KEY (collection, block)
  ) WITHOUT ROWID;
  CREATE TABLE removals (
    at INTEGER PRIMARY KEY, collection INTEGER NOT NULL, version INTEGER NOT NULL
  );
  CREATE TABLE chunks (name TEXT, number INTEGER, bytes BLOB NOT NULL, PRIMARY KEY (name, number));
`;

const MOST_BLOCK_BYTES = 16 * 1024 * 1024;

function isRun(versions: ArrayLike<number>): boolean {
  for (let i = 1; i < versions.length; i++) if (versions[i] !== versions[0]! + i) return false;
  return versions.length > 1;
}

/** The tables, through one connection. */
export class SqliteConnection implements TableWriter {
  readonly #statements = new Map<string, Statement>();

  constructor(readonly database: Database) {}

  /** Prepared on first use. A row of one column comes as its value, any other as a list. */
  #statement(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      if (statement.reader && statement.columns().length === 1) statement.pluck();
      else if (statement.reader) statement.raw();
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.#statement(sql).run(...values).changes;
  }

  one<T>(sql: string, ...values: unknown[]): T | undefined {
    return this.#statement(sql).get(...values) as T | undefined;
  }

  #all<T>(sql: string, ...values: unknown[]): T[] {
    return this.#statement(sql).all(...values) as T[];
  }

  /** Some failures end the transaction themselves. */
  rollBack(): void {
    if (this.database.inTransaction) this.run('ROLLBACK');
  }

  id(): string {
    const id = this.one<string>('SELECT id FROM head');
    if (id === undefined) throw damaged('its head is missing');
    return id;
  }

  head(): Head {
    const row = this.one<[number, number]>('SELECT last, forgotten FROM head');
    if (!row) throw damaged('its head is missing');
    return { commit: row[0], forgotten: row[1] };
  }

  find(collection: number, key: string): number | undefined {
    return this.one(
      'SELECT version FROM records WHERE collection = ? AND key = ?',
      collection,
      key,
    );
  }

  texts(versions: ArrayLike<number>, bytes: number): (string | undefined)[] {
    if (isRun(versions)) {
      const run = [versions[0], versions[versions.length - 1]];
      const from = 'FROM records WHERE version BETWEEN ? AND ?';
      // `octet_length` reads only a row's header.
      if (this.one<number>(`SELECT total(octet_length(json)) ${from}`, ...run)! <= bytes) {
        const texts = this.#all<string>(`SELECT json ${from} ORDER BY version`, ...run);
        if (texts.length === versions.length) return texts;
      }
    }
    const byVersion = this.#statement('SELECT json FROM records WHERE version = ?');
    return textsUpTo(versions, bytes, (version) => byVersion.get(version) as string | undefined);
  }

  /** One blob for all the rows, since a call into SQLite costs more than shredding a row does. */
  lines(versions: ArrayLike<number>): Uint8Array | undefined {
    const listed = Array.from(versions).join();
    const [which, values] = isRun(versions)
      ? ['BETWEEN ? AND ?', [versions[0], versions[versions.length - 1]]]
      : ['IN (SELECT value FROM json_each(?))', [`[${listed}]`]];
    // SQLite does not promise the order, but checking it costs half of what an ORDER BY does.
    const sql = `SELECT group_concat(version), CAST(group_concat(json, char(10)) AS BLOB)
      FROM records WHERE version ${which} AND octet_length(json) <= ?`;
    const longest = Math.floor(MOST_BLOCK_BYTES / versions.length);
    const [found, lines] = this.one<[string, Uint8Array]>(sql, ...values, longest)!;
    if (found === listed) return lines;
    // Some row is too long for a block of so many.
    const fewer = Array.from(versions).slice(0, versions.length >> 2);
    return fewer.length > 0 ? this.lines(fewer) : undefined;
  }

  record(version: number): [string, string] | undefined {
    return this.one('SELECT key, json FROM records WHERE version = ?', version);
  }

  blocks(collection: number, first: number): number[] {
    const sql = 'SELECT block FROM bitmaps WHERE collection = ? AND block >= ? ORDER BY block';
    return this.#all(sql, collection, first);
  }

  bitmap(collection: number, block: number): Uint8Array | undefined {
    return this.one(
      'SELECT bits FROM bitmaps WHERE collection = ? AND block = ?',
      collection,
      block,
    );
  }

  removals(collection: number, since: number): number[] {
    return this.#all(
      'SELECT version FROM removals WHERE at > ? AND collection = ?',
      since,
      collection,
    );
  }

  chunk(column: string, index: number): Uint8Array | undefined {
    return this.one('SELECT bytes FROM chunks WHERE name = ? AND number = ?', column, index);
  }

  setHead({ commit, forgotten }: Head): void {
    this.run('UPDATE head SET last = ?, forgotten = ?', commit, forgotten);
  }

  insert(collection: number, key: string, version: number, json: string): boolean {
    const sql = 'INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT (collection, key) DO NOTHING';
    return this.run(sql, version, collection, key, json) === 1;
  }

  remove(_collection: number, _key: string, version: number): void {
    this.run('DELETE FROM records WHERE version = ?', version);
  }

  setBitmap(collection: number, block: number, bitmap: Uint8Array | null): void {
    if (bitmap) this.run('REPLACE INTO bitmaps VALUES (?, ?, ?)', collection, block, bitmap);
    else this.run('DELETE FROM bitmaps WHERE collection = ? AND block = ?', collection, block);
  }

  logRemoval(at: number, collection: number, version: number): void {
    this.run('INSERT INTO removals VALUES (?, ?, ?)', at, collection, version);
  }

  forget(at: number): number | undefined {
    const last = this.one<number>('SELECT at FROM removals WHERE at <= ? ORDER BY at DESC', at);
    if (last !== undefined) this.run('DELETE FROM removals WHERE at <= ?', last);
    return last;
  }

  setChunk(column: string, index: number, bytes: Uint8Array | null): void {
    if (bytes) this.run('REPLACE INTO chunks VALUES (?, ?, ?)', column, index, bytes);
    else this.run('DELETE FROM chunks WHERE name = ? AND number = ?', column, index);
  }

  chunkNumbers(column: string): number[] {
    return this.#all('SELECT number FROM chunks WHERE name = ?', column);
  }
}
