// The fixtures were written by the release that introduced their format. They are never made again.
import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { contents, DISK_STORES, engineOn, freshPath, opened, put } from './support.js';

const LONG = 'k'.repeat(3000);
const LEVELS = { group: { aggregation_paths: 'spec.level' } };
const group = (level, count) => [
  JSON.stringify([{ key: 'spec.level', value: level }]),
  { aggregation_count: { count } },
];

describe.each(DISK_STORES)('%s, format 1', (type, store) => {
  function fixture() {
    const path = freshPath();
    const name = type === 'sqlite' ? 'format-1.db' : 'format-1.lmdb';
    cpSync(new URL(`../fixtures/stores/${name}`, import.meta.url), path, { recursive: true });
    return store(path, { create: false });
  }

  test('holds its records, versions and log', async () => {
    const old = await opened(fixture());
    expect(await contents(old)).toEqual({
      a: { n: 2 },
      'nul\0\ud800"': { text: '😀\udc00' },
      [LONG]: {},
    });
    const versions = old
      .get('Thing', ['a', 'gone', 'nul\0\ud800"', LONG])
      .map((record) => record?.version);
    expect(versions).toEqual([6, undefined, 4, 5]);
    const { added, removed } = old.snapshot().changes('Thing', 5);
    expect([[...added], [...removed].sort()]).toEqual([[6], [2, 3]]);
    expect(await old.commit([put('a', { n: 3 }, { expect: 6 })])).toBe(true);
  });

  test('answers queries and takes writes', async () => {
    const acme = (await engineOn(fixture())).namespace('acme');
    const groups = async () => (await acme.list('Finding', LEVELS)).group_response.groups;
    expect(await groups()).toEqual(Object.fromEntries([group('HIGH', 20), group('LOW', 60)]));
    await acme.delete('Finding', 'f0');
    expect(await groups()).toEqual(Object.fromEntries([group('HIGH', 19), group('LOW', 60)]));
    expect((await acme.get('Finding', 'f1')).spec).toEqual({ level: 'LOW' });
  });
});
