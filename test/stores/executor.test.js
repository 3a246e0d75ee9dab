import { createEngine } from 'trommel';
import { streamExecutor } from 'trommel/adapter';
import { memory } from 'trommel/memory';
import { conformance } from 'trommel/testing';
import { describe, expect, test } from 'vitest';
import { contents } from './support.js';

function streaming() {
  const records = memory();
  return {
    get: (collection, keys) => records.get(collection, keys),
    scan: (collection) => records.scan(collection),
    commit: (writes) => records.commit(writes),
    executor: streamExecutor({
      byUuid: true,
      async *batches({ kind }) {
        const rows = Object.values(await contents(records, kind));
        yield rows.sort((a, b) => Buffer.compare(Buffer.from(a.uuid), Buffer.from(b.uuid)));
      },
    }),
  };
}

describe('a store on the stream executor', () => {
  for (const { name, run } of conformance(streaming)) {
    if (name.startsWith('engine')) test(name, run);
  }

  test("keeps the engine's limits", async () => {
    const engine = await createEngine({ storage: streaming(), limits: { groups: 2 } });
    const rows = [1, 2, 3].map((n) => ({ spec: { n } }));
    await engine.load('Project', rows, { namespace: 'acme' });
    await expect(
      engine.namespace('acme').list('Project', { group: { aggregation_paths: 'spec.n' } }),
    ).rejects.toThrow(/limit groups/);
  });
});
