// A handler on Node's own HTTP server.
import {
  createServer as createHttpServer,
  STATUS_CODES,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Code, invalid, TrommelError } from '../../errors.js';
import { HEAD_TOO_LARGE } from './error-body.js';
import { responderOf, type Handler } from './handler.js';
import { atLeast } from './options.js';
import { limitPendingHeads } from './pending-heads.js';
import { errorReply, isReply, responseOf, type Reply } from './reply.js';
import { MiB, timerMs } from './server-limits.js';

/** A request line of 1 MiB, for a filter of thousands of uuids, and the headers beside it. */
const MAX_HEAD_BYTES = (1024 + 64) * 1024;

export interface NodeOptions {
  /**
   * How many reverse proxies stand in front, each adding to `X-Forwarded-For`. With the default, 0,
   * that header is ignored, since any client can send it.
   */
  readonly proxies?: number | undefined;
}

export interface ServerOptions extends NodeOptions {
  /** How long an idle connection stays open. The default, 75, outlasts a load balancer's usual 60. */
  readonly keepAliveSeconds?: number | undefined;
  /** What the heads of unfinished requests may hold together. The default is 64 MiB. */
  readonly maxPendingHeadBytes?: number | undefined;
}

export type NodeListener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

function addressOf({ socket, headers }: IncomingMessage, proxies: number): string | undefined {
  const forwarded = proxies > 0 ? String(headers['x-forwarded-for'] ?? '').split(',') : [];
  const address = forwarded.at(-proxies)?.trim().slice(0, 64) || socket.remoteAddress;
  // Some proxies add the client's port, which differs for each connection.
  const [, v4, v6] = /^([\d.]+):\d+$|^\[(.+)\](?::\d+)?$/.exec(address ?? '') ?? [];
  return (v4 ?? v6 ?? address)?.replace(/^::ffff:(?=\d+\.)/, '');
}

/** Writes a chunk at a time, as the client takes them, and cuts off a client that stalls. */
async function send(outgoing: ServerResponse, reply: Reply): Promise<void> {
  const { status, headers, body } = reply;
  const { stallSeconds, end } = reply.delivery!;
  const { socket, method } = outgoing.req;
  if (outgoing.destroyed || socket.destroyed) return end();
  let resume = (): void => {};
  const close = (): void => {
    clearTimeout(stall);
    end();
    resume();
  };
  // A response that waits behind another on its connection gets no `close` event.
  const stall = setTimeout(() => {
    outgoing.destroy();
    socket.destroy();
    close();
  }, timerMs(stallSeconds)).unref();
  outgoing.once('close', close).writeHead(status, headers);
  if (method === 'HEAD') return void outgoing.end();
  if (Array.isArray(body) && body.length === 1) {
    // Text that has a byte for each character is ASCII, which needs no encoding.
    const isAscii = headers['content-length'] === String(body[0]!.length);
    return void outgoing.end(body[0], isAscii ? 'latin1' : 'utf8');
  }
  outgoing.on('drain', () => resume());
  for await (const chunk of body) {
    if (outgoing.destroyed) return;
    if (!outgoing.write(chunk)) await new Promise<void>((resolve) => (resume = resolve));
    if (!outgoing.destroyed) stall.refresh();
  }
  outgoing.end();
}

const unreadable = (): TrommelError =>
  invalid('INVALID_REQUEST', 'The request is not well-formed HTTP.');

/** A handler as a listener for `node:http`, Express and their like. */
export function toNodeListener(handler: Handler, { proxies = 0 }: NodeOptions = {}): NodeListener {
  const respond = responderOf(handler);
  return getRequestListener(
    async (request, { incoming, outgoing }) => {
      const remoteAddress = addressOf(incoming as IncomingMessage, proxies);
      const result = await respond(request, { remoteAddress });
      if (!isReply(result)) return result;
      await send(outgoing as ServerResponse, result).catch(() => outgoing.destroy());
      return RESPONSE_ALREADY_SENT;
    },
    {
      overrideGlobalObjects: false,
      hostname: 'localhost',
      errorHandler: () => responseOf(errorReply(unreadable()), 'GET'),
    },
  );
}

/** Node's own answer to a request that it cannot parse has no body. */
function refuse(error: NodeJS.ErrnoException, socket: Duplex): void {
  const tooLarge = `The request line and headers are over ${MAX_HEAD_BYTES} bytes. POST a query.`;
  if (!socket.writable || !error.code?.startsWith('HPE_')) return void socket.destroy();
  const { status, headers, body } = errorReply(
    error.code === 'HPE_HEADER_OVERFLOW'
      ? new TrommelError(Code.RESOURCE_EXHAUSTED, HEAD_TOO_LARGE, tooLarge)
      : unreadable(),
  );
  const lines = Object.entries({ ...headers, connection: 'close' }).map((pair) => pair.join(': '));
  socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('\r\n')}\r\n\r\n`);
  socket.end(body[0], () => socket.destroy());
}

/** A server for a handler, not yet listening, with room for the long URLs that clients send. */
export function createServer(handler: Handler, options: ServerOptions = {}): Server {
  const { keepAliveSeconds = 75, maxPendingHeadBytes = 64 * MiB } = options;
  const server = createHttpServer({
    maxHeaderSize: MAX_HEAD_BYTES,
    requireHostHeader: false,
    keepAliveTimeout: Math.ceil(timerMs(atLeast(1, keepAliveSeconds, 'keepAliveSeconds'))),
  });
  limitPendingHeads(server, atLeast(1, maxPendingHeadBytes, 'maxPendingHeadBytes'), MAX_HEAD_BYTES);
  return server.on('request', toNodeListener(handler, options)).on('clientError', refuse);
}
