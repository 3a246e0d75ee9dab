import type { RangeOptions, RootDatabase, Transaction } from 'lmdb';
import { Byte } from '../../src/json/bytes.js';
import { LineWriter } from '../../src/storage/line-writer.js';
import { damaged } from '../../src/storage/store-errors.js';
import { textsUpTo, type Head, type TableView, type TableWriter } from '../disk/tables.js';
import { END, Table, type LmdbKey } from './keys.js';

export type LmdbDatabase = RootDatabase<string | Uint8Array, LmdbKey>;

const ID: LmdbKey = [Table.HEAD, 'id'];
const HEAD: LmdbKey = [Table.HEAD, 'head'];
const APPEND = { append: true };
const IF_ABSENT = { noOverwrite: true };

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

const exactly = ({ buffer, byteOffset, length }: Uint8Array): Uint8Array =>
  new Uint8Array(buffer, byteOffset, length);

const pair = (text: string): [number, number] => text.split(' ').map(Number) as [number, number];

/** The tables, through a read transaction or, without one, the write transaction in progress. */
export class TableAccess implements TableView, TableWriter {
  readonly #database: LmdbDatabase;
  readonly #options: { transaction?: Transaction };
  /** Room to make for each line, going by the last ones. */
  #lineBytes = 1024;

  constructor(database: LmdbDatabase, transaction?: Transaction) {
    this.#database = database;
    this.#options = transaction ? { transaction } : {};
  }

  /** The buffer is valid until the next read, and only its `length` says where the value ends. */
  #lent(key: LmdbKey): Uint8Array | undefined {
    return this.#database.get(key, this.#options) as Uint8Array | undefined;
  }

  #text(key: LmdbKey): string | undefined {
    const bytes = this.#lent(key);
    return bytes && decoder.decode(exactly(bytes));
  }

  #bytes(key: LmdbKey): Uint8Array | undefined {
    const bytes = this.#lent(key);
    return bytes && exactly(bytes).slice();
  }

  /** The last parts of the keys that have a prefix, from `first` up to but not including `end`. */
  #numbers(prefix: LmdbKey, first: number, end = END): number[] {
    const range = { ...this.#options, start: [...prefix, first], end: [...prefix, end] };
    return [...this.#database.getKeys(range)] as unknown as number[];
  }

  #set(key: LmdbKey, value: string | Uint8Array | null): void {
    if (value === null) this.#database.removeSync(key);
    else this.#database.putSync(key, value);
  }

  release(): void {
    this.#options.transaction?.done();
  }

  id(): string | undefined {
    return this.#text(ID);
  }

  initialise(): string {
    const id = crypto.randomUUID();
    this.#set(ID, id);
    this.setHead({ commit: 0, forgotten: 0 });
    return id;
  }

  head(): Head {
    const text = this.#text(HEAD);
    if (!text) throw damaged('its head is missing');
    const [commit, forgotten] = pair(text);
    return { commit, forgotten };
  }

  find(collection: number, key: string): number | undefined {
    const text = this.#text([Table.KEYS, collection, key]);
    return text === undefined ? undefined : Number(text);
  }

  texts(versions: ArrayLike<number>, bytes: number): (string | undefined)[] {
    return textsUpTo(versions, bytes, (version) => this.record(version)?.[1]);
  }

  lines(versions: ArrayLike<number>): Uint8Array | undefined {
    const lines = new LineWriter(this.#lineBytes * versions.length);
    let count = 0;
    const add = (record: Uint8Array): void => {
      let start = 0;
      while (start < record.length && record[start++] !== Byte.NEWLINE);
      lines.write(record, start, record.length).endLine();
      count++;
    };
    const [first, end] = [versions[0]!, versions[versions.length - 1]! + 1];
    // A cursor steps over several records in the time that a search finds one.
    if (end - first <= 3 * versions.length) {
      const range = { ...this.#options, start: [Table.RECORDS, first], end: [Table.RECORDS, end] };
      for (const { key, value } of this.#database.getRange(range as RangeOptions)) {
        if ((key as unknown as number) === versions[count]) add(value as Uint8Array);
        if (lines.full) break;
      }
    }
    while (count < versions.length && !lines.full) {
      const record = this.#lent([Table.RECORDS, versions[count]!]);
      if (!record) return undefined;
      add(record);
    }
    this.#lineBytes = Math.ceil((1.1 * lines.length) / (count || 1));
    return lines.take();
  }

  record(version: number): [string, string] | undefined {
    const text = this.#text([Table.RECORDS, version]);
    if (text === undefined) return undefined;
    const split = text.indexOf('\n');
    return [text.slice(0, split), text.slice(split + 1)];
  }

  blocks(collection: number, first: number): number[] {
    return this.#numbers([Table.BITMAPS, collection], first);
  }

  bitmap(collection: number, block: number): Uint8Array | undefined {
    return this.#bytes([Table.BITMAPS, collection, block]);
  }

  removals(collection: number, since: number): number[] {
    return this.#numbers([Table.REMOVALS], since + 1)
      .map((at) => pair(this.#text([Table.REMOVALS, at])!))
      .filter((entry) => entry[0] === collection)
      .map((entry) => entry[1]);
  }

  chunk(column: string, index: number): Uint8Array | undefined {
    return this.#bytes([Table.CHUNKS, column, index]);
  }

  setHead({ commit, forgotten }: Head): void {
    this.#set(HEAD, `${commit} ${forgotten}`);
  }

  insert(collection: number, key: string, version: number, json: string): boolean {
    const database = this.#database;
    // lmdb's types say that putSync gives nothing; it says whether it stored the value.
    const free: unknown = database.putSync([Table.KEYS, collection, key], `${version}`, IF_ABSENT);
    if (!free) return false;
    const added: unknown = database.putSync([Table.RECORDS, version], `${key}\n${json}`, APPEND);
    if (!added) throw damaged(`it holds a record past version ${version - 1}`);
    return true;
  }

  remove(collection: number, key: string, version: number): void {
    this.#set([Table.KEYS, collection, key], null);
    this.#set([Table.RECORDS, version], null);
  }

  setBitmap(collection: number, block: number, bitmap: Uint8Array | null): void {
    this.#set([Table.BITMAPS, collection, block], bitmap);
  }

  logRemoval(at: number, collection: number, version: number): void {
    this.#set([Table.REMOVALS, at], `${collection} ${version}`);
  }

  forget(at: number): number | undefined {
    const old = at > 0 ? this.#numbers([Table.REMOVALS], 0, at + 1) : [];
    for (const entry of old) this.#set([Table.REMOVALS, entry], null);
    return old.at(-1);
  }

  setChunk(column: string, index: number, bytes: Uint8Array | null): void {
    this.#set([Table.CHUNKS, column, index], bytes);
  }

  chunkNumbers(column: string): number[] {
    return this.#numbers([Table.CHUNKS, column], 0);
  }
}
