import type { Catalogue } from '../kinds/kind.js';
import type { Limits } from '../limits.js';
import { FLAG, FUNCTION, OBJECT, TEXT, type OptionRules } from '../options.js';
import { isEmptyObject, isObject } from '../value/json.js';
import { COLUMN_TYPES, type ColumnType } from './formats/format.js';
import { FORMAT_TABLE, oneOf } from './formats/table.js';

/**
 * A file, a folder, `-` for standard input, or bytes from elsewhere under a name for messages. A path
 * may end in `#` and a row path, or a workbook's sheet.
 */
export type FileInput =
  string | { readonly name: string; readonly bytes: AsyncIterable<Uint8Array> };

export const FORMATS = FORMAT_TABLE.map(({ name }) => name);
/** `json` includes JSON Lines, and `csv` any separator. */
export type FileFormat = (typeof FORMATS)[number];

export interface JoinOptions {
  /** The field in which each row gets the list of its matches. */
  readonly name: string;
  readonly file: FileInput | readonly FileInput[];
  /** `LEFT=RIGHT`: a path in the row and one in the joined rows. One path stands for both. */
  readonly on: string;
}

/** The progress of one pass over the files, in bytes before decompression. */
export interface FileProgress {
  readonly file: string;
  readonly bytes: number;
  /** Unknown for a pipe. */
  readonly totalBytes: number | undefined;
}

export interface FilesOptions {
  /** The kind to list, and the kind of rows that name none: `Finding`, `findings` and so on. */
  readonly kind?: string | undefined;
  /** The namespace to list in. Without it every row is in scope. */
  readonly namespace?: string | undefined;
  /** The path at which each value holds its row, or a list of rows. `*` takes every value of a map. */
  readonly rowPath?: string | undefined;
  /** What each row gets from around it, such as `Results.Target, ArtifactName as image, $file`. */
  readonly carry?: string | undefined;
  /** Other files to look rows up in. They are held in memory. */
  readonly join?: readonly JoinOptions[] | undefined;
  /** The types of columns in CSV and workbooks, by name, in place of the guess. */
  readonly columnTypes?: Readonly<Record<string, ColumnType>> | undefined;
  /** The line of the header in CSV and workbooks, from 1, in place of the guess. */
  readonly headerLine?: number | undefined;
  /** The default is what each file's name or first lines show. */
  readonly format?: FileFormat | undefined;
  /** Counts broken rows and goes on, instead of failing. */
  readonly skipInvalid?: boolean | undefined;
  /** Parses every row whole, also those that cannot match. */
  readonly strict?: boolean | undefined;
  /** `false` keeps no copy of a pipe's bytes, so that it can be read only once. */
  readonly spool?: boolean | undefined;
  /** Threads to use beside the main one. The default depends on the cores and the files' size. */
  readonly workers?: number | undefined;
  /** The default is the built-in kinds; an engine's are `engine.kinds`. */
  readonly kinds?: Catalogue | undefined;
  readonly limits?: Partial<Limits> | undefined;
  /** Replaces the cap of 500 on the outermost list's `page_size`. */
  readonly maxPageSize?: number | undefined;
  readonly now?: (() => Date) | undefined;
  /** The package in a query response's `@type`. The default is `trommel.v1`. */
  readonly typePackage?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: FileProgress) => void) | undefined;
  /** Gets each warning once, however often the files are read. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

export interface DiffOptions extends FilesOptions {
  /** The paths, with commas between, by which rows are matched. The default is `uuid`. */
  readonly key?: string | undefined;
  /** The paths at which a difference is no change. */
  readonly ignore?: string | undefined;
}

function isJoin(value: unknown): boolean {
  const { name, file, on, ...others } = (value ?? {}) as Partial<JoinOptions>;
  return typeof name === 'string' && typeof on === 'string' && !!file && isEmptyObject(others);
}

export const FILES_OPTIONS: OptionRules<FilesOptions> = {
  kind: TEXT,
  namespace: TEXT,
  rowPath: TEXT,
  carry: TEXT,
  join: [
    (value: unknown): boolean => Array.isArray(value) && value.every(isJoin),
    'a list of { name, file, on }',
  ],
  columnTypes: [
    (value: unknown): boolean =>
      isObject(value) &&
      Object.values(value).every((type) => COLUMN_TYPES.includes(type as ColumnType)),
    `an object whose values are ${oneOf(COLUMN_TYPES)}`,
  ],
  headerLine: [(n: unknown): boolean => Number.isInteger(n) && Number(n) >= 1, '1 or more'],
  format: [
    (value: unknown): boolean => FORMATS.includes(value as FileFormat),
    `one of ${FORMATS.join(', ')}`,
  ],
  skipInvalid: FLAG,
  strict: FLAG,
  spool: FLAG,
  workers: [
    (n: unknown): boolean => Number.isInteger(n) && Number(n) >= 0 && Number(n) <= 64,
    'from 0 to 64',
  ],
  kinds: [
    (value: unknown): boolean => typeof (value as Catalogue | null)?.schemaOf === 'function',
    "an engine's kinds",
  ],
  limits: OBJECT,
  maxPageSize: [(n: unknown): boolean => Number.isInteger(n) && Number(n) > 0, '1 or more'],
  now: FUNCTION,
  typePackage: TEXT,
  signal: [(value: unknown): boolean => value instanceof AbortSignal, 'an AbortSignal'],
  onProgress: FUNCTION,
  onWarning: FUNCTION,
};

export const DIFF_OPTIONS: OptionRules<DiffOptions> = { ...FILES_OPTIONS, key: TEXT, ignore: TEXT };
