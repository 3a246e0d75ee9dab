// The document in the body of an ImportedSBOM.
import { invalid } from '../../errors.js';
import type { ByteStream } from '../../files/inputs/byte-stream.js';
import { unzstd } from '../../files/inputs/zstd.js';
import type { Pace } from '../../pace.js';
import { Fields } from '../../plan/fields.js';
import type { Json } from '../../value/json.js';
import { DOCUMENT_MEMBERS } from '../request.js';
import { decoded, wholeText } from './text.js';

const SLICE_BYTES = 4096;
/** What zstd's highest ordinary level uses. */
const USUAL_WINDOW = 8 * 1024 * 1024;

/** Rests both as it reads and as it gives, since either side of zstd can be far larger than the other. */
async function* unpacked(bytes: Buffer, most: number, pace: Pace): ByteStream {
  async function* slices(): ByteStream {
    for (let at = 0; at < bytes.length; await pace.rest())
      yield bytes.subarray(at, (at += SLICE_BYTES));
  }
  for await (const block of unzstd(slices(), Math.max(most, USUAL_WINDOW))) {
    yield block;
    await pace.rest();
  }
}

/** Nothing, if it holds none. Unpacked, a document may be as large as a body. */
export async function documentIn(
  spec: Json,
  most: number,
  pace: Pace,
): Promise<string | undefined> {
  const given = new Fields(spec, DOCUMENT_MEMBERS, 'spec', false);
  const [name, other] = DOCUMENT_MEMBERS.filter((each) => given.text(each) !== undefined);
  if (name === undefined) return undefined;
  const field = given.field(name);
  if (other !== undefined) {
    const message = `Give one document, not both ${field} and ${given.field(other)}.`;
    throw invalid('INVALID_PARAMETER', message, { field });
  }
  const text = given.text(name)!;
  if (!name.endsWith('_bytes')) return text;
  if (/[^\w+/=\s-]/.test(text)) throw given.wrong(name, 'base64');
  const utf8 = decoded(field, unpacked(Buffer.from(text, 'base64'), most, pace), () => {
    throw given.wrong(name, 'UTF-8 text, compressed with zstd');
  });
  return wholeText(utf8, most, 'limit maxBodyBytes', pace);
}
