// The fixture was written by the release that introduced its format. It is never made again.
import { createEngine } from 'trommel';
import { expect, test } from 'vitest';
import { contents } from '../stores/support.js';
import { startReplicaSet } from './cluster.js';
import { API_KEY, FINDINGS, PROJECTS, THINGS } from './format-1.js';
import { restore } from './restore.js';
import { describeOn, openEngine, openStore } from './support.js';

const QUERIES = [
  { filter: 'spec.extra.score > 9.85' },
  { filter: 'spec.extra.score == "9.8"' },
  { filter: 'spec.extra.build >= 8' },
  { filter: 'spec.extra.runs.score exists' },
  { filter: 'spec.extra.seen >= date(2024-03-01T09:00:00Z)' },
  { sort: { path: 'spec.extra.seen' } },
  { sort: { path: 'spec.extra.score' } },
  { group: { aggregation_paths: 'spec.level' } },
];

describeOn('MongoDB, format 1', startReplicaSet, (servers) => {
  const fixture = () => restore('format-1.mongodb.jsonl', servers.freshUrl());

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

  test('answers as the memory store does, and takes writes', async () => {
    const [old, fresh] = [
      await openEngine(await fixture(), { create: false }),
      await createEngine(),
    ];
    await fresh.load('Finding', FINDINGS);
    const answers = (engine) =>
      Promise.all(
        [engine.everywhere(), engine.namespace('acme')].flatMap((reads) =>
          QUERIES.map((query) => reads.list('Finding', { ...query, mask: 'uuid', traverse: true })),
        ),
      );
    expect(await answers(old)).toEqual(await answers(fresh));
    for (const engine of [old, fresh]) await engine.namespace('acme').delete('Finding', 'f00');
    expect(await answers(old)).toEqual(await answers(fresh));
  });
});
