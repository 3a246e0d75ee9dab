import { promisify } from 'node:util';
import zlib from 'node:zlib';
import type { Pace } from '../pace.js';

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

type Compress = (bytes: Buffer) => Promise<Uint8Array>;
type ZlibCall = (bytes: Buffer, done: (error: Error | null, result: Buffer) => void) => void;

const FRAME_BYTES = 8 * 1024 * 1024;
const nativeZstd = (zlib as { zstdCompress?: ZlibCall }).zstdCompress;
let wasmZstd: Promise<typeof import('@bokuweb/zstd-wasm')> | undefined;

/** Before Node 22.15. It runs on this thread, so it rests between frames. */
async function zstdInWasm(chunks: readonly Buffer[], pace: Pace): Promise<Uint8Array[]> {
  const zstd = await (wasmZstd ??= import('@bokuweb/zstd-wasm').then(async (module) => {
    await module.init();
    return module;
  }));
  // Some decoders stop after one frame, so all but the largest responses get just one.
  const whole = Buffer.concat(chunks);
  const frames: Uint8Array[] = [];
  for (let start = 0; start < whole.length; start += FRAME_BYTES) {
    frames.push(zstd.compress(whole.subarray(start, start + FRAME_BYTES), 1));
    await pace.rest();
  }
  return frames;
}

// Low levels: JSON shrinks nearly as far, at a fraction of the time. All run in the thread pool.
const COMPRESS: Record<Encoding, Compress | undefined> = {
  gzip: (bytes) => promisify(zlib.gzip)(bytes, { level: 2 }),
  deflate: (bytes) => promisify(zlib.deflate)(bytes, { level: 2 }),
  br: (bytes) =>
    promisify(zlib.brotliCompress)(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } }),
  zstd: nativeZstd && promisify(nativeZstd),
};

export async function compress(
  chunks: readonly Buffer[],
  encoding: Encoding,
  pace: Pace,
): Promise<Uint8Array[]> {
  const native = COMPRESS[encoding];
  if (!native) return zstdInWasm(chunks, pace);
  return [await native(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks))];
}
