// Signing in with a key, asking who one is, and what a server says of itself.
import { tenantsOf } from '../auth/grants.js';
import { userOf } from '../auth/issue-key.js';
import { Code, invalid, TrommelError } from '../../errors.js';
import { COMMIT, VERSION } from '../../version.js';
import { fixedBody, objectBody, type ResponseBody } from './response-body.js';
import {
  objectSchema,
  schemaRef,
  type Call,
  type OpenCall,
  type Endpoint,
  type Route,
  type Services,
} from './route.js';

/** This body needs no authentication, so its size limit is small. */
const SIGN_IN_BYTES = 16 * 1024;

async function signIn({ authority }: Services, call: OpenCall): Promise<ResponseBody> {
  if (!authority) {
    const message = 'This server checks callers in its own way, and issues no tokens.';
    throw new TrommelError(Code.UNIMPLEMENTED, 'KEYS_NOT_USED', message);
  }
  const { key, secret } = call.body;
  if (typeof key !== 'string' || typeof secret !== 'string') {
    const field = typeof key === 'string' ? 'secret' : 'key';
    throw invalid('INVALID_BODY', `The body needs "${field}", as text.`, { field });
  }
  const from = { uri: call.path, remoteAddress: call.remoteAddress };
  const { token, expires } = await authority.signInWithKey({ key, secret }, from);
  const time = expires.toISOString().replace('.000', '');
  // Clients read one spelling or the other.
  return fixedBody({ token, expirationTime: time, expiration_time: time });
}

function whoIs({ identity }: Call): ResponseBody {
  const { grants, expires, authenticationSource } = identity;
  return objectBody({
    authentication_source: authenticationSource,
    expiration_time: expires ? new Date(expires).toISOString().replace('.000', '') : null,
    user: userOf(identity),
    tenants: tenantsOf(grants).map((name) => ({ name })),
    namespaces: [...new Set(grants.map(({ namespace }) => namespace))],
    permissions: {
      roles: [...new Set(grants.flatMap(({ roles }) => roles))],
      grants: grants.map(({ namespace, roles, propagate = false }) => ({
        namespace,
        roles,
        propagate,
      })),
    },
  });
}

function authRoutes(services: Services): Route[] {
  const text = { type: 'string' };
  const POST: Endpoint = {
    id: 'signInWithKey',
    summary: 'Gives a token for an API key and its secret',
    open: true,
    writes: true,
    bodyBytes: SIGN_IN_BYTES,
    body: objectSchema({ key: text, secret: text }, ['key', 'secret']),
    response: schemaRef('api.Token'),
    run: (call) => signIn(services, call),
  };
  const GET: Endpoint = {
    id: 'getCaller',
    summary: 'Says who the caller is and what they hold',
    response: schemaRef('api.Caller'),
    single: true,
    run: whoIs,
  };
  return [
    { path: '/v1/auth/api-key', tag: 'Authentication', methods: { POST } },
    { path: '/v1/auth', tag: 'Authentication', methods: { GET } },
  ];
}

/** `allRoutes` is called only when the OpenAPI document is first asked for. */
export function serviceRoutes(services: Services, allRoutes: () => readonly Route[]): Route[] {
  const document = (
    path: string,
    id: string,
    summary: string,
    get: () => object | Promise<object>,
  ): Route => {
    const run = async (): Promise<ResponseBody> => fixedBody(await get());
    const GET = {
      id,
      summary,
      open: true,
      response: { type: 'object', additionalProperties: true },
      run,
    } as const;
    return { path, tag: 'Service', methods: { GET } };
  };
  let openApi: object | undefined;
  return [
    ...authRoutes(services),
    document('/meta/version', 'getVersion', "The server's version", () => ({
      Service: { Version: `v${VERSION}`, SHA: COMMIT },
      ClientVersion: `v${VERSION}`,
      ClientChecksums: {},
    })),
    document('/healthz', 'getHealth', 'Whether the server is up', () => ({ status: 'ok' })),
    document('/.well-known/jwks.json', 'getTokenKeys', 'The keys that sign tokens', () => {
      return services.authority?.jwks() ?? { keys: [] };
    }),
    document('/openapi.json', 'getOpenApi', 'This document', async () => {
      const { openApiOf } = await import('./openapi.js');
      return (openApi ??= openApiOf(services, allRoutes()));
    }),
  ];
}
