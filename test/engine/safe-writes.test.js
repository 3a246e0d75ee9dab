import { createEngine } from 'trommel';
import { createKey } from 'trommel/http';
import { memory } from 'trommel/memory';
import { expect, test } from 'vitest';
import { ticket, ticketEngine } from '../support/embedding.js';

const PLAIN = { kind: 'Ticket' };

/** How many private records the store has for the kind's unique keys. */
async function claimsIn(storage) {
  let count = 0;
  for await (const records of storage.scan('_.unique.Ticket')) count += records.length;
  return count;
}

test('a key covers the objects stored before it, and opening names those that break it', async () => {
  const storage = memory();
  const before = await ticketEngine(storage, PLAIN);
  await before.load(
    'Ticket',
    ['a', 'b', 'a'].map((email, i) => ({ uuid: `t${i}`, ...ticket({ email }) })),
    { namespace: 'acme' },
  );
  await expect(ticketEngine(storage)).rejects.toMatchObject({
    reason: 'UNIQUE_KEY_BROKEN',
    message: expect.stringMatching(/spec.email.*"t0" and "t2"/),
  });
  await before.namespace('acme').delete('Ticket', 't0');
  const acme = (await ticketEngine(storage)).namespace('acme');
  for (const email of ['a', 'b'])
    await expect(acme.create('Ticket', ticket({ email }))).rejects.toMatchObject({ code: 6 });

  // What is written while the key is not declared is checked when it is again.
  await (
    await ticketEngine(storage, PLAIN)
  )
    .namespace('acme')
    .create('Ticket', ticket({ email: 'b' }));
  await expect(ticketEngine(storage)).rejects.toMatchObject({ reason: 'UNIQUE_KEY_BROKEN' });
});

test('opening once without a key finds what an older process wrote after it was declared', async () => {
  const storage = memory();
  const older = (await ticketEngine(storage, PLAIN)).namespace('acme');
  await ticketEngine(storage);
  await older.create('Ticket', ticket({ email: 'a' }));
  await ticketEngine(storage, PLAIN);
  const acme = (await ticketEngine(storage)).namespace('acme');
  await expect(acme.create('Ticket', ticket({ email: 'a' }))).rejects.toMatchObject({ code: 6 });
});

test('an engine that does not declare a key leaves it working for one that does', async () => {
  const storage = memory();
  const acme = (await ticketEngine(storage)).namespace('acme');
  await acme.create('Ticket', ticket({ email: 'a' }));
  await ticketEngine(storage, PLAIN);
  await expect(acme.create('Ticket', ticket({ email: 'a' }))).rejects.toMatchObject({ code: 6 });
});

test('a path that an object lacks is no slip where it has that name elsewhere', async () => {
  const acme = (await ticketEngine(memory(), PLAIN)).namespace('acme');
  const stored = await acme.create('Ticket', { meta: { name: 'a', tags: ['x'] }, spec: { n: 1 } });
  const request = { filter: 'uuid exists', remove: { 'spec.tags': ['x'] } };
  expect(await acme.updateMany('Ticket', request)).toEqual({ count: 1 });
  const options = { update_mask: 'spec.n,spec.tags' };
  const { meta, spec } = await acme.update('Ticket', { ...stored, spec: { n: 2 } }, options);
  expect([meta.tags, spec]).toEqual([['x'], { n: 2 }]);
});

test('no claim outlives its object or its namespace', async () => {
  const storage = memory();
  const engine = await ticketEngine(storage);
  const [acme, web] = [engine.namespace('acme'), engine.namespace('acme.web')];
  const { uuid } = await acme.create('Ticket', ticket({ email: 'a', board: 1, number: 1 }));
  await web.create('Ticket', ticket({ email: 'a' }));
  await acme.update('Ticket', { uuid, spec: { email: 'b' } });
  expect(await claimsIn(storage)).toBe(2);
  await acme.delete('Namespace', (await acme.list('Namespace')).list.objects[0].uuid, {
    force: true,
  });
  await acme.delete('Ticket', uuid);
  expect(await claimsIn(storage)).toBe(0);
});

test.each([
  ['upsert', ticket({ email: 'a' }), { on: ['spec.board'] }],
  ['upsert', ticket({}), { on: ['spec.email'] }],
  ['update', { uuid: 'a' }, { if: '' }],
  ['updateMany', { set: { 'spec.n': 1 } }],
  ['updateMany', { filter: 'uuid exists' }],
  ['updateMany', { filter: 'uuid exists', set: { uuid: 'x' } }],
  ['updateMany', { filter: 'uuid exists', set: { spec: {} }, add: { 'spec.tags': ['a'] } }],
  ['updateMany', { filter: 'uuid exists', add: { 'spec.tags': 'a' } }],
  ['deleteMany', { filter: ' ' }],
  ['deleteMany', { filter: 'uuid exists', traverse: true }],
])('%s of %j is refused, whatever the data', async (method, ...given) => {
  await expect(
    (await ticketEngine()).namespace('acme')[method]('Ticket', ...given),
  ).rejects.toMatchObject({ code: 3 });
});

test.each([['spec.email'], [[]], [['spec.secret.part']]])(
  'the unique keys [%j] are refused',
  async (key) => {
    const kinds = [{ kind: 'Ticket', unique: [key], writeOnly: ['spec.secret'] }];
    await expect(createEngine({ kinds })).rejects.toMatchObject({
      code: 3,
      field: expect.stringContaining('unique'),
    });
  },
);

test('updateMany skips an object that stops matching before its batch', async () => {
  const storage = memory();
  let interfere;
  const commit = async (writes) => (await interfere?.(), storage.commit(writes));
  const engine = await ticketEngine({ ...storage, commit }, PLAIN);
  const acme = engine.namespace('acme');
  const [{ uuid }] = await acme.createMany('Ticket', [
    ticket({ open: true }),
    ticket({ open: true }),
  ]);
  interfere = async () => {
    interfere = undefined;
    const [{ value }] = await storage.get('Ticket', [uuid]);
    await storage.commit([{ collection: 'Ticket', key: uuid, value: { ...value, spec: {} } }]);
  };
  expect(
    await acme.updateMany('Ticket', { filter: 'spec.open == true', set: { 'spec.n': 1 } }),
  ).toEqual({ count: 1 });
  expect((await acme.get('Ticket', uuid)).spec).toEqual({});
});

test('deleteExpired removes what is past its time in any of three places, and expired keys', async () => {
  let now = new Date('2024-06-01');
  const engine = await createEngine({ now: () => now });
  const at = (will_be_deleted_at) => ({ will_be_deleted_at });
  const past = at('2024-01-01T00:00:00Z');
  const rows = [
    { meta: past },
    { meta: { index_data: past } },
    { context: past },
    { meta: at('2030-01-01') },
    { meta: at('0001-01-01T00:00:00Z') },
    {},
  ];
  await engine.load(
    'Finding',
    rows.map((row, i) => ({ uuid: `f${i}`, ...row })),
    { namespace: 'acme' },
  );
  await engine.load('Namespace', [{ meta: { name: 'web', ...past } }], { namespace: 'acme' });
  await engine.load('AuditLog', [{ meta: past }], { namespace: 'acme' });
  const { key } = await createKey(engine, { namespace: 'acme', days: 1 });
  expect(await engine.deleteExpired()).toEqual({ count: 3 });
  now = new Date('2024-06-03');
  expect(await engine.deleteExpired()).toEqual({ count: 1 });
  const { list } = await engine.namespace('acme').list('Finding');
  expect(list.objects.map(({ uuid }) => uuid)).toEqual(['f3', 'f4', 'f5']);
  expect(await engine.private.get('_api-keys', key)).toBeUndefined();
  await engine.close();
});
