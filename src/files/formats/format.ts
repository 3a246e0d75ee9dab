import type { Catalogue } from '../../kinds/kind.js';
import type { Path } from '../../value/path.js';
import type { ByteStream } from '../inputs/byte-stream.js';
import type { RandomAccess } from '../inputs/input.js';
import type { Segment } from './segment.js';

/** How much text is sampled to detect a format, a separator or a header. */
export const SAMPLE_BYTES = 64 * 1024;

/** What a reader knows besides the bytes. */
export interface ReadContext {
  readonly file: string;
  /** The kind of rows that name none. */
  readonly kind: string | undefined;
  readonly kinds: Catalogue;
  /** The only paths that this pass reads, if it does not need whole rows. Others may be left out. */
  readonly paths: readonly Path[] | undefined;
  readonly warn: (message: string) => void;
}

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
  /** Its first bytes, up to four, in hexadecimal. The extension decides among formats that share them. */
  readonly magic: string;
  readonly load: () => Promise<FormatReader<RandomAccess>>;
}

export type Format = TextFormat | BinaryFormat;
