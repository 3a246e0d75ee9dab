import fc from 'fast-check';
import { createEngine } from 'trommel';
import { afterEach, describe, expect, test } from 'vitest';
import { DISK_STORES, freshPath } from '../stores/support.js';
import { runs } from '../support/runs.js';
import { all, body, hooked, namespaceNames, refusal, row, uuidsOf } from './support.js';

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((engine) => engine.close())));

async function open(storage) {
  opened.push(await createEngine({ storage }));
  return opened.at(-1);
}

/** Two engines that share nothing but a store, as two processes do. */
const PAIRS = [
  ['memory', (store = hooked()) => [store, store]],
  ...DISK_STORES.map(([name, at]) => [name, (path = freshPath()) => [at(path), at(path)]]),
];
const range = (length) => Array.from({ length }, (_, i) => i);

describe.each(PAIRS)('two engines on %s', (_, stores) => {
  async function pair() {
    const [a, b] = stores();
    const engines = [await open(a), await open(b)];
    return { engines, acme: (i) => engines[i % 2].namespace('acme') };
  }

  test('concurrent updates with different masks all survive', async () => {
    const { acme } = await pair();
    const { uuid } = await acme(0).create('Vuln', body());
    const set = (i) =>
      acme(i).update('Vuln', { uuid, spec: { [i]: i } }, { update_mask: `spec.${i}` });
    await Promise.all(range(60).map(set));
    expect((await acme(1).get('Vuln', uuid)).spec).toEqual({ ...range(60) });
  });

  test.each(['Namespace', 'SystemConfig'])(
    'of concurrent creates of one %s, one succeeds',
    async (kind) => {
      const { acme } = await pair();
      const outcomes = await Promise.allSettled(
        range(20).map((i) => acme(i).create(kind, body('web'))),
      );
      const codes = outcomes.map(({ reason }) => reason?.code ?? 0).sort();
      expect(codes).toEqual([0, ...Array(19).fill(6)]);
      expect(await all(acme(0), kind)).toHaveLength(1);
    },
  );

  test('concurrent first updates make one SystemConfig', async () => {
    const { acme } = await pair();
    const set = (i) =>
      acme(i).update('SystemConfig', { spec: { [i]: i } }, { update_mask: `spec.${i}` });
    await Promise.all(range(10).map(set));
    expect((await all(acme(0), 'SystemConfig')).map(({ spec }) => spec)).toEqual([
      { ...range(10) },
    ]);
  });

  test('concurrent first writes make each record once', async () => {
    const { engines } = await pair();
    const create = (i) => engines[i % 2].namespace(`a.b.c${i % 3}`).create('Project', body());
    await Promise.all(range(18).map(create));
    expect(await namespaceNames(engines[0])).toEqual(['a', 'a.b', 'a.b.c0', 'a.b.c1', 'a.b.c2']);
  });

  test('transfers between records keep their total', async () => {
    const { engines } = await pair();
    const transfer = (i) =>
      engines[i % 2].transaction(async (transaction) => {
        for (const [key, change] of [
          [`${i % 3}`, -1],
          [`${(i + 1 + (i % 5 > 2)) % 3}`, 1],
        ]) {
          const { sum = 0, moves = 0 } = (await transaction.private.get('sums', key)) ?? {};
          transaction.private.put('sums', key, { sum: sum + change, moves: moves + 1 });
        }
      });
    await Promise.all(range(45).map(transfer));
    const records = await Promise.all(range(3).map((i) => engines[0].private.get('sums', `${i}`)));
    const total = (name) => records.reduce((sum, record) => sum + record[name], 0);
    expect([total('sum'), total('moves')]).toEqual([0, 90]);
  });
});

describe('a write that races the deletion of its namespace', () => {
  async function prepare() {
    const engine = await open(hooked());
    const { uuid } = await engine.namespace('a').create('Namespace', body('b'));
    return { engine, uuid };
  }

  const WRITES = [
    ['a create', (engine) => engine.namespace('a.b').create('Project', body())],
    ['a create below', (engine) => engine.namespace('a.b.c').create('Project', body())],
    ['a load', (engine) => engine.load('Project', [row('p', 'a.b')])],
  ];

  /** Runs `meanwhile` once, after a transaction's `work` and before its commit. */
  function overtaken(engine, work, meanwhile) {
    let first = true;
    return engine.transaction(async (transaction) => {
      await work(transaction);
      if (first) await ((first = false), meanwhile());
    });
  }

  test.each(WRITES)('%s that commits first stops it', async (_, write) => {
    const { engine, uuid } = await prepare();
    const deleting = overtaken(
      engine,
      (t) => t.namespace('a').delete('Namespace', uuid),
      () => write(engine),
    );
    expect(await refusal(deleting)).toMatchObject({ code: 9 });
  });

  test.each(WRITES)('%s that commits first goes with a forced one', async (_, write) => {
    const { engine, uuid } = await prepare();
    const work = async (transaction) => {
      await transaction.namespace('a.b').create('Project', body());
      await transaction.namespace('a').delete('Namespace', uuid, { force: true });
    };
    await overtaken(engine, work, () => write(engine));
    expect(await all(engine.everywhere(), 'Project')).toEqual([]);
    expect(await namespaceNames(engine)).toEqual(['a']);
  });

  test.each([
    ['Project', 0],
    ['IdentityProvider', 0],
    ['Project', 20_000],
  ])('a %s that a load moves away from among %i others stays', async (kind, others) => {
    const { engine, uuid } = await prepare();
    await engine.load(kind, [{ uuid: 'moved' }, ...Array(others).fill({})], { namespace: 'a.b' });
    const work = (t) => t.namespace('a').delete('Namespace', uuid, { force: true });
    await overtaken(engine, work, () => engine.load(kind, [row('moved', 'z')]));
    expect(await all(engine.everywhere(), kind)).toEqual([row('moved', 'z')]);
    expect(await namespaceNames(engine)).toEqual(['a', 'z']);
  });

  test('a create that commits second brings the namespace back', async () => {
    const { engine, uuid } = await prepare();
    const work = (transaction) => transaction.namespace('a.b.c').create('Project', body());
    await overtaken(engine, work, () => engine.namespace('a').delete('Namespace', uuid));
    expect(await namespaceNames(engine)).toEqual(['a', 'a.b', 'a.b.c']);
  });

  test('leaves no orphan, in any order of the store’s calls', async () => {
    const property = fc.asyncProperty(fc.scheduler(), fc.boolean(), async (scheduler, force) => {
      const inner = hooked();
      let racing = false;
      const delayed =
        (name) =>
        async (...given) => {
          if (racing) await scheduler.schedule(Promise.resolve());
          return inner[name](...given);
        };
      const engine = await open({ ...inner, get: delayed('get'), commit: delayed('commit') });
      const { uuid } = await engine.namespace('a').create('Namespace', body('b'));
      racing = true;
      const deleting = engine.namespace('a').delete('Namespace', uuid, { force });
      const writes = WRITES.map(([, write]) => write(engine));
      await scheduler.waitFor(
        Promise.all([deleting.catch(({ code }) => expect(code).toBe(9)), ...writes]),
      );
      racing = false;
      const projects = await all(engine.everywhere(), 'Project');
      const names = await namespaceNames(engine);
      expect(names).toEqual([...new Set(names)]);
      for (const { tenant_meta } of projects) {
        expect(names).toEqual(expect.arrayContaining(['a.b', tenant_meta.namespace]));
      }
      if (!force) expect(uuidsOf(projects)).toHaveLength(3);
    });
    await fc.assert(property, runs(100));
  });
});

test('creates in one namespace, and updates of one object, do not spoil each other’s commits', async () => {
  const storage = hooked();
  const acme = (await open(storage)).namespace('acme');
  const { uuid } = await acme.create('Vuln', body());
  let commits = 0;
  storage.beforeCommit = () => commits++;
  await Promise.all(
    range(200).flatMap(() => [acme.create('Vuln', body()), acme.update('Vuln', { uuid })]),
  );
  expect(commits).toBe(400);
});
