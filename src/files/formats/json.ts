import type { JsonSegment } from './segment.js';
import type { ByteStream } from '../inputs/byte-stream.js';
import { Splitter, type SplitSizes } from './json-splitter.js';

/** An unfinished value shorter than this is cheap to scan again with each chunk. */
const SHORT = 64 * 1024;

/** Cuts JSON text into segments of whole rows, buffering only one chunk and the longest row. */
export async function* splitJson(
  chunks: ByteStream,
  sizes?: SplitSizes,
): AsyncGenerator<JsonSegment> {
  const splitter = new Splitter(sizes);
  let window = Buffer.alloc(0);
  let length = 0;
  let wanted = 0;
  const cut = (last: boolean): JsonSegment => {
    const spans = splitter.split(window.subarray(0, length), 0, length, last);
    return { spans, bytes: window.subarray(0, splitter.used) };
  };
  for await (const chunk of chunks) {
    if (length + chunk.length > window.length) {
      const larger = Buffer.allocUnsafeSlow(Math.ceil((length + chunk.length) * 1.5));
      window.copy(larger, 0, 0, length);
      window = larger;
    }
    length += chunk.copy(window, length);
    if (length < wanted) continue;
    yield cut(false);
    window.copyWithin(0, splitter.used, length);
    length -= splitter.used;
    // Waiting for twice the bytes keeps the time for a long value linear.
    wanted = length < SHORT ? 0 : Math.min(2 * length, splitter.sizes.value + 1);
  }
  yield cut(true);
}

export const readJson = (text: ByteStream): AsyncIterable<JsonSegment> => splitJson(text);
