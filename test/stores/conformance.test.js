import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { memory } from 'trommel/memory';
import { conformance } from 'trommel/testing';
import { describe, expect, test } from 'vitest';
import { DISK_STORES, freshPath } from './support.js';

describe.each([
  ['memory', memory],
  ...DISK_STORES.map(([name, store]) => [name, () => store(freshPath())]),
])('%s', (_, create) => {
  for (const { name, run } of conformance(create)) test(name, run);
});

test('a check of a part that the store lacks reports a skip', async () => {
  const skipsOn = async (create) => {
    const reasons = new Set();
    for (const { name, run } of conformance(create)) {
      expect(run).toHaveLength(0);
      if (/offered|^snapshots/.test(name)) await run({ skip: (reason) => reasons.add(reason) });
    }
    return [...reasons].sort();
  };
  const minimal = () => {
    const store = memory();
    return Object.fromEntries(['get', 'scan', 'commit'].map((m) => [m, store[m].bind(store)]));
  };
  const lacking = (...parts) => parts.map((part) => `The store has no ${part}.`);
  expect(await skipsOn(minimal)).toEqual(
    lacking('chunks', 'close', 'collections', 'consistent', 'snapshot'),
  );
  expect(await skipsOn(() => DISK_STORES[0][1](freshPath()))).toEqual(lacking('consistent'));
});

test('the minimal adapter in the docs conforms', () => {
  const page = readFileSync(new URL('../../docs/adapters.md', import.meta.url), 'utf8');
  const [, program] = /```js\n(.*?)```/s.exec(page);
  const input = `process.chdir(${JSON.stringify(dirname(freshPath()))});\n${program}`;
  const options = { input, cwd: import.meta.dirname, encoding: 'utf8' };
  expect(execFileSync(process.execPath, ['--input-type=module'], options)).toBe('It conforms.\n');
});
