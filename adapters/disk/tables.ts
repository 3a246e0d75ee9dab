// What SQLite and LMDB each provide; `disk-store.ts` makes a store of it. Collections are numbers
// here, and text is well formed and holds no control character. The layout is in
// adapters/README.md.

/** The version of the layout that this release writes, and the newest that it reads. */
export const FORMAT = 1;

/** The collection that lists the others by name. A collection's number is its entry's version. */
export const REGISTRY = 0;

export interface Head {
  /** The last version given out. */
  readonly commit: number;
  /** Removals up to this version have been trimmed from the log. */
  readonly forgotten: number;
}

export interface TableReader {
  head(): Head;
  /** The version of the record under a key. */
  find(collection: number, key: string): number | undefined;
  /** The JSON of each record, at the same index, up to the one that brings them past `bytes`. */
  texts(versions: ArrayLike<number>, bytes: number): (string | undefined)[];
  /** The JSON of the first of some ascending versions, or of more, a line each. Nothing if it cannot. */
  lines(versions: ArrayLike<number>): Uint8Array | undefined;
  /** The key and JSON of a record. */
  record(version: number): [key: string, json: string] | undefined;
  /** The numbers of a collection's bitmaps, ascending, from `first` on. */
  blocks(collection: number, first: number): number[];
  bitmap(collection: number, block: number): Uint8Array | undefined;
  /** The versions that writes after `since` replaced or deleted. */
  removals(collection: number, since: number): number[];
  chunk(column: string, index: number): Uint8Array | undefined;
}

/** One state of the tables. */
export interface TableView extends TableReader {
  release(): void;
}

export interface TableWriter extends TableReader {
  setHead(head: Head): void;
  /** Adds a record with the highest version yet. Gives `false`, and adds nothing, if the key is taken. */
  insert(collection: number, key: string, version: number, json: string): boolean;
  remove(collection: number, key: string, version: number): void;
  setBitmap(collection: number, block: number, bitmap: Uint8Array | null): void;
  /** Notes that the write numbered `at` replaced or deleted `version`. */
  logRemoval(at: number, collection: number, version: number): void;
  /** Drops the log up to and including `at`. Gives the last entry dropped, if any. */
  forget(at: number): number | undefined;
  setChunk(column: string, index: number, bytes: Uint8Array | null): void;
  /** The numbers of a column's chunks. */
  chunkNumbers(column: string): number[];
}

export interface Tables {
  readonly id: string;
  readonly readOnly: boolean;
  /** The latest state that any process has committed. */
  view(): TableView;
  /** Runs `work` in a transaction, which is undone if it throws. Waits for other writers. */
  write<T>(work: (writer: TableWriter) => T): Promise<T>;
  /** The same for a cache: it need not be flushed, and may give up if another writer is busy. */
  writeCache(work: (writer: TableWriter) => void): Promise<void>;
  /** Called once, with no view or write outstanding. */
  close(): void | Promise<void>;
}

// eslint-disable-next-line no-control-regex
const NEEDS_ESCAPE = /[\0-\x1f"\\\ud800-\udfff]/;

/** Any string as the tables can hold it: the inside of its JSON form. */
export function escaped(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text).slice(1, -1) : text;
}

export function unescaped(text: string): string {
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}

/** `texts`, for a store that reads one record at a time. */
export function textsUpTo(
  versions: ArrayLike<number>,
  bytes: number,
  textOf: (version: number) => string | undefined,
): (string | undefined)[] {
  const texts: (string | undefined)[] = [];
  while (texts.length < versions.length && bytes >= 0) {
    const text = textOf(versions[texts.length]!);
    bytes -= text?.length ?? 0;
    texts.push(text);
  }
  return texts;
}
