// Writers in two processes on one store.
import { describe, expect, test } from 'vitest';
import { testEmbedding, ticket, ticketEngine } from '../support/embedding.js';
import { startWriter, testRaces } from '../support/races.js';
import { DISK_STORES, freshPath } from './support.js';

describe.each(DISK_STORES)('%s', (type, store) => {
  testEmbedding(() => store(freshPath(), { flush: false }));
  testRaces(type, store, freshPath, { flush: false });

  test('a writer that is killed in updateMany leaves each object whole', async () => {
    const path = freshPath();
    const engine = await ticketEngine(store(path));
    const rows = Array.from({ length: 3000 }, (_, n) => ticket({ n, a: 0, b: [] }));
    await engine.load('Ticket', rows, { namespace: 'acme' });
    const count = async (filter) =>
      (await engine.namespace('acme').list('Ticket', { filter, count: true })).count_response.count;
    const writer = startWriter(type, path, {}, 'updateMany');
    await expect
      .poll(() => count('spec.a > 0'), { interval: 5, timeout: 60_000 })
      .toBeGreaterThan(0);
    writer.child.kill('SIGKILL');
    await writer.catch(() => {});
    expect(await count('spec.a == field(size(spec.b))')).toBe(3000);
  });
});
