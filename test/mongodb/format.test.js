// Each fixture was written when its format was introduced. It is never made again.
import { Collection, Db } from 'mongodb';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { answer } from '../cli/run.js';
import { contents } from '../stores/support.js';
import { startReplicaSet } from './cluster.js';
import { answersOf, API_KEY, FINDINGS, inMemory, PROJECTS, THINGS } from './fixture-objects.js';
import { restore } from './restore.js';
import { databaseAt, describeOn, openEngine, openStore } from './support.js';

/** Every record of a store, with its version. */
async function recordsAt(url) {
  const store = await openStore(url, { readOnly: true });
  const all = {};
  for (const name of await store.collections()) {
    for await (const batch of store.scan(name)) {
      for (const { key, ...rest } of batch) all[`${name} ${key}`] = JSON.stringify(rest);
    }
  }
  await store.close();
  return all;
}

const formatAt = (url) => databaseAt(url).collection('trommel').findOne({ _id: 'format' });
const MIGRATED = { _id: 'format', _f: 2, version: 2 };

async function placesOf(engine) {
  const filter = 'spec.extra.score > 9.85 and spec.extra.seen > date(2024-01-01)';
  const { placement } = await engine.everywhere().explain('Finding', { filter, count: true });
  return placement.filter(({ where }) => where === 'process').map(({ reason }) => reason);
}

describeOn('MongoDB formats', startReplicaSet, (servers) => {
  describe.each([1, 2])('format %i', (format) => {
    const fixture = () => restore(`format-${format}.mongodb.jsonl`, servers.freshUrl());

    test('holds its records', async () => {
      const store = await openStore(await fixture(), { create: false });
      expect(await contents(store)).toEqual(THINGS);
      for (const [kind, objects] of Object.entries({ Finding: FINDINGS, Project: PROJECTS })) {
        const stored = await contents(store, kind);
        expect(Object.keys(stored).sort()).toEqual(objects.map(({ uuid }) => uuid));
        for (const { uuid, tenant_meta, spec } of objects) {
          expect(stored[uuid].tenant_meta).toEqual(tenant_meta);
          expect(JSON.stringify(stored[uuid].spec)).toBe(JSON.stringify(spec));
        }
      }
      const [{ version }] = await store.get('Thing', ['a']);
      const write = { collection: 'Thing', key: 'a', value: { n: 3 }, expect: version };
      expect([await store.commit([write]), await store.commit([write])]).toEqual([true, false]);
    });

    test('keeps a write-only value, and hides it', async () => {
      const engine = await openEngine(await fixture(), { create: false });
      expect((await engine.system.get('APIKey', 'k0')).spec).toEqual(API_KEY.spec);
      expect((await engine.namespace('acme').get('APIKey', 'k0')).spec).toEqual({ key: 'the-key' });
    });

    test('answers as the memory store does, in the database, and takes writes', async () => {
      const [old, fresh] = [await openEngine(await fixture(), { create: false }), await inMemory()];
      expect(await answersOf(old)).toEqual(await answersOf(fresh));
      expect(await placesOf(old)).toEqual([]);
      for (const engine of [old, fresh]) {
        await engine.namespace('acme').delete('Finding', 'f00');
        await engine.load('Finding', [{ ...FINDINGS[1], uuid: 'new' }]);
      }
      expect(await answersOf(old)).toEqual(await answersOf(fresh));
    });
  });

  describe('migrating format 1', () => {
    const fixture = () => restore('format-1.mongodb.jsonl', servers.freshUrl());

    test('a read-only store and the command line answer rightly, and change nothing', async () => {
      const url = await fixture();
      const engine = await openEngine(url, { readOnly: true });
      expect(await answersOf(engine)).toEqual(await answersOf(await inMemory()));
      expect(await placesOf(engine)).toContainEqual(expect.stringContaining('migrates it'));
      const count = [
        'list',
        '--db',
        url,
        '-r',
        'Finding',
        '-f',
        'spec.extra.score > 10',
        '--count',
      ];
      expect(await answer(count)).toMatchObject({ count_response: { count: 2 } });
      expect(await formatAt(url)).toEqual({ _id: 'format', version: 1 });
    });

    test('loses nothing wherever it is interrupted, and goes on from there', async () => {
      const url = await fixture();
      const [before, expected] = [await recordsAt(url), await answersOf(await inMemory())];
      let writesLeft = Infinity;
      onTestFinished(() => vi.restoreAllMocks());
      for (const [owner, method] of [
        [Db.prototype, 'command'],
        [Collection.prototype, 'updateOne'],
        [Collection.prototype, 'bulkWrite'],
      ]) {
        const real = owner[method];
        vi.spyOn(owner, method).mockImplementation(async function (first, ...rest) {
          const isWrite = method !== 'command' || 'collMod' in first;
          if (!isWrite || writesLeft-- > 0) return real.call(this, first, ...rest);
          if (method === 'bulkWrite') await real.call(this, first.slice(0, 1), ...rest);
          throw new Error('Interrupted.');
        });
      }
      const states = new Set();
      for (let writes = 0; ; writes = states.has(true) ? 1 : writes + 1) {
        writesLeft = writes;
        const error = await openStore(url).then(
          () => undefined,
          (error) => error,
        );
        expect(await recordsAt(url)).toEqual(before);
        if (!error) break;
        expect(error.message).toContain('Interrupted.');
        states.add((await formatAt(url)).migrating);
        const reader = await openEngine(url, { readOnly: true });
        expect(await answersOf(reader)).toEqual(expected);
        await reader.close();
      }
      expect([...states]).toEqual([undefined, true]);
      expect(await formatAt(url)).toEqual(MIGRATED);
      expect(await answersOf(await openEngine(url))).toEqual(expected);
    });

    test('may run in several processes at once', async () => {
      const url = await fixture();
      const [before, expected] = [await recordsAt(url), await answersOf(await inMemory())];
      const opened = async () => answersOf(await openEngine(url));
      expect(await Promise.all([opened(), opened(), opened()])).toEqual(Array(3).fill(expected));
      expect([await recordsAt(url), await formatAt(url)]).toEqual([before, MIGRATED]);
    });

    test('a slow process does not undo what a faster one has gone on to write', async () => {
      const url = await fixture();
      const real = Collection.prototype.bulkWrite;
      let overtaken = false;
      onTestFinished(() => vi.restoreAllMocks());
      vi.spyOn(Collection.prototype, 'bulkWrite').mockImplementation(async function (...given) {
        if (this.collectionName === 'trommel.Thing' && !overtaken) {
          overtaken = true;
          const things = Object.keys(THINGS).map((key) => ({ collection: 'Thing', key }));
          await (
            await openStore(url)
          ).commit([{ ...things[0], value: { n: 9 } }, ...things.slice(1)]);
        }
        return real.apply(this, given);
      });
      expect(await contents(await openStore(url))).toEqual({ a: { n: 9 } });
    });

    test('leaves format 1 no way to write, in collections old, new or yet to come', async () => {
      const url = await fixture();
      const database = databaseAt(url);
      const old = await database.collection('trommel.Finding').findOne();
      await database.createCollection('trommel.Begun');
      const store = await openStore(url);
      for (const collection of ['New', 'Begun'])
        await store.commit([{ collection, key: 'k', value: {} }]);
      const write = (name, document) =>
        database.collection(name).replaceOne({ _id: document._id }, document, { upsert: true });
      const refusal = { code: 121 };
      for (const kind of ['Finding', 'New', 'Begun']) {
        await expect(write(`trommel.${kind}`, old)).rejects.toMatchObject(refusal);
      }
      const entry = { _id: 'trommel.Later', name: '"Later"' };
      await expect(write('trommel', entry)).rejects.toMatchObject(refusal);
    });

    test('is refused before any change if an object would outgrow a document', async () => {
      const url = await fixture();
      const list = Array(300_000).fill('1.5000');
      const things = databaseAt(url).collection('trommel.Thing');
      await things.insertOne({ _id: 'large', list, _v: 1, _j: JSON.stringify({ list }) });
      await expect(openStore(url)).rejects.toMatchObject({
        reason: 'STORE_NOT_MIGRATED',
        message: expect.stringMatching(/"large" is too large.* in "Thing"/),
      });
      expect(await formatAt(url)).toEqual({ _id: 'format', version: 1 });
      expect(await things.options()).toEqual({});
      await things.deleteOne({ _id: 'large' });
      expect(await contents(await openStore(url))).toEqual(THINGS);
    });
  });
});
