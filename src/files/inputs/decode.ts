import { isUtf8 } from 'node:buffer';
import { abandon, peek, type ByteStream } from './byte-stream.js';
import { brokenFile } from '../failures.js';

async function* gunzip(chunks: ByteStream): AsyncGenerator<Buffer> {
  const [{ createGunzip }, { pipeline }] = await Promise.all([
    import('node:zlib'),
    import('node:stream'),
  ]);
  async function* copies(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  // A failure on either side destroys the stream, and so reaches the reader.
  yield* pipeline(copies, createGunzip({ chunkSize: 512 * 1024 }), () => {});
}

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
function mended(bytes: Buffer): Buffer {
  const decoder = new TextDecoder('windows-1252');
  const text = bytes.toString('latin1').replace(HIGH_BYTES, (found) => {
    const own = Buffer.from(found, 'latin1');
    // Without `stream`, some versions of Node decode this encoding as Latin-1.
    return isUtf8(own) ? own.toString() : decoder.decode(own, { stream: true });
  });
  return Buffer.from(text);
}

async function* wellFormed(chunks: ByteStream, onMend: () => void): AsyncGenerator<Buffer> {
  const checked = (bytes: Buffer): Buffer => {
    if (isUtf8(bytes)) return bytes;
    onMend();
    return mended(bytes);
  };
  let carried = Buffer.alloc(0);
  let first = true;
  for await (const chunk of chunks) {
    const bytes = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk;
    const end = bytes.length - unfinished(bytes);
    carried = Buffer.from(bytes.subarray(end));
    if (end === 0) continue;
    yield checked(bytes.subarray(first && bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0, end));
    first = false;
  }
  if (carried.length > 0) yield checked(carried);
}

const FOREIGN: readonly (readonly [start: string, advice: string])[] = [
  ['504b0304', 'a ZIP archive or a workbook. Unpack it, or save the sheet as CSV'],
  ['d0cf11e0', 'a workbook. Save the sheet as CSV'],
  ['28b52ffd', 'compressed with zstd. Unpack it first'],
  ['fd377a58', 'compressed with xz. Unpack it first'],
  ['425a6839', 'compressed with bzip2. Unpack it first'],
  ['fffe0000', 'in UTF-32. Save it as UTF-8'],
  ['0000feff', 'in UTF-32. Save it as UTF-8'],
];

/** A file's text as well-formed UTF-8 without a byte-order mark, however it was saved. */
export async function utf8Chunks(
  file: string,
  stored: ByteStream,
  warn: (message: string) => void,
): Promise<ByteStream> {
  const hasMark = (head: Buffer): boolean => head.length >= 4;
  let { head, all } = await peek(stored, hasMark);
  if (head[0] === 0x1f && head[1] === 0x8b) ({ head, all } = await peek(gunzip(all), hasMark));
  const start = head.toString('hex', 0, 4);
  const foreign = FOREIGN.find(([mark]) => mark === start);
  if (foreign) {
    await abandon(all);
    throw brokenFile(file, `It is ${foreign[1]}.`);
  }
  if (/^(?:fffe|(?!00)..00..00)/.test(start)) all = fromUtf16(all, 'utf-16le');
  else if (/^(?:feff|00(?!00)..00)/.test(start)) all = fromUtf16(all, 'utf-16be');
  return wellFormed(all, () =>
    warn(`${file}: Bytes that are not UTF-8 were read as Windows-1252.`),
  );
}
