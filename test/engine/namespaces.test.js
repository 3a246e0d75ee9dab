import { describe, expect, test } from 'vitest';
import {
  all,
  body,
  contents,
  hooked,
  namespaceNames,
  refusal,
  row,
  setUp,
  uuidsOf,
  wrongFields,
} from './support.js';

const recordOf = async (engine, name) =>
  (await all(engine.everywhere(), 'Namespace', { filter: `spec.full_name == ${name}` }))[0];

test.each(['', 'a.', '.a', 'a..b', 'a b', 'é', 'a/b', 'a\n', 7, undefined])(
  '%j is no name',
  async (name) => {
    const { engine } = await setUp();
    expect(() => engine.namespace(name)).toThrow('is not a namespace');
  },
);

describe('records', () => {
  test('a write makes those of its namespace and its ancestors; a read makes none', async () => {
    const { engine } = await setUp();
    expect(await all(engine.namespace('unwritten.a'), 'Project')).toEqual([]);
    await engine.namespace('a.b.c').create('Project', body());
    await engine.load('Finding', [row('1', 'a.b.d'), row('2', 'z')]);
    await engine.transaction(({ system }) => system.ensureNamespace('y.x'));
    expect(await namespaceNames(engine)).toEqual(['a', 'a.b', 'a.b.c', 'a.b.d', 'y', 'y.x', 'z']);
    expect(await all(engine.namespace('a'), 'Tenant')).toMatchObject([{ meta: { name: 'a' } }]);
    expect(await all(engine.namespace('a'), 'Namespace')).toMatchObject([{ meta: { name: 'b' } }]);
  });

  test('a created Namespace is kept in its parent, once', async () => {
    const { engine } = await setUp();
    const parent = engine.namespace('a.b');
    expect(await parent.create('Namespace', body('c', { full_name: 'z', more: 1 }))).toMatchObject({
      tenant_meta: { namespace: 'a.b' },
      spec: { full_name: 'a.b.c', more: 1 },
    });
    expect(await refusal(parent.create('Namespace', body('c')))).toMatchObject({ code: 6 });
    const implied = engine.namespace('a').create('Namespace', body('b'));
    expect(await refusal(implied)).toMatchObject({ code: 6 });
    for (const name of ['d.e', 'd e', 'd'.repeat(1021)]) {
      expect(await wrongFields(parent.create('Namespace', body(name)))).toEqual(['meta.name']);
    }
    await parent.create('Namespace', body('d'.repeat(1020)));
  });

  test('can be changed, but not renamed', async () => {
    const { acme } = await setUp();
    const { uuid } = await acme.create('Namespace', body('web'));
    const [tenant] = await all(acme, 'Tenant');
    const change = { uuid, meta: { name: 'web', tags: ['t'] }, spec: { owner: 'x' } };
    expect((await acme.update('Namespace', change)).spec).toEqual({
      owner: 'x',
      full_name: 'acme.web',
    });
    for (const [kind, object, update_mask] of [
      ['Namespace', { uuid, meta: { name: 'app' } }],
      ['Namespace', { uuid, spec: { full_name: 'acme.app' } }],
      ['Namespace', { uuid }, 'spec.full_name'],
      ['Tenant', { uuid: tenant.uuid, meta: { name: 'other' } }],
    ]) {
      const renaming = acme.update(kind, object, { update_mask, force: true });
      expect(await refusal(renaming)).toMatchObject({ code: 3 });
    }
  });
});

describe("an export's own records", () => {
  const record = (uuid, home, name) =>
    row(uuid, home, { meta: { name }, spec: { full_name: `${home}.${name}` } });
  const parts = {
    Tenant: [{ uuid: 't', meta: { name: 'a' } }],
    Namespace: [record('c', 'a.b', 'c'), record('b', 'a', 'b')],
    Finding: [row('f', 'a.b.c')],
  };

  test.each([
    'Tenant Namespace Finding',
    'Finding Namespace Tenant',
    'Namespace Finding Tenant Namespace Tenant',
  ])('win, loaded in the order %s', async (order) => {
    const { engine } = await setUp();
    for (const kind of order.split(' ')) await engine.load(kind, parts[kind]);
    expect(await all(engine.everywhere(), 'Namespace')).toEqual(parts.Namespace.toReversed());
    expect(uuidsOf(await all(engine.everywhere(), 'Tenant'))).toEqual(['t']);
    await engine.namespace('a').delete('Namespace', 'b', { force: true });
    expect(await namespaceNames(engine)).toEqual(['a']);
  });

  test('a masked one stands for its namespace', async () => {
    const { engine } = await setUp();
    await engine.load('Finding', [row('f', 'a.b')]);
    await engine.load('Namespace', [row('b', 'a', { meta: { name: 'b' } })]);
    expect(uuidsOf(await all(engine.everywhere(), 'Namespace'))).toEqual(['b']);
  });

  test('a namespace whose record is replaced by another’s gets a new one', async () => {
    const { engine } = await setUp();
    await engine.load('Namespace', [record('n', 'a', 'old')]);
    await engine.load('Namespace', [record('n', 'a', 'new')]);
    expect(await namespaceNames(engine)).toEqual(['a', 'a.new', 'a.old']);
  });

  test('one that names a namespace outside its own stands for nothing', async () => {
    const { engine, acme } = await setUp();
    await engine.load('Finding', [row('f', 'other.web')]);
    await engine.load('Namespace', [row('n', 'acme', { spec: { full_name: 'other.web' } })]);
    await acme.delete('Namespace', 'n', { force: true });
    expect(uuidsOf(await all(engine.everywhere(), 'Finding'))).toEqual(['f']);
  });
});

describe('delete', () => {
  test.each([
    ['an object', 'acme.web', 'Project'],
    ['a child', 'acme.web', 'Namespace'],
  ])('is refused while the namespace holds %s', async (_, name, kind) => {
    const { engine, acme, storage } = await setUp();
    const held = await engine.namespace(name).create(kind, body());
    const { uuid } = await recordOf(engine, name);
    const before = contents(storage);
    expect(await refusal(acme.delete('Namespace', uuid))).toMatchObject({ code: 9 });
    expect(contents(storage)).toEqual(before);
    await engine.namespace(name).delete(kind, held.uuid);
    await acme.delete('Namespace', uuid);
    expect(await namespaceNames(engine)).toEqual(['acme']);
  });

  test('with force removes the subtree and its secrets, and nothing else', async () => {
    const { engine, acme, storage } = await setUp();
    const places = ['acme', 'acme.web', 'acme.web.prod.eu', 'acme.webs'];
    for (const kind of ['Finding', 'AuditLog', 'AuthenticationLog', 'SystemConfig']) {
      await engine.load(
        kind,
        places.map((place) => row(place, place, { propagate: true })),
      );
    }
    await engine.namespace('acme.web.prod').create('APIKey', body('k', { secret: 'hush' }));
    await acme.delete('Namespace', (await recordOf(engine, 'acme.web')).uuid, { force: true });
    const left = async (kind) => uuidsOf(await all(engine.everywhere(), kind));
    for (const kind of ['Finding', 'SystemConfig'])
      expect(await left(kind)).toEqual(['acme', 'acme.webs']);
    for (const kind of ['AuditLog', 'AuthenticationLog']) expect(await left(kind)).toEqual(places);
    expect(await namespaceNames(engine)).toEqual(['acme', 'acme.webs']);
    expect(JSON.stringify(contents(storage))).not.toContain('hush');
    await engine.namespace('acme.web').create('SystemConfig', body());
    expect(await namespaceNames(engine)).toContain('acme.web');
  });

  test('logs neither keep a namespace nor bring it back', async () => {
    const { engine, acme } = await setUp();
    const log = () =>
      engine.transaction(({ system }) => system.create('AuditLog', 'acme.web', body()));
    const { uuid } = await acme.create('Namespace', body('web'));
    await log();
    await acme.delete('Namespace', uuid);
    await log();
    expect(await namespaceNames(engine)).toEqual(['acme']);
  });

  test('a big namespace goes in several commits, its record in the last', async () => {
    const { engine, acme, storage } = await setUp({ storage: hooked() });
    await engine.load('Finding', Array(45_000).fill({}), { namespace: 'acme.web' });
    await engine.load('AuthorizationPolicy', [{}], { namespace: 'acme.web' });
    const { uuid } = await recordOf(engine, 'acme.web');
    let commits = 0;
    storage.beforeCommit = () => {
      if (++commits === 2) throw new Error('Disk full');
    };
    await expect(acme.delete('Namespace', uuid, { force: true })).rejects.toMatchObject({
      reason: 'STORE_FAILED',
      message: expect.stringMatching(/Disk full.*interrupted.*safe to repeat/),
    });
    expect(await namespaceNames(engine)).toEqual(['acme', 'acme.web']);
    expect(await all(engine.everywhere(), 'AuthorizationPolicy')).toHaveLength(1);
    await acme.delete('Namespace', uuid, { force: true });
    expect(commits).toBeGreaterThan(3);
    expect(await all(engine.everywhere(), 'AuthorizationPolicy')).toEqual([]);
    expect(await all(engine.everywhere(), 'Finding')).toEqual([]);
    expect(await namespaceNames(engine)).toEqual(['acme']);
  });
});

test('without the kind Namespace there are no records, and Tenant is an ordinary kind', async () => {
  const { acme, storage } = await setUp({ builtInKinds: false, kinds: [{ kind: 'Tenant' }] });
  const { uuid } = await acme.create('Tenant', body('Flat 3'));
  await acme.update('Tenant', { uuid, meta: { name: 'Flat 4' } });
  expect(storage.collections()).toEqual(['Tenant']);
});

test('a create makes no namespace past namespaceDepth, and still writes to one that exists', async () => {
  const { engine } = await setUp({ limits: { namespaceDepth: 2 } });
  await engine.namespace('a.b').create('Project', body());
  for (const [namespace, kind] of [
    ['a.b.c', 'Project'],
    ['a.b', 'Namespace'],
  ]) {
    const error = await refusal(engine.namespace(namespace).create(kind, body()));
    expect(error.message).toContain('namespaceDepth');
  }
  await engine.load('Project', [{}], { namespace: 'a.b.c' });
  await engine.namespace('a.b.c').create('Project', body());
  expect(await namespaceNames(engine)).toEqual(['a', 'a.b', 'a.b.c']);
});
