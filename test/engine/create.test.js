import { createEngine } from 'trommel';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { all, body, contents, MAIN, NOW, refusal, setUp, uuidsOf, wrongFields } from './support.js';

const withMeta = (meta) => ({ meta: { name: 'x', ...meta }, spec: {} });

describe('what the engine sets', () => {
  const forged = {
    uuid: 7,
    meta: {
      name: 'x',
      ...Object.fromEntries(
        'kind version create_time update_time upsert_time created_by updated_by references'
          .split(' ')
          .map((key) => [key, 'forged']),
      ),
    },
    context: { ...MAIN, will_be_deleted_at: 'forged' },
    spec: {},
  };
  const stamps = { create_time: NOW, update_time: NOW, upsert_time: NOW };
  const expected = {
    uuid: expect.stringMatching(/^67c2f6c0[0-9a-f]{16}$/),
    tenant_meta: { namespace: 'acme' },
    meta: { name: 'x', kind: 'Finding', version: 'v1', ...stamps },
    context: MAIN,
    spec: {},
  };

  test('replaces what the caller sent', async () => {
    const { acme } = await setUp();
    const created = await acme.create('Finding', forged);
    expect(created).toStrictEqual(expected);
    expect(await acme.get('Finding', created.uuid)).toStrictEqual(created);
  });

  test('names the caller', async () => {
    const { engine } = await setUp();
    const acme = engine.namespace('acme', { caller: { name: 'ci', source: 'api-key' } });
    const { meta } = await acme.create('Finding', forged);
    expect(meta).toEqual({ ...expected.meta, created_by: 'ci@api-key', updated_by: 'ci@api-key' });
  });

  test('uuids ascend across engines, and when the clock steps back', async () => {
    const [one, two] = [await setUp(), await setUp()];
    const created = [];
    for (let i = 0; i < 40; i++) created.push(await [one, two][i % 2].acme.create('Vuln', body()));
    one.clock.time = '2020-01-01T00:00:00Z';
    created.push(await one.acme.create('Vuln', body()));
    expect([...new Set(uuidsOf(created))].sort()).toEqual(uuidsOf(created));
  });
});

describe('required fields', () => {
  const rule = { rule: 'package x', query_statements: ['data.x'], resource_kinds: ['Finding'] };
  const ruleFields = ['spec.query_statements', 'spec.resource_kinds', 'spec.rule'];

  test.each([
    ['Project', {}, ['meta.name', 'spec']],
    ['Project', { meta: { name: '' }, spec: null }, ['meta.name', 'spec']],
    ['Project', { meta: 'x', spec: [] }, ['meta', 'spec']],
    ['Finding', withMeta(), ['context']],
    ['Finding', { ...withMeta(), context: { id: null } }, ['context.id', 'context.type']],
    ['Policy', withMeta(), ruleFields],
    ['Policy', body('x', { template_uuid: '' }), ruleFields],
    ['Policy', body('x', { template_uuid: null }), ruleFields],
    ['Policy', body('x', { ...rule, rule: null }), ['spec.rule']],
    ['Project', { ...body(), tenant_meta: { namespace: 'acme.web' } }, ['tenant_meta.namespace']],
    ['Project', { ...body(), tenant_meta: 'acme' }, ['tenant_meta']],
  ])('%s %j lacks %j', async (kind, given, fields) => {
    const { acme, storage } = await setUp();
    expect(await wrongFields(acme.create(kind, given))).toEqual(fields);
    expect(contents(storage)).toEqual({});
  });

  test.each([
    ['Policy', body('x', rule)],
    ['Policy', body('x', { template_uuid: 't', rule: null })],
    ['Namespace', { meta: { name: 'web' } }],
    ['Project', { ...withMeta(), tenant_meta: { namespace: 'acme' } }],
    ['Project', { ...withMeta(), tenant_meta: null, context: { tags: [] } }],
  ])('%s %j is enough', async (kind, given) => {
    const { acme } = await setUp();
    expect((await acme.create(kind, given)).tenant_meta).toEqual({ namespace: 'acme' });
  });

  test('names may repeat', async () => {
    const { acme } = await setUp();
    await acme.createMany('Project', [body(), body()]);
    expect(await all(acme, 'Project')).toHaveLength(2);
  });
});

describe('byte limits', () => {
  const ofBytes = (bytes, character) => {
    const width = Buffer.byteLength(character);
    return character.repeat(Math.floor(bytes / width)) + 'a'.repeat(bytes % width);
  };
  const fields = [
    ['meta.description', 1023, (description) => ({ description })],
    ['meta.annotations.note', 16_384, (note) => ({ annotations: { note } })],
  ];

  describe.each(['a', 'é', '語', '😀'])('in %s', (character) => {
    test.each(fields)('%s holds %i bytes and no more', async (field, most, meta) => {
      const { acme } = await setUp();
      const of = (bytes) => withMeta(meta(ofBytes(bytes, character)));
      const { uuid } = await acme.create('Project', of(most));
      expect(await wrongFields(acme.create('Project', of(most + 1)))).toEqual([field]);
      const forced = acme.update('Project', { uuid, meta: of(most + 1).meta }, { force: true });
      expect(await wrongFields(forced)).toEqual([field]);
    });

    test('an object holds objectBytes, with what the engine adds', async () => {
      const { acme } = await setUp({ limits: { objectBytes: 1000 } });
      const empty = await acme.create('Project', body('x', { text: '' }));
      const room = 1000 - JSON.stringify(empty).length;
      const of = (bytes) => body('x', { text: ofBytes(bytes, character) });
      await acme.create('Project', of(room));
      expect((await refusal(acme.create('Project', of(room + 1)))).message).toContain(
        'objectBytes',
      );
    });
  });

  test.each(['a b', 'a/b', 'é', '', 'a\n'])('the annotation key %j is refused', async (key) => {
    const { acme } = await setUp();
    const annotations = { 'Fine_key-1.x': '', [key]: 'x' };
    expect(await wrongFields(acme.create('Project', withMeta({ annotations })))).toHaveLength(1);
  });
});

describe('values that JSON cannot hold', () => {
  test('are each named, and nothing is stored', async () => {
    const { acme, storage } = await setUp();
    const spec = {
      a: NaN,
      b: [1, undefined, -Infinity],
      c: 1n,
      d: () => {},
      e: new Date(),
      f: new Map(),
      g: Symbol('g'),
      h: new Uint8Array(1),
      i: new Array(1),
      'j k': { toJSON() {} },
    };
    spec.loop = { back: spec };
    const names = 'a,b[1],b[2],c,d,e,f,g,h,i[0],"j k".toJSON,loop.back'.split(',');
    const fields = await wrongFields(acme.create('Project', body('x', spec)));
    expect(fields).toEqual(names.map((name) => `spec.${name}`).sort());
    expect(contents(storage)).toEqual({});
  });

  test.each([[null], [undefined], ['{}'], [[]], [3]])('%j is no body', async (given) => {
    const { acme } = await setUp();
    expect(await refusal(acme.create('Project', given))).toMatchObject({
      reason: 'INVALID_OBJECT',
    });
  });

  test('shared parts that stand for a vast object are refused at once', async () => {
    const { acme } = await setUp({ limits: { objectBytes: 100_000 } });
    let spec = {};
    for (let i = 0; i < 60; i++) spec = { a: spec, b: spec };
    expect((await refusal(acme.create('Project', body('x', spec)))).message).toContain(
      'objectBytes',
    );
  });

  test('what JSON can hold is kept, whatever made it', async () => {
    const { acme } = await setUp();
    const shared = { n: 1 };
    const spec = {
      twice: [shared, shared],
      absent: undefined,
      zero: [-0],
      bare: Object.assign(Object.create(null), shared),
      foreign: runInNewContext('({ list: [1] })'),
      odd: JSON.parse('{"__proto__":{"polluted":true},"constructor":"\\ud800"}'),
    };
    const { uuid } = await acme.create('Project', body('x', spec));
    const stored = (await acme.get('Project', uuid)).spec;
    expect(JSON.stringify(stored)).toBe(JSON.stringify(spec));
    expect(stored.zero[0]).toBe(0);
    expect(stored).not.toHaveProperty('absent');
    expect(stored.odd.polluted).toBeUndefined();
  });
});

test('changing what went in or came out changes nothing stored', async () => {
  const { engine, acme, storage } = await setUp();
  const spoil = (object) => object.spec.list.push('spoilt');
  const given = body('x', { list: [] });
  const creating = acme.create('Project', given);
  spoil(given);
  const created = await creating;
  const { uuid } = created;
  const change = { uuid, spec: { list: [] } };
  const loaded = { spec: { list: [] } };
  await engine.load('Project', [loaded]);
  [
    created,
    await acme.update('Project', change),
    change,
    loaded,
    await acme.get('Project', uuid),
    await acme.get('Project', uuid, { mask: 'spec' }),
    await engine.system.get('Project', uuid),
    await engine.transaction((t) => t.namespace('acme').get('Project', uuid)),
    ...(await acme.createMany('Project', [body('y', { list: [] })])),
    ...(await acme.list('Project')).list.objects,
    ...(await acme.query({ kind: 'Project' })).list.objects,
    ...(await all(acme, 'Project')),
  ].forEach(spoil);
  expect(JSON.stringify(contents(storage))).not.toContain('spoilt');
  expect(loaded).not.toHaveProperty('uuid');
});

describe('createMany', () => {
  test('stores all, in order', async () => {
    const { acme } = await setUp();
    const created = await acme.createMany('Project', [body('a'), body('b')]);
    expect(created.map(({ meta }) => meta.name)).toEqual(['a', 'b']);
    expect(await all(acme, 'Project')).toEqual(created);
    expect(await acme.createMany('Project', [])).toEqual([]);
  });

  test.each([
    ['Project', [body(), { spec: {} }], '[1].meta.name'],
    ['Project', [body(), body('x', { a: NaN })], '[1].spec.a'],
    ['Namespace', [body('web'), body('web')], '[1]'],
    ['SystemConfig', [body(), body()], '[1]'],
  ])('stores no %s of %j', async (kind, bodies, field) => {
    const { acme, storage } = await setUp();
    expect(await refusal(acme.createMany(kind, bodies))).toMatchObject({ field });
    expect(contents(storage)).toEqual({});
  });
});

test('an aborted batch stops early, and stores nothing', async () => {
  const acme = (await createEngine()).namespace('acme');
  const bodies = Array.from({ length: 20_000 }, () => ({ meta: { name: 'p' }, spec: {} }));
  const controller = new AbortController();
  const creating = acme.createMany('Project', bodies, { signal: controller.signal });
  setImmediate(() => controller.abort());
  await expect(creating).rejects.toMatchObject({ reason: 'CANCELLED' });
  expect((await acme.list('Project', { count: true })).count_response.count).toBe(0);
});
