import { isUtf8 } from 'node:buffer';
import { NO_BYTES, type ByteStream } from './byte-stream.js';
import { brokenFile } from '../failures.js';

async function* fromUtf16(chunks: ByteStream, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

/** How many bytes at the end begin a character that the next chunk may complete. */
function unfinished(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back]!;
    if (byte >= 0xc0) return back < Math.clz32(~byte << 24) ? back : 0;
    if (byte < 0x80) break;
  }
  return 0;
}

const HIGH_BYTES =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Keeps what is UTF-8, and reads the other bytes as Windows-1252, which Excel still writes. */
function repaired(bytes: Buffer): Buffer {
  const decoder = new TextDecoder('windows-1252');
  const text = bytes.toString('latin1').replace(HIGH_BYTES, (found) => {
    const own = Buffer.from(found, 'latin1');
    // Without `stream`, some versions of Node decode this encoding as Latin-1.
    return isUtf8(own) ? own.toString() : decoder.decode(own, { stream: true });
  });
  return Buffer.from(text);
}

async function* wellFormed(chunks: ByteStream, onRepair: () => void): AsyncGenerator<Buffer> {
  const checked = (bytes: Buffer): Buffer => {
    if (isUtf8(bytes)) return bytes;
    onRepair();
    return repaired(bytes);
  };
  let carried = NO_BYTES;
  let first = true;
  for await (const chunk of chunks) {
    const bytes = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk;
    const end = bytes.length - unfinished(bytes);
    carried = end < bytes.length ? Buffer.from(bytes.subarray(end)) : NO_BYTES;
    if (end === 0) continue;
    const hasMark = first && end >= 3 && bytes.readUIntBE(0, 3) === 0xefbbbf;
    yield checked(bytes.subarray(hasMark ? 3 : 0, end));
    first = false;
  }
  if (carried.length > 0) yield checked(carried);
}

export const UNSUPPORTED = [
  { magic: 'd0cf11e0', advice: 'an old or encrypted workbook. Save the sheet as .xlsx or CSV' },
  { magic: 'fd377a58', advice: 'compressed with xz. Unpack it first' },
  { magic: '425a6839', advice: 'compressed with bzip2. Unpack it first' },
  { magic: 'fffe0000', advice: 'in UTF-32. Save it as UTF-8' },
  { magic: '0000feff', advice: 'in UTF-32. Save it as UTF-8' },
];

/**
 * A file's text as well-formed UTF-8 without a byte-order mark, however it was saved. `magic` is its
 * first bytes, in hexadecimal.
 */
export function decodeText(
  file: string,
  bytes: ByteStream,
  magic: string,
  warn: (message: string) => void,
): ByteStream {
  const unsupported = UNSUPPORTED.find((form) => magic.startsWith(form.magic));
  if (unsupported) throw brokenFile(file, `It is ${unsupported.advice}.`);
  if (/^(?:fffe|(?!00)..00..00)/.test(magic)) bytes = fromUtf16(bytes, 'utf-16le');
  else if (/^(?:feff|00(?!00)..00)/.test(magic)) bytes = fromUtf16(bytes, 'utf-16be');
  return wellFormed(bytes, () =>
    warn(`${file}: Bytes that are not UTF-8 were read as Windows-1252.`),
  );
}
