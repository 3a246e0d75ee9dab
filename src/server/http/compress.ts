import { pipeline, Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { joinChunks, sliced, type Chunk } from './chunks.js';

/** In order of preference. gzip always wins, since clients list encodings that they cannot decode. */
const ENCODINGS = ['gzip', 'br', 'zstd', 'deflate'] as const;
export type Encoding = (typeof ENCODINGS)[number];

/** The encoding to use for an `Accept-Encoding` header, if any. */
export function chooseEncoding(header: string | null): Encoding | undefined {
  if (!header) return undefined;
  const weights = new Map<string, number>();
  for (const item of header.toLowerCase().split(',', 32)) {
    const [name = '', ...parameters] = item.split(';').map((part) => part.trim());
    const weight = parameters.find((parameter) => parameter.startsWith('q='));
    weights.set(name, weight === undefined ? 1 : Number(weight.slice(2)) || 0);
  }
  const weightOf = (name: Encoding): number => weights.get(name) ?? weights.get('*') ?? 0;
  if (weightOf('gzip') > 0) return 'gzip';
  return ENCODINGS.filter((name) => weightOf(name) > 0).sort(
    (a, b) => weightOf(b) - weightOf(a),
  )[0];
}

const FRAME_BYTES = 8 * 1024 * 1024;
const { createZstdCompress } = zlib as { createZstdCompress?: () => Transform };

// Low levels: JSON shrinks nearly as far, in a fraction of the time. All run in the thread pool.
const COMPRESSORS: Record<Encoding, (() => Transform) | undefined> = {
  gzip: () => zlib.createGzip({ level: 2 }),
  deflate: () => zlib.createDeflate({ level: 2 }),
  br: () => zlib.createBrotliCompress({ params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } }),
  zstd: createZstdCompress,
};

type ToFrame = (bytes: Uint8Array) => Uint8Array;

const BLOCK_BYTES = 128 * 1024;

/** A zstd frame of blocks that are not compressed (RFC 8878, 3.1.1). */
const rawFrame: ToFrame = (bytes) => {
  const parts: Uint8Array[] = [Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0, 7 << 3)];
  for (let at = 0; at === 0 || at < bytes.length; at += BLOCK_BYTES) {
    const block = bytes.subarray(at, at + BLOCK_BYTES);
    const head = (block.length << 3) | Number(at + BLOCK_BYTES >= bytes.length);
    parts.push(Uint8Array.of(head, head >> 8, head >> 16), block);
  }
  return Buffer.concat(parts);
};

/** The package reads its WebAssembly from a file beside it, which a bundle does not have. */
async function loadZstd(): Promise<ToFrame> {
  try {
    const zstd = await import('@bokuweb/zstd-wasm');
    await zstd.init();
    return (bytes) => zstd.compress(bytes, 1);
  } catch {
    return rawFrame;
  }
}

let wasmZstd: Promise<ToFrame> | undefined;

type Chunks = Iterable<Chunk> | AsyncIterable<Chunk>;

/** For a Node without zstd. It runs on the main thread, a frame at a time. */
async function* zstdInWasm(chunks: Chunks): AsyncIterable<Uint8Array> {
  const toFrame = await (wasmZstd ??= loadZstd());
  // Some decoders stop after one frame, so all but the largest responses get just one.
  const frame: Chunk[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if (size >= FRAME_BYTES) {
      yield* sliced(toFrame(joinChunks(frame.splice(0))));
      size = 0;
    }
    frame.push(chunk);
    size += chunk.length;
  }
  yield* sliced(toFrame(joinChunks(frame)));
}

/** Takes in `chunks` only as fast as its result is read. */
export async function* compress(chunks: Chunks, encoding: Encoding): AsyncIterable<Uint8Array> {
  const stream = COMPRESSORS[encoding]?.();
  if (!stream) return yield* zstdInWasm(chunks);
  // A failure destroys the stream, and so reaches its reader.
  yield* pipeline(Readable.from(chunks, { highWaterMark: 1 }), stream, () => {});
}
