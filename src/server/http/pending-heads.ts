// Node limits the size of one request head, but not what the heads of all connections hold together.
import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';

const SWEEP_MS = 50;

interface Progress {
  /** The socket's `bytesRead` at which the next head starts. */
  start: number;
  /** The last request, and the size of its head, which counts until its body has arrived. */
  request?: IncomingMessage | undefined;
  headBytes: number;
}

/** Closes the connections with the largest unfinished requests while their heads are over `most`. */
export function limitPendingHeads(server: Server, most: number, largestHead: number): void {
  const sockets = new Map<Socket, Progress>();

  function heldBy(socket: Socket, progress: Progress): number {
    if (progress.request?.complete) progress.request = undefined;
    const bytes = progress.request ? progress.headBytes : socket.bytesRead - progress.start;
    return Math.max(0, Math.min(bytes, largestHead));
  }

  function sweep(): void {
    const held = Array.from(sockets, (entry) => [entry[0], heldBy(...entry)] as const);
    let total = held.reduce((sum, [, bytes]) => sum + bytes, 0);
    if (total <= most) return;
    for (const [socket, bytes] of held.sort(([, a], [, b]) => b - a)) {
      socket.destroy();
      if ((total -= bytes) <= most) return;
    }
  }

  let timer: NodeJS.Timeout | undefined;
  server.on('connection', (socket) => {
    timer ??= setInterval(sweep, SWEEP_MS).unref();
    sockets.set(socket, { start: 0, headBytes: 0 });
    socket.once('close', () => {
      sockets.delete(socket);
      if (sockets.size > 0) return;
      clearInterval(timer);
      timer = undefined;
    });
  });
  server.on('request', (request) => {
    const { socket, headers } = request;
    const progress = sockets.get(socket);
    if (!progress) return;
    progress.request = request;
    progress.headBytes = socket.bytesRead - progress.start;
    progress.start = socket.bytesRead + Number(headers['content-length'] ?? 0);
    if (headers['transfer-encoding'] ?? headers['content-length']) {
      request.once('end', () => (progress.start = socket.bytesRead));
    }
  });
}
