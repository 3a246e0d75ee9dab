// The document in the body of an ImportedSBOM.
import { invalid } from '../../errors.js';
import type { Pace } from '../../pace.js';
import { Fields } from '../../plan/fields.js';
import type { Json } from '../../value/json.js';
import { DOCUMENT_MEMBERS } from '../request.js';
import { utf8Of, wholeText } from './text.js';

async function* once(bytes: Buffer): AsyncIterable<Buffer> {
  yield bytes;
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
  const utf8 = utf8Of(field, once(Buffer.from(text, 'base64')), () => {
    throw given.wrong(name, 'UTF-8 text, compressed with zstd');
  });
  return wholeText(utf8, most, 'limit maxBodyBytes', pace);
}
