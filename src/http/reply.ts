import type { TrommelError } from '../errors.js';
import { Pace } from '../pace.js';
import { bytesOf, type Answer } from './answer.js';
import { chooseEncoding, compress } from './compress.js';
import { errorBody, statusOf } from './error-body.js';

/** A response as plain data, which a Node socket can take without the cost of a web stream. */
export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: readonly Uint8Array[];
}

function jsonReply(status: number, body: readonly Uint8Array[]): Reply {
  const headers = {
    'content-type': 'application/json',
    'content-length': String(body.reduce((sum, chunk) => sum + chunk.length, 0)),
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  };
  return { status, headers, body };
}

/** Encodes an answer as the request's headers ask. */
export async function successReply(
  answer: Answer,
  { headers }: Request,
  signal: AbortSignal | undefined,
): Promise<Reply> {
  const compact = /^application\/jsoncompact\b/i.test(headers.get('content-type') ?? '');
  const encoding = chooseEncoding(headers.get('accept-encoding'));
  const pace = new Pace(signal);
  const bytes = await bytesOf(answer(compact), pace);
  const reply = jsonReply(200, encoding ? await compress(bytes, encoding, pace) : bytes);
  reply.headers.vary = 'Accept-Encoding';
  if (encoding) reply.headers['content-encoding'] = encoding;
  return reply;
}

export function errorReply(error: TrommelError): Reply {
  const reply = jsonReply(statusOf(error), [Buffer.from(JSON.stringify(errorBody(error)))]);
  if (reply.status === 401) reply.headers['www-authenticate'] = 'Bearer';
  return reply;
}

export function responseOf({ status, headers, body }: Reply, method: string): Response {
  const bytes = body.length === 1 ? body[0]! : Buffer.concat(body);
  return new Response(method === 'HEAD' ? null : (bytes as BodyInit), { status, headers });
}
