// Objects far larger than the parts that a query shows of them.
import { describe, expect, test } from 'vitest';
import { setMeter } from '../../src/pace.js';
import { DISK_STORES, engineOn, freshPath } from './support.js';

const MiB = 1024 * 1024;
const UUIDS = Array.from({ length: 9 }, (_, i) => `p${i}`);

describe.each(DISK_STORES)('%s', (_, open) => {
  test('is read a few megabytes at a time, and only what is shown is held', async () => {
    const store = open(freshPath());
    const batches = [];
    const watched = (snapshot, name) => {
      const call = snapshot[name].bind(snapshot);
      snapshot[name] = (...given) => {
        const found = call(...given);
        batches.push(found.length);
        return found;
      };
    };
    const take = store.snapshot.bind(store);
    store.snapshot = async () => {
      const snapshot = await take();
      for (const name of ['read', 'get']) watched(snapshot, name);
      return snapshot;
    };
    const engine = await engineOn(store);
    const text = 'x'.repeat(2.1 * MiB);
    const rows = UUIDS.map((uuid) => ({ uuid, meta: { name: uuid }, spec: { text } }));
    await engine.load('Project', rows);

    async function list(parameters) {
      const { signal } = new AbortController();
      let held = 0;
      setMeter(signal, { slice() {}, hold: (bytes) => (held += bytes) });
      const response = await engine.everywhere().list('Project', parameters, { signal });
      return [response.list.objects, held];
    }

    const named = rows.map(({ uuid, meta }) => ({ uuid, meta }));
    for (const [parameters, expected] of [
      [{ mask: 'meta.name' }, named],
      [{ mask: 'meta.name', filter: `uuid in [${UUIDS}]` }, named],
      [{ select: 'meta.name as name' }, UUIDS.map((name) => ({ name }))],
    ]) {
      const [objects, held] = await list(parameters);
      expect(objects).toEqual(expected);
      expect(held).toBeLessThan(1000);
    }
    expect((await list({}))[1]).toBeGreaterThan(18 * MiB);
    expect(Math.max(...batches)).toBeLessThanOrEqual(4);
  });
});
