import type { TrommelError } from '../../errors.js';
import { Pace } from '../../pace.js';
import { chunksOf, joinChunks, type Chunk } from './chunks.js';
import { chooseEncoding, compress } from './compress.js';
import { errorBody, statusOf } from './error-body.js';
import type { ResponseBody } from './response-body.js';
import { MiB, timerMs } from './server-limits.js';

/** A body up to this size is encoded once and held. A larger one is encoded as the client reads. */
const HELD_BYTES = 8 * MiB;

/** A response as plain data, which a Node socket can take without the cost of a web stream. */
export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Chunk[] | AsyncIterable<Chunk>;
  /** The size of the body before compression. */
  readonly bytes: number;
  delivery?: Delivery;
}

/** What whoever sends a reply owes to the server. */
export interface Delivery {
  /** A client that takes longer over one chunk is cut off. */
  readonly stallSeconds: number;
  /** To be called once the reply has been sent or given up. */
  end(): void;
}

export const isReply = (result: Reply | Response): result is Reply =>
  typeof result.bytes === 'number';

const jsonHeaders = (): Reply['headers'] => ({
  'content-type': 'application/json',
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
});

async function* paced(chunks: Iterable<Chunk>): AsyncIterable<Chunk> {
  const pace = new Pace();
  for (const chunk of chunks) {
    yield chunk;
    await pace.rest();
  }
}

/**
 * Encodes a response body as the request's headers ask. The whole body is measured first, so that
 * `checkSize` can still refuse it with a proper error.
 */
export async function successReply(
  responseBody: ResponseBody,
  { headers: asked }: Request,
  signal?: AbortSignal,
  checkSize?: (bytes: number) => void,
): Promise<Reply> {
  const compact = /^application\/jsoncompact\b/i.test(asked.get('content-type') ?? '');
  const encoding = chooseEncoding(asked.get('accept-encoding'));
  const pace = new Pace(signal);
  let held: Chunk[] | undefined = [];
  let bytes = 0;
  for (const chunk of chunksOf(responseBody(compact))) {
    bytes += Buffer.byteLength(chunk);
    checkSize?.(bytes);
    if (bytes > HELD_BYTES) held = undefined;
    held?.push(chunk);
    if (typeof chunk !== 'string') await pace.rest();
  }
  const headers = jsonHeaders();
  headers.vary = 'Accept-Encoding';
  let body: Reply['body'] = held ?? paced(chunksOf(responseBody(compact)));
  if (!encoding) headers['content-length'] = String(bytes);
  else {
    headers['content-encoding'] = encoding;
    body = compress(body, encoding);
    if (held) {
      const compressed: Uint8Array[] = [];
      for await (const chunk of body) compressed.push(chunk as Uint8Array);
      headers['content-length'] = String(compressed.reduce((sum, { length }) => sum + length, 0));
      body = compressed;
    }
  }
  return { status: 200, headers, body, bytes };
}

export function errorReply(error: TrommelError): Reply & { body: [string] } {
  const text = JSON.stringify(errorBody(error));
  const [status, headers, bytes] = [statusOf(error), jsonHeaders(), Buffer.byteLength(text)];
  headers['content-length'] = String(bytes);
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  return { status, headers, body: [text], bytes };
}

function streamOf(body: AsyncIterable<Chunk>, { stallSeconds, end }: Delivery): ReadableStream {
  let chunks: AsyncIterator<Chunk> | undefined = body[Symbol.asyncIterator]();
  let stall: NodeJS.Timeout;
  const stop = (): void => {
    clearTimeout(stall);
    chunks?.return?.().catch(() => {});
    chunks = undefined;
    end();
  };
  return new ReadableStream({
    start(stream) {
      stall = setTimeout(() => {
        stream.error(new Error('The client stopped reading the response.'));
        stop();
      }, timerMs(stallSeconds));
    },
    // After a failure, the timer ends the delivery.
    async pull(stream) {
      const next = await chunks!.next();
      if (!chunks) return;
      stall.refresh();
      if (!next.done) return stream.enqueue(joinChunks([next.value]));
      stream.close();
      stop();
    },
    cancel: stop,
  });
}

export function responseOf({ status, headers, body, delivery }: Reply, method: string): Response {
  const init = { status, headers };
  if (method !== 'HEAD' && !Array.isArray(body))
    return new Response(streamOf(body, delivery!), init);
  delivery?.end();
  return new Response(method === 'HEAD' ? null : (joinChunks(body as Chunk[]) as BodyInit), init);
}
