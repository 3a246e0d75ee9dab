import { CHUNK_BYTES } from './server-limits.js';

export type Chunk = string | Uint8Array;

/** Equal parts of about `CHUNK_BYTES`. */
export function* sliced(bytes: Uint8Array): Iterable<Uint8Array> {
  const size = Math.ceil(bytes.length / Math.max(1, Math.round(bytes.length / CHUNK_BYTES)));
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/**
 * Text in chunks of about `CHUNK_BYTES`, as bytes off the heap. The last stays text, which a socket
 * can send without allocating a buffer.
 */
export function* chunksOf(pieces: Iterable<string>): Iterable<Chunk> {
  let text = '';
  for (const piece of pieces) {
    text += piece;
    if (text.length < CHUNK_BYTES) continue;
    const bytes = Buffer.from(text);
    text = '';
    yield* sliced(bytes);
  }
  if (text !== '') yield text;
}

export function joinChunks(chunks: readonly Chunk[]): Uint8Array {
  const parts = chunks.map((chunk) => (typeof chunk === 'string' ? Buffer.from(chunk) : chunk));
  return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
}
