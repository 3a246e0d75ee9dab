import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lmdb } from 'trommel/lmdb';
import { sqlite } from 'trommel/sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CHUNK_VERSIONS, FEWEST_ROWS } from '../../src/storage/chunk-ranges.js';
import { contents, DISK_STORES, freshPath, opened, otherProcess, put } from './support.js';

test('a killed reader does not keep LMDB from reusing pages', async () => {
  const path = freshPath();
  const writer = await opened(lmdb(path, { flush: false }));
  const reader = otherProcess('lmdb', path);
  await reader.ask('open');
  expect(await reader.ask('holdSnapshot')).toBe(0);
  await reader.kill();
  for (let n = 0; n < 200; n++) await writer.commit([put('a', { n })]);
  expect(statSync(join(path, 'data.mdb')).size).toBeLessThan(40 * 8192);
});

describe("SQLite's log", () => {
  const walBytes = 500_000;
  const write = (store, n) => store.commit([put('a', { n, text: 'x'.repeat(50_000) })]);

  test.each(['the writing store', 'another'])(
    'stays near its limit while snapshots of %s overlap',
    async (whose) => {
      const path = freshPath();
      const writer = await opened(sqlite(path, { flush: false, walBytes }));
      const reader = whose === 'another' ? await opened(sqlite(path)) : writer;
      await write(writer, 0);
      const numberIn = (snapshot) => snapshot.get('Thing', ['a'])[0].value.n;
      let writing = true;
      const reading = (async () => {
        for (const held = []; writing; await sleep(1)) {
          const snapshot = reader.snapshot();
          held.push([snapshot, numberIn(snapshot)]);
          if (held.length <= 6) continue;
          const [oldest, n] = held.shift();
          expect(numberIn(oldest)).toBe(n);
          oldest.release();
        }
      })();
      let largest = 0;
      for (let n = 1; n <= 60; n++) {
        await write(writer, n);
        largest = Math.max(largest, statSync(`${path}-wal`).size);
        await sleep(1);
      }
      writing = false;
      await reading;
      expect(largest).toBeLessThan(walBytes * 1.5);
    },
  );

  test('outgrows its limit for a reader that stays, and is emptied after it', async () => {
    const path = freshPath();
    const store = await opened(sqlite(path, { flush: false, walBytes }));
    const held = store.snapshot();
    let now = performance.now();
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    onTestFinished(() => clock.mockRestore());
    for (let n = 0; n < 30; n++) await write(store, n);
    expect(statSync(`${path}-wal`).size).toBeGreaterThan(walBytes * 2);
    expect(await contents(held)).toEqual({});
    held.release();
    for (let n = 0; n < 60; n++) await write(store, n);
    expect(statSync(`${path}-wal`).size).toBeLessThan(walBytes * 1.5);
  });

  test.each([0, 1.5, '1'])('cannot be limited to %j bytes', (wrong) => {
    expect(() => sqlite('a.db', { walBytes: wrong })).toThrow('walBytes must be a whole number');
  });
});

test.each(DISK_STORES)('%s: writes remove the chunks of dead ranges', async (_, store) => {
  const one = await opened(store(freshPath(), { flush: false }));
  const writes = (collection, count, value = {}) =>
    Array.from({ length: count }, (_, n) => put(`k${n}`, value, { collection }));
  const [kept, sparse, dead] = ['Kept "\\\0\ud800', 'Sparse', 'Dead'];
  await one.commit([kept, sparse, dead].flatMap((name) => writes(name, FEWEST_ROWS)));
  await one.commit([...writes(sparse, 1, null), ...writes(dead, FEWEST_ROWS, null)]);
  // The second range is still filling when the chunks are next looked at.
  const places = [kept, sparse, dead].flatMap((name) => [
    [name, 'a', 0],
    [name, 'b', 0],
    [name, 'a', 1],
  ]);
  for (const [name, column, index] of places) {
    await one.chunks.put(name, column, new Map([[index, Uint8Array.of(1)]]));
  }
  await one.close();
  await one.open();
  const saved = () => places.filter((place) => one.chunks.get(...place));
  expect(saved()).toEqual(places);
  await one.commit(writes('Other', CHUNK_VERSIONS));
  expect(saved()).toEqual(places.filter(([name, , index]) => name === kept || index === 1));
  await one.commit(writes('More', CHUNK_VERSIONS));
  expect(saved()).toEqual(places.slice(0, 2));
});
