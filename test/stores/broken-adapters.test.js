import { memory } from 'trommel/memory';
import { sqlite } from 'trommel/sqlite';
import { conformance } from 'trommel/testing';
import { expect, test } from 'vitest';
import { freshPath } from './support.js';

const rewriting = (change) => (store) => ({ commit: (writes) => store.commit(writes.map(change)) });

const withSnapshot = (change) => (store) => ({
  snapshot() {
    const real = store.snapshot();
    const { id, commit } = real;
    const methods = ['get', 'scan', 'versions', 'read', 'changes', 'release'];
    const bound = Object.fromEntries(methods.map((name) => [name, real[name].bind(real)]));
    return { id, commit, ...bound, ...change(real, store) };
  },
});

const onDisk = () => sqlite(freshPath(), { flush: false });

test.each([
  [
    'ignores conditions',
    'expect a version',
    memory,
    rewriting((write) => ({ ...write, expect: undefined })),
  ],
  [
    'folds the case of keys',
    'any string is a key',
    memory,
    rewriting((write) => ({ ...write, key: write.key.toLowerCase() })),
  ],
  [
    'keeps keys as UTF-8',
    'any string is a key',
    memory,
    rewriting((write) => ({ ...write, key: write.key.toWellFormed() })),
  ],
  [
    'drops __proto__',
    'any JSON object',
    memory,
    rewriting((write) => ({ ...write, value: Object.assign({}, write.value) })),
  ],
  [
    'stores half a batch',
    'stores nothing',
    memory,
    (store) => ({ commit: (writes) => writes.every((write) => store.commit([write])) }),
  ],
  [
    'checks conditions before it locks',
    'concurrent claims',
    memory,
    (store) => ({
      async commit(writes) {
        const taken = writes.some(
          ({ collection, key, expect }) => expect && store.get(collection, [key])[0],
        );
        await Promise.resolve();
        return !taken && store.commit(writes.map((write) => ({ ...write, expect: undefined })));
      },
    }),
  ],
  [
    'scans only one batch',
    'every record once',
    memory,
    (store) => ({ scan: (name) => [...store.scan(name)].slice(0, 1) }),
  ],
  [
    'scans by offset',
    'between batches',
    memory,
    (store) => ({
      *scan(name) {
        for (let at = 0; at < 3000; at += 100)
          yield [...store.scan(name)].flat().slice(at, at + 100);
      },
    }),
  ],
  [
    'leaves missing keys out',
    'index of its key',
    memory,
    (store) => ({ get: (...given) => store.get(...given).filter(Boolean) }),
  ],
  [
    'reads a snapshot from the latest state',
    'keeps its state',
    onDisk,
    withSnapshot((_, store) => ({ get: store.get })),
  ],
  [
    'forgets removals',
    'changes lead',
    onDisk,
    withSnapshot((real) => ({
      changes: (...given) => ({ ...real.changes(...given), removed: [] }),
    })),
  ],
  ['never moves its commit number', "memory store's", onDisk, withSnapshot(() => ({ commit: 0 }))],
  [
    'mixes up chunks',
    'chunks',
    onDisk,
    ({ chunks }) => ({ chunks: { ...chunks, get: (name, column) => chunks.get(name, column, 0) } }),
  ],
])('the suite catches a store that %s', async (_, name, create, fault) => {
  const run = (factory) =>
    conformance(factory)
      .find((found) => found.name.includes(name))
      .run();
  const broken = (store) => ({ ...store, ...fault(store) });
  await run(create);
  await expect(run(() => broken(create()))).rejects.toMatchObject({ code: 'ERR_ASSERTION' });
});
