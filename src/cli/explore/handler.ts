// The server of `trommel explore`: the page, and the API's routes for queries. Nothing here writes.
import { timingSafeEqual } from 'node:crypto';
import { Code, invalid, textOfError, TrommelError } from '../../errors.js';
import type { HeldFiles } from '../../files/held.js';
import { Pace } from '../../pace.js';
import type { QuerySpec } from '../../plan/request.js';
import { denied } from '../../server/auth/grants.js';
import { asksForPage, explorerPage } from '../../server/http/explorer-page.js';
import type { Loading, Source } from '../../server/http/explorer-source.js';
import type { Handler } from '../../server/http/handler.js';
import { parseBody, receiveBody } from '../../server/http/read-body.js';
import { errorReply, responseOf } from '../../server/http/reply.js';
import { noRoute } from '../../server/http/router.js';
import { SERVER_LIMITS } from '../../server/http/server-limits.js';
import { isObject, member } from '../../value/json.js';

/** Files or a store, ready for questions. */
export interface Explored {
  describe(signal: AbortSignal): Promise<Source>;
  queriesIn(namespace: string): Pick<HeldFiles, 'query' | 'explainQuery' | 'warnings'>;
}

const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;
const QUERY_ROUTE = /^\/v1\/namespaces\/([^/]+)\/queries(?:\/(explain|warnings))?$/;

const json = (body: object): Response =>
  new Response(JSON.stringify(body), {
    headers: {
      'content-type': 'application/json',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    },
  });

async function specIn(request: Request): Promise<QuerySpec> {
  const { maxBodyBytes: most, maxQueryValues: values, stallSeconds } = SERVER_LIMITS;
  const bytes = await receiveBody(
    request,
    { most, stallSeconds, admit: async () => {} },
    request.signal,
  );
  const shape = { depth: 100, values, limit: 'maxQueryValues' } as const;
  const { spec } = await parseBody(bytes, shape, new Pace(request.signal));
  const given = member(spec, 'query_spec');
  if (isObject(given)) return given as unknown as QuerySpec;
  const field = 'spec.query_spec';
  throw invalid('INVALID_PARAMETER', `${field} must be an object that names a kind.`, { field });
}

/** Every path starts with the secret. `data` gives the data, or how far it has been read. */
export function exploreHandler(secret: string, data: () => Explored | Loading): Handler {
  const wanted = Buffer.from(secret);

  function pathOf(request: Request): string {
    // A page on another site can point its own name at this machine, but cannot change the header.
    if (!LOOPBACK_HOST.test(request.headers.get('host') ?? ''))
      throw denied('The explorer answers only at 127.0.0.1 or localhost.');
    const [, first = '', ...rest] = new URL(request.url).pathname.replace(/\/$/, '').split('/');
    const given = Buffer.from(first);
    if (given.length === wanted.length && timingSafeEqual(given, wanted))
      return `/${rest.join('/')}`;
    throw denied('Open the whole address that "trommel explore" printed.');
  }

  async function answer(request: Request): Promise<Response> {
    const { method, signal } = request;
    const path = pathOf(request);
    if (asksForPage(request, path)) return explorerPage();
    const [, namespace, verb] = (method === 'POST' && QUERY_ROUTE.exec(path)) || [];
    if (namespace === undefined && (method !== 'GET' || path !== '/explorer/source'))
      throw noRoute(path, ' The explorer only reads: POST a query.');
    const explored = data();
    if (namespace === undefined)
      return json('loading' in explored ? explored : await explored.describe(signal));
    if ('loading' in explored)
      throw new TrommelError(Code.UNAVAILABLE, 'SERVER_BUSY', 'The files are still being read.');
    const [queries, query_spec] = [explored.queriesIn(namespace), await specIn(request)];
    if (verb === 'warnings') return json({ hints: await queries.warnings(query_spec, { signal }) });
    if (verb === 'explain') return json(await queries.explainQuery(query_spec, { signal }));
    return json({
      spec: { query_spec, query_response: await queries.query(query_spec, { signal }) },
    });
  }

  return (request) =>
    answer(request).catch((error: unknown) => {
      const known =
        error instanceof TrommelError
          ? error
          : new TrommelError(Code.INTERNAL, 'INTERNAL', textOfError(error));
      return responseOf(errorReply(known), request.method);
    });
}
