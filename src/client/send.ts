// One call of the HTTP API, with its failure as the error that the engine threw.
import { Code, throwIfAborted, textOfError, TrommelError, type Violation } from '../errors.js';
import { tryParseJson } from '../json/try-parse.js';
import { isObject, type JsonObject } from '../value/json.js';

export interface Connection {
  /** The server's address, with any base path, such as `https://example.com/api`. */
  readonly url: string | URL;
  /** A bearer token, or a function that gives one for each call. */
  readonly token?: string | (() => string | Promise<string>) | undefined;
  /** Takes the place of the global `fetch`, to add headers or to call a handler directly. */
  readonly fetch?: ((request: Request) => Promise<Response>) | undefined;
}

export interface Call {
  readonly method: string;
  readonly path: string;
  readonly body?: object;
  readonly signal?: AbortSignal | undefined;
}

interface Detail {
  readonly reason?: string;
  readonly metadata?: Record<string, string | undefined>;
  readonly field_violations?: Violation[];
}

function errorIn({ code, message, details }: JsonObject): TrommelError | undefined {
  if (typeof code !== 'number' || typeof message !== 'string') return undefined;
  const all: Detail = Object.assign({}, ...(Array.isArray(details) ? details : []));
  const { field, offset, line, column, count } = all.metadata ?? {};
  // The server repeats the message as a violation where the error has none of its own.
  const violations = all.field_violations?.filter(({ description }) => description !== message);
  return new TrommelError(code as Code, all.reason ?? 'SERVER_ERROR', message, {
    field,
    count: count === undefined ? undefined : Number(count),
    violations: violations?.length ? violations : undefined,
    position: line ? { offset: Number(offset), line: +line, column: Number(column) } : undefined,
  });
}

export async function send(
  { url, token, fetch: call = fetch }: Connection,
  { method, path, body, signal }: Call,
): Promise<JsonObject> {
  const base = String(url).replace(/\/+$/, '');
  const bearer = typeof token === 'function' ? await token() : token;
  let response: Response;
  let text: string;
  try {
    const headers = new Headers(body && { 'content-type': 'application/json' });
    if (bearer) headers.set('authorization', `Bearer ${bearer}`);
    // A redirect would turn a write into a GET, whose success would pass for the write's.
    const init = { method, headers, signal, redirect: 'manual' } as const;
    response = await call(
      new Request(base + path, { ...init, body: body && JSON.stringify(body) }),
    );
    text = await response.text();
  } catch (cause) {
    throwIfAborted(signal);
    const message = `The call to ${base} failed: ${textOfError((cause as Error)?.cause ?? cause)}.`;
    throw new TrommelError(Code.UNAVAILABLE, 'UNREACHABLE', message, { cause });
  }
  const answer = tryParseJson(text);
  if (isObject(answer) && response.ok) return answer;
  const message = `${base} answered HTTP ${response.status} with something other than this API's JSON.`;
  throw (
    (isObject(answer) && errorIn(answer)) ||
    new TrommelError(Code.UNAVAILABLE, 'NOT_THE_API', message)
  );
}
