import type { Engine } from '../../engine/api.js';
import type { KindTypes } from '../../kinds/resource.js';
import { Cors } from './cors.js';
import type { Connection, HandlerOptions } from './options.js';
import { isReply, responseOf } from './reply.js';
import { createResponder, type Responder } from './responder.js';

/** The whole API. It never rejects: every failure is a response with the API's error body. */
export type Handler = (request: Request, connection?: Connection) => Promise<Response>;

const responders = new WeakMap<Handler, Responder>();

/** The responder behind a handler, for a host that can send a `Reply` directly. */
export const responderOf = (handler: Handler): Responder => responders.get(handler) ?? handler;

const withCors =
  (respond: Responder, cors: Cors): Responder =>
  async (request, connection) => {
    const result = cors.preflight(request) ?? (await respond(request, connection));
    if (isReply(result)) cors.allow(request, result.headers);
    return result;
  };

/** Serves an engine's kinds over HTTP, as a function from a web `Request` to a `Response`. */
export async function createHandler(
  engine: Engine<KindTypes>,
  options: HandlerOptions = {},
): Promise<Handler> {
  const cors = options?.cors === undefined ? undefined : new Cors(options.cors);
  const plain = await createResponder(engine as Engine, options);
  const respond = cors ? withCors(plain, cors) : plain;
  const handler: Handler = async (request, connection) => {
    const result = await respond(request, connection ?? {});
    return isReply(result) ? responseOf(result, request.method) : result;
  };
  responders.set(handler, respond);
  return handler;
}
