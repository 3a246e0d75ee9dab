import { memory } from 'trommel/memory';
import { conformance } from 'trommel/testing';
import { describe, test } from 'vitest';
import { DISK_STORES, freshPath } from './support.js';

describe.each([
  ['memory', memory],
  ...DISK_STORES.map(([name, store]) => [name, () => store(freshPath())]),
])('%s', (_, create) => {
  for (const { name, run } of conformance(create)) test(name, run);
});
