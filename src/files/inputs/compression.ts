import type { ByteStream } from './byte-stream.js';

export interface Compression {
  /** What follows the format's own extension, as in `findings.csv.gz`. */
  readonly extension: string;
  /** Its magic number, in hexadecimal. */
  readonly magic: string;
  readonly decompress: (compressed: ByteStream) => ByteStream;
}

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

export const COMPRESSIONS: readonly Compression[] = [
  { extension: 'gz', magic: '1f8b', decompress: gunzip },
];
