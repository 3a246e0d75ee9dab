// The life of a request: find its route, identify the caller, decode, run, encode, log.
import { Authority } from '../auth/authority.js';
import { TOO_MANY_FAILURES } from '../auth/failures.js';
import { reachOf } from '../auth/grants.js';
import { logSweeper } from '../auth/logs.js';
import type { SignInRoutes } from '../auth/sign-in-host.js';
import type { Engine } from '../../engine/api.js';
import { Code, TrommelError } from '../../errors.js';
import { Pace } from '../../pace.js';
import { shown } from '../../wording.js';
import { Admission, Ticket } from './admission.js';
import { checkGrowth } from './body-shape.js';
import { SERVER_BUSY } from './budget.js';
import { preconditionOf } from './etag.js';
import type { ResponseBody } from './response-body.js';
import { withDeadline } from './deadline.js';
import { statusOf } from './error-body.js';
import { byHook, byToken } from './identify.js';
import { settingsOf, type Connection, type HandlerOptions } from './options.js';
import { Warnings } from './parameter-names.js';
import { decodeQuery } from './query-string.js';
import { parseBody, parseStrayBody, receiveBody } from './read-body.js';
import { errorReply, isReply, successReply, type Reply } from './reply.js';
import { SIGN_IN_METHODS, type HttpMethod, type Endpoint } from './route.js';
import { createRouter, noRoute, type Match } from './router.js';

export type Responder = (request: Request, connection: Connection) => Promise<Reply | Response>;

const AUTH_PREFIX = '/v1/auth/';
const BUSY_RETRY_SECONDS = 2;
const LOGGED_PATH_LENGTH = 300;

/** One request, and what has been learnt of it for the log. */
interface Exchange {
  readonly request: Request;
  readonly path: string;
  readonly query: string;
  readonly remoteAddress: string | undefined;
  readonly ticket: Ticket;
  readonly warnings: Warnings;
  readonly replyHeaders: Record<string, string>;
  reason?: string;
}

/** Cheaper than `new URL`, and a request's URL is already in normal form. */
function splitUrl(url: string): [path: string, query: string] {
  const [whole] = url.split('#', 1) as [string];
  const mark = whole.indexOf('?');
  const start = whole.indexOf('/', whole.indexOf('//') + 2);
  return mark < 0 ? [whole.slice(start), ''] : [whole.slice(start, mark), whole.slice(mark + 1)];
}

function unsupported(method: string, { route }: Match): TrommelError {
  const known = Object.entries(route.methods).filter(([, operation]) => operation);
  const hint = known.length > 0 ? ` It has ${known.map(([name]) => name).join(', ')}.` : '';
  const message = `The route ${route.path} has no method ${shown(method)}.${hint}`;
  return new TrommelError(Code.UNIMPLEMENTED, 'METHOD_NOT_SUPPORTED', message);
}

function notConfigured(method: string): TrommelError {
  const name = method === 'login' ? 'email' : method;
  const message = `Sign-in by ${name} is not configured. Set signIn.${name} in the options of createHandler, or, for "trommel serve", in its --sign-in file or the TROMMEL_SIGN_IN_* variables (docs/sign-in.md).`;
  return new TrommelError(Code.UNIMPLEMENTED, 'SIGN_IN_NOT_CONFIGURED', message);
}

export async function createResponder(engine: Engine, options: HandlerOptions): Promise<Responder> {
  const { basePath, failedSignIns, keyDays, log, limits, ...settings } = settingsOf(options);
  const { authenticate, signingKey, adminKey } = options;
  const authority = authenticate
    ? undefined
    : await Authority.open(engine, { signingKey, adminKey, failedSignIns, log });
  const identify = authority ? byToken(authority) : byHook(engine, authenticate!);
  const signIn: SignInRoutes | undefined =
    options.signIn &&
    (await (await import('../signin/index.js')).createSignIn(options.signIn, authority!));
  const explorer = options.explorer ? await import('./explorer-routes.js') : undefined;
  const find = createRouter({ engine, authority, basePath }, explorer?.ROUTES);
  const reach = reachOf(engine.kinds);
  const sweep = logSweeper(engine, settings.logRetentionDays, log);
  const admission = new Admission(limits);
  // Allows for the nesting of an object in a batch or an update, and for the deepest query.
  const depth = Math.max(engine.limits.objectDepth, 3 * engine.limits.referenceDepth) + 8;

  const checkUpdated = checkGrowth.bind(undefined, limits.maxBodyValues);

  function receive(
    { request, ticket }: Exchange,
    { bodyBytes = Infinity }: Endpoint,
    signal: AbortSignal,
  ): Promise<Buffer> {
    const own = typeof bodyBytes === 'string' ? limits[bodyBytes] : bodyBytes;
    const most = Math.min(own, limits.maxBodyBytes);
    const admit = (bytes: number): Promise<void> => ticket.admitBody(bytes, signal);
    return receiveBody(request, { most, stallSeconds: limits.stallSeconds, admit }, signal);
  }

  async function answer(
    exchange: Exchange,
    operation: Endpoint,
    { namespace, uuid }: Match,
    signal: AbortSignal,
  ): Promise<Reply> {
    const { request, path, query, remoteAddress, ticket, warnings } = exchange;
    const { writes, scans, strayBody } = operation;
    let identity = operation.open
      ? undefined
      : await identify(request, { remoteAddress }, namespace);
    if (identity) ticket.caller = `${identity.name}@${identity.source}`;
    const parameters = operation.parameters
      ? decodeQuery(query, operation.parameters, warnings)
      : {};
    const bytes =
      operation.body || strayBody ? await receive(exchange, operation, signal) : undefined;
    if (scans) await ticket.admitHeavy(signal);
    // A client can take minutes to send a body, and its rights may be revoked in that time.
    if (identity && authority && writes && bytes?.length) {
      identity = await identify(request, { remoteAddress }, namespace);
    }

    async function run(): Promise<ResponseBody> {
      const limit = writes && !scans ? 'maxBodyValues' : 'maxQueryValues';
      const shape = { depth, values: limits[limit], limit };
      const parse = strayBody ? parseStrayBody : parseBody;
      const body = bytes ? await parse(bytes, shape, new Pace(signal)) : {};
      const call = { path, uuid, query, remoteAddress, parameters, body, limits, warnings };
      if (operation.open) return operation.run(call);
      const { name, source, grants } = identity!;
      const caller = { name, source, reach: identity!.reach ?? reach(grants) };
      const read = { signal, borrow: true, lenient: true };
      const precondition = writes ? preconditionOf(request.headers.get('if-match')) : undefined;
      const { replyHeaders } = exchange;
      const context = {
        engine,
        identity: identity!,
        caller,
        namespace,
        signal,
        keyDays,
        read,
        precondition,
        checkUpdated,
        replyHeaders,
      };
      return operation.run(Object.assign(context, call));
    }

    // Nothing may refuse the response to a write that was stored.
    if (operation.open || (writes && scans)) return successReply(await run(), request);
    if (writes) return successReply(await ticket.write(signal, run), request);
    return ticket.read(signal, operation.single ?? false, async () =>
      successReply(await run(), request, signal, (size) => ticket.checkSize(size)),
    );
  }

  async function browserSignIn({ request, path, remoteAddress }: Exchange): Promise<Response> {
    const response = await signIn?.(request, { path, remoteAddress });
    if (response) return response;
    const method = path.slice(AUTH_PREFIX.length);
    throw SIGN_IN_METHODS.includes(method) ? notConfigured(method) : noRoute(path);
  }

  async function dispatch(exchange: Exchange): Promise<Reply | Response> {
    const { request, path, remoteAddress } = exchange;
    if (path.startsWith(AUTH_PREFIX) && path !== `${AUTH_PREFIX}api-key`) {
      return browserSignIn(exchange);
    }
    if (explorer?.asksForPage(request, path)) return explorer.pageFor(options);
    const match = find(path);
    const { methods } = match.route;
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    const operation = Object.hasOwn(methods, method) ? methods[method as HttpMethod] : undefined;
    if (!operation) {
      const open = Object.values(methods).some((other) => other?.open);
      if (!open) await identify(request, { remoteAddress }, match.namespace);
      throw unsupported(request.method, match);
    }
    return withDeadline(request, !operation.writes, (signal) =>
      answer(exchange, operation, match, signal),
    );
  }

  function failure(exchange: Exchange, thrown: unknown): Reply {
    const { code, reason } =
      thrown instanceof TrommelError ? thrown : { code: Code.INTERNAL, reason: 'INTERNAL' };
    const callers =
      thrown instanceof TrommelError &&
      (reason === SERVER_BUSY || ![500, 503].includes(statusOf(thrown)));
    // The message of the server's own fault may name its hosts, its files or another tenant's data.
    const error = callers
      ? thrown
      : new TrommelError(code, reason, "The request failed. See the server's log.");
    if (!callers) log({ event: 'error', error: thrown });
    const reply = errorReply(error);
    exchange.reason = reason;
    if (error.reason === TOO_MANY_FAILURES) {
      reply.headers['retry-after'] = String(authority?.failures.retryAfter(exchange.remoteAddress));
    }
    if (reason === SERVER_BUSY) reply.headers['retry-after'] = String(BUSY_RETRY_SECONDS);
    return reply;
  }

  sweep();
  return async (request, { remoteAddress }) => {
    const started = performance.now();
    const [whole, query] = splitUrl(request.url);
    const path = whole.slice(basePath.length).replace(/(?<=.)\/$/, '');
    const ticket = new Ticket(admission);
    const warnings = new Warnings();
    const exchange: Exchange = {
      request,
      path,
      query,
      remoteAddress,
      ticket,
      warnings,
      replyHeaders: {},
    };
    const reply = whole.startsWith(`${basePath}/`)
      ? await dispatch(exchange).catch((error: unknown) => failure(exchange, error))
      : failure(exchange, noRoute(whole));
    if (isReply(reply)) {
      if (reply.status === 200) Object.assign(reply.headers, exchange.replyHeaders);
      if (warnings.header) reply.headers['trommel-warning'] = warnings.header;
      ticket.keep(reply.bytes);
      reply.delivery = { stallSeconds: limits.stallSeconds, end: () => ticket.end() };
    }
    log({
      event: 'request',
      method: request.method,
      path: whole.slice(0, LOGGED_PATH_LENGTH),
      status: reply.status,
      ms: Math.round((performance.now() - started) * 10) / 10,
      caller: ticket.caller || undefined,
      remote_address: remoteAddress,
      reason: exchange.reason,
    });
    sweep();
    return reply;
  };
}
