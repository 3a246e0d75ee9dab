import { findings } from 'trommel/testing';
import { describe, expect, test } from 'vitest';
import { diskStore } from '../../adapters/disk/disk-store.js';
import { resolveSettings, STORE_RULES } from '../../adapters/disk/store-options.js';
import { contents, DISK_STORES, engineOn, freshPath, opened, put } from './support.js';

const ROWS = [...findings(150)].map((row) => ({ ...row, tenant_meta: { namespace: 'acme' } }));
const LEVELS = { group: { aggregation_paths: 'spec.level', show_aggregation_uuids: true } };
const levelled = (uuid, level) => [
  'Finding',
  { uuid, spec: { level } },
  { update_mask: 'spec.level' },
];

const STEPS = [
  (acme) => acme.list('Finding', LEVELS),
  (acme) => acme.update(...levelled(ROWS[3].uuid, 'CHANGED')),
  (acme) => acme.list('Finding', { filter: 'spec.level == CHANGED' }),
  (acme) => acme.delete('Finding', ROWS[5].uuid),
  (_, engine) => engine.load('Finding', [ROWS[3], { ...ROWS[0], uuid: 'new' }]),
  (acme) => acme.list('Finding', { filter: 'meta.tags exists', page_size: 2 }),
];

/** What the objects say the levels are, to hold against what the columns say. */
async function expectAgreement(engine, store) {
  const uuids = {};
  for (const { uuid, spec } of Object.values(await contents(store, 'Finding'))) {
    (uuids[spec.level] ??= []).push(uuid);
  }
  const { groups } = (await engine.namespace('acme').list('Finding', LEVELS)).group_response;
  const answered = Object.entries(groups).map(([key, group]) => [
    JSON.parse(key)[0].value,
    group.aggregation_uuids,
  ]);
  for (const list of Object.values(uuids)) list.sort();
  expect(Object.fromEntries(answered)).toEqual(uuids);
}

/** `object` with `before` called ahead of each method, and `after` given each result. */
const watched = (object, before, after = (_, result) => result) =>
  new Proxy(object, {
    get(target, name) {
      if (typeof target[name] !== 'function') return target[name];
      return (...values) => (before(name, values), after(name, target[name](...values)));
    },
  });

describe.each(DISK_STORES)('%s', (type, store) => {
  /** A store that calls `trip` before each read or write of its tables, inside transactions too. */
  async function tripping(path, trip) {
    const { openTables } = await import(`../../adapters/${type}/open-tables.ts`);
    const spy = (access) => watched(access, (name) => name === 'release' || trip(name));
    return diskStore(resolveSettings(path, { flush: false }, STORE_RULES), async (settings) => {
      const tables = await openTables(settings);
      const write = (name) => (work) =>
        tables[name]((writer) => {
          const result = work(spy(writer));
          trip('commit');
          return result;
        });
      const view = () => (trip('view'), spy(tables.view()));
      return { ...tables, view, write: write('write'), writeCache: write('writeCache') };
    });
  }

  test('when the Nth call fails, the caller is told, and objects and columns agree', async () => {
    const failures = new Set();
    for (let n = 1, reached = true; reached; n++) {
      const path = freshPath();
      let left = Infinity;
      const faulty = await tripping(path, () => {
        if (--left === 0) throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
      });
      const engine = await engineOn(faulty);
      await engine.load('Finding', ROWS);
      const sound = await opened(store(path, { flush: false }));
      left = n;
      for (const [index, step] of STEPS.entries()) {
        const before = sound.snapshot();
        const error = await step(engine.namespace('acme'), engine).then(
          () => undefined,
          (thrown) => thrown,
        );
        const after = sound.snapshot();
        const writes = [1, 3, 4].includes(index);
        expect(after.commit > before.commit).toBe(writes && !error);
        if (error)
          expect(error).toMatchObject({ name: 'TrommelError', code: 8, reason: 'STORE_FULL' });
        if (error) failures.add(index);
        before.release();
        after.release();
      }
      reached = left <= 0;
      left = Infinity;
      await expectAgreement(engine, sound);
      await engine.close();
      const next = await engineOn(sound);
      await expectAgreement(next, sound);
      await next.close();
    }
    expect(failures.size).toBe(STEPS.length);
  });

  test('concurrent batches share a transaction, and each stands or falls alone', async () => {
    let commits = 0;
    const one = await opened(await tripping(freshPath(), (name) => name === 'commit' && commits++));
    const results = await Promise.all([
      one.commit([put('a', { n: 1 }, { expect: 'absent' })]),
      one.commit([put('b', {}), put('a', { n: 2 }, { expect: 'absent' })]),
      one.commit([put('c', {})]),
    ]);
    expect([results, commits]).toEqual([[true, false, true], 1]);
    const broken = one.commit([put('d', {}), put('e', { n: 1n })]);
    await Promise.all([expect(broken).rejects.toThrow('BigInt'), one.commit([put('f', {})])]);
    expect(await contents(one)).toEqual({ a: { n: 1 }, c: {}, f: {} });
  });

  describe('chunks', () => {
    const rows = [...findings(9000)].map(({ uuid, spec }) => ({
      uuid,
      spec: { level: spec.level },
    }));

    /** A store whose columns have been saved, and where they went. */
    async function prepared(given = rows) {
      const path = freshPath();
      const real = store(path, { flush: false });
      const saved = [];
      const note = (name, [collection, column, chunks]) => {
        if (name === 'put')
          for (const [index, bytes] of chunks) saved.push({ collection, column, index, bytes });
      };
      const engine = await engineOn({ ...real, chunks: watched(real.chunks, note) });
      await engine.load('Finding', given, { namespace: 'acme' });
      await expectAgreement(engine, real);
      await engine.close();
      return { real, saved };
    }

    /** Checks a new engine's answer. Gives how many objects it had to read for it. */
    async function objectsRead(real) {
      const engine = await engineOn(real);
      await expectAgreement(engine, real);
      const { objectsIndexed } = engine.stats();
      await engine.close();
      return objectsIndexed;
    }

    const flipped = (bytes, at) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));

    test('missing or damaged ones are rebuilt, and saved again', async () => {
      const { real, saved } = await prepared();
      const foreign = await prepared(rows.map(({ uuid }) => ({ uuid, spec: { level: 'OTHER' } })));
      expect(await objectsRead(real)).toBe(0);
      for (const harm of [
        () => null,
        () => new Uint8Array(0),
        (bytes) => bytes.subarray(0, bytes.length - 1),
        (bytes) => flipped(bytes, 12),
        (bytes) => flipped(bytes, bytes.length - 1),
        (_, n) => saved[(n + 1) % saved.length].bytes,
        (_, n) => foreign.saved[n].bytes,
      ]) {
        await real.open();
        for (const [n, { collection, column, index, bytes }] of saved.entries()) {
          await real.chunks.put(collection, column, new Map([[index, harm(bytes, n)]]));
        }
        await real.close();
        expect(await objectsRead(real)).toBeGreaterThanOrEqual(rows.length);
        expect(await objectsRead(real)).toBe(0);
      }
    });

    test('stale ones serve for the rows that are unchanged', async () => {
      const { real } = await prepared();
      const writer = await engineOn(real);
      const changed = rows
        .filter((_, n) => n % 900 === 0)
        .map(({ uuid }) => ({ uuid, spec: { level: 'NEW' } }));
      await writer.load('Finding', changed, { namespace: 'acme' });
      await writer.namespace('acme').delete('Finding', rows[1].uuid);
      await writer.close();
      const read = await objectsRead(real);
      expect(read).toBeGreaterThanOrEqual(changed.length);
      expect(read).toBeLessThan(100);
    });

    test('are kept for the 512 columns that were saved last', async () => {
      const one = await opened(store(freshPath(), { flush: false }));
      const save = (column, bytes = Uint8Array.of(7)) =>
        one.chunks.put('Thing', column, new Map([[3, bytes]]));
      for (let n = 0; n < 512; n++) await save(`c${n}`);
      await save('c0');
      await save('c512');
      await save('c2', null);
      await one.close();
      await one.open();
      const kept = ['c0', 'c1', 'c2', 'c3', 'c512'].filter((column) =>
        one.chunks.get('Thing', column, 3),
      );
      expect(kept).toEqual(['c0', 'c3', 'c512']);
    });
  });

  test('the log of removals is bounded, and an engine that fell behind it catches up', async () => {
    const path = freshPath();
    const one = await opened(store(path, { flush: false }));
    const engine = await engineOn(store(path));
    await engine.load('Finding', ROWS);
    await expectAgreement(engine, one);
    const commitNumber = () => {
      const snapshot = one.snapshot();
      snapshot.release();
      return snapshot.commit;
    };
    const start = commitNumber();
    const remove = (n) => one.commit([put(ROWS[n].uuid, null, { collection: 'Finding' })]);
    await remove(0);
    await one.commit(Array.from({ length: 100_000 }, (_, n) => put(`k${n}`, {})));
    expect(one.snapshot().changes('Finding', start).removed).toHaveLength(1);
    await remove(1);
    expect(one.snapshot().changes('Finding', start)).toBeUndefined();
    expect(one.snapshot().changes('Finding', start + 1).removed).toHaveLength(1);
    expect(one.snapshot().changes('Finding', commitNumber() + 1)).toBeUndefined();
    await expectAgreement(engine, one);
  });

  test('many states can be read at once', async () => {
    const one = await opened(store(freshPath(), { flush: false }));
    const held = [];
    for (let n = 0; n < 140; n++) {
      await one.commit([put('a', { n })]);
      held.push(one.snapshot());
    }
    expect(held.map((snapshot) => snapshot.get('Thing', ['a'])[0].value.n)).toEqual([
      ...held.keys(),
    ]);
  });
});
