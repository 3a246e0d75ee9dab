import type { JsonSegment } from './segment.js';
import { NO_BYTES, type ByteStream } from '../inputs/byte-stream.js';
import { Splitter, type SplitSizes } from './json-splitter.js';

/** An unfinished value shorter than this is cheap to scan again with each chunk. */
const SHORT = 64 * 1024;

/** Cuts JSON text into segments of whole rows, buffering only one chunk and the longest row. */
export async function* splitJson(
  chunks: ByteStream,
  sizes?: SplitSizes,
): AsyncGenerator<JsonSegment> {
  const splitter = new Splitter(sizes);
  /** Holds what the last chunk left unfinished, in its first `length` bytes. */
  let window = NO_BYTES;
  let length = 0;
  let wanted = 0;
  const hold = (bytes: Buffer): void => {
    if (length + bytes.length > window.length) {
      const larger = Buffer.allocUnsafeSlow(Math.ceil((length + bytes.length) * 1.5));
      window.copy(larger, 0, 0, length);
      window = larger;
    }
    length += bytes.copy(window, length);
  };
  const cut = (bytes: Buffer, last: boolean): JsonSegment => {
    const spans = splitter.split(bytes, 0, bytes.length, last);
    return { spans, bytes: bytes.subarray(0, splitter.used) };
  };
  for await (let bytes of chunks) {
    if (length > 0) {
      hold(bytes);
      if (length < wanted) continue;
      bytes = window.subarray(0, length);
    }
    yield cut(bytes, false);
    length = 0;
    if (splitter.used < bytes.length) hold(bytes.subarray(splitter.used));
    // Waiting for twice the bytes keeps the time for a long value linear.
    wanted = length < SHORT ? 0 : Math.min(2 * length, splitter.sizes.value + 1);
  }
  const end = cut(window.subarray(0, length), true);
  if (length > 0 || end.spans.length > 0) yield end;
}

export const readJson = (text: ByteStream): AsyncIterable<JsonSegment> => splitJson(text);
