import { Code, invalid, throwIfAborted, TrommelError } from '../../errors.js';
import type { Pace } from '../../pace.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { shown } from '../../wording.js';
import { checkShape, type BodyShape } from './body-shape.js';
import { BODY_STALLED, BODY_TOO_LARGE } from './error-body.js';
import { CHUNK_BYTES, timerMs } from './server-limits.js';

const malformed = (problem: string, cause?: unknown): TrommelError =>
  invalid('INVALID_BODY', `The request body ${problem}`, { cause });

export interface Receiving {
  readonly most: number;
  readonly stallSeconds: number;
  /** Waits until the server has room for a body of this size. A small one does not ask. */
  admit(bytes: number): Promise<void>;
}

/** The bytes of a request's body. */
export async function receiveBody(
  request: Request,
  { most, stallSeconds, admit }: Receiving,
  signal: AbortSignal,
): Promise<Buffer> {
  const tooLarge = (): Error =>
    new TrommelError(Code.RESOURCE_EXHAUSTED, BODY_TOO_LARGE, `The body is over ${most} bytes.`);
  const declared = Number(request.headers.get('content-length'));
  if (declared > most) throw tooLarge();
  throwIfAborted(signal);
  const reader = request.body?.getReader();
  if (!reader) return Buffer.alloc(0);
  // Releasing the lock fails a pending read; cancelling would close the socket before the reply.
  const release = (): void => reader.releaseLock();
  let stalled = false;
  const watch = (): NodeJS.Timeout =>
    setTimeout(() => {
      stalled = true;
      release();
    }, timerMs(stallSeconds));
  const broken = (cause: unknown): never => {
    throwIfAborted(signal);
    if (!stalled) throw malformed('ended early.', cause);
    const message = `The body stalled for ${stallSeconds} s (limit stallSeconds).`;
    throw new TrommelError(Code.DEADLINE_EXCEEDED, BODY_STALLED, message);
  };
  signal.addEventListener('abort', release);
  let stall = watch();
  try {
    const chunks: Uint8Array[] = [];
    for (let size = 0, watched = 0; ;) {
      const { done, value } = await reader.read().catch(broken);
      if (done) return Buffer.concat(chunks, size);
      if ((size += value.length) > most) throw tooLarge();
      chunks.push(value);
      if (size - watched < CHUNK_BYTES) continue;
      clearTimeout(stall);
      if (watched === 0) await admit(declared >= size ? declared : Math.min(most, 2 ** 31));
      [stall, watched] = [watch(), size];
    }
  } finally {
    clearTimeout(stall);
    signal.removeEventListener('abort', release);
    release();
  }
}

/** UTF-8, or UTF-16 with a byte-order mark, as PowerShell saves the files that curl then sends. */
function decode(bytes: Buffer): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw malformed('is not UTF-8 text. Send JSON, uncompressed.', cause);
  }
}

/** The body as a JSON object, whatever `Content-Type` says: `curl --data` sends a form type. */
export async function parseBody(bytes: Buffer, most: BodyShape, pace: Pace): Promise<JsonObject> {
  const text = decode(bytes);
  if (text === '') throw malformed('is empty. Send a JSON object.');
  await pace.run(checkShape(text, most));
  let body: Json;
  try {
    body = parseJson(text);
  } catch (cause) {
    throw malformed(`is not JSON: ${(cause as Error).message}`, cause);
  }
  if (!isObject(body)) throw malformed(`must be a JSON object, not ${shown(body)}.`);
  await pace.rest();
  return body;
}

/** A body that its route does not need, so it may be anything: a JSON object, or else a form. */
export async function parseStrayBody(
  bytes: Buffer,
  most: BodyShape,
  pace: Pace,
): Promise<JsonObject> {
  if (bytes.length === 0) return {};
  return parseBody(bytes, most, pace).catch((error: unknown) => {
    if ((error as TrommelError).reason !== 'INVALID_BODY') throw error;
    return Object.fromEntries(new URLSearchParams(bytes.toString('utf8', 0, CHUNK_BYTES)));
  });
}
