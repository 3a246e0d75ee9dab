import { Code, invalid, throwIfAborted, TrommelError } from '../../errors.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { shown } from '../../wording.js';
import { BODY_TOO_LARGE } from './error-body.js';

export interface BodyLimits {
  readonly bytes: number;
  readonly depth: number;
}

const malformed = (problem: string, cause?: unknown): TrommelError =>
  invalid('INVALID_BODY', `The request body ${problem}`, { cause });

async function readBytes(request: Request, most: number, signal: AbortSignal): Promise<Buffer> {
  const tooLarge = (): Error =>
    new TrommelError(Code.RESOURCE_EXHAUSTED, BODY_TOO_LARGE, `The body is over ${most} bytes.`);
  if (Number(request.headers.get('content-length')) > most) throw tooLarge();
  throwIfAborted(signal);
  const reader = request.body?.getReader();
  if (!reader) return Buffer.alloc(0);
  // Releasing the lock fails a pending read; cancelling would close the socket before the reply.
  const release = (): void => reader.releaseLock();
  const broken = (cause: unknown): never => {
    throwIfAborted(signal);
    throw malformed('ended early.', cause);
  };
  signal.addEventListener('abort', release);
  try {
    const chunks: Uint8Array[] = [];
    for (let size = 0; ;) {
      const { done, value } = await reader.read().catch(broken);
      if (done) return Buffer.concat(chunks, size);
      if ((size += value.length) > most) throw tooLarge();
      chunks.push(value);
    }
  } finally {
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

/** Counted on the text: parsing megabytes of brackets first would take seconds. */
function nestsDeeperThan(text: string, most: number): boolean {
  let depth = 0;
  let inString = false;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code === 0x22) inString = !inString;
    else if (inString) i += code === 0x5c ? 1 : 0;
    else if (code === 0x5d || code === 0x7d) depth--;
    else if ((code === 0x5b || code === 0x7b) && ++depth > most) return true;
  }
  return false;
}

/** The body as a JSON object, whatever `Content-Type` says: `curl --data` sends a form type. */
export async function readBody(
  request: Request,
  limits: BodyLimits,
  signal: AbortSignal,
): Promise<JsonObject> {
  const text = decode(await readBytes(request, limits.bytes, signal));
  if (text === '') throw malformed('is empty. Send a JSON object.');
  if (nestsDeeperThan(text, limits.depth)) {
    throw invalid('LIMIT_EXCEEDED', `The request body nests more than ${limits.depth} deep.`);
  }
  let body: Json;
  try {
    body = parseJson(text);
  } catch (cause) {
    throw malformed(`is not JSON: ${(cause as Error).message}`, cause);
  }
  if (!isObject(body)) throw malformed(`must be a JSON object, not ${shown(body)}.`);
  return body;
}
