import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runs } from '../support/runs.js';
import { all, body, contents, refusal, row, setUp, uuidsOf } from './support.js';

const PLACES = ['a', 'a.b', 'a.b.c', 'a.b.c.d', 'a.bc', 'oss', 'z'];

/** In each place a Finding and a Project named after it, and a Policy that propagates. */
async function populated() {
  const parts = await setUp();
  for (const kind of ['Finding', 'Project', 'Policy']) {
    const rows = PLACES.map((name) =>
      row(name, name, { propagate: true, spec: { name, link: 1 } }),
    );
    await parts.engine.load(kind, rows);
  }
  const callerOf = (reach) => ({ caller: { name: 'n', source: 's', reach } });
  const as = (namespace, ...reach) => parts.engine.namespace(namespace, callerOf(reach));
  return { ...parts, as, everywhere: (...reach) => parts.engine.everywhere(callerOf(reach)) };
}

const only = (namespace, more) => ({ namespace, ...more });
const tree = (namespace, more) => ({ namespace, descendants: true, ...more });
const DENIED = { code: 7, reason: 'OUT_OF_REACH' };

describe('lists', () => {
  test.each([
    ['Finding', 'a', [only('a')], ['a']],
    ['Finding', 'a', [only('a'), tree('a.b.c')], ['a', 'a.b.c', 'a.b.c.d']],
    ['Finding', 'a.b', [tree('a'), only('z')], ['a.b', 'a.b.c', 'a.b.c.d']],
    ['Finding', 'a', [only('a'), only('a.b', { kinds: ['Project'] })], ['a']],
    ['Policy', 'a.b.c', [only('a.b.c', { readOnly: true })], ['a', 'a.b', 'a.b.c']],
    ['Finding', 'oss', [], ['oss']],
  ])('%s from %s with %j', async (kind, namespace, reach, expected) => {
    const { as } = await populated();
    expect(uuidsOf(await all(as(namespace, ...reach), kind, { traverse: true }))).toEqual(expected);
  });

  test('everywhere is all that the caller reaches', async () => {
    const reads = (await populated()).everywhere(only('a.b'), only('z', { kinds: ['Tenant'] }));
    expect(uuidsOf(await all(reads, 'Finding'))).toEqual(['a.b', 'oss']);
    expect(uuidsOf(await all(reads, 'Project'))).toEqual(['a.b']);
    expect(uuidsOf(await all(reads, 'Policy'))).toEqual(['a', 'a.b']);
    expect((await all(reads, 'Tenant')).map(({ meta }) => meta.name)).toEqual(['z']);
  });

  test.each([
    [[only('a')], []],
    [[only('a'), only('a.b')], ['a.b']],
    [
      [only('a'), tree('a.b')],
      ['a.b', 'a.b.c', 'a.b.c.d'],
    ],
    [[tree('a')], ['a.b', 'a.b.c', 'a.b.c.d', 'a.bc']],
  ])('the namespaces of %j', async (reach, expected) => {
    const handle = (await populated()).as('a', ...reach);
    const records = await all(handle, 'Namespace', { traverse: true });
    expect(records.map(({ spec }) => spec.full_name).sort()).toEqual(expected);
  });

  test('a reference to a kind out of reach finds nothing', async () => {
    const handle = (await populated()).as('a.b', only('a.b', { kinds: ['Project'] }));
    const link = { connect_from: 'spec.link', connect_to: 'spec.link' };
    const references = ['Finding', 'Policy'].map((kind) => ({ ...link, query_spec: { kind } }));
    const [{ meta }] = (await handle.query({ kind: 'Project', references })).list.objects;
    expect(Object.values(meta.references).map(({ list }) => list.objects)).toEqual([[], []]);
  });
});

describe('out of reach', () => {
  const READS = [
    (handle, kind) => handle.list(kind, { traverse: true, filter: 'not even a filter' }),
    (handle, kind) => handle.query({ kind }),
    (handle, kind) => handle.explain(kind),
    (handle, kind) => handle.explainQuery({ kind }),
    (handle, kind) => all(handle, kind),
    (handle, kind) => handle.get(kind, handle.name),
    (handle, kind) => handle.get(kind, 'missing'),
  ];
  const WRITES = [
    (handle, kind) => handle.create(kind, {}),
    (handle, kind) => handle.createMany(kind, [body()]),
    (handle, kind) => handle.update(kind, { uuid: handle.name }),
    (handle, kind) => handle.update(kind, { uuid: 'missing' }),
    (handle, kind) => handle.delete(kind, handle.name),
    (handle, kind) => handle.delete(kind, 'missing'),
  ];

  test.each([
    ['Finding', 'a', [tree('a.b')], [...READS, ...WRITES]],
    ['Finding', 'a.bc', [tree('a.b')], [...READS, ...WRITES]],
    ['Finding', 'a.b', [only('a')], [...READS, ...WRITES]],
    ['Finding', 'a', [tree('a', { kinds: ['Project'] })], [...READS, ...WRITES]],
    ['Finding', 'a', [], [...READS, ...WRITES]],
    ['Project', 'oss', [tree('a')], [...READS, ...WRITES]],
    ['Finding', 'oss', [tree('a')], WRITES],
    ['Finding', 'a', [tree('a', { readOnly: true }), tree('z')], WRITES],
  ])('%s in %s with %j is denied, there or not', async (kind, namespace, reach, calls) => {
    const { as, storage } = await populated();
    const before = contents(storage);
    for (const call of calls)
      expect(await refusal(call(as(namespace, ...reach), kind))).toMatchObject(DENIED);
    expect(contents(storage)).toEqual(before);
  });

  test('a transaction keeps to its caller', async () => {
    const { engine } = await populated();
    const caller = { name: 'n', source: 's', reach: [only('z')] };
    const deleting = engine.transaction((t) => t.namespace('a', { caller }).delete('Finding', 'a'));
    expect(await refusal(deleting)).toMatchObject(DENIED);
  });

  test('a sorted page_id does not tell a hidden Namespace from an unknown one', async () => {
    const { engine, as } = await populated();
    const [b, bc] = uuidsOf(
      await all(engine.namespace('a'), 'Namespace', { sort: { path: 'meta.name' } }),
    );
    const reads = as('a', only('a'), only('a.b'));
    const after = (page_id) => ({ sort: { path: 'meta.name' }, page_id });
    const nested = (list_parameters) => ({
      kind: 'Finding',
      references: [{ query_spec: { kind: 'Namespace', list_parameters } }],
    });
    for (const uuid of [bc, 'none']) {
      for (const read of [
        () => reads.list('Namespace', after(uuid)),
        () => all(reads, 'Namespace', after(uuid)),
        () => reads.query(nested(after(uuid))),
      ]) {
        expect((await refusal(read())).reason).toBe('CURSOR_GONE');
      }
    }
    expect((await reads.list('Namespace', after(b))).list.objects).toEqual([]);
  });

  test('a forced delete needs the whole subtree, and a Namespace record its namespace', async () => {
    const { engine, as } = await populated();
    const [{ uuid }] = await all(engine.namespace('a'), 'Namespace', { filter: 'meta.name == b' });
    const drop = (...reach) =>
      as('a', only('a'), ...reach).delete('Namespace', uuid, { force: true });
    const parent = as('a', only('a'));
    const unknown = await refusal(parent.get('Namespace', 'none'));
    const unnamed = { code: 5, message: unknown.message.replace('none', uuid) };
    expect(await refusal(parent.get('Namespace', uuid))).toMatchObject(unnamed);
    expect(await refusal(parent.update('Namespace', { uuid }))).toMatchObject(unnamed);
    expect(await refusal(drop())).toMatchObject(unnamed);
    for (const reach of [
      {},
      { readOnly: true, descendants: true },
      tree('a.b', { kinds: ['Namespace'] }),
    ]) {
      expect(await refusal(drop(only('a.b'), only('a.b', reach)))).toMatchObject(DENIED);
    }
    expect(await drop(tree('a.b'))).toEqual({});
  });
});

test.each([
  { name: 'n', source: 's', reach: [] },
  { caller: null },
  { caller: { name: 'n' } },
  { caller: { name: 'n', source: 's', reaches: [] } },
  { caller: { name: 'n', source: 's', reach: null } },
  { caller: { name: 'n', source: 's', reach: ['a'] } },
  { caller: { name: 'n', source: 's', reach: [only('a', { readonly: true })] } },
  { caller: { name: 'n', source: 's', reach: [only('a', { kinds: 'Finding' })] } },
  { caller: { name: 'n', source: 's', reach: [only('a', { kinds: '' })] } },
  { caller: { name: 'n', source: 's', reach: [only('a', { kinds: null })] } },
])('the mistaken caller %j is refused, not let in', async (options) => {
  const { engine } = await setUp();
  expect(() => engine.namespace('a', options)).toThrow(expect.objectContaining({ code: 3 }));
});

test('no answer depends on an object out of reach', async () => {
  const name = fc.constantFrom('a', 'a.b', 'a.b.c', 'a.b.c.d', 'a.bc', 'z');
  const path = fc.constantFrom('uuid', 'spec.name', 'spec.full_name', 'tenant_meta.namespace');
  const parameters = fc.record(
    {
      traverse: fc.boolean(),
      filter: fc
        .tuple(path, fc.constantFrom('==', '!=', '>'), name)
        .map((parts) => parts.join(' ')),
      count: fc.boolean(),
      sort: fc.record({ path }),
      page_id: name,
      group: fc.record({ aggregation_paths: path, unique_value_paths: path }),
    },
    { requiredKeys: ['traverse'] },
  );
  const list = fc.record({
    kind: fc.constantFrom('Finding', 'Namespace'),
    list_parameters: parameters,
  });
  const link = fc.constant('spec.link');
  const keep = fc.constantFrom(undefined, 'matched', 'unmatched');
  const reference = fc.record({ connect_from: link, connect_to: link, keep, query_spec: list });
  const reach = fc.array(fc.record({ namespace: name, descendants: fc.boolean() }), {
    minLength: 1,
  });

  const property = fc.asyncProperty(reach, list, reference, async (ranges, root, child) => {
    const reached = (place) =>
      ranges.some(
        (r) => place === r.namespace || (r.descendants && place.startsWith(`${r.namespace}.`)),
      );
    async function answer(hidden) {
      const { engine } = await setUp();
      const specOf = (place) => (reached(place) ? { name: place, link: 1 } : hidden);
      const records = PLACES.filter((place) => place.includes('.')).map((place) => {
        const spec = { ...specOf(place), full_name: place };
        return row(`record of ${place}`, place.slice(0, place.lastIndexOf('.')), { spec });
      });
      await engine.load('Namespace', records);
      const places = PLACES.filter((place) => reached(place) || hidden);
      await engine.load(
        'Finding',
        places.map((place) => row(place, place, { spec: specOf(place) })),
      );
      const handle = engine.namespace(ranges[0].namespace, {
        caller: { name: 'n', source: 's', reach: ranges },
      });
      const spec = { ...root, references: [child] };
      return Promise.all(
        [handle.query(spec), handle.explainQuery(spec)].map((p) => p.catch((e) => e.reason)),
      );
    }
    expect(await answer({ name: 'a.b.x', link: 1 })).toEqual(await answer(undefined));
  });
  await fc.assert(property, runs(150));
});
