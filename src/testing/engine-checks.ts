// The engine's answers on a store: against fixed ones, and against the memory store's.
import { deepStrictEqual as same, rejects } from 'node:assert';
import type { Engine } from '../engine/api.js';
import { createEngine } from '../index.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import type { Store } from '../storage/store.js';
import type { Json, JsonObject } from '../value/json.js';
import type { Checks } from './check.js';
import { findings, projects } from './findings.js';

const now = (): Date => new Date('2026-01-01T00:00:00Z');

async function using(
  storage: Store | undefined,
  use: (engine: Engine) => Promise<void>,
): Promise<void> {
  const engine = await createEngine(storage ? { storage, now } : { now });
  try {
    await use(engine);
  } finally {
    await engine.close();
  }
}

/** Values on which databases tend to differ from the filter language, by uuid. */
const VALUES: Record<string, Json | undefined> = {
  a: 5,
  b: '5',
  c: [[5], 7],
  d: null,
  e: undefined,
  f: [],
  g: false,
  h: '2024-01-01T02:00:00.000000001+02:00',
  i: '9007199254740993',
  j: '\uff5e',
  k: '😀',
  l: 'a\0B',
};

const MATCHES: [filter: string, uuids: string][] = [
  ['spec.v == 5', 'abc'],
  ['spec.v == "5"', 'b'],
  ['spec.v != 5', 'defghijkl'],
  ['spec.v not exists', 'def'],
  ['spec.v > 9007199254740992', 'i'],
  ['spec.v > date(2024-01-01)', 'h'],
  ['spec.v > "\uff5e"', 'k'],
  ['spec.v in [false, 7]', 'cg'],
  ['spec.v matches "(?i)^a.b$"', 'l'],
];

const finding = (list_parameters: ListParameters): QuerySpec => ({
  kind: 'Finding',
  list_parameters: { traverse: true, ...list_parameters },
});

const QUERIES: QuerySpec[] = [
  finding({ count: true }),
  finding({ count: true, traverse: false }),
  finding({
    count: true,
    filter: 'spec.level == FINDING_LEVEL_HIGH or meta.tags contains triaged',
  }),
  finding({ count: true, filter: 'meta.create_time > now(-26w) and spec.remediation not exists' }),
  finding({ filter: 'meta.description matches "(?i)remote code"', mask: 'meta.description' }),
  finding({ sort: { path: 'spec.level, meta.create_time desc' }, page_size: 20, page_token: 30 }),
  finding({
    group: {
      aggregation_paths: 'spec.level,spec.finding_categories',
      unique_count_paths: 'spec.project_uuid',
      unique_value_paths: 'spec.ecosystem',
      show_aggregation_uuids: true,
    },
  }),
  finding({ group: { aggregation_paths: 'spec.finding_tags', unwind: true, limit: 5 } }),
  finding({
    group_by_time: {
      aggregation_paths: 'meta.create_time',
      interval: 'GROUP_BY_TIME_INTERVAL_WEEK',
    },
  }),
  {
    kind: 'Project',
    list_parameters: { traverse: true, page_size: 10 },
    references: [
      {
        connect_to: 'spec.project_uuid',
        keep: 'matched',
        query_spec: finding({ mask: 'spec.level' }),
      },
    ],
  },
];

async function agree(engine: Engine, reference: Engine): Promise<void> {
  for (const spec of QUERIES) {
    same(await engine.namespace('acme').query(spec), await reference.namespace('acme').query(spec));
  }
}

async function load(engine: Engine): Promise<void> {
  await engine.load('Project', projects().slice(0, 50));
  await engine.load('Finding', findings(400));
}

/** Replaces, updates and deletes some of what `load` stored, and adds more. */
async function change(engine: Engine): Promise<void> {
  const rows = [...findings(420)];
  const donors = [...findings(40, 2)];
  const replaced = donors.map((row, n) => ({ ...row, uuid: rows[n * 3]!.uuid! }));
  await engine.load('Finding', [...replaced, ...rows.slice(400)]);
  for (const [n, row] of rows.slice(200, 220).entries()) {
    const home = engine.namespace((row.tenant_meta as JsonObject).namespace as string);
    const uuid = row.uuid as string;
    if (n % 2) await home.delete('Finding', uuid);
    else
      await home.update(
        'Finding',
        { uuid, meta: { tags: ['triaged'] } },
        { update_mask: 'meta.tags' },
      );
  }
}

const project = (name: string): JsonObject => ({ meta: { name }, spec: {} });

/** These are given a store that is not open yet. */
export const engineChecks: Checks = {
  'filters and sorts follow the language on mixed types': (store) =>
    using(store, async (engine) => {
      const rows = Object.entries(VALUES).map(([uuid, v]) => ({
        uuid,
        spec: v === undefined ? {} : { v },
      }));
      await engine.load('Finding', rows.reverse(), { namespace: 'acme' });
      async function uuids(parameters: ListParameters): Promise<string> {
        const { list } = await engine.namespace('acme').list('Finding', parameters);
        return list!.objects.map(({ uuid }) => uuid).join('');
      }
      for (const [filter, expected] of MATCHES)
        same([filter, await uuids({ filter })], [filter, expected]);
      same(await uuids({ sort: { path: 'spec.v' } }), 'defgabcihljk');
      same(await uuids({ sort: { path: 'spec.v desc' } }), 'kjlhicabgdef');
      same(await uuids({ page_id: 'c', page_size: 2 }), 'de');
    }),

  "answers are the memory store's, also after writes and after reopening": (store) =>
    using(undefined, async (reference) => {
      await using(store, async (engine) => {
        for (const step of [load, change]) {
          await step(engine);
          await step(reference);
          await agree(engine, reference);
        }
      });
      if (store.open || !store.close) await using(store, (engine) => agree(engine, reference));
    }),

  'concurrent updates with different masks all survive': (store) =>
    using(store, async (engine) => {
      const acme = engine.namespace('acme');
      const uuid = (await acme.create('Project', project('one'))).uuid as string;
      const spec = { a: 1, b: 2, c: 3, d: 4 };
      const update = (key: string): Promise<unknown> =>
        acme.update('Project', { uuid, spec }, { update_mask: `spec.${key}` });
      await Promise.all(Object.keys(spec).map(update));
      same({ ...((await acme.get('Project', uuid)).spec as JsonObject) }, spec);
      await acme.delete('Project', uuid);
      await rejects(acme.get('Project', uuid), { code: 5 });
    }),

  'writing while iterating skips and repeats nothing': (store) =>
    using(store, async (engine) => {
      const acme = engine.namespace('acme');
      const made = await acme.createMany('Project', [...'abcdefghijkl'].map(project));
      const seen: unknown[] = [];
      for await (const object of acme.iterate('Project', { page_size: 5 })) {
        const uuid = object.uuid as string;
        if (seen.push(uuid) % 2) await acme.delete('Project', uuid);
        else await acme.update('Project', { uuid, spec: { seen: true } }, { update_mask: 'spec' });
      }
      same(
        seen,
        made.map(({ uuid }) => uuid),
      );
      const left = await acme.list('Project', { filter: 'spec.seen == true', count: true });
      same(left, { count_response: { count: 6 } });
    }),
};
