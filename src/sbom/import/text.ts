// A document's text, from bytes that may be compressed, in any encoding that files may have.
import { invalid, textOfError, TrommelError } from '../../errors.js';
import { peek, type ByteStream } from '../../files/inputs/byte-stream.js';
import { COMPRESSIONS } from '../../files/inputs/compression.js';
import { decodeText } from '../../files/inputs/decode.js';
import type { Pace } from '../../pace.js';
import { badDocument } from './place.js';

async function withMagic(bytes: ByteStream): Promise<[string, ByteStream]> {
  const { head, all } = await peek(bytes, ({ length }) => length >= 5);
  return [head.toString('hex', 0, 5), all];
}

type Warn = (message: string) => void;

export async function* decoded(name: string, bytes: ByteStream, warn: Warn): ByteStream {
  const [magic, all] = await withMagic(bytes);
  yield* decodeText(name, all, magic, warn);
}

export async function* utf8Of(name: string, stored: ByteStream, warn: Warn): ByteStream {
  const [outer, all] = await withMagic(stored);
  const compression = COMPRESSIONS.find(({ magic }) => outer.startsWith(magic));
  yield* decoded(name, compression?.decompress(all) ?? all, warn);
}

/** `limit` names what sets `most`. */
export async function wholeText(
  utf8: ByteStream,
  most: number,
  limit: string,
  pace: Pace,
): Promise<string> {
  let [text, size] = ['', 0];
  try {
    for await (const chunk of utf8) {
      if ((size += chunk.length) > most) {
        throw invalid('LIMIT_EXCEEDED', `The document has more than ${most} bytes (${limit}).`);
      }
      text += chunk.toString();
      await pace.rest();
    }
  } catch (cause) {
    if (cause instanceof TrommelError) throw cause;
    throw badDocument(`It cannot be unpacked: ${textOfError(cause)}.`, undefined, cause);
  }
  return text;
}
