import { describe, expect, test } from 'vitest';
import { body, refusal, setUp, wrongFields } from '../engine/support.js';

const TIME = '2024-02-29T12:00:00.123456789+01:00';
const firewall = 'spec.package_firewall';
const scores = 'spec.metric_values.scorecard.score_card.category_scores[0]';

/** A valid body with `value` at `path`. */
function holding(path, value) {
  const object = structuredClone(body('x', { template_uuid: 't' }));
  const keys = path.split(/\.|(?=\[)/);
  keys.reduce((holder, key, at) => {
    const next = keys[at + 1];
    const slot = key === '[0]' ? 0 : key;
    return next === undefined
      ? (holder[slot] = value)
      : (holder[slot] ??= next === '[0]' ? [] : {});
  }, object);
  return object;
}

describe.each([
  ['Vuln', 'meta.tags', ['a'], 'a'],
  ['Vuln', 'meta.parent_uuid', 'p', 1],
  ['Vuln', 'meta.annotations', { a: 'b' }, []],
  ['Vuln', 'meta.index_data.search_score', 0.5, '0.5'],
  ['Vuln', 'meta.will_be_deleted_at', TIME, 'soon'],
  ['Vuln', 'propagate', false, 'false'],
  ['PackageLicense', 'context.tags', [], {}],
  ['RepositoryVersion', 'spec.last_commit_date', TIME, '2023-02-29T00:00:00Z'],
  ['RepositoryVersion', 'spec.version.metadata', { any: [1] }, 'a'],
  [
    'RepositoryVersion',
    'scan_object.aisast_status.last_full_index_time',
    TIME,
    '2024-01-01T00:00:00',
  ],
  ['AISastCustomerContext', 'spec.project_selector', ['$uuid=1'], '$uuid=1'],
  ['ArtifactSignature', 'spec.revoked', true, 1],
  ['ArtifactSignature', 'spec.simple_container_image.critical.identity.docker_reference', 'a', {}],
  ['SystemConfig', `${firewall}.min_age_hours`, 24, 1.5],
  ['SystemConfig', `${firewall}.exceptions[0].version_ranges[0].start`, '1.0', 1],
  ['SystemConfig', `${firewall}.notification_rules[0].on_actions`, ['ADDED_LATER'], 'BLOCK'],
  ['ScanResult', 'spec.exit_code', 'CLIENT_RC_ADDED_LATER', 0],
  ['ScanResult', 'spec.all_findings.f1.tags', ['FINDING_TAGS_SELF'], 'FINDING_TAGS_SELF'],
  ['Project', 'processing_status.disable_automated_scan', true, 'yes'],
  ['Finding', 'spec.level', 'FINDING_LEVEL_ADDED_LATER', 1],
  ['Finding', 'spec.finding_metadata.vulnerability.spec.aliases', ['CVE-1'], 'CVE-1'],
  ['Metric', `${scores}.score`, 7, 'seven'],
  ['PackageVersion', 'spec.resolution_errors.call_graph.status_error', 'STATUS_ERROR_VENV', true],
  ['Policy', 'spec.finding.tags', ['t'], 't'],
  ['Policy', 'spec.rule', 'package x', ['package x']],
])('%s %s', (kind, path, right, wrong) => {
  test.each([[right], [null]])('keeps %j', async (value) => {
    const { acme } = await setUp();
    expect(await acme.create(kind, holding(path, value))).toMatchObject(holding(path, value));
  });

  test(`refuses ${JSON.stringify(wrong)}`, async () => {
    const { acme } = await setUp();
    expect(await wrongFields(acme.create(kind, holding(path, wrong)))).toEqual([path]);
  });
});

test('unknown fields are kept at every level', async () => {
  const { acme } = await setUp();
  for (const path of [
    'new',
    'meta.new',
    'context.new',
    'tenant_meta.new',
    'spec.code_owners.new',
  ]) {
    const given = holding(path, [{ a: null }]);
    expect(await acme.create('Finding', given)).toMatchObject(given);
  }
});

test('one error says what is wrong with each field', async () => {
  const { acme } = await setUp();
  const given = { meta: { tags: ['a', null] }, spec: { level: 1 }, context: { type: 'T', id: '' } };
  const { message, field } = await refusal(acme.create('Finding', given));
  expect(field).toBe('meta.name');
  expect(message).toBe(
    'meta.name is required; meta.tags[1] must be text; context.id must not be empty; spec.level must be text.',
  );
});

test('a long wrong list gives a short error', async () => {
  const { acme } = await setUp();
  const error = await refusal(acme.create('Vuln', holding('meta.tags', Array(20_000).fill(1))));
  expect(error.violations).toHaveLength(1000);
  expect(error.message).toMatch(/^.{0,1000} and 19975 more\.$/);
});
