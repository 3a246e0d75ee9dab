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

async function* unzstd(chunks: ByteStream): AsyncGenerator<Buffer> {
  yield* (await import('./zstd.js')).unzstd(chunks);
}

export const COMPRESSIONS: readonly Compression[] = [
  { extension: 'gz', magic: '1f8b', decompress: gunzip },
  { extension: 'zst', magic: '28b52ffd', decompress: unzstd },
  // pzstd starts with a frame that is to be skipped.
  { extension: 'zstd', magic: '502a4d18', decompress: unzstd },
];
