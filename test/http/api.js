// An API in this process, with a clock that tests move. No socket is involved.
import { createEngine } from 'trommel';
import { createHandler, createKey } from 'trommel/http';

export const DAY = 86_400_000;
export const START = Date.parse('2026-03-01T12:00:00Z');
export const [ADMIN, READER, EDITOR, SCANNER] = [
  'ADMIN',
  'READ_ONLY',
  'POLICY_EDITOR',
  'CODE_SCANNER',
].map((name) => `SYSTEM_ROLE_${name}`);
export const CONTEXT = { type: 'CONTEXT_TYPE_MAIN', id: 'default' };

export const at = (namespace, rest) => `/v1/namespaces/${namespace}/${rest}`;

export const listing = (parameters) =>
  `?${new URLSearchParams(Object.entries(parameters).map(([name, value]) => [`list_parameters.${name}`, value]))}`;

export const queryOf = (query_spec) => ({ spec: { query_spec } });

export const names = (response) => response.body.list.objects.map(({ meta }) => meta.name);

export const reasonOf = (response) => [response.status, response.body.details?.[0].reason];

export const keyBody = (roles, { days = 60, propagate = false } = {}) => ({
  meta: { name: 'key' },
  propagate,
  spec: { permissions: { roles }, expiration_time: new Date(START + days * DAY).toISOString() },
});

export const policyBody = (clause, roles, target_namespaces, more) => ({
  meta: { name: 'policy' },
  spec: { clause, permissions: { roles }, target_namespaces, ...more },
});

let serial = 0;

/** The least that creates an object of a kind. */
export function bodyOf({ kind, context }, namespace) {
  if (kind === 'APIKey') return keyBody([READER]);
  if (kind === 'AuthorizationPolicy') return policyBody(['a@example.com'], [READER], [namespace]);
  const spec = {
    Policy: { rule: 'r', query_statements: ['q'], resource_kinds: ['Finding'] },
    SavedQuery: { query: queryOf({ kind: 'Finding' }) },
    IdentityProvider: {},
  }[kind];
  return { meta: { name: `n${serial++}` }, spec: spec ?? {}, ...(context && { context: CONTEXT }) };
}

export async function startApi(options = {}, engineOptions = {}) {
  const clock = { ms: START };
  const engine = await createEngine({ now: () => new Date(clock.ms), ...engineOptions });
  const logged = [];
  const handler = await createHandler(engine, { log: (entry) => logged.push(entry), ...options });

  async function send(method, path, { token, body, headers, signal, from = '192.0.2.1' } = {}) {
    const plain = body?.constructor === Object || Array.isArray(body);
    const request = new Request(`http://localhost${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: plain ? JSON.stringify(body) : body,
      duplex: 'half',
      signal,
    });
    const response = await handler(request, { remoteAddress: from });
    const bytes = Buffer.from(await response.arrayBuffer());
    const text = response.headers.has('content-encoding') ? '' : bytes.toString();
    const { status } = response;
    return { status, headers: response.headers, bytes, text, body: text && JSON.parse(text) };
  }

  const withToken = (token) => ({
    token,
    send: (method, path, more) => send(method, path, { token, ...more }),
    get: (path, headers) => send('GET', path, { token, headers }),
    post: (path, body, headers) => send('POST', path, { token, body, headers }),
    patch: (path, object, request) => send('PATCH', path, { token, body: { object, request } }),
    delete: (path) => send('DELETE', path, { token }),
  });

  const signIn = ({ key, secret }, from) =>
    send('POST', '/v1/auth/api-key', { body: { key, secret }, from });

  async function withKey(pair) {
    const { status, body } = await signIn(pair);
    if (status !== 200) throw new Error(`The sign-in failed: ${body.message}`);
    return { ...withToken(body.token), pair };
  }

  const as = async (namespace, role = ADMIN, propagate = true) =>
    withKey(await createKey(engine, { namespace, roles: [role], propagate }));

  return { engine, handler, clock, logged, send, signIn, withToken, withKey, as };
}
