import type { ByteStream } from './byte-stream.js';

/** Bytes that can be read in any order. */
export interface RandomAccess {
  readonly size: number;
  /** The bytes from `start` up to `end` or the end of the input. The caller may keep them. */
  slice(start: number, end: number): Promise<Buffer>;
  close(): Promise<void>;
}

/** A file or a pipe, which can be read any number of times. */
export interface Input {
  readonly name: string;
  /** Unknown for a pipe. */
  readonly size: number | undefined;
  /** Whether `name` is the path of a regular file, which any thread may read for itself. */
  readonly isFile?: boolean;
  /** What followed `#` in its path: a row path, or a workbook's sheet. */
  readonly selector?: string | undefined;
  /** Whether it was found in a folder or archive, so that its selector may be meant for other files. */
  readonly isMember?: boolean;
  /** Streams it from the start. */
  read(signal?: AbortSignal): ByteStream;
  /** Opens it for seeking. A pipe is first read to its end, into its spool. */
  open(signal?: AbortSignal): Promise<RandomAccess>;
  close?(): Promise<void>;
}
