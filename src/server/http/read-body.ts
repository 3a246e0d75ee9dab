import { Code, invalid, throwIfAborted, TrommelError } from '../../errors.js';
import { Byte } from '../../json/bytes.js';
import type { Pace, Work } from '../../pace.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { shown } from '../../wording.js';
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

export interface BodyShape {
  readonly depth: number;
  readonly values: number;
  /** The option that sets `values`. */
  readonly limit: string;
}

/** V8 is about ten times slower over an object with very many members, so those count for more. */
const NARROW_MEMBERS = 1000;
const WIDE_WEIGHT = 10;

/** Counted on the text: `JSON.parse` cannot pause, and takes seconds over megabytes of brackets. */
function* checkShape(text: string, most: BodyShape): Work<void> {
  const past = (what: string): Error => invalid('LIMIT_EXCEEDED', `The request body ${what}.`);
  let depth = 0;
  let values = 0;
  /** At each depth, the members of the open container so far. */
  const members = new Int32Array(Math.min(most.depth, text.length) + 2);
  let inString = false;
  // Whether the next thing, unless it closes a container, starts a value or its key.
  let starting = true;
  for (let i = 0; i < text.length; yield) {
    for (const end = Math.min(text.length, i + CHUNK_BYTES); i < end; i++) {
      const code = text.charCodeAt(i);
      if (inString) {
        if (code === Byte.QUOTE) inString = false;
        else if (code === Byte.BACKSLASH) i++;
      } else if (code === Byte.CLOSE_LIST || code === Byte.CLOSE_OBJECT) {
        depth--;
        starting = false;
      } else if (code > 0x20) {
        if (starting) values++;
        if (code === Byte.COLON && ++members[depth]! > NARROW_MEMBERS) values += WIDE_WEIGHT - 1;
        const opens = code === Byte.OPEN_LIST || code === Byte.OPEN_OBJECT;
        if (opens && ++depth > most.depth) throw past(`nests more than ${most.depth} deep`);
        if (opens) members[depth] = 0;
        inString = code === Byte.QUOTE;
        starting = opens || code === Byte.COMMA;
      }
    }
    if (values > most.values)
      throw past(`has more than ${most.values} values (limit ${most.limit})`);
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
