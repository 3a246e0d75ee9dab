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

test('the minimal adapter in the docs conforms', () => {
  const page = readFileSync(new URL('../../docs/adapters.md', import.meta.url), 'utf8');
  const [, program] = /```js\n(.*?)```/s.exec(page);
  const input = `process.chdir(${JSON.stringify(dirname(freshPath()))});\n${program}`;
  const options = { input, cwd: import.meta.dirname, encoding: 'utf8' };
  expect(execFileSync(process.execPath, ['--input-type=module'], options)).toBe('It conforms.\n');
});
