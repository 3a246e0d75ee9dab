import { createEngine } from 'trommel';
import { memory } from 'trommel/memory';
import { describe, expect, test } from 'vitest';
import { testEmbedding, ticket, ticketEngine } from '../support/embedding.js';

testEmbedding(memory, { propertyRuns: 60 });

const MINE = { namespace: 'acme', filter: 'spec.owner == ann' };
const denied = { code: 7 };

async function setUp(reach, specs) {
  const engine = await ticketEngine();
  const admin = engine.namespace('acme');
  const objects = await admin.createMany('Ticket', specs.map(ticket));
  const ann = engine.namespace('acme', { caller: { name: 'ann', source: 'app', reach } });
  return { engine, admin, ann, uuids: objects.map(({ uuid }) => uuid) };
}

test('a caller cannot make an object invalid at a hidden path', async () => {
  const spec = { if: { required: ['closed'] }, then: { required: ['notes'] } };
  const engine = await ticketEngine(memory(), { kind: 'Ticket', schema: { properties: { spec } } });
  const { uuid } = await engine.namespace('acme').create('Ticket', ticket({}));
  const reach = [{ namespace: 'acme', hide: ['spec.notes'] }];
  const ann = engine.namespace('acme', { caller: { name: 'ann', source: 'app', reach } });
  await expect(ann.update('Ticket', { uuid, spec: { closed: true } })).rejects.toThrow();
  expect((await ann.get('Ticket', uuid)).spec).toEqual({});
});

test.each([{ hide: ['spec.notes'] }, { filter: 'spec.owner == ann' }])(
  'a rule for a mistyped kind is refused: %j',
  async (rule) => {
    const reach = [{ namespace: 'acme', kinds: ['Tickets'], ...rule }];
    await expect(setUp(reach, [])).rejects.toThrow('Did you mean "Ticket"');
  },
);

test('clearing a map does not show whether it holds a hidden value', async () => {
  const { ann, uuids } = await setUp(
    [{ namespace: 'acme', hide: ['spec.a.s'] }],
    [{ a: { s: 1 } }, { a: {} }],
  );
  for (const uuid of uuids) {
    expect((await ann.update('Ticket', { uuid }, { update_mask: 'spec.a' })).spec).toEqual({
      a: {},
    });
  }
});

describe('a row rule', () => {
  const specs = [{ owner: 'ann' }, { owner: 'bob', email: 'b' }];

  test('makes other objects absent for writes, and keeps results within it', async () => {
    const { ann, uuids } = await setUp([MINE], specs);
    await expect(ann.update('Ticket', { uuid: uuids[1], spec: specs[0] })).rejects.toMatchObject({
      code: 5,
    });
    await expect(ann.delete('Ticket', uuids[1])).rejects.toMatchObject({ code: 5 });
    await expect(
      ann.update('Ticket', { uuid: uuids[0], spec: { owner: 'bob' } }),
    ).rejects.toMatchObject(denied);
    await expect(ann.create('Ticket', ticket({ owner: 'bob' }))).rejects.toMatchObject(denied);
    expect(await ann.deleteMany('Ticket', { filter: 'uuid exists' })).toEqual({ count: 1 });
  });

  test('needs one writable entry that passes both before and after', async () => {
    const bobs = { namespace: 'acme', filter: 'spec.owner == bob' };
    const { ann, uuids } = await setUp(
      [MINE, bobs, { namespace: 'acme', readOnly: true }],
      [...specs, {}],
    );
    await expect(
      ann.update('Ticket', { uuid: uuids[0], spec: { owner: 'bob' } }),
    ).rejects.toMatchObject(denied);
    await expect(ann.delete('Ticket', uuids[2])).rejects.toMatchObject(denied);
    await expect(
      ann.updateMany('Ticket', { filter: 'uuid exists', set: { 'spec.n': 1 } }),
    ).rejects.toMatchObject({ ...denied, count: 0 });
  });

  test('never lets an upsert update or name an object out of reach', async () => {
    const { ann, admin, uuids } = await setUp([MINE], specs);
    const error = await ann
      .upsert('Ticket', ticket({ owner: 'ann', email: 'b' }), { on: ['spec.email'] })
      .catch((e) => e);
    expect([error.code, error.message.includes(uuids[1])]).toEqual([6, false]);
    expect((await admin.get('Ticket', uuids[1])).spec).toEqual(specs[1]);
  });

  test.each([{ filter: 'uuid exists' }, { hide: ['spec.x'] }])(
    '%j allows no key, policy or forced delete',
    async (rule) => {
      const { ann, admin } = await setUp([{ namespace: 'acme', descendants: true, ...rule }], []);
      const { uuid } = await admin.create('Namespace', { meta: { name: 'web' } });
      await expect(ann.delete('Namespace', uuid, { force: true })).rejects.toMatchObject(denied);
      for (const kind of ['APIKey', 'AuthorizationPolicy'])
        await expect(ann.create(kind, {})).rejects.toMatchObject(denied);
    },
  );

  test.each([
    { filter: '' },
    { filter: null },
    { filter: [' '] },
    { filter: 'a ==' },
    { hide: null },
    { hide: ['uuid'] },
  ])('%j is refused', (rule) =>
    expect(setUp([{ namespace: 'acme', ...rule }], [])).rejects.toMatchObject({ code: 3 }),
  );
});

describe('a hidden path', () => {
  const spec = { title: 't', cost: 9, billing: { card: 1 }, notes: [{ text: 'a', by: 'x' }] };
  const reach = [
    { namespace: 'acme', hide: ['spec.cost', 'spec.billing.card', 'spec.notes.by', 'spec.email'] },
  ];

  test('is left as it was by an update', async () => {
    const { ann, admin, uuids } = await setUp(reach, [spec]);
    const notes = [{ text: 'a' }, { text: 'b' }];
    const updated = await ann.update(
      'Ticket',
      { uuid: uuids[0], spec: { title: 'u', notes } },
      { if: 'spec.cost not exists' },
    );
    expect(updated.spec).toEqual({ title: 'u', billing: {}, notes });
    expect((await admin.get('Ticket', uuids[0])).spec).toEqual({
      ...spec,
      title: 'u',
      notes: [...spec.notes, notes[1]],
    });
  });

  test.each([
    [{ cost: 1, notes: [{ text: 'a' }] }, undefined],
    [{}, 'spec.cost'],
    [{ billing: 5 }, 'spec.billing'],
    [{ notes: [] }, 'spec.notes'],
    [{ notes: [{ text: 'a' }, { by: 'me' }] }, 'spec.notes'],
  ])('cannot be written by %j under the mask %s', async (changed, update_mask) => {
    const { ann, uuids } = await setUp(reach, [spec]);
    await expect(
      ann.update('Ticket', { uuid: uuids[0], spec: changed }, { update_mask }),
    ).rejects.toMatchObject(denied);
  });

  test('cannot be created, upserted on, or tested by a bulk filter', async () => {
    const { ann } = await setUp(reach, [spec]);
    await expect(ann.create('Ticket', ticket({ cost: null }))).rejects.toMatchObject(denied);
    await expect(ann.upsert('Ticket', ticket({}), { on: ['spec.email'] })).rejects.toMatchObject({
      field: 'on',
    });
    expect(
      await ann.deleteMany('Ticket', { filter: 'spec.cost == 9 or spec.billing exists' }),
    ).toEqual({ count: 0 });
  });
});

test('a steady rule chooses its rows once, and is not tested again on them', async () => {
  const engine = await createEngine({ kinds: [{ kind: 'Note' }] });
  const rows = ['ann', 'bob', 'ann'].map((owner) => ({ spec: { owner } }));
  await engine.load('Note', rows, { namespace: 'acme' });
  const count = async (filter) => {
    const caller = { name: 'ann', source: 'app', reach: [{ namespace: 'acme', filter }] };
    const { count_response } = await engine.everywhere({ caller }).list('Note', { count: true });
    return count_response.count;
  };
  const rules = ['ann', 'bob', 'ann'].map((owner) => `spec.owner == ${owner}`);
  expect(await Promise.all(rules.map(count))).toEqual([2, 1, 2]);
  expect(engine.stats().objectsIndexed).toBe(0);
});
