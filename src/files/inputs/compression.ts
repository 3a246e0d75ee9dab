import type { ByteStream } from './byte-stream.js';

export interface Compression {
  /** What follows the format's own extension, as in `findings.csv.gz`. */
  readonly extension: string;
  /** Its magic number, in hexadecimal. */
  readonly magic: string;
  readonly decompress: (compressed: ByteStream) => ByteStream;
}

/** zlib stops at the zeros with which tapes and block devices pad a member, so this starts it again. */
async function* gunzip(chunks: ByteStream): AsyncGenerator<Buffer> {
  const { createGunzip } = await import('node:zlib');
  const source = chunks[Symbol.asyncIterator]();
  const next = async (): Promise<Buffer | undefined> => (await source.next()).value as Buffer;
  try {
    for (let rest = await next(); rest;) {
      const start = rest.findIndex((byte) => byte !== 0);
      rest = start < 0 ? await next() : rest.subarray(start);
      if (start < 0) continue;
      const stream = createGunzip({ chunkSize: 512 * 1024 });
      const feed = async (): Promise<void> => {
        for (; rest && !stream.destroyed; rest = await next()) {
          const before = stream.bytesWritten;
          await new Promise((resolve) => stream.write(rest, resolve));
          rest = rest.subarray(stream.bytesWritten - before);
          if (rest.length > 0) return;
        }
        stream.end();
      };
      const feeding = feed().catch((error: Error) => stream.destroy(error));
      yield* stream;
      await feeding;
    }
  } finally {
    // A read may be waiting for a pipe's writer, and `return` would wait with it.
    source.return?.().catch(() => {});
  }
}

/** Four bytes can unpack to 128 KiB, so the input goes in by small steps. */
const ZSTD_STEP = 1024;

async function* unzstd(chunks: ByteStream): AsyncGenerator<Buffer> {
  const { Decompress } = await import('fzstd');
  const blocks: Buffer[] = [];
  const stream = new Decompress((block) => blocks.push(Buffer.from(block)));
  const push = (bytes: Uint8Array, isLast: boolean): void => {
    try {
      stream.push(bytes, isLast);
    } catch (cause) {
      throw Object.assign(new Error((cause as Error).message, { cause }), { code: 'ZSTD' });
    }
  };
  for await (const chunk of chunks) {
    // The decompressor keeps what it is given.
    const bytes = new Uint8Array(chunk);
    for (let at = 0; at < bytes.length; at += ZSTD_STEP) {
      push(bytes.subarray(at, at + ZSTD_STEP), false);
      if (blocks.length > 0) yield* blocks.splice(0);
    }
  }
  push(new Uint8Array(), true);
  yield* blocks;
}

export const COMPRESSIONS: readonly Compression[] = [
  { extension: 'gz', magic: '1f8b', decompress: gunzip },
  { extension: 'zst', magic: '28b52ffd', decompress: unzstd },
  // pzstd starts with a frame that is to be skipped.
  { extension: 'zstd', magic: '502a4d18', decompress: unzstd },
];
