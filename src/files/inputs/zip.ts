import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { TrommelError } from '../../errors.js';
import { figure } from '../../wording.js';
import { brokenFile } from '../failures.js';
import type { Input, RandomAccess } from './input.js';
import { Pipe } from './pipe.js';

const MiB = 1024 * 1024;
/** An archive may unpack to this much, or to `GREATEST_RATIO` times its own size if that is more. */
const ALWAYS_ALLOWED = 256 * MiB;
const GREATEST_RATIO = 200;

/** A file in an archive. */
export interface ZipEntry extends Input {
  /** Its path within the archive. Nothing is ever written under it. */
  readonly path: string;
  readonly size: number;
}

type Open = () => Promise<RandomAccess>;

/** Opens the archive for each range, so that no handle stays open between calls. */
class RangeReader extends yauzl.RandomAccessReader {
  constructor(public open: Open) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    const { open } = this;
    async function* chunks(): AsyncGenerator<Buffer> {
      const source = await open();
      try {
        for (let at = start; at < end; at += MiB) yield source.slice(at, Math.min(at + MiB, end));
      } finally {
        await source.close();
      }
    }
    return Readable.from(chunks(), { objectMode: false });
  }
}

function damaged(file: string, cause: unknown): TrommelError {
  if (cause instanceof TrommelError) return cause;
  const reason = (cause as Error).message.split('.')[0];
  return brokenFile(file, `The ZIP archive or workbook is damaged or cut off (${reason}).`, cause);
}

function entryInput(archive: string, zip: ZipFile, entry: Entry): ZipEntry {
  const { generalPurposeBitFlag: flags, fileNameRaw, extraFields, uncompressedSize: size } = entry;
  const path = yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
  const name = `${archive}/${path}`;
  async function* read(): AsyncGenerator<Buffer> {
    if (entry.isEncrypted()) throw brokenFile(name, 'It is encrypted. Unpack it first.');
    if (!entry.canDecodeFileData())
      throw brokenFile(name, 'It is not compressed with deflate. Unpack it first.');
    try {
      let checksum = 0;
      // The stream fails once it has given more than the stated size.
      for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
      if (checksum !== entry.crc32) throw new Error('wrong checksum');
    } catch (error) {
      throw damaged(name, error);
    }
  }
  return { name, path, size, read, open: (signal) => Pipe.openOnce(name, read(), signal) };
}

/** The files of an archive, by its directory. Nothing is unpacked yet. */
export async function zipEntries(name: string, open: Open): Promise<ZipEntry[]> {
  const source = await open();
  const slice: RandomAccess['slice'] = (start, end) => source.slice(start, end);
  const reader = new RangeReader(async () => ({ size: source.size, slice, close: async () => {} }));
  const entries: ZipEntry[] = [];
  try {
    const options = { autoClose: false, decodeStrings: false };
    const zip = await yauzl.fromRandomAccessReaderPromise(reader, source.size, options);
    for await (const entry of zip.eachEntry()) entries.push(entryInput(name, zip, entry));
  } catch (error) {
    throw damaged(name, error);
  } finally {
    reader.open = open;
    await source.close();
  }
  const total = entries.reduce((sum, { size }) => sum + size, 0);
  if (total > Math.max(ALWAYS_ALLOWED, GREATEST_RATIO * source.size)) {
    const limit = `over ${ALWAYS_ALLOWED / MiB} MiB and over ${GREATEST_RATIO} times its own size`;
    throw brokenFile(name, `It unpacks to ${figure(total)} bytes, which is ${limit}.`);
  }
  return entries.filter(({ path }) => !path.endsWith('/'));
}
