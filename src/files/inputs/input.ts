import type { ByteStream } from './byte-stream.js';

/** Something that can be read from its start any number of times. */
export interface Input {
  readonly name: string;
  /** Unknown for a pipe. */
  readonly size: number | undefined;
  read(signal?: AbortSignal): ByteStream;
  close?(): Promise<void>;
}
