import { beforeAll, describe, expect, test } from 'vitest';
import {
  ADMIN,
  at,
  bodyOf,
  CONTEXT,
  EDITOR,
  keyBody,
  listing,
  names,
  queryOf,
  READER,
  SCANNER,
  startApi,
} from '../http/api.js';

const PUBLIC = [
  'PackageVersion',
  'PackageLicense',
  'Metric',
  'DependencyMetadata',
  'Finding',
  'Vuln',
  'Malware',
];
const WRITES = {
  [ADMIN]: () => true,
  [READER]: () => false,
  [EDITOR]: ({ kind }) => ['Policy', 'PolicyTemplate'].includes(kind),
  [SCANNER]: ({ kind, context }) => context || ['Project', 'Repository'].includes(kind),
};

let api;
beforeAll(async () => {
  api = await startApi();
});

/** Each route of a namespace. None finds anything to change, so only 403 tells of access. */
function routesIn(namespace) {
  const routes = [...api.engine.kinds].flatMap((kind) => {
    const path = at(namespace, kind.path);
    const requests = {
      list: ['GET', path],
      get: ['GET', `${path}/none`],
      create: ['POST', path, {}],
      update: ['PATCH', path, { object: { uuid: 'none' } }],
      delete: ['DELETE', `${path}/none`],
    };
    const reading = [
      ['POST', at(namespace, 'queries'), queryOf({ kind: kind.kind })],
      ['POST', at(namespace, 'queries/explain'), queryOf({ kind: kind.kind })],
    ];
    return [
      ...kind.operations.map((verb) => [kind, !['list', 'get'].includes(verb), requests[verb]]),
      ...reading.map((request) => [kind, false, request]),
    ];
  });
  const kind = (name) => api.engine.kinds.get(name);
  const batch = (notifications) => [
    'POST',
    at(namespace, 'batch/notifications'),
    { spec: { notifications } },
  ];
  return [
    ...routes,
    [kind('SavedQuery'), false, ['GET', at(namespace, 'saved-queries/none/evaluate')]],
    [kind('Notification'), true, batch([{}])],
    [kind('Notification'), true, batch([])],
  ];
}

async function expectAccess(caller, namespace, allowed) {
  const wrong = [];
  for (const [kind, writes, [method, path, body]] of routesIn(namespace)) {
    const { status } = await caller.send(method, path, { body });
    const expected = allowed(kind, writes) ? [200, 400, 404] : [403];
    if (!expected.includes(status)) wrong.push(`${method} ${path} (${kind.kind}): ${status}`);
  }
  expect(wrong).toEqual([]);
}

describe.each(Object.keys(WRITES))('%s, on every route of acme.web', (role) => {
  test.each([
    ['the same namespace', 'acme.web', false, true],
    ['the parent, propagating', 'acme', true, true],
    ['the parent alone', 'acme', false, false],
    ['a child', 'acme.web.ui', true, false],
    ['a sibling', 'acme.we', true, false],
    ['another tenant', 'other', true, false],
  ])('from %s', async (_, home, propagate, reaches) => {
    await expectAccess(await api.as(home, role, propagate), 'acme.web', (kind, writes) => {
      if (!reaches || !writes) return reaches;
      if (kind.kind === 'IdentityProvider') return role === ADMIN && home === 'acme';
      return kind.kind === 'APIKey' || WRITES[role](kind);
    });
  });
});

test('everyone reads the public kinds of oss, and nothing more', async () => {
  await expectAccess(
    await api.as('acme'),
    'oss',
    ({ kind }, writes) => !writes && PUBLIC.includes(kind),
  );
});

test('no route but the open ones answers without a token', async () => {
  const paths = [
    ['GET', '/v1/auth'],
    ['GET', '/v1/tenants'],
    ['PUT', at('oss', 'findings')],
  ];
  for (const [method, path, body] of [...routesIn('oss').map((route) => route[2]), ...paths]) {
    const { status, headers } = await api.send(method, path, { body });
    expect([path, status, headers.get('www-authenticate')]).toEqual([path, 401, 'Bearer']);
  }
});

test.each([
  [ADMIN, 'acme', 200],
  [ADMIN, 'acme.web', 403],
  [EDITOR, 'acme', 403],
])('%s of %s updating the tenant gets %i', async (role, home, status) => {
  const caller = await api.as(home, role);
  const [{ uuid }] = (await caller.get('/v1/tenants')).body.list.objects;
  expect((await caller.patch('/v1/tenants', { uuid, meta: { tags: [] } })).status).toBe(status);
});

describe('a key that does not propagate', () => {
  let narrow, wide;
  beforeAll(async () => {
    const row = (name, namespace) => ({
      uuid: name,
      meta: { name, parent_uuid: 'top' },
      context: CONTEXT,
      tenant_meta: { namespace },
    });
    await api.engine.load('Finding', [row('open', 'shop'), row('hidden', 'shop.secret')]);
    await api.engine.load('Project', [row('top', 'shop')]);
    [narrow, wide] = [await api.as('shop', ADMIN, false), await api.as('shop')];
  });
  const everything = { traverse: true };
  const joined = queryOf({
    kind: 'Project',
    list_parameters: everything,
    references: [{ query_spec: { kind: 'Finding' } }],
  });
  const explained = (filter, traverse) =>
    queryOf({ kind: 'Finding', list_parameters: { filter, traverse } });

  test.each([
    ['a list', (caller) => caller.get(at('shop', `findings${listing(everything)}`)), 'hidden'],
    [
      'the namespaces',
      (caller) => caller.get(at('shop', `namespaces${listing(everything)}`)),
      'secret',
    ],
    ['a reference', (caller) => caller.post(at('shop', 'queries'), joined), 'hidden'],
    [
      'a hint',
      (caller) => caller.post(at('shop', 'queries/explain'), explained('meta.name == hiden', true)),
      'hidden',
    ],
    [
      'the hint to traverse',
      (caller) => caller.post(at('shop', 'queries/explain'), explained('uuid == hidden')),
      'TRAVERSE',
    ],
    [
      "another's saved query",
      async (caller) => {
        const saved = await wide.post(at('shop', 'saved-queries'), {
          meta: { name: 's' },
          spec: { query: joined },
        });
        return caller.get(at('shop', `saved-queries/${saved.body.uuid}/evaluate`));
      },
      'hidden',
    ],
  ])('sees nothing of the children through %s', async (_, ask, word) => {
    expect((await ask(wide)).text).toContain(word);
    const { status, text } = await ask(narrow);
    expect(status).toBe(200);
    expect(text).not.toContain(word);
  });

  test('sees what an ancestor propagates, and cannot change it', async () => {
    const policy = (name, propagate) => ({
      ...bodyOf({ kind: 'Policy' }),
      meta: { name },
      propagate,
    });
    const { uuid } = (await wide.post(at('shop', 'policies'), policy('shared', true))).body;
    await wide.post(at('shop', 'policies'), policy('private', false));
    const child = await api.as('shop.secret');
    expect(names(await child.get(at('shop.secret', 'policies')))).toEqual(['shared']);
    expect((await child.delete(at('shop.secret', `policies/${uuid}`))).status).toBe(404);
  });

  test('cannot force the deletion of a child, which takes its keys along', async () => {
    const { uuid } = (await wide.post(at('shop', 'namespaces'), { meta: { name: 'old' } })).body;
    const inside = await api.withKey(
      (await wide.post(at('shop.old', 'api-keys'), keyBody([ADMIN]))).body.spec,
    );
    const path = at('shop', `namespaces/${uuid}?delete_parameters.force=true`);
    expect((await narrow.delete(path)).status).toBe(404);
    expect((await inside.get('/v1/auth')).status).toBe(200);
    expect((await wide.delete(path)).status).toBe(200);
    expect((await inside.get('/v1/auth')).status).toBe(401);
    expect((await api.signIn(inside.pair)).status).toBe(401);
    expect(names(await wide.get(at('shop', 'namespaces')))).toEqual(['secret']);
  });
});
