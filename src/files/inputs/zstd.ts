// fzstd decodes blocks but skips the checksum, so the frames round them are read here (RFC 8878).
import { Decompress } from 'fzstd';
import xxhash from 'xxhash-wasm';
import type { ByteStream } from './byte-stream.js';

const FRAME = 0xfd2fb528;
/** The magic number of a frame that is to be skipped, without its last four bits. */
const SKIPPABLE = 0x184d2a5;
const SKIP_STEP = 1024 * 1024;
const REPEATED_BYTE = 1;

const enum Flag {
  DICTIONARY = 0x03,
  CHECKSUM = 0x04,
  SINGLE_SEGMENT = 0x20,
}

let hashes: ReturnType<typeof xxhash> | undefined;

const damaged = (message: string, cause?: unknown): Error =>
  Object.assign(new Error(message, { cause }), { code: 'ZSTD' });

/** Gives a stream's bytes in the lengths that are asked for. They may be kept. */
class ByteReader {
  #rest = Buffer.alloc(0);

  constructor(readonly source: AsyncIterator<Buffer>) {}

  async has(length: number): Promise<boolean> {
    while (this.#rest.length < length) {
      const next = await this.source.next();
      if (next.done) return false;
      this.#rest = Buffer.concat([this.#rest, next.value]);
    }
    return true;
  }

  async take(length: number): Promise<Buffer> {
    if (!(await this.has(length))) throw damaged('unexpected end');
    const bytes = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return bytes;
  }
}

/** The memory that a frame asks for, from the bytes after its descriptor. */
function windowOf(flags: number, head: Buffer): number {
  if (flags & Flag.SINGLE_SEGMENT) return head.reduceRight((size, byte) => size * 256 + byte, 0);
  return 2 ** (10 + (head[0]! >> 3)) * (1 + (head[0]! & 7) / 8);
}

async function* frameContent(
  magic: Buffer,
  reader: ByteReader,
  mostWindow: number,
): AsyncGenerator<Buffer> {
  const descriptor = await reader.take(1);
  const flags = descriptor[0]!;
  if (flags & Flag.DICTIONARY) throw damaged('it needs a dictionary');
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : flags & Flag.SINGLE_SEGMENT ? 1 : 0;
  const windowBytes = flags & Flag.SINGLE_SEGMENT ? 0 : 1;
  const parts = [magic, descriptor, await reader.take(windowBytes + sizeBytes)];
  if (windowOf(flags, parts[2]!) > mostWindow)
    throw damaged(`its window is over ${mostWindow} bytes`);
  const hash = flags & Flag.CHECKSUM ? (await (hashes ??= xxhash())).create64() : undefined;
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block)));
  for (let isLast = false; !isLast;) {
    const header = await reader.take(3);
    const bits = header.readUIntLE(0, 3);
    isLast = (bits & 1) === 1;
    parts.push(header, await reader.take(((bits >> 1) & 3) === REPEATED_BYTE ? 1 : bits >> 3));
    const checksum = isLast && hash ? await reader.take(4) : undefined;
    if (checksum) parts.push(checksum);
    try {
      // It counts on `slice` to copy, which a Buffer's does not.
      decoder.push(new Uint8Array(Buffer.concat(parts.splice(0))), isLast);
    } catch (cause) {
      throw damaged((cause as Error).message, cause);
    }
    for (const block of blocks) hash?.update(block);
    if (checksum && checksum.readUInt32LE() !== Number(BigInt.asUintN(32, hash!.digest())))
      throw damaged('wrong checksum');
    yield* blocks.splice(0);
  }
}

export async function* unzstd(chunks: ByteStream, mostWindow = Infinity): AsyncGenerator<Buffer> {
  const reader = new ByteReader(chunks[Symbol.asyncIterator]());
  try {
    while (await reader.has(1)) {
      const magic = await reader.take(4);
      if (magic.readUInt32LE() === FRAME) yield* frameContent(magic, reader, mostWindow);
      else if (magic.readUInt32LE() >>> 4 !== SKIPPABLE) throw damaged('no frame starts here');
      else {
        for (let left = (await reader.take(4)).readUInt32LE(); left > 0; left -= SKIP_STEP)
          await reader.take(Math.min(left, SKIP_STEP));
      }
    }
  } finally {
    await reader.source.return?.();
  }
}
