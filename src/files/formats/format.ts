import type { Selection } from '../../executors/stream/pass.js';
import type { Catalogue } from '../../kinds/kind.js';
import type { Path } from '../../value/path.js';
import type { ByteStream } from '../inputs/byte-stream.js';
import type { RandomAccess } from '../inputs/input.js';
import type { Carry, RowPath } from '../nested/row-path.js';
import type { Warnings } from '../warnings.js';
import type { Segment } from './segment.js';

/** How much text is sampled to detect a format, a separator or a header. */
export const SAMPLE_BYTES = 64 * 1024;

export const COLUMN_TYPES = ['text', 'number', 'boolean', 'list'] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

/** What a pass says of the file that it reads next. */
export interface FileContext {
  readonly file: string;
  /** The kind of rows that name none. */
  readonly kind: string | undefined;
  readonly kinds: Catalogue;
  /** The only paths that this pass reads, if it does not need whole rows. Others may be left out. */
  readonly paths: readonly Path[] | undefined;
  /** What followed `#` in its path. */
  readonly selector: string | undefined;
  readonly warn: (message: string) => void;
}

/** What a reader knows besides the bytes. */
export interface ReadContext extends FileContext {
  /** The name of the format, if the user gave it. */
  readonly format: string | undefined;
  /** Whether the file was found in a folder or archive, and not named itself. */
  readonly isMember: boolean;
  /** Whether it is a joined file, to which `rowPath` does not apply. */
  readonly isJoined: boolean;
  readonly rowPath: RowPath;
  readonly carry: readonly Carry[];
  /** Under a row path: a response that has this key must be given whole. */
  readonly documentKey?: string | undefined;
  readonly columnTypes: Readonly<Record<string, ColumnType>>;
  readonly headerLine: number | undefined;
  /** If it is given, rows that it does not select may be left out. */
  readonly selection: Selection | undefined;
  readonly warnings: Warnings;
}

/** Whether a column at `path` holds some of what a pass reads. */
export const isWanted = (path: Path, paths: ReadContext['paths']): boolean =>
  paths?.some((wanted) => wanted.every((key, i) => i >= path.length || key === path[i])) ?? true;

export type FormatReader<Source> = (source: Source, context: ReadContext) => AsyncIterable<Segment>;

interface NamedFormat {
  /** Its value for `--input-type` and the option `format`. */
  readonly name: string;
  /** What messages call it. */
  readonly titles: readonly string[];
  /** In lower case, without the dot. A folder gives the files that have one. */
  readonly extensions: readonly string[];
}

/** A format that is read as a stream of UTF-8, whatever encoding it was saved in. */
export interface TextFormat extends NamedFormat {
  /** Recognises it by a sample, where the file's name does not tell. */
  readonly recognises?: (sample: string) => boolean;
  /** Whether a sample shows that a file with one of its extensions holds something else. */
  readonly isMisnamed?: (sample: string) => boolean;
  /** Imports the reader on first use, to keep start-up short. */
  readonly load: () => Promise<FormatReader<ByteStream>>;
}

/** A format that is read by seeking. */
export interface BinaryFormat extends NamedFormat {
  /** Its first bytes, up to five, in hexadecimal. The extension decides among formats that share them. */
  readonly magic: string;
  /** Whether the selector names one of its sheets. In a folder, one that names none is a row path. */
  readonly hasSheets?: boolean;
  readonly load: () => Promise<FormatReader<RandomAccess>>;
}

export type Format = TextFormat | BinaryFormat;
