// The objects that were stored to make each format's fixture, test/fixtures/stores/format-*.mongodb.jsonl.
import { createEngine } from 'trommel';

const EXTRAS = [
  { score: '9.8', build: '7', seen: '2024-03-01T10:00:00Z' },
  { score: '10.25', build: '10', seen: '2024-03-01T10:00:00+0000' },
  { score: 9.9, build: '-3', seen: '2024-03-01 10:00:00+02' },
  { score: '-0.5', build: '9007199254740993', seen: '2024-03-01 10:00:00 UTC' },
  { score: ['9.8', '10.25'], build: ['7', '10', 8], seen: '2024-03-01T10:00Z' },
  { score: 'high', build: '007', seen: '2024-03-01T10:00:00' },
  { score: null, build: 12, seen: '2024-03-01T12:00:00.123456789+02:00' },
  { score: [], seen: ['2024-02-01T00:00:00Z', '2024-03-01 10:00:00 UTC', 'never'] },
  {
    seen: '2024-03-01',
    runs: [{ score: '9.8', at: '2024-03-01T10:00Z' }, { score: [['10.25'], true] }, {}],
  },
  { nested: { deeper: { score: '1e3', at: '2024-03-01 10:00:00' } } },
  JSON.parse(
    '{"a.b":"9.8","$where":1,"_id":2,"":3,"__proto__":{"é😀":"4"},"a@":"nul\\u0000\\ud800"}',
  ),
];

const NAMESPACES = ['acme', 'acme.shop', 'other'];

const resource = (uuid, namespace, spec) => ({
  uuid,
  tenant_meta: { namespace },
  meta: { name: uuid },
  spec,
});

export const PROJECTS = NAMESPACES.map((namespace, n) => resource(`p${n}`, namespace, {}));

export const FINDINGS = EXTRAS.map((extra, n) =>
  resource(`f${String(n).padStart(2, '0')}`, NAMESPACES[n % 3], {
    project_uuid: `p${n % 3}`,
    level: n % 2 ? 'FINDING_LEVEL_LOW' : 'FINDING_LEVEL_HIGH',
    extra,
  }),
);

/** Its `spec.secret` is write-only. */
export const API_KEY = resource('k0', 'acme', { key: 'the-key', secret: 'the-secret' });

/** Records of the collection `Thing`, by key. */
export const THINGS = { a: { n: 2 }, 'nul\0\ud800"': { text: '😀\udc00' }, ['k'.repeat(3000)]: {} };

const QUERIES = [
  { filter: 'spec.extra.score > 9.85' },
  { filter: 'spec.extra.score == "9.8"' },
  { filter: 'spec.extra.build >= 8' },
  { filter: 'spec.extra.runs.score exists' },
  { filter: 'spec.extra.seen >= date(2024-03-01T09:00:00Z)' },
  { sort: { path: 'spec.extra.seen' } },
  { sort: { path: 'spec.extra.score' } },
  { group: { aggregation_paths: 'spec.level' } },
  { group: { aggregation_paths: 'spec.level', aggregation_value_field: 'spec.extra.score' } },
  { group_by_time: { aggregation_paths: 'spec.extra.seen,spec.extra.runs.at' } },
];

const children = (filter, return_as) => ({
  connect_to: 'spec.project_uuid',
  query_spec: { kind: 'Finding', return_as, list_parameters: { filter, count: true } },
});
const JOIN = {
  kind: 'Project',
  list_parameters: { mask: 'uuid' },
  references: [
    children('spec.level == FINDING_LEVEL_LOW', 'low'),
    children('spec.level == FINDING_LEVEL_HIGH', 'high'),
    { ...children('spec.extra.score > 10', 'severe'), keep: 'matched' },
  ],
};

/** An engine's answers to questions about these objects. */
export function answersOf(engine) {
  return Promise.all(
    [engine.everywhere(), engine.namespace('acme')].flatMap((reads) => [
      ...QUERIES.map((query) => reads.list('Finding', { ...query, mask: 'uuid', traverse: true })),
      reads.query(JOIN),
    ]),
  );
}

export async function inMemory() {
  const engine = await createEngine();
  await engine.load('Project', PROJECTS);
  await engine.load('Finding', FINDINGS);
  return engine;
}
