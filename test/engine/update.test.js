import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runs } from '../support/runs.js';
import { all, body, contents, MAIN, NOW, refusal, row, setUp, wrongFields } from './support.js';

const LATER = '2025-04-01T00:00:00.000Z';
const START = {
  meta: { name: 'x', tags: ['a', 'b'], annotations: { 'a.b': '1', c: '2' } },
  spec: { level: 'FINDING_LEVEL_LOW', items: [{ n: 1 }], inner: { p: 1, q: 2 } },
  context: MAIN,
  extra: { kept: true },
};

async function withFinding() {
  const parts = await setUp();
  const before = await parts.acme.create('Finding', START);
  const update = (object, update_mask, force) =>
    parts.acme.update('Finding', { uuid: before.uuid, ...object }, { update_mask, force });
  return { ...parts, before, update };
}

describe('what changes', () => {
  test.each([
    ['meta.tags', { meta: { tags: ['c'], name: 7 }, spec: 7 }, (o) => (o.meta.tags = ['c'])],
    ['meta.tags', {}, (o) => delete o.meta.tags],
    ['meta.tags', { meta: { tags: null } }, (o) => (o.meta.tags = null)],
    ['spec.inner', { spec: { inner: { r: 3 } } }, (o) => (o.spec.inner = { r: 3 })],
    [' spec.inner.p , extra ', {}, (o) => delete o.spec.inner.p && delete o.extra],
    ['spec.new.deep', { spec: { new: { deep: 1 } } }, (o) => (o.spec.new = { deep: 1 })],
    ['spec.new.deep', {}, () => {}],
    ['meta.note,spec.note', { spec: { note: 1 } }, (o) => (o.spec.note = 1)],
    ['meta.tags', { spec: { tags: ['c'] } }, (o) => delete o.meta.tags],
    ['spec.uuid', {}, () => {}],
    ['spec,spec.level', { spec: { a: 1 } }, (o) => (o.spec = { a: 1 })],
    ['meta.annotations.a.b', {}, (o) => delete o.meta.annotations['a.b']],
    ['extra', { tenant_meta: { namespace: 'other' } }, (o) => delete o.extra],
    [
      'meta',
      { meta: { name: 'y', create_time: LATER } },
      (o) => {
        o.meta.name = 'y';
        delete o.meta.tags;
        delete o.meta.annotations;
      },
    ],
    [
      'context',
      { context: { type: 'T', id: 'i', will_be_deleted_at: LATER } },
      (o) => (o.context = { type: 'T', id: 'i' }),
    ],
    ...[undefined, null, '', '*'].map((mask) => [
      mask,
      { meta: { annotations: { d: '3' }, kind: 'Other' }, spec: { a: 1 }, more: 1 },
      (o) => Object.assign(o, { spec: { a: 1 }, more: 1 }) && (o.meta.annotations = { d: '3' }),
    ]),
  ])('mask %j with %j', async (mask, object, change) => {
    const { acme, before, update, clock } = await withFinding();
    clock.time = LATER;
    const expected = structuredClone(before);
    change(expected);
    expected.meta.update_time = LATER;
    expect(await update(object, mask)).toStrictEqual(expected);
    expect(await acme.get('Finding', before.uuid)).toStrictEqual(expected);
  });

  test('updated_by is set anew, or left out', async () => {
    const { engine, acme } = await setUp();
    const as = (name) => engine.namespace('acme', { caller: { name, source: 'sso' } });
    const { uuid } = await as('first').create('Project', body());
    const { meta } = await as('second').update('Project', { uuid });
    expect(meta).toMatchObject({ created_by: 'first@sso', updated_by: 'second@sso' });
    expect((await acme.update('Project', { uuid })).meta).not.toHaveProperty('updated_by');
  });

  test('a body with very many fields, right or wrong, is dealt with', async () => {
    const { update } = await withFinding();
    const many = Object.fromEntries(Array.from({ length: 30_000 }, (_, i) => [`k${i}`, i]));
    expect((await update(many)).k29999).toBe(29_999);
    const wrong = update({ meta: { ...many, annotations: many } });
    expect((await refusal(wrong)).violations).toHaveLength(1000);
  });

  test('__proto__ in a mask is an ordinary key', async () => {
    const { update } = await withFinding();
    const given = JSON.parse('{"spec":{"__proto__":{"polluted":1}}}');
    const { spec } = await update(given, 'spec.__proto__.polluted');
    expect(JSON.stringify(spec)).toContain('"__proto__":{"polluted":1}');
    expect([spec.polluted, {}.polluted]).toEqual([undefined, undefined]);
  });

  test('the masked paths change, and nothing else', async () => {
    const key = fc.constantFrom('a', 'b', 'c');
    const treeOf = (value) => fc.dictionary(key, value, { noNullPrototype: true });
    const leaf = fc.oneof(
      fc.nat(9),
      fc.constant(null),
      fc.array(fc.nat(9)),
      fc.record({ n: fc.nat(9) }, { noNullPrototype: true }),
    );
    // A key occurs under one parent only, since a mask that seems to mean another is refused.
    const under = (x, inner) => Object.entries(inner).map(([y, value]) => [`${x}${x}${y}`, value]);
    const spec = treeOf(treeOf(leaf)).map((tree) =>
      Object.fromEntries(
        Object.entries(tree).map(([x, inner]) => [x, Object.fromEntries(under(x, inner))]),
      ),
    );
    const paths = fc.array(fc.array(key, { minLength: 1, maxLength: 2 }), { minLength: 1 });
    const { acme } = await setUp();
    const property = fc.asyncProperty(spec, spec, paths, async (old, given, masked) => {
      const before = await acme.create('Vuln', body('x', old));
      const update_mask = masked
        .map(([x, y]) => (y ? `spec.${x}.${x}${x}${y}` : `spec.${x}`))
        .join();
      const object = { uuid: before.uuid, meta: { name: 'ignored' }, spec: given };
      const after = await acme.update('Vuln', object, { update_mask });
      const meta = { ...before.meta, update_time: '2025-03-01T12:00:00.001Z' };
      expect({ ...after, spec: old }).toEqual({ ...before, meta });
      for (const [x, y] of [...'abc'].flatMap((x) => [...'abc'].map((y) => [x, y]))) {
        const named = masked.some(([p, q = y]) => p === x && q === y);
        expect(after.spec[x]?.[x + x + y]).toEqual((named ? given : old)[x]?.[x + x + y]);
      }
    });
    await fc.assert(property, runs(200));
  });
});

describe('refusals change nothing', () => {
  const engineSet = 'kind version create_time update_time upsert_time created_by updated_by'
    .split(' ')
    .map((key) => `meta.${key}`);

  test.each([
    ...engineSet,
    'uuid',
    'tenant_meta',
    'tenant_meta.namespace',
    'meta.references.Metric',
    'context.will_be_deleted_at',
    'meta.tags.0',
    'spec.items.n',
    'spec.items.0.n',
    'spec.finding_tags.0',
    'spec.code_owners.owners.0',
    'spec.sent.n',
  ])('the mask %s', async (path) => {
    const { update, storage } = await withFinding();
    const before = contents(storage);
    const error = await refusal(update({ spec: { sent: [{ n: 1 }] } }, `extra,${path}`, true));
    expect(error).toMatchObject({ code: 3, reason: 'INVALID_UPDATE_MASK' });
    expect(error.message).toContain(path);
    expect(contents(storage)).toEqual(before);
  });

  test.each([
    ['meta.name', {}, ['meta.name']],
    ['spec,context', {}, ['context', 'spec']],
    ['context.id', {}, ['context.id']],
    ['meta.name.first', { meta: { name: { first: 'x' } } }, ['meta.name']],
    ['meta.tags', { meta: 'tags' }, ['meta']],
    [undefined, { meta: { tags: [1] }, spec: { level: 1 } }, ['meta.tags[0]', 'spec.level']],
    [undefined, { meta: [] }, ['meta']],
    [undefined, { tenant_meta: { namespace: 'other' } }, ['tenant_meta.namespace']],
    [undefined, { uuid: undefined }, ['uuid']],
  ])('mask %j with %j', async (mask, object, fields) => {
    const { update, storage } = await withFinding();
    const before = contents(storage);
    expect(await wrongFields(update(object, mask))).toEqual(fields);
    expect(contents(storage)).toEqual(before);
  });

  test.each([
    ['status', { spec: { status: 'x' } }, 'spec.status'],
    ['spec.status', { status: 'x' }, 'status'],
    ['sepc.status', { spec: { status: 'x' } }, 'spec.status'],
    ['object.spec.status', { spec: { status: null } }, 'spec.status'],
    ['spec.staus', { spec: { status: 'x' } }, 'spec.status'],
    [
      'meta.name,spec.findingTags',
      { meta: { name: 'y' }, spec: { finding_tags: [] } },
      'spec.finding_tags',
    ],
    ['meta.tags', { meta: { Tags: ['c'] } }, 'meta.Tags'],
  ])('the mask %s, which misses the field of %j', async (mask, object, meant) => {
    const { update, storage } = await withFinding();
    const before = contents(storage);
    const error = await refusal(update(object, mask));
    expect(error.reason).toBe('INVALID_UPDATE_MASK');
    expect(error.message).toContain(`but has ${meant}.`);
    expect(contents(storage)).toEqual(before);
  });

  test('a mask past maskBytes', async () => {
    const { update } = await withFinding();
    expect((await refusal(update({}, 'a,'.repeat(40_000)))).message).toContain('maskBytes');
  });

  test('a mistyped option, which would otherwise replace everything', async () => {
    const { acme, before } = await withFinding();
    const error = await refusal(acme.update('Finding', before, { updateMask: 'meta.tags' }));
    expect(error.message).toContain('Did you mean "update_mask"?');
  });

  test('a mask deeper than an object may be', async () => {
    const { update } = await withFinding();
    const error = await refusal(update({}, Array(30_000).fill('a').join('.')));
    expect(error.reason).toBe('LIMIT_EXCEEDED');
  });

  test('clearing the template of a policy that has no rule', async () => {
    const { acme } = await setUp();
    const { uuid } = await acme.create('Policy', body('x', { template_uuid: 't' }));
    const clearing = acme.update('Policy', { uuid }, { update_mask: 'spec.template_uuid' });
    expect(await wrongFields(clearing)).toContain('spec.rule');
  });
});

describe('only what changes is validated', () => {
  test.each([{}, { meta: { description: 7 } }, { spec: { level: 7 }, context: {} }])(
    'the loaded row %j can be tagged',
    async (fields) => {
      const { engine, acme } = await setUp();
      await engine.load('Finding', [row('f', 'acme', fields)]);
      const tagged = { uuid: 'f', meta: { tags: ['t'] } };
      const stored = await acme.update('Finding', tagged, { update_mask: 'meta.tags' });
      expect(stored.meta).toEqual({ ...fields.meta, tags: ['t'], update_time: NOW });
      stored.meta.tags.push('sent back whole');
      expect((await acme.update('Finding', stored)).meta.tags).toHaveLength(2);
      const worse = acme.update('Finding', { uuid: 'f', spec: { level: 8 } });
      expect(await wrongFields(worse)).toEqual(['spec.level']);
    },
  );

  test("force skips the kind's schema, but not the envelope, and never creates", async () => {
    const { update } = await withFinding();
    expect((await update({ spec: { level: 7 } }, 'spec.level', true)).spec.level).toBe(7);
    expect(await wrongFields(update({}, 'meta.name', true))).toEqual(['meta.name']);
    expect(await refusal(update({ uuid: 'new' }, '*', true))).toMatchObject({ code: 5 });
  });
});

describe('get, update and delete', () => {
  test.each(['acme', 'acme.web.prod', 'acme.we', 'other'])('find nothing through %s', async (n) => {
    const { engine } = await setUp();
    const given = { ...body('x', { template_uuid: 't' }), propagate: true };
    const policy = await engine.namespace('acme.web').create('Policy', given);
    const elsewhere = engine.namespace(n);
    const { uuid } = policy;
    expect(await refusal(elsewhere.get('Policy', uuid))).toMatchObject({ code: 5 });
    expect(await refusal(elsewhere.update('Policy', policy))).toMatchObject({ code: 5 });
    expect(await refusal(elsewhere.delete('Policy', uuid))).toMatchObject({ code: 5 });
    expect(await engine.namespace('acme.web').get('Policy', uuid)).toEqual(policy);
  });

  test('delete gives {} once, and leaves children', async () => {
    const { acme } = await setUp();
    const { uuid } = await acme.create('Project', body());
    const child = await acme.create('Metric', {
      ...body(),
      meta: { name: 'm', parent_uuid: uuid },
    });
    expect(await acme.delete('Project', uuid)).toEqual({});
    expect(await refusal(acme.delete('Project', uuid))).toMatchObject({ code: 5 });
    expect([await all(acme, 'Project'), await all(acme, 'Metric')]).toEqual([[], [child]]);
  });

  test.each([[''], [7], [undefined], [{}]])('%j is no uuid', async (uuid) => {
    const { acme } = await setUp();
    expect(await refusal(acme.get('Project', uuid))).toMatchObject({ reason: 'INVALID_KEY' });
    expect(await refusal(acme.delete('Project', uuid))).toMatchObject({ reason: 'INVALID_KEY' });
  });
});

describe('SystemConfig', () => {
  const sast = { sast: { enable_rule_engine: true } };

  test('an update without a uuid creates it, and then changes it', async () => {
    const { engine, acme } = await setUp();
    const first = await acme.update('SystemConfig', { spec: sast });
    expect(first).toMatchObject({ meta: { name: 'system-config', create_time: NOW }, spec: sast });
    const second = await acme.update('SystemConfig', { propagate: true });
    const meta = { ...first.meta, update_time: '2025-03-01T12:00:00.001Z' };
    expect(second).toEqual({ ...first, meta, propagate: true });
    const child = await engine.namespace('acme.web').update('SystemConfig', {});
    expect(child.uuid).not.toBe(first.uuid);
    expect(await acme.get('SystemConfig', first.uuid)).toEqual(second);
  });

  test('a second create is refused until the first is deleted', async () => {
    const { acme } = await setUp();
    const { uuid } = await acme.create('SystemConfig', body());
    expect(await refusal(acme.create('SystemConfig', body()))).toMatchObject({ code: 6 });
    await acme.delete('SystemConfig', uuid);
    await acme.create('SystemConfig', body());
  });

  test('a loaded one counts', async () => {
    const { engine, acme } = await setUp();
    await engine.load('SystemConfig', [row('loaded', 'acme')]);
    expect(await refusal(acme.create('SystemConfig', body()))).toMatchObject({ code: 6 });
    expect((await acme.update('SystemConfig', { spec: sast })).uuid).toBe('loaded');
  });

  test('a refused first update creates nothing', async () => {
    const { acme, storage } = await setUp();
    const wrong = acme.update('SystemConfig', { spec: { sast: { enable_rule_engine: 1 } } });
    expect(await wrongFields(wrong)).toEqual(['spec.sast.enable_rule_engine']);
    expect(contents(storage)).toEqual({});
  });
});
