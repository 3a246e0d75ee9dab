// createMany, upsert, updateMany and deleteMany over HTTP, and through the client.
import { createClient } from 'trommel/client';
import { expect, test } from 'vitest';
import { refusal } from '../engine/support.js';
import { at, keyBody, READER, reasonOf, startApi } from './api.js';

const kinds = [{ kind: 'Contact', unique: [['spec.email']] }];
const ON = { on: ['spec.email'] };
const contact = (email, more) => ({ meta: { name: email }, spec: { email, ...more } });

async function start(options) {
  const api = await startApi(options, { kinds });
  const admin = options?.authenticate ? api.withToken('any') : await api.as('acme');
  const client = createClient({ url: 'http://localhost', token: admin.token, fetch: api.handler });
  const local = api.engine.namespace('acme');
  const specs = async (kind, filter) =>
    (await local.list(kind, { filter })).list.objects.map(({ spec }) => spec);
  return { api, admin, local, remote: client.namespace('acme'), specs };
}

test('a client has every call of a handle', async () => {
  const { local, remote } = await start();
  expect(Object.keys(remote).sort()).toEqual(Object.keys(local).sort());
});

test('no kind of update grows an object past twice maxBodyValues', async () => {
  const { local, remote, specs } = await start({ maxBodyValues: 100 });
  const list = Array.from({ length: 80 }, (_, n) => n);
  const { uuid } = await remote.create('Contact', contact('a', { a: list }));
  const patch = (uuid, key) =>
    remote.update('Contact', { uuid, spec: { [key]: list } }, { update_mask: `spec.${key}` });
  await patch(uuid, 'b');
  for (const grow of [
    () => patch(uuid, 'c'),
    () => remote.updateMany('Contact', { filter: 'uuid exists', add: { 'spec.c': list } }),
  ]) {
    await expect(grow()).rejects.toThrow('maxBodyValues, times 2');
  }
  expect(await specs('Contact')).toEqual([{ email: 'a', a: list, b: list }]);

  await remote.upsert('Contact', { ...contact('a'), one: list }, ON);
  await remote.upsert('Contact', { ...contact('a'), two: list }, ON);
  await expect(remote.upsert('Contact', { ...contact('a'), three: list }, ON)).rejects.toThrow(
    'maxBodyValues, times 2',
  );

  const large = await local.create('Contact', contact('b', { a: [list, list, list] }));
  expect((await patch(large.uuid, 'b')).spec.b).toEqual(list);
});

test('each object that is written leaves an AuditLog', async () => {
  const { local, remote, specs } = await start();
  const [a, b] = await remote.createMany('Contact', [contact('a'), contact('b')]);
  expect(b).toEqual(await local.get('Contact', b.uuid));
  const c = await remote.upsert('Contact', contact('c'), ON);
  expect((await remote.upsert('Contact', contact('a', { n: 1 }), ON)).uuid).toBe(a.uuid);
  const filter = ['spec.email != a', 'spec.email != c'];
  expect(await remote.updateMany('Contact', { filter, add: { 'spec.l': [2] } })).toEqual({
    count: 1,
  });
  expect(await remote.deleteMany('Contact', { filter: 'spec.email == c' })).toEqual({ count: 1 });
  expect(await specs('Contact')).toEqual([
    { email: 'a', n: 1 },
    { email: 'b', l: [2] },
  ]);
  const logs = await specs('AuditLog');
  expect(logs.map(({ operation, message_uuid }) => [operation.slice(10), message_uuid])).toEqual([
    ...[a, b, c].map(({ uuid }) => ['CREATE', uuid]),
    ['UPDATE', a.uuid],
    ['UPDATE', b.uuid],
    ['DELETE', c.uuid],
  ]);
});

test.each([
  (acme) => acme.createMany('Contact', [contact('x'), contact('a')]),
  (acme) => acme.createMany('Contact', [contact('x'), { meta: {} }]),
  (acme) => acme.createMany('Contact', contact('x')),
  (acme) => acme.createMany('Contact', [contact('x')], { signal: AbortSignal.abort() }),
  (acme) => acme.upsert('Contact', contact('x'), { on: ['meta.name'] }),
  (acme) => acme.upsert('Contact', contact('x')),
  (acme) => acme.upsert('Contact', { meta: { name: 'x' }, spec: {} }, ON),
  (acme) => acme.updateMany('Contact', { set: { 'spec.n': 1 } }),
  (acme) => acme.updateMany('Contact', { filter: 'uuid exists', sett: { 'spec.n': 1 } }),
  (acme) => acme.updateMany('Contact', { filter: 'uuid exists', add: { 'spec.email': [1] } }),
  (acme) => acme.deleteMany('Contact', { filter: ' ' }),
  (acme) => acme.deleteMany('Contact', { filter: ['uuid exists', null] }),
  (acme) => acme.deleteMany('Contact', { filter: 'uuid exists', if: 'spec.n == 1' }),
])('fails as a handle does, and writes nothing: %s', async (call) => {
  const { local, remote, specs } = await start();
  await local.create('Contact', contact('a'));
  const [theirs, ours] = [await refusal(call(remote)), await refusal(call(local))];
  expect({ ...theirs, message: theirs.message }).toEqual({ ...ours, message: ours.message });
  expect([await specs('Contact'), await specs('AuditLog')]).toEqual([[{ email: 'a' }], []]);
});

test('a failure says how many objects were changed, and only those are logged', async () => {
  const { local, remote } = await start();
  const bodies = Array.from({ length: 300 }, (_, n) => contact(`c${n}`, { l: n < 299 ? [] : 1 }));
  await local.createMany('Contact', bodies);
  const request = { filter: 'uuid exists', add: { 'spec.l': [1] } };
  const { count } = await refusal(remote.updateMany('Contact', request));
  const counted = async (kind, filter) =>
    (await local.list(kind, { filter, count: true })).count_response.count;
  expect(count).toBeGreaterThan(0);
  expect(await counted('Contact', 'spec.l == 1 and spec.email != c299')).toBe(count);
  expect(await counted('AuditLog')).toBe(count);
});

test("the caller's rules hold", async () => {
  const reach = [{ namespace: 'acme', filter: 'spec.owner == ann', hide: ['spec.cost'] }];
  const authenticate = () => ({ name: 'ann', source: 'app', reach });
  const { local, remote, specs } = await start({ authenticate });
  await local.createMany(
    'Contact',
    ['ann', 'bob'].map((owner) => contact(owner, { owner, cost: 9 })),
  );
  const taken = remote.upsert('Contact', contact('bob', { owner: 'ann' }), ON);
  expect((await refusal(taken)).code).toBe(6);
  expect((await refusal(remote.createMany('Contact', [contact('x')]))).code).toBe(7);
  expect(await remote.deleteMany('Contact', { filter: 'spec.cost == 9' })).toEqual({ count: 0 });
  expect(await remote.deleteMany('Contact', { filter: 'uuid exists' })).toEqual({ count: 1 });
  expect(await specs('Contact')).toEqual([{ email: 'bob', owner: 'bob', cost: 9 }]);
});

test('kinds that carry rights, and logs, have none of these routes', async () => {
  const { api, admin } = await start();
  const all = { filter: 'uuid exists' };
  for (const path of ['api-keys', 'authorization-policies', 'identity-providers', 'audit-logs']) {
    expect((await admin.post(at('acme', `${path}:deleteMany`), all)).status).toBe(501);
  }
  const keys = { objects: [keyBody([READER])] };
  expect((await admin.post(at('acme', 'api-keys:createMany'), keys)).status).toBe(501);
  const reader = await api.as('acme', READER);
  expect((await reader.post(at('acme', 'contacts:deleteMany'), all)).status).toBe(403);
});

test('what would narrow a write is refused outside the body', async () => {
  const { admin, local, specs } = await start();
  await local.create('Contact', contact('a'));
  const [path, all] = [at('acme', 'contacts:deleteMany'), { filter: 'uuid exists' }];
  for (const sent of [
    admin.post(`${path}?list_parameters.filter=spec.n==1`, all),
    admin.post(path, all, { 'if-match': '"old"' }),
  ]) {
    expect(reasonOf(await sent)).toEqual([400, 'INVALID_PARAMETER']);
  }
  expect(await specs('Contact')).toHaveLength(1);
});

test('the limits on a batch and on paths hold', async () => {
  const { remote } = await start({ maxBatchSize: 1 });
  const set = Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`spec.p${n}`, n]));
  for (const call of [
    () => remote.createMany('Contact', [contact('a'), contact('b')]),
    () => remote.updateMany('Contact', { filter: 'uuid exists', set }),
  ]) {
    expect((await refusal(call())).reason).toBe('LIMIT_EXCEEDED');
  }
});
