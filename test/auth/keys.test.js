import { createHash } from 'node:crypto';
import { memory } from 'trommel/memory';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { BoundedMap } from '../../src/bounded-map.js';
import {
  ADMIN,
  at,
  bodyOf,
  DAY,
  EDITOR,
  keyBody,
  listing,
  READER,
  reasonOf,
  SCANNER,
  startApi,
} from '../http/api.js';

let api, admin;
beforeEach(async () => {
  api = await startApi({ failedSignIns: { limit: 3 } });
  admin = await api.as('acme');
});

const KEYS = at('acme', 'api-keys');
const works = async (caller) => (await caller.get('/v1/auth')).status === 200;
const specs = async (path) =>
  (await admin.get(at('acme', path))).body.list.objects.map(({ spec }) => spec);

async function issue(issuer, role, options) {
  const { body } = await issuer.post(KEYS, keyBody([role], options));
  return api.withKey({ ...body.spec, uuid: body.uuid });
}

describe('keys', () => {
  test('the server chooses the pair and the issuer, and shows the secret once', async () => {
    const body = keyBody([READER]);
    Object.assign(body.spec, { key: admin.pair.key, secret: 'mine', issuing_user: { uuid: 'x' } });
    const { spec, uuid } = (await admin.post(KEYS, body)).body;
    expect(spec.issuing_user.uuid).toBe(admin.pair.uuid);
    expect(spec.key).not.toBe(admin.pair.key);
    expect((await api.signIn({ ...spec, secret: 'mine' })).status).toBe(401);
    expect(await works(await api.withKey(spec))).toBe(true);

    const paths = [`api-keys/${uuid}`, 'api-keys', 'audit-logs', 'authentication-logs'];
    const seen = await Promise.all(
      paths.map(async (path) => (await admin.get(at('acme', path))).text),
    );
    const everything = seen.join() + JSON.stringify(api.logged);
    expect(everything).toContain(spec.key);
    for (const hidden of [
      spec.secret,
      createHash('sha256').update(spec.secret).digest('hex'),
      admin.token,
    ]) {
      expect(everything).not.toContain(hidden);
    }
    expect(await specs(`api-keys${listing({ filter: 'spec.secret exists' })}`)).toEqual([]);
  });

  test.each([
    [ADMIN, true, [ADMIN], true, 'acme.web', 200],
    [ADMIN, false, [ADMIN], false, 'acme', 200],
    [ADMIN, false, [READER], true, 'acme', 403],
    [ADMIN, false, [READER], false, 'acme.web', 403],
    [ADMIN, true, [READER], false, 'other', 403],
    [ADMIN, true, [READER], false, 'oss', 403],
    [READER, true, [READER], true, 'acme', 200],
    [READER, true, [ADMIN], false, 'acme', 403],
    [READER, true, [READER, SCANNER], false, 'acme', 403],
    [EDITOR, true, [READER, EDITOR], false, 'acme', 200],
    [EDITOR, true, [SCANNER], false, 'acme', 403],
    [SCANNER, true, [EDITOR], false, 'acme', 403],
    [ADMIN, true, [], false, 'acme', 400],
    [ADMIN, true, ['ADMIN'], false, 'acme', 400],
  ])(
    '%s (propagating: %s) granting %j (propagating: %s) on %s gets %i',
    async (role, wide, roles, propagate, namespace, status) => {
      const caller = await api.as('acme', role, wide);
      const count = async () =>
        (await api.engine.everywhere().list('APIKey', { count: true })).count_response.count;
      expect(
        (await caller.post(at(namespace, 'api-keys'), keyBody(roles, { propagate }))).status,
      ).toBe(status);
      expect(await count()).toBe(status === 200 ? 3 : 2);
    },
  );

  test('even an admin of oss grants nothing there', async () => {
    const curator = await api.as('oss');
    expect((await curator.post(at('oss', 'projects'), bodyOf({}))).status).toBe(200);
    expect((await curator.post(at('oss', 'api-keys'), keyBody([READER]))).status).toBe(403);
  });

  test("a non-admin's keys die with their issuer, and an admin's do not", async () => {
    const second = await issue(admin, ADMIN);
    const child = await issue(second, SCANNER);
    const grandchild = await issue(child, READER);
    const last = await issue(grandchild, READER);
    await admin.delete(`${KEYS}/${second.pair.uuid}`);
    expect(await Promise.all([second, child, last].map(works))).toEqual([false, true, true]);
    await admin.delete(`${KEYS}/${child.pair.uuid}`);
    expect(await Promise.all([child, grandchild, last].map(works))).toEqual([false, false, false]);
    expect((await api.signIn(last.pair)).status).toBe(401);
  });

  test('a key cannot outlast a non-admin issuer, and a token cannot outlast its key', async () => {
    const child = await issue(admin, READER, { days: 30 });
    const grandchild = await issue(child, READER, { days: 90 });
    api.clock.ms += 30 * DAY - 60_000;
    expect((await api.signIn(child.pair)).body.expiration_time).toBe('2026-03-31T12:00:00Z');
    const late = await api.withKey(grandchild.pair);
    api.clock.ms += 60_000;
    expect(await works(late)).toBe(false);
    expect((await api.signIn(child.pair)).status).toBe(401);
  });

  test('borrowed keys nest eight deep', async () => {
    let caller = await api.as('acme', READER);
    for (let depth = 0; depth < 8; depth++) caller = await issue(caller, READER);
    expect(reasonOf(await caller.post(KEYS, keyBody([READER])))).toEqual([
      400,
      'KEY_CHAIN_TOO_LONG',
    ]);
  });

  test("only an admin deletes another's key", async () => {
    const [reader, other] = [await issue(admin, READER), await issue(admin, READER)];
    const own = await issue(reader, READER);
    const deleting = async (caller, { pair }) =>
      (await caller.delete(`${KEYS}/${pair.uuid}`)).status;
    expect(await deleting(reader, admin)).toBe(403);
    expect(await deleting(other, own)).toBe(403);
    expect(await deleting(own, reader)).toBe(403);
    expect(await works(own)).toBe(true);
    expect(await deleting(reader, own)).toBe(200);
    expect(await deleting(other, other)).toBe(200);
  });

  test('an admin deletes no key that reaches further than they do', async () => {
    const [narrow, peer] = [await issue(admin, ADMIN), await issue(admin, ADMIN)];
    expect((await narrow.delete(`${KEYS}/${admin.pair.uuid}`)).status).toBe(403);
    expect((await narrow.delete(`${KEYS}/${peer.pair.uuid}`)).status).toBe(200);
    expect(await works(admin)).toBe(true);
  });

  test('a key that is deleted while its body is on the way writes nothing', async () => {
    const doomed = await issue(admin, ADMIN);
    async function* held() {
      yield Buffer.from(' ');
      expect((await admin.delete(`${KEYS}/${doomed.pair.uuid}`)).status).toBe(200);
      yield Buffer.from(JSON.stringify(keyBody([ADMIN])));
    }
    expect(reasonOf(await doomed.post(KEYS, held()))).toEqual([401, 'TOKEN_REVOKED']);
    expect(await specs('api-keys')).toHaveLength(1);
  });

  test('a loaded APIKey signs nobody in, and one deleted through the library is dead', async () => {
    const row = { ...keyBody([ADMIN]), spec: { key: 'k', secret: 's' } };
    await api.engine.load('APIKey', [row], { namespace: 'acme' });
    expect((await api.signIn(row.spec)).status).toBe(401);
    await api.engine.namespace('acme').delete('APIKey', admin.pair.uuid);
    expect(await works(admin)).toBe(false);
  });

  test('the range of expiries is an option', async () => {
    const brief = await (await startApi({ keyDays: { min: 1, max: 2 } })).as('acme');
    expect((await brief.post(KEYS, keyBody([READER], { days: 1 }))).status).toBe(200);
    expect((await brief.post(KEYS, keyBody([READER], { days: 30 }))).status).toBe(400);
  });
});

describe('failed sign-ins', () => {
  const wrong = () => ({ ...admin.pair, secret: 'wrong' });

  test('are limited by address, also when sent at once', async () => {
    const burst = await Promise.all(Array.from({ length: 10 }, () => api.signIn(wrong())));
    expect(burst.filter(({ status }) => status === 401)).toHaveLength(3);
    api.clock.ms += 15_000;
    const { status, body, headers } = await api.signIn(admin.pair);
    expect([status, body.code, headers.get('retry-after')]).toEqual([429, 8, '45']);
    expect((await api.signIn(admin.pair, '192.0.2.2')).status).toBe(200);
    expect(await works(admin)).toBe(true);
    api.clock.ms += 45_000;
    expect((await api.signIn(admin.pair)).status).toBe(200);
  });

  test.each([
    ['2001:db8:0:1::', '2001:DB8::1:a:b:c:d', 429],
    ['2001:db8:0:1::', '2001:db8:0:2::1', 200],
    ['fe80::', 'fe80::9%eth0', 429],
    ['::ffff:192.0.2.', '::ffff:192.0.2.9', 200],
  ])('from %s1, 2 and 3 leave %s with %i', async (prefix, address, status) => {
    for (const last of [1, 2, 3]) await api.signIn(wrong(), prefix + last);
    expect((await api.signIn(admin.pair, address)).status).toBe(status);
  });

  test('do not include successes', async () => {
    const burst = await Promise.all(Array.from({ length: 10 }, () => api.signIn(admin.pair)));
    expect(burst.map(({ status }) => status)).toEqual(Array(10).fill(200));
  });

  test('look the same for a known key and an unknown one', async () => {
    expect((await api.signIn(wrong())).text).toBe((await api.signIn({ key: '', secret: '' })).text);
  });

  test('the map that counts them forgets the oldest', () => {
    expect([...new BoundedMap(2).set('a', 1).set('b', 2).set('c', 3).keys()]).toEqual(['b', 'c']);
  });
});

describe('logs', () => {
  const common = () => ({ claims: [`api-key=${admin.pair.key}`], remote_address: '192.0.2.1' });

  test("an attempt goes to its key's namespace, or else to the server's log", async () => {
    await api.signIn({ ...admin.pair, secret: 'wrong' });
    await api.signIn({ key: admin.pair.secret, secret: admin.pair.key });
    const uri = '/v1/auth/api-key';
    expect(await specs('authentication-logs')).toEqual(
      [true, false].map((success) => ({ success, uri, ...common() })),
    );
    expect(api.logged.filter(({ event }) => event === 'sign_in')).toEqual([
      { event: 'sign_in', success: false, uri, ...common(), claims: [] },
    ]);
  });

  test('each write leaves an AuditLog, and a refused one none', async () => {
    const path = at('acme', 'projects');
    const { uuid } = (await admin.post(path, bodyOf({}))).body;
    await admin.patch(path, { uuid, meta: { tags: ['t'] } });
    await admin.patch(path, { uuid, meta: { tags: 1 } });
    await admin.delete(`${path}/${uuid}`);
    await admin.delete(`${path}/${uuid}`);
    expect(await specs('audit-logs')).toEqual(
      ['CREATE', 'UPDATE', 'DELETE'].map((name) => ({
        operation: `OPERATION_${name}`,
        message_kind: 'Project',
        message_uuid: uuid,
        ...common(),
      })),
    );
  });

  test('a write and its AuditLog are one commit', async () => {
    const storage = memory();
    const own = await (await startApi({}, { storage })).as('acme');
    const commit = vi.spyOn(storage, 'commit');
    await own.post(at('acme', 'projects'), bodyOf({}));
    expect(commit).toHaveBeenCalledOnce();
    const collections = commit.mock.calls[0][0].map(({ collection }) => collection);
    expect(collections).toEqual(expect.arrayContaining(['Project', 'AuditLog']));
  });

  test('old ones are deleted when a retention is set', async () => {
    api = await startApi({ logRetentionDays: 7 });
    const old = await api.as('acme');
    await old.post(at('acme', 'projects'), bodyOf({}));
    api.clock.ms += 8 * DAY;
    admin = await api.withKey(old.pair);
    await vi.waitFor(
      async () => expect(await specs('authentication-logs')).toHaveLength(1),
      10_000,
    );
    expect(await specs('audit-logs')).toEqual([]);
  });
});

test('a read-only caller brings no namespace into being with a key', async () => {
  const create = (caller, namespace) => caller.post(at(namespace, 'api-keys'), keyBody([READER]));
  const reader = await api.as('acme', READER);
  expect((await create(reader, 'acme.x.y')).status).toBe(403);
  expect(await specs('namespaces')).toEqual([]);
  expect((await create(await api.as('acme', SCANNER), 'acme.x.y')).status).toBe(200);
  expect((await create(reader, 'acme.x.y')).status).toBe(200);
  expect(reasonOf(await create(admin, `acme${'.x'.repeat(500)}`))).toEqual([400, 'LIMIT_EXCEEDED']);
});

describe('maxKeysPerCaller', () => {
  let reader;
  const make = (issuer, options) => issuer.post(KEYS, keyBody([READER], options));
  beforeEach(async () => {
    api = await startApi({ maxKeysPerCaller: 3 });
    reader = await api.as('acme', READER);
  });

  test('holds for racing requests, and for each caller alone', async () => {
    const made = await Promise.all(Array.from({ length: 12 }, () => make(reader)));
    expect(made.map(reasonOf).filter(([status]) => status !== 200)).toEqual(
      Array(9).fill([400, 'TOO_MANY_KEYS']),
    );
    expect((await reader.get(KEYS)).body.list.objects).toHaveLength(4);
    expect((await make(await api.as('acme', READER))).status).toBe(200);
  });

  test('counts the keys that those keys make', async () => {
    const grandchild = await issue(await issue(reader, READER), READER);
    expect((await make(grandchild)).status).toBe(200);
    expect([(await make(grandchild)).status, (await make(reader)).status]).toEqual([400, 400]);
  });

  test('does not count keys that are deleted or have expired', async () => {
    const [{ body }] = [await make(reader), await make(reader, { days: 30 }), await make(reader)];
    await reader.delete(`${KEYS}/${body.uuid}`);
    expect([(await make(reader)).status, (await make(reader)).status]).toEqual([200, 400]);
    api.clock.ms += 31 * DAY;
    reader = await api.withKey(reader.pair);
    const later = { days: 70 };
    expect([(await make(reader, later)).status, (await make(reader, later)).status]).toEqual([
      200, 400,
    ]);
  });
});
