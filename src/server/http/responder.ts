// The life of a request: find its route, identify the caller, decode, run, encode, log.
import { Authority } from '../auth/authority.js';
import { TOO_MANY_FAILURES } from '../auth/failures.js';
import { reachOf } from '../auth/grants.js';
import { logSweeper } from '../auth/logs.js';
import type { SignInRoutes } from '../auth/sign-in-host.js';
import type { Engine } from '../../engine/api.js';
import { Code, TrommelError } from '../../errors.js';
import { shown } from '../../wording.js';
import type { ResponseBody } from './response-body.js';
import { withDeadline } from './deadline.js';
import { statusOf } from './error-body.js';
import { byHook, byToken } from './identify.js';
import { settingsOf, type Connection, type HandlerOptions } from './options.js';
import { decodeQuery } from './query-string.js';
import { readBody } from './read-body.js';
import { errorReply, successReply, type Reply } from './reply.js';
import { SIGN_IN_METHODS, type HttpMethod, type OpenCall, type Endpoint } from './route.js';
import { createRouter, noRoute, type Match } from './router.js';

export type Responder = (request: Request, connection: Connection) => Promise<Reply | Response>;

const AUTH_PREFIX = '/v1/auth/';
const LOGGED_PATH_LENGTH = 300;

/** One request, and what has been learnt of it for the log. */
interface Exchange {
  readonly request: Request;
  readonly path: string;
  readonly query: string;
  readonly remoteAddress: string | undefined;
  caller?: string;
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
  const { basePath, failedSignIns, keyDays, log, ...settings } = settingsOf(options);
  const { authenticate, signingKey, adminKey } = options;
  const authority = authenticate
    ? undefined
    : await Authority.open(engine, { signingKey, adminKey, failedSignIns, log });
  const identify = authority ? byToken(authority) : byHook(authenticate!);
  const signIn: SignInRoutes | undefined =
    options.signIn &&
    (await (await import('../signin/index.js')).createSignIn(options.signIn, authority!));
  const find = createRouter({ engine, authority, basePath });
  const reach = reachOf(engine.kinds);
  const sweep = logSweeper(engine, settings.logRetentionDays, log);
  // Allows for the nesting of an object in a batch or an update, and for the deepest query.
  const depth = Math.max(engine.limits.objectDepth, 3 * engine.limits.referenceDepth) + 8;

  async function run(
    exchange: Exchange,
    operation: Endpoint,
    { namespace, uuid }: Match,
    signal: AbortSignal,
  ): Promise<ResponseBody> {
    const { request, path, query, remoteAddress } = exchange;
    const decode = (): OpenCall => ({
      path,
      uuid,
      remoteAddress,
      parameters: operation.parameters ? decodeQuery(query, operation.parameters) : {},
      body: (bytes = settings.maxBodyBytes) => readBody(request, { bytes, depth }, signal),
    });
    if (operation.open) return operation.run(decode());
    let identity = await identify(request, { remoteAddress }, namespace);
    exchange.caller = `${identity.name}@${identity.source}`;
    const call = decode();
    if (authority && operation.writes && operation.body) {
      // A client can take minutes to send a body, and its rights may be revoked in that time.
      const body = await call.body();
      call.body = () => Promise.resolve(body);
      identity = await identify(request, { remoteAddress }, namespace);
    }
    const { name, source, grants } = identity;
    const caller = { name, source, reach: reach(grants) };
    const read = { signal, borrow: true, lenient: true };
    return operation.run({
      ...call,
      engine,
      identity,
      caller,
      namespace,
      signal,
      keyDays,
      read,
    });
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
    const match = find(path);
    const { methods } = match.route;
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    const operation = Object.hasOwn(methods, method) ? methods[method as HttpMethod] : undefined;
    if (!operation) {
      const open = Object.values(methods).some((other) => other?.open);
      if (!open) await identify(request, { remoteAddress }, match.namespace);
      throw unsupported(request.method, match);
    }
    return withDeadline(request, !operation.writes, async (signal) => {
      const responseBody = await run(exchange, operation, match, signal);
      return successReply(responseBody, request, operation.writes ? undefined : signal);
    });
  }

  function failure(exchange: Exchange, thrown: unknown): Reply {
    const { code, reason } =
      thrown instanceof TrommelError ? thrown : { code: Code.INTERNAL, reason: 'INTERNAL' };
    const callers = thrown instanceof TrommelError && ![500, 503].includes(statusOf(thrown));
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
    return reply;
  }

  sweep();
  return async (request, { remoteAddress }) => {
    const started = performance.now();
    const [whole, query] = splitUrl(request.url);
    const path = whole.slice(basePath.length).replace(/(?<=.)\/$/, '');
    const exchange: Exchange = { request, path, query, remoteAddress };
    const reply = whole.startsWith(`${basePath}/`)
      ? await dispatch(exchange).catch((error: unknown) => failure(exchange, error))
      : failure(exchange, noRoute(whole));
    log({
      event: 'request',
      method: request.method,
      path: whole.slice(0, LOGGED_PATH_LENGTH),
      status: reply.status,
      ms: Math.round((performance.now() - started) * 10) / 10,
      caller: exchange.caller,
      remote_address: remoteAddress,
      reason: exchange.reason,
    });
    sweep();
    return reply;
  };
}
