import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import { throwIfAborted } from '../../errors.js';
import type { Pace } from '../../pace.js';
import { joinChunks, type Chunk } from './response-body.js';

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

let wasmZstd: Promise<typeof import('@bokuweb/zstd-wasm')> | undefined;

/** For a Node without zstd. It runs on the main thread, so it yields between frames. */
async function zstdInWasm(bytes: Uint8Array, pace: Pace): Promise<Chunk[]> {
  const zstd = await (wasmZstd ??= import('@bokuweb/zstd-wasm').then(async (module) => {
    await module.init();
    return module;
  }));
  // Some decoders stop after one frame, so all but the largest responses get just one.
  const frames: Chunk[] = [];
  for (let start = 0; start < bytes.length; start += FRAME_BYTES) {
    frames.push(zstd.compress(bytes.subarray(start, start + FRAME_BYTES), 1));
    await pace.rest();
  }
  return frames;
}

export async function compress(
  chunks: readonly Chunk[],
  encoding: Encoding,
  pace: Pace,
): Promise<Chunk[]> {
  const stream = COMPRESSORS[encoding]?.();
  if (!stream) return zstdInWasm(joinChunks(chunks), pace);
  for (const chunk of chunks) if (chunk.length > 0) stream.write(chunk);
  const compressed: Chunk[] = [];
  for await (const chunk of stream.end()) {
    throwIfAborted(pace.signal);
    compressed.push(chunk as Buffer);
  }
  return compressed;
}
