import type { TrommelError } from '../../errors.js';
import { Pace } from '../../pace.js';
import { joinChunks, chunksOf, type ResponseBody, type Chunk } from './response-body.js';
import { chooseEncoding, compress } from './compress.js';
import { errorBody, statusOf } from './error-body.js';

/** A response as plain data, which a Node socket can take without the cost of a web stream. */
export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: readonly Chunk[];
}

function jsonReply(status: number, body: readonly Chunk[]): Reply {
  const headers = {
    'content-type': 'application/json',
    'content-length': String(body.reduce((sum, chunk) => sum + Buffer.byteLength(chunk), 0)),
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  };
  return { status, headers, body };
}

/** Encodes a response body as the request's headers ask. */
export async function successReply(
  responseBody: ResponseBody,
  { headers }: Request,
  signal: AbortSignal | undefined,
): Promise<Reply> {
  const compact = /^application\/jsoncompact\b/i.test(headers.get('content-type') ?? '');
  const encoding = chooseEncoding(headers.get('accept-encoding'));
  const pace = new Pace(signal);
  const chunks = await chunksOf(responseBody(compact), pace);
  const reply = jsonReply(200, encoding ? await compress(chunks, encoding, pace) : chunks);
  reply.headers.vary = 'Accept-Encoding';
  if (encoding) reply.headers['content-encoding'] = encoding;
  return reply;
}

export function errorReply(error: TrommelError): Reply {
  const reply = jsonReply(statusOf(error), [JSON.stringify(errorBody(error))]);
  if (reply.status === 401) reply.headers['www-authenticate'] = 'Bearer';
  return reply;
}

export function responseOf({ status, headers, body }: Reply, method: string): Response {
  return new Response(method === 'HEAD' ? null : (joinChunks(body) as BodyInit), {
    status,
    headers,
  });
}
