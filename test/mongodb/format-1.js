// The objects that release 0.1.0 stored to make test/fixtures/stores/format-1.mongodb.jsonl.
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
