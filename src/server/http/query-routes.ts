// Queries, their explanations and saved queries: all reads, in the path's namespace, as the caller.
import { invalid } from '../../errors.js';
import { AS_TEXT } from '../../json/json-text.js';
import type { Catalogue } from '../../kinds/kind.js';
import type { QuerySpec } from '../../plan/request.js';
import { isObject, member, type Json, type JsonObject } from '../../value/json.js';
import { fixedBody, listBody, nestedBody, objectBody, type ResponseBody } from './response-body.js';
import { knownMembers, QUERY_SPEC } from './parameter-names.js';
import { findListed } from './resource-routes.js';
import {
  handleOf,
  listSchema,
  NAMESPACE_PATH,
  objectSchema,
  schemaRef,
  type Call,
  type Endpoint,
  type Route,
} from './route.js';
import { vulnerabilityQuery } from './vulnerability-query.js';

/** The spec of a Query, which the engine then checks. `at` is the Query's path in the body. */
function specIn(
  { warnings }: Call,
  query: Json | undefined,
  at = '',
  key = 'query_spec',
): QuerySpec {
  const known = knownMembers(
    member(query, 'spec') ?? null,
    { [key]: QUERY_SPEC },
    `${at}spec`,
    warnings,
  );
  const spec = member(known, key);
  if (isObject(spec)) return spec as unknown as QuerySpec;
  const field = `${at}spec.${key}`;
  throw invalid('INVALID_PARAMETER', `${field} must be an object that names a kind.`, { field });
}

async function respond(
  call: Call,
  query: Json | undefined,
  at?: string,
  key?: string,
): Promise<ResponseBody> {
  const spec = specIn(call, query, at, key);
  const reads = handleOf(call);
  const read = { ...call.read, [AS_TEXT]: reads.query };
  const response = listBody(await reads.query(spec, read), spec);
  const echo = { ...(query as JsonObject), tenant_meta: { namespace: call.namespace } };
  return nestedBody(echo, ['spec', 'query_response'], response);
}

const query: Endpoint = {
  id: 'query',
  summary: 'Lists a kind, with the objects that each result refers to',
  body: schemaRef('api.Query'),
  response: schemaRef('api.Query'),
  run: async (call) => respond(call, call.body),
};

const optimizedQuery: Endpoint = {
  id: 'optimizedQuery',
  summary: 'The same as a query, with its spec at spec.query',
  body: schemaRef('api.OptimizedQuery'),
  response: schemaRef('api.OptimizedQuery'),
  run: async (call) => respond(call, call.body, '', 'query'),
};

const explain: Endpoint = {
  id: 'explainQuery',
  summary: "Gives a query's plan, what each condition matches, and hints",
  body: schemaRef('api.Query'),
  response: { type: 'object', additionalProperties: true },
  async run(call) {
    const spec = specIn(call, call.body);
    return objectBody(await handleOf(call).explainQuery(spec, call.read));
  },
};

const warnings: Endpoint = {
  id: 'queryWarnings',
  summary: "Gives the hints that are worth showing beside a query's answer",
  body: schemaRef('api.Query'),
  response: objectSchema({ hints: listSchema(explain.response) }, ['hints']),
  async run(call) {
    return fixedBody({ hints: await handleOf(call).warnings(specIn(call, call.body), call.read) });
  },
};

const evaluate: Endpoint = {
  id: 'evaluateSavedQuery',
  summary: 'Runs a saved query, and gives it with the response inside',
  response: schemaRef('SavedQuery'),
  async run(call) {
    const saved = await findListed(handleOf(call), 'SavedQuery', call.uuid, call);
    const responseBody = await respond(call, member(saved.spec, 'query'), 'spec.query.');
    return nestedBody(saved, ['spec', 'query'], responseBody);
  },
};

export function queryRoutes(kinds: Catalogue): Route[] {
  const route = (path: string, methods: Route['methods']): Route => ({
    path: `${NAMESPACE_PATH}/${path}`,
    tag: 'Query',
    methods,
  });
  const [saved, vuln] = [kinds.find('SavedQuery'), kinds.find('Vuln')];
  return [
    route('queries', { POST: query }),
    route('queries/explain', { POST: explain }),
    route('queries/warnings', { POST: warnings }),
    route('optimized-queries', { POST: optimizedQuery }),
    ...(vuln
      ? [route('queries/vulnerabilities', { POST: vulnerabilityQuery(vuln.listType) })]
      : []),
    ...(saved ? [route(`${saved.path}/{uuid}/evaluate`, { GET: evaluate })] : []),
  ];
}
