// Rules for rows and fields, and safe writes: the tests that every store runs.
import fc from 'fast-check';
import { createEngine, filter } from 'trommel';
import { expect, onTestFinished, test } from 'vitest';
import * as any from './arbitraries.js';
import { runs } from './runs.js';

export const Ticket = { kind: 'Ticket', unique: [['spec.email'], ['spec.board', 'spec.number']] };
export const ticket = (spec) => ({ meta: { name: 'ticket' }, spec });
const now = () => new Date(any.NOW);

export async function ticketEngine(storage, kind = Ticket) {
  const engine = await createEngine({ storage, kinds: [kind], now });
  onTestFinished(() => engine.close());
  return engine;
}

function strip(value, [key, ...rest]) {
  if (Array.isArray(value)) value.forEach((item) => strip(item, [key, ...rest]));
  else if (value === null || typeof value !== 'object' || !Object.hasOwn(value, key)) return;
  else if (rest.length > 0) strip(value[key], rest);
  else delete value[key];
}

const entry = fc.record(
  {
    namespace: fc.constantFrom('acme', 'acme', 'acme.web'),
    descendants: fc.boolean(),
    kinds: fc.subarray(any.KINDS, { minLength: 1 }),
    filter: any.condition,
    hide: fc.subarray(['spec.a', 'spec.b', 'spec.a.b', 'spec.t', 'meta.parent_uuid']),
  },
  { requiredKeys: ['namespace'] },
);

/** What the entries let a caller see of a kind, each entry asked by itself as a plain filter. */
async function visibleTo(engine, reach, kind) {
  const entries = reach.filter(({ kinds }) => kinds?.includes(kind) ?? true);
  const seen = new Map();
  for (const { namespace, descendants, filter } of entries) {
    const caller = { name: 'n', source: 's', reach: [{ namespace, descendants }] };
    for await (const object of engine.everywhere({ caller }).iterate(kind, { filter })) {
      for (const path of entries.flatMap(({ hide = [] }) => hide)) strip(object, path.split('.'));
      seen.set(object.uuid, object);
    }
  }
  return [...seen.values()];
}

const outcome = (promise) =>
  promise.catch(({ code, reason, message }) => ({ code, reason, message }));

export function testEmbedding(storage, { propertyRuns = 10 } = {}) {
  test("a restricted caller's answers, errors and hints are those of an engine with only what it may see", () => {
    const requests = fc.array(fc.tuple(any.querySpec, any.uuid), { minLength: 6, maxLength: 6 });
    const reaches = fc.array(entry, { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(any.data, reaches, requests, async (data, reach, asked) => {
      const [whole, part] = [
        await createEngine({ storage: storage(), now }),
        await createEngine({ now }),
      ];
      try {
        for (const kind of any.KINDS) await whole.load(kind, data[kind]);
        for (const kind of any.KINDS) await part.load(kind, await visibleTo(whole, reach, kind));
        const unruled = reach.map(({ namespace, descendants, kinds }) => ({
          namespace,
          descendants,
          kinds,
        }));
        const answers = async (engine, reach) => {
          const handle = engine.namespace(reach[0].namespace, {
            caller: { name: 'n', source: 's', reach },
          });
          const results = [];
          for (const [spec, uuid] of asked) {
            results.push(
              await outcome(handle.query(spec)),
              await outcome(handle.get(spec.kind, uuid)),
            );
          }
          return [
            results,
            { ...(await outcome(handle.explainQuery(asked[0][0]))), placement: undefined },
          ];
        };
        expect(await answers(whole, reach)).toEqual(await answers(part, unruled));
      } finally {
        await Promise.all([whole.close(), part.close()]);
      }
    });
    return fc.assert(property, { ...runs(propertyRuns), endOnFailure: true });
  });

  test('of writers who hold one update_time, one wins', async () => {
    const acme = (await ticketEngine(storage())).namespace('acme');
    const { uuid, meta } = await acme.create('Ticket', ticket({}));
    const options = { if: filter`meta.update_time == ${meta.update_time}` };
    const writes = [1, 2, 3].map((n) =>
      outcome(acme.update('Ticket', { uuid, spec: { n } }, options)),
    );
    const reasons = (await Promise.all(writes)).map(({ reason }) => reason).sort();
    expect(reasons).toEqual(['CONDITION_FAILED', 'CONDITION_FAILED', undefined]);
    await expect(acme.delete('Ticket', uuid, options)).rejects.toMatchObject({ code: 9 });
  });

  test('a unique key holds within a namespace, through every kind of write', async () => {
    const engine = await ticketEngine(storage());
    const acme = engine.namespace('acme');
    const email = 'a'.repeat(3000);
    const clash = { code: 6, field: 'spec.email' };
    const first = await acme.create('Ticket', ticket({ email }));
    const second = await acme.create('Ticket', ticket({ email: 'b' }));
    await engine.namespace('acme.web').create('Ticket', ticket({ email }));
    await acme.createMany('Ticket', [ticket({ board: 1 }), ticket({ board: 1, email: null })]);
    await expect(acme.create('Ticket', ticket({ email }))).rejects.toMatchObject(clash);
    await expect(
      acme.createMany('Ticket', [ticket({ email: 'c' }), ticket({ email: 'c' })]),
    ).rejects.toMatchObject({ code: 6 });
    await expect(acme.update('Ticket', { ...second, spec: { email } })).rejects.toMatchObject(
      clash,
    );
    await expect(
      engine.load('Ticket', [ticket({ email })], { namespace: 'acme' }),
    ).rejects.toMatchObject(clash);
    // A load may swap two values.
    await engine.load('Ticket', [
      { ...first, spec: second.spec },
      { ...second, spec: first.spec },
    ]);
    expect(
      (await acme.upsert('Ticket', ticket({ email: 'b', n: 1 }), { on: ['spec.email'] })).uuid,
    ).toBe(first.uuid);
    await acme.delete('Ticket', second.uuid);
    await acme.create('Ticket', ticket({ email }));
  });

  test('updateMany and deleteMany change what matches, past one batch', async () => {
    const engine = await ticketEngine(storage());
    const rows = Array.from({ length: 600 }, (_, n) => ticket({ n, tags: ['old', 'kept'] }));
    await engine.load('Ticket', rows, { namespace: 'acme' });
    await engine.load('Ticket', rows.slice(0, 5), { namespace: 'acme.web' });
    const acme = engine.namespace('acme');
    const edits = {
      set: { 'spec.done': true },
      add: { 'spec.tags': ['new', 'kept'] },
      remove: { 'spec.tags': ['old'] },
    };
    expect(await acme.updateMany('Ticket', { filter: 'spec.n < 300', ...edits })).toEqual({
      count: 300,
    });
    expect(await acme.deleteMany('Ticket', { filter: ['spec.n > 0', 'spec.done exists'] })).toEqual(
      { count: 299 },
    );
    const { list, count_response } = await acme.list('Ticket', {
      sort: { path: 'spec.n' },
      total: true,
    });
    expect([list.objects[0].spec, count_response.count]).toEqual([
      { n: 0, tags: ['kept', 'new'], done: true },
      301,
    ]);
  });
}
