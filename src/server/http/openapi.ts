// The OpenAPI 3.1 document, made from the route table and the schemas that validate writes.
import { ROLES } from '../auth/grants.js';
import type { Catalogue } from '../../kinds/kind.js';
import { DATA } from '../../kinds/nulls.js';
import type { Parameter } from '../../plan/parameter.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { VERSION } from '../../version.js';
import { DELETE_PARAMETERS, GET_PARAMETERS, LIST_PARAMETERS } from './query-string.js';
import {
  listSchema,
  objectSchema,
  schemaRef,
  SIGN_IN_METHODS,
  type Endpoint,
  type Route,
  type Services,
} from './route.js';

const text = { type: 'string' };
const flag = { type: 'boolean' };
const integer = { type: 'integer' };
const time = { type: 'string', format: 'date-time' };
/** Generators of types take an object that does not say so to be closed. */
const OPEN = { additionalProperties: true };
const anyObject = { type: 'object', ...OPEN };
const mapOf = (values: JsonObject): JsonObject => ({ ...anyObject, additionalProperties: values });
const orNull = (schema: { type: string }): JsonObject => ({
  ...schema,
  type: [schema.type, 'null'],
});
const json = (schema: JsonObject): JsonObject => ({ 'application/json': { schema } });
const counted = objectSchema({ count: integer }, ['count']);
const roles = listSchema({ enum: [...ROLES] });

const schemaOfParameter = ({ type, choices }: Parameter): JsonObject => ({
  type: type === 'boolean' || type === 'integer' ? type : 'string',
  ...(type === 'integer' && { format: 'int32', minimum: 0 }),
  ...(choices && { enum: [...choices] }),
});

/** The list parameters as a Query body nests them. */
function nestedParameters(): JsonObject {
  const root = objectSchema({});
  for (const parameter of LIST_PARAMETERS.values()) {
    const { path, orList, description } = parameter;
    let members = root.properties as Record<string, JsonObject>;
    for (const name of path.slice(0, -1)) {
      members = (members[name] ??= objectSchema({})).properties as typeof members;
    }
    const one = schemaOfParameter(parameter);
    members[path.at(-1)!] = { ...(orList ? { anyOf: [one, listSchema(one)] } : one), description };
  }
  return root;
}

function listResponse(item: JsonObject): JsonObject {
  const response = objectSchema({
    next_page_token: orNull(integer),
    next_page_id: orNull(text),
    next_page_cursor: text,
  });
  return objectSchema({
    '@type': text,
    list: objectSchema({ objects: listSchema(item), response }, ['objects', 'response']),
    count_response: counted,
    group_response: objectSchema({ groups: mapOf(schemaRef('api.Group')) }, ['groups']),
    summary_response: objectSchema({ rows: listSchema(mapOf({})) }, ['rows']),
  });
}

const queryWithSpecAt = (key: string): JsonObject =>
  objectSchema(
    {
      meta: anyObject,
      tenant_meta: objectSchema({ namespace: text }),
      spec: objectSchema(
        {
          [key]: schemaRef('api.QuerySpec'),
          query_response: { ...listResponse(anyObject), readOnly: true },
        },
        [key],
      ),
    },
    ['spec'],
  );

/** Their names hold a dot, so that no kind's can clash with them. */
const API_SCHEMAS: JsonObject = {
  'api.Error': objectSchema(
    {
      code: integer,
      message: text,
      details: listSchema({ ...objectSchema({ '@type': text }, ['@type']), ...OPEN }),
    },
    ['code', 'message', 'details'],
  ),
  'api.UpdateRequest': objectSchema({
    update_mask: orNull(text),
    force: orNull(flag),
    if: { anyOf: [text, listSchema(text)] },
  }),
  'api.Group': objectSchema(
    {
      aggregation_count: counted,
      aggregation_uuids: listSchema(text),
      aggregation_value: objectSchema({ value: { type: 'number' } }),
      unique_counts: mapOf(counted),
      unique_values: mapOf({ type: 'array' }),
    },
    ['aggregation_count'],
  ),
  'api.QuerySpec': objectSchema(
    {
      kind: text,
      list_parameters: nestedParameters(),
      return_as: text,
      references: listSchema(schemaRef('api.Reference')),
    },
    ['kind'],
  ),
  'api.Reference': objectSchema(
    {
      connect_from: text,
      connect_to: text,
      keep: { enum: ['matched', 'unmatched'] },
      query_spec: schemaRef('api.QuerySpec'),
    },
    ['query_spec'],
  ),
  'api.Query': queryWithSpecAt('query_spec'),
  'api.OptimizedQuery': queryWithSpecAt('query'),
  'api.Token': objectSchema({ token: text, expirationTime: time, expiration_time: time }, [
    'token',
  ]),
  'api.Caller': objectSchema({
    authentication_source: text,
    expiration_time: orNull(time),
    user: objectSchema({
      uuid: text,
      meta: objectSchema({ name: text }),
      spec: objectSchema({ email: text }),
    }),
    tenants: listSchema(objectSchema({ name: text })),
    namespaces: listSchema(text),
    permissions: objectSchema({
      roles,
      grants: listSchema(objectSchema({ namespace: text, roles, propagate: flag })),
    }),
  }),
};

/** Keywords whose members are named by the schema's author. */
const BY_NAME = new Set([
  'properties',
  'patternProperties',
  'dependentSchemas',
  '$defs',
  'definitions',
]);

/** A kind's schema as the component `name`. With `partial`, no field is required. */
function component(schema: Json, name: string, partial: boolean): Json {
  const inner = (value: Json): Json => component(value, name, partial);
  if (!isObject(schema)) return Array.isArray(schema) ? schema.map(inner) : schema;
  const keywords = Object.entries(schema).flatMap(([keyword, value]): [string, Json][] => {
    if (keyword === '$schema' || keyword === '$id' || (partial && keyword === 'required'))
      return [];
    if (keyword === '$ref' && typeof value === 'string') {
      return [[keyword, value.replace(/^#/, `#/components/schemas/${name}`)]];
    }
    if (!BY_NAME.has(keyword)) return [[keyword, DATA.has(keyword) ? value : inner(value)]];
    const members = Object.entries(value as JsonObject).map(([key, item]) => [key, inner(item)]);
    return [[keyword, Object.fromEntries(members) as JsonObject]];
  });
  const open = [schema.type].flat().includes('object') && !('unevaluatedProperties' in schema);
  return { ...(open && OPEN), ...Object.fromEntries(keywords) };
}

/** A response may be masked and an update names few fields, so only a new object needs them all. */
function kindSchemas(kinds: Catalogue): [string, Json][] {
  return [...kinds].flatMap(({ kind, listType }) => [
    [kind, component(kinds.schemaOf(kind), kind, true)],
    [`new.${kind}`, component(kinds.schemaOf(kind), `new.${kind}`, false)],
    [listType, listResponse(schemaRef(kind))],
  ]);
}

function sharedParameters(): JsonObject {
  const inQuery = [...LIST_PARAMETERS, ...GET_PARAMETERS, ...DELETE_PARAMETERS].map(
    ([name, parameter]) => ({
      name,
      in: 'query',
      description: parameter.description,
      schema: schemaOfParameter(parameter),
    }),
  );
  const all = [
    ...inQuery,
    ...['namespace', 'uuid'].map((name) => ({ name, in: 'path', required: true, schema: text })),
    {
      name: 'Request-Timeout',
      in: 'header',
      description: 'Seconds after which the work is given up.',
      schema: { type: 'number', minimum: 0 },
    },
  ];
  return Object.fromEntries(all.map((parameter) => [parameter.name, parameter]));
}

const parameterRef = (name: string): JsonObject => ({ $ref: `#/components/parameters/${name}` });
const FAILURE = { $ref: '#/components/responses/Error' };

function operationOf(operation: Endpoint, tag: string): JsonObject {
  const { id, summary, parameters, body, response, open } = operation;
  return {
    operationId: id,
    summary,
    tags: [tag],
    parameters: [...(parameters?.keys() ?? []), 'Request-Timeout'].map(parameterRef),
    ...(body && { requestBody: { required: true, content: json(body) } }),
    responses: { 200: { description: 'Success', content: json(response) }, default: FAILURE },
    ...(open && { security: [] }),
  };
}

function pathOf({ path, tag, methods }: Route): [string, JsonObject] {
  const segments = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => parameterRef(name!));
  const item: JsonObject = { parameters: segments };
  for (const [method, operation] of Object.entries(methods)) {
    if (operation) item[method.toLowerCase()] = operationOf(operation, tag);
  }
  return [path, item];
}

function signInPath(method: string): [string, JsonObject] {
  const needed = { login: 'email', sso: 'tenant' }[method];
  const get: JsonObject = {
    operationId: `signIn_${method}`,
    summary: 'Starts a sign-in in a browser, which ends on a page that shows the token',
    tags: ['Authentication'],
    security: [],
    parameters: [
      { name: 'redirect', in: 'query', schema: { enum: ['headless'] } },
      ...(needed ? [{ name: needed, in: 'query', required: true, schema: text }] : []),
    ],
    responses: {
      [method === 'login' ? 200 : '3XX']: { description: 'The next step of the sign-in' },
      default: FAILURE,
    },
  };
  return [`/v1/auth/${method}`, { get }];
}

export function openApiOf({ engine, basePath }: Services, routes: readonly Route[]): JsonObject {
  return {
    openapi: '3.1.0',
    info: { title: 'Trommel', version: VERSION },
    // Relative to this document, which holds under any prefix that a host has stripped.
    servers: [{ url: basePath || '.' }],
    security: [{ bearer: [] }],
    paths: Object.fromEntries([...routes.map(pathOf), ...SIGN_IN_METHODS.map(signInPath)]),
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' } },
      parameters: sharedParameters(),
      responses: { Error: { description: 'A failure', content: json(schemaRef('api.Error')) } },
      schemas: { ...API_SCHEMAS, ...Object.fromEntries(kindSchemas(engine.kinds)) },
    },
  };
}
