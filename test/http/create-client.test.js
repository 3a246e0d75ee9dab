import { createEngine, TrommelError } from 'trommel';
import { createClient } from 'trommel/client';
import { createHandler, httpStatusOf } from 'trommel/http';
import { describe, expect, test } from 'vitest';
import { refusal } from '../engine/support.js';

const kinds = [{ kind: 'Person', path: 'people' }, { kind: 'TodoItem' }];
const grants = [{ namespace: 'acme', roles: ['SYSTEM_ROLE_ADMIN'] }];
const authenticate = ({ headers }) =>
  headers.get('authorization') === 'Bearer good' ? { name: 'ada', source: 'test', grants } : null;
const APP = 'https://app.example.com';

const engine = await createEngine({ kinds, now: () => new Date('2025-01-01') });
const items = Array.from({ length: 1100 }, (_, n) => ({ uuid: `u${n}`, spec: { n, none: null } }));
await engine.load('TodoItem', items, { namespace: 'acme' });
const handler = await createHandler(engine, { authenticate, cors: { origins: [APP] } });
const clientWith = (options) =>
  createClient({
    url: 'http://localhost/',
    token: 'good',
    fetch: handler,
    kinds: [kinds[0]],
    ...options,
  }).namespace('acme');
const [local, remote] = [engine.namespace('acme'), clientWith()];

async function all(iterable) {
  const objects = [];
  for await (const object of iterable) objects.push(object);
  return objects;
}

describe('a client', () => {
  const same = { connect_to: 'uuid', query_spec: { kind: 'TodoItem', return_as: 'same' } };
  test.each([
    (acme) => acme.list('TodoItem', { filter: ['spec.n > 5', 'spec.n < 9'], total: true }),
    (acme) => acme.list('TodoItem', { page_size: 2, page_cursor: 'start' }),
    (acme) => acme.list('TodoItem', { group: { aggregation_paths: 'spec.none' } }),
    (acme) => acme.list('TodoItem', { summary: { measures: 'sum(spec.n)' } }),
    (acme) => acme.list('TodoItem', { count: true, cuont: 1 }, { lenient: true }),
    (acme) => acme.query({ kind: 'TodoItem', references: [same] }),
    (acme) => acme.get('TodoItem', 'u7', { mask: 'spec.n' }),
    (acme) => acme.explain('TodoItem', { filter: 'spec.m == 1' }),
    (acme) => acme.warnings({ kind: 'TodoItem', list_parameters: { filter: 'spec.m == 1' } }),
    (acme) => all(acme.iterate('TodoItem', { sort: { path: 'spec.n desc' }, mask: 'spec.n' })),
    (acme) => all(acme.iterate('TodoItem', { page_id: 'u10', select: 'spec.n' })),
  ])('answers as a handle does: %s', async (call) => {
    expect(await call(remote)).toEqual(await call(local));
  });

  test('iterates in pages of the size that it is given', async () => {
    let calls = 0;
    const counting = clientWith({ fetch: (request) => (calls++, handler(request)) });
    const objects = await all(
      counting.iterate('TodoItem', { filter: 'spec.n < 25', page_size: 10 }),
    );
    expect([objects.length, calls]).toEqual([25, 3]);
  });

  test.each([
    (acme) => acme.update('TodoItem', { uuid: 'u1' }, { signal: AbortSignal.abort() }),
    (acme) => acme.delete('TodoItem', 'u1', { signal: AbortSignal.abort() }),
    (acme) => acme.list('TodoItem', { filter: 'a = 1' }),
    (acme) => acme.list('TodoItem', { sort: { pth: 'a' } }),
    (acme) => acme.list('Todo'),
    (acme) => acme.query({ kind: 'TodoItem', references: [{ ...same, kep: 'matched' }] }),
    (acme) => all(acme.iterate('TodoItem', { count: true })),
    (acme) => acme.get('TodoItem', 'a/b'),
    (acme) => acme.get('TodoItem', ''),
    (acme) => acme.get('TodoItem', 'u1', { signal: AbortSignal.abort() }),
    (acme) => acme.create('Person', { meta: { tags: 1 } }),
    (acme) => acme.create('Person', { meta: { name: 'a' }, spec: { at: new Date() } }),
    (acme) => acme.update('TodoItem', { uuid: 'u1' }, { updatemask: 'spec' }),
    (acme) => acme.update('TodoItem', { uuid: 'u1' }, { if: ['spec.n > 0', 'spec.n > 1'] }),
    (acme) => acme.update('TodoItem', { uuid: 'u1' }, { if: '' }),
    (acme) => acme.delete('TodoItem', 'u1', { if: 'spec.n > 1' }),
    (acme) => acme.delete('TodoItem', 'u1', { if: '' }),
    (acme) => acme.delete('TodoItem', 'u1', { if: ['spec.n > 0', 'spec.n > 1'] }),
    (acme) => acme.delete('TodoItem', 'u1', { if: ['spec.n > 1', 'spec.n > 0'] }),
  ])('fails as a handle does: %s', async (call) => {
    const [theirs, ours] = [await refusal(call(remote)), await refusal(call(local))];
    expect(theirs).toBeInstanceOf(TrommelError);
    expect({ ...theirs, message: theirs.message }).toEqual({ ...ours, message: ours.message });
  });

  test('creates, updates and deletes', async () => {
    const { uuid } = await remote.create('Person', { meta: { name: 'a' }, spec: { x: 1, y: 1 } });
    const changed = await remote.update(
      'Person',
      { uuid, spec: { x: 2 } },
      { update_mask: 'spec.x' },
    );
    expect(changed).toEqual(await local.get('Person', uuid));
    expect(changed.spec).toEqual({ x: 2, y: 1 });
    expect(await remote.delete('Person', uuid, { if: 'spec.x == 2' })).toEqual({});
    expect(httpStatusOf(await refusal(remote.get('Person', uuid)))).toBe(404);
    expect(httpStatusOf(new Error())).toBe(500);
  });

  test.each([
    [{ token: async () => 'bad' }, { code: 16 }],
    [{ kinds: [] }, { reason: 'UNKNOWN_KIND' }],
    [{ fetch: () => Promise.reject(new Error('down')) }, { reason: 'UNREACHABLE' }],
    [{ fetch: async () => new Response('<html>') }, { reason: 'NOT_THE_API' }],
  ])('with %o fails as %j', async (options, expected) => {
    expect(await refusal(clientWith(options).get('Person', 'a'))).toMatchObject(expected);
  });
});

describe('cors', () => {
  const ask = (method, headers) =>
    handler(new Request('http://localhost/v1/namespaces/acme/people', { method, headers }));
  const allowed = (response) => response.headers.get('access-control-allow-origin');

  test.each([
    [APP, APP],
    [`${APP}.example.org`, null],
    ['null', null],
  ])('%s is answered with %s, in a failure too', async (origin, expected) => {
    const preflight = await ask('OPTIONS', { origin, 'access-control-request-method': 'PATCH' });
    const refused = await ask('GET', { origin });
    expect([preflight.status, refused.status]).toEqual([204, 401]);
    expect([allowed(preflight), allowed(refused)]).toEqual([expected, expected]);
    expect(refused.headers.get('vary')).toContain('Origin');
  });

  test.each([[APP], [[`${APP}/`]], [['app.example.com']], [undefined]])(
    'refuses %j',
    async (origins) => {
      expect((await refusal(createHandler(engine, { cors: { origins } }))).field).toBe(
        'cors.origins',
      );
    },
  );
});

test('/openapi.json says which objects are open, as generators of types need', async () => {
  const response = await handler(new Request('http://localhost/openapi.json'));
  const { schemas } = (await response.json()).components;
  const open = [
    schemas['api.Query'].properties.meta,
    schemas['new.Person'].properties.spec,
    schemas.Finding,
  ];
  expect(open.map((each) => each.additionalProperties)).toEqual([true, true, true]);
});
