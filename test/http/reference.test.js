// One row for each endpoint, list parameter, limit and enum value that the API promises.
import { beforeAll, describe, expect, test } from 'vitest';
import { LIST_PARAMETERS } from '../../src/server/http/query-string.js';
import {
  at,
  bodyOf,
  CONTEXT,
  keyBody,
  listing,
  names,
  queryOf,
  READER,
  reasonOf,
  startApi,
} from './api.js';

const finding = (uuid, level, day, score, more) => ({
  uuid,
  meta: { name: uuid, create_time: `2025-01-${day}T10:00:00Z`, parent_uuid: 'p' },
  spec: { level: `FINDING_LEVEL_${level}`, score, finding_tags: ['x', uuid] },
  context: CONTEXT,
  ...more,
});

let api, admin;
beforeAll(async () => {
  api = await startApi();
  const rows = [
    finding('a', 'LOW', '06', 1),
    finding('b', 'HIGH', '07', 2, { context: { ...CONTEXT, id: 'pr-1' } }),
    finding('c', 'HIGH', '20', 4),
    finding('d', 'LOW', '21', 8, { tenant_meta: { namespace: 'acme.web' } }),
  ];
  await api.engine.load('Finding', rows, { namespace: 'acme' });
  await api.engine.load('Project', [{ uuid: 'p', meta: { name: 'p' } }], { namespace: 'acme' });
  const many = Array.from({ length: 501 }, (_, i) => ({ meta: { name: `m${i}` } }));
  await api.engine.load('Metric', many, { namespace: 'acme.many' });
  admin = await api.as('acme');
});

describe('endpoints', () => {
  test('every kind has a route for each of its operations, and 501 for the rest', async () => {
    const own = await api.as('crud');
    for (const kind of api.engine.kinds) {
      const path = at('crud', kind.path);
      const expected = (verb) => [kind.kind, verb, kind.operations.includes(verb) ? 200 : 501];
      const check = (verb, { status }) => expect([kind.kind, verb, status]).toEqual(expected(verb));
      const created = await own.post(path, bodyOf(kind, 'crud'));
      check('create', created);
      const listed = await own.get(path);
      check('list', listed);
      const { uuid } = created.status === 200 ? created.body : listed.body.list.objects[0];
      expect(listed.body.list.objects.map((object) => object.uuid)).toContain(uuid);
      const tags = { uuid, meta: { tags: ['t'] } };
      const updated = await own.patch(path, tags, { update_mask: 'meta.tags' });
      check('update', updated);
      const got = await own.get(`${path}/${uuid}`);
      check('get', got);
      expect(got.body.meta.kind).toBe(kind.kind);
      expect(got.body.meta.tags).toEqual(updated.status === 200 ? ['t'] : undefined);
      const deleted = await own.delete(`${path}/${uuid}`);
      check('delete', deleted);
      if (deleted.status !== 200) continue;
      expect(deleted.body).toEqual({});
      expect((await own.get(`${path}/${uuid}`)).status).toBe(404);
    }
  });

  test.each([
    ['GET', 'package-licenses'],
    ['PATCH', 'repository-versions'],
    ...['GET', 'POST', 'PATCH'].map((method) => [method, 'ai-sast-customer-contexts']),
    ...['GET', 'DELETE'].map((method) => [method, 'ai-sast-customer-contexts/{uuid}']),
    ['POST', 'artifact-signatures'],
    ['PATCH', 'system-config'],
    ['GET', 'findings'],
    ['GET', 'findings/{uuid}'],
    ['PATCH', 'findings'],
    ['POST', 'policies'],
    ['PATCH', 'policies'],
    ['DELETE', 'policies/{uuid}'],
    ['GET', 'projects'],
    ['GET', 'projects/{uuid}'],
    ['GET', 'package-versions'],
    ['GET', 'metrics'],
    ['GET', 'scan-results'],
    ...[
      'scan-results',
      'scan-workflow-results',
      'version-upgrades',
      'notification-targets',
    ].flatMap((path) => [
      ['POST', path],
      ['PATCH', path],
    ]),
  ])('%s %s', async (method, template) => {
    const kind = [...api.engine.kinds].find(({ path }) => path === template.split('/')[0]);
    const { uuid } = await api.engine.namespace('acme.rows').create(kind.kind, bodyOf(kind));
    const tenant_meta = { namespace: 'acme.rows' };
    const body = {
      POST: { ...bodyOf(kind), tenant_meta },
      PATCH: {
        object: { uuid, tenant_meta, meta: { description: 'd' } },
        request: { force: true },
      },
    }[method];
    const path = at('acme.rows', template.replace('{uuid}', uuid));
    const response = await admin.send(method, path, { body });
    const isList = method === 'GET' && !template.includes('/');
    const object = isList ? response.body.list.objects[0] : response.body;
    expect(response.status).toBe(200);
    if (method === 'DELETE') expect(object).toEqual({});
    else expect(object).toMatchObject({ tenant_meta, meta: { kind: kind.kind, version: 'v1' } });
    if (method === 'PATCH') expect(object.meta.description).toBe('d');
    expect((await api.send(method, path, { body })).status).toBe(401);
  });

  test('system-config is made by its first update, and there is only one', async () => {
    const path = at('acme.config', 'system-config');
    const first = await admin.patch(path, {
      propagate: true,
      spec: { policy: { auto_enable: true } },
    });
    const second = await admin.patch(path, { spec: { sast: {} } }, { update_mask: 'spec.sast' });
    expect(second.body).toMatchObject({ uuid: first.body.uuid, spec: first.body.spec });
    expect((await admin.post(path, { meta: { name: 'x' }, spec: {} })).status).toBe(409);
  });

  test('a get takes a mask, and a delete takes force', async () => {
    const got = await admin.get(at('acme', 'findings/a?get_parameters.mask=spec.score'));
    expect(got.body).toEqual({ uuid: 'a', spec: { score: 1 } });
    const { body } = await admin.post(at('acme', 'namespaces'), { meta: { name: 'gone' } });
    await admin.post(at('acme.gone', 'projects'), bodyOf({}));
    const path = at('acme', `namespaces/${body.uuid}`);
    expect((await admin.delete(path)).body.code).toBe(9);
    expect((await admin.delete(`${path}?delete_parameters.force=true`)).status).toBe(200);
    expect(names(await admin.get(at('acme.gone', 'projects')))).toEqual([]);
  });

  const withCounts = {
    kind: 'Project',
    list_parameters: { mask: 'meta.name' },
    references: [
      { query_spec: { kind: 'Finding', list_parameters: { count: true } } },
      { query_spec: { kind: 'Finding', return_as: '7', list_parameters: { mask: 'uuid' } } },
    ],
  };
  const type = (kind) => `type.googleapis.com/trommel.v1.List${kind}sResponse`;
  const lastPage = { next_page_token: null, next_page_id: null };
  const references = {
    Finding: { '@type': type('Finding'), count_response: { count: 3 } },
    7: {
      '@type': type('Finding'),
      list: { objects: [{ uuid: 'a' }, { uuid: 'b' }, { uuid: 'c' }], response: lastPage },
    },
  };
  const query_response = {
    '@type': type('Project'),
    list: { objects: [{ uuid: 'p', meta: { name: 'p', references } }], response: lastPage },
  };

  test("a query is echoed with its response, and runs in the path's namespace", async () => {
    const query = {
      meta: { name: 'q' },
      tenant_meta: { namespace: 'other' },
      ...queryOf(withCounts),
    };
    expect((await admin.post(at('acme', 'queries'), query)).body).toEqual({
      meta: { name: 'q' },
      tenant_meta: { namespace: 'acme' },
      spec: { query_spec: withCounts, query_response },
    });
  });

  test('a query is explained', async () => {
    const spec = {
      kind: 'Finding',
      list_parameters: { filter: 'spec.levle == FINDING_LEVEL_LOW' },
    };
    const { body } = await admin.post(at('acme', 'queries/explain'), queryOf(spec));
    expect(body).toMatchObject({ in_scope: 3, matched: 0, hints: [{ suggestion: 'spec.level' }] });
  });

  test("a saved query runs in the path's namespace, also where it has propagated", async () => {
    const saved = { meta: { name: 's' }, propagate: true, spec: { query: queryOf(withCounts) } };
    const { uuid } = (await admin.post(at('acme', 'saved-queries'), saved)).body;
    const evaluate = (namespace) => admin.get(at(namespace, `saved-queries/${uuid}/evaluate`));
    expect((await evaluate('acme')).body).toMatchObject({
      uuid,
      spec: { query: { spec: { query_spec: withCounts, query_response } } },
    });
    const below = await evaluate('acme.web');
    expect(below.body.spec.query.spec.query_response.list.objects).toEqual([]);
    expect((await admin.get(at('acme', 'saved-queries/none/evaluate'))).status).toBe(404);
  });

  test('a batch creates every notification, or none', async () => {
    const one = bodyOf({ context: true });
    const send = (notifications) =>
      admin.post(at('acme.batch', 'batch/notifications'), { meta: {}, spec: { notifications } });
    const stored = async () =>
      (await admin.get(at('acme.batch', 'notifications'))).body.list.objects;
    expect((await send([one, { meta: {} }])).status).toBe(400);
    expect((await send('text')).status).toBe(400);
    expect(await stored()).toEqual([]);
    const { body } = await send([one, one]);
    expect(body.spec.notifications).toHaveLength(2);
    expect(body.spec.notifications).toEqual(await stored());
  });

  test("tenants are the caller's own", async () => {
    const other = await api.as('other.team', READER);
    expect(names(await other.get('/v1/tenants'))).toEqual(['other']);
    const [{ uuid }] = (await admin.get('/v1/tenants')).body.list.objects;
    const tagged = await admin.patch('/v1/tenants', { uuid, meta: { tags: ['t'] } });
    expect(tagged.body.meta).toMatchObject({ name: 'acme', tags: ['t'] });
    expect((await admin.get(`/v1/tenants/${uuid}`)).body).toEqual(tagged.body);
    expect((await other.get(`/v1/tenants/${uuid}`)).status).toBe(404);
    expect((await other.patch('/v1/tenants', { uuid, meta: { tags: [] } })).status).toBe(404);
    expect((await admin.post('/v1/tenants', { meta: { name: 'new' } })).status).toBe(501);
  });

  test('signing in gives a token for four hours, and /v1/auth says whose it is', async () => {
    const { body } = await api.signIn(admin.pair);
    const time = '2026-03-01T16:00:00Z';
    expect(body).toEqual({
      token: expect.any(String),
      expirationTime: time,
      expiration_time: time,
    });
    expect((await admin.get('/v1/auth')).body).toMatchObject({
      authentication_source: 'email',
      expiration_time: time,
      user: { uuid: admin.pair.uuid, meta: { name: 'admin' }, spec: { email: expect.any(String) } },
      tenants: [{ name: 'acme' }],
      namespaces: ['acme'],
      permissions: { roles: ['SYSTEM_ROLE_ADMIN'] },
    });
  });

  test('the version and health need no token', async () => {
    const version = expect.stringMatching(/^v\d+\.\d+\.\d+/);
    expect((await api.send('GET', '/meta/version')).body).toEqual({
      Service: { Version: version, SHA: expect.any(String) },
      ClientVersion: version,
      ClientChecksums: {},
    });
    expect(await api.send('HEAD', '/healthz')).toMatchObject({ status: 200, text: '' });
  });

  test.each(['google', 'github', 'gitlab', 'login', 'sso'])(
    '/v1/auth/%s says what to set',
    async (method) => {
      const { status, body } = await api.send('GET', `/v1/auth/${method}?redirect=headless`);
      expect([status, body.code]).toEqual([501, 12]);
      expect(body.message).toMatch(/Set signIn\./);
    },
  );
});

describe('list parameters', () => {
  const uuids = (body) => body.list.objects.map(({ uuid }) => uuid).join('');
  const each = (read) => (body) => Object.values(body.group_response.groups).map(read);
  const counts = each((group) => group.aggregation_count.count);
  const values = each((group) => group.aggregation_value.value);
  const members = each((group) => group.aggregation_uuids);
  const byLevel = { 'group.aggregation_paths': 'spec.level', filter: 'spec.score > 1' };
  const scored = { ...byLevel, 'group.aggregation_value_field': 'spec.score' };
  const byTag = { 'group.aggregation_paths': 'spec.finding_tags', 'group.unwind': true };
  const byDay = { 'group_by_time.aggregation_paths': 'meta.create_time' };
  const byWeek = { ...byDay, 'group_by_time.interval': 'GROUP_BY_TIME_INTERVAL_WEEK' };
  const timed = { ...byWeek, 'group_by_time.aggregation_value_field': 'spec.score' };
  const summary = (body) => body.summary_response.rows.map(Object.values);
  const byScore = { 'summary.by': 'spec.score' };
  const rows = [
    ['select', 'spec.score * 2 as n, none', (body) => body.list.objects[0], { n: 2, none: null }],
    ['total', true, (body) => [uuids(body), body.count_response.count], ['a', 3], { page_size: 1 }],
    [
      'page_cursor',
      'start',
      (body) => typeof body.list.response.next_page_cursor,
      'string',
      { page_size: 1 },
    ],
    [
      'summary.by',
      'size(spec.score)',
      (body) => body,
      { summary_response: { rows: [{ 'size(spec.score)': 1, count: 3 }] } },
    ],
    ['summary.measures', 'min(spec.score), max(none)', summary, [[1, null]], { count: true }],
    ['summary.having', 'spec.score < 2', summary, [[1, 1]], byScore],
    ['summary.sort', 'spec.score desc', (body) => summary(body).at(-1), [1, 1], byScore],
    ['summary.limit', 1, summary, [[1, 1]], byScore],
    ['filter', 'spec.level == FINDING_LEVEL_HIGH', uuids, 'bc'],
    ['page_token', 1, uuids, 'bc'],
    ['page_id', 'b', uuids, 'c'],
    ['page_size', 2, (body) => body.list.response, { next_page_token: 2, next_page_id: 'b' }],
    ['action', 'anything', uuids, 'abc'],
    ['mask', 'spec.score', (body) => body.list.objects[0], { uuid: 'a', spec: { score: 1 } }],
    ['traverse', true, uuids, 'abcd', { filter: 'spec.score exists' }],
    ['sort.path', 'spec.level, spec.score desc', uuids, 'cba'],
    ['sort.order', 'SORT_ENTRY_ORDER_DESC', uuids, 'cba', { 'sort.path': 'spec.score' }],
    ['sort.order', 'SORT_ENTRY_ORDER_ASC', uuids, 'abc', { 'sort.path': 'spec.score' }],
    ['sort.order', 'SORT_ENTRY_ORDER_UNSPECIFIED', uuids, 'abc', { 'sort.path': 'spec.score' }],
    ['count', true, (body) => body, { count_response: { count: 3 } }],
    ['count', false, (body) => Object.keys(body), ['group_response'], byLevel],
    ['count', 'True', (body) => Object.keys(body), ['count_response', 'group_response'], byLevel],
    ['ci_run_uuid', 'pr-1', uuids, 'b'],
    ['disable_pagination', true, (body) => body.list.response.next_page_id, null, { page_size: 1 }],
    [
      'group.aggregation_paths',
      'spec.level',
      (body) => body.group_response.groups['[{"key":"spec.level","value":"FINDING_LEVEL_HIGH"}]'],
      { aggregation_count: { count: 2 }, unique_counts: {}, unique_values: {} },
    ],
    ['group.show_aggregation_uuids', true, members, [['b', 'c']], byLevel],
    [
      'group.unique_count_paths',
      'uuid',
      each((g) => g.unique_counts),
      [{ uuid: { count: 2 } }],
      byLevel,
    ],
    [
      'group.unique_value_paths',
      'uuid',
      each((g) => g.unique_values),
      [{ uuid: ['b', 'c'] }],
      byLevel,
    ],
    ['group.unwind', true, (body) => counts(body).sort(), [1, 1, 1, 3], byTag],
    ['group.limit', 1, counts, [3], byTag],
    ['group.aggregation_value_field', 'spec.score', values, [6], byLevel],
    ['group.aggregation_operator', 'max', values, [4], scored],
    [
      'group_by_time.aggregation_paths',
      'meta.create_time',
      (body) => Object.keys(body.group_response.groups),
      ['06', '07', '20'].map((day) => `"2025-01-${day}T00:00:00Z"`),
    ],
    ['group_by_time.show_aggregation_uuids', true, members, [['a', 'b'], ['c']], byWeek],
    ...Object.entries({
      UNSPECIFIED: [1, 1, 1],
      YEAR: [3],
      QUARTER: [3],
      MONTH: [3],
      WEEK: [2, 1],
      DAY: [1, 1, 1],
      HOUR: [1, 1, 1],
      MINUTE: [1, 1, 1],
      SECOND: [1, 1, 1],
    }).map(([name, sizes]) => [
      'group_by_time.interval',
      `GROUP_BY_TIME_INTERVAL_${name}`,
      counts,
      sizes,
      byDay,
    ]),
    ['group_by_time.group_size', 10_000, counts, [3], byDay],
    ['group_by_time.start_time', '2025-01-07T01:00:00+01:00', counts, [1, 1], byWeek],
    ['group_by_time.end_time', '2025-01-08T00:00:00Z', counts, [2], byWeek],
    ['group_by_time.mode', 'sum', counts, [2, 3], byWeek],
    ['group_by_time.aggregation_value_field', 'spec.score', values, [3, 4], byWeek],
    ...Object.entries({ min: 1, max: 2, sum: 3, avg: 1.5 }).map(([name, value]) => [
      'group_by_time.aggregation_operator',
      name,
      values,
      [value, 4],
      timed,
    ]),
  ];

  test.each(rows)('%s=%s', async (name, value, read, expected, others) => {
    const { body } = await admin.get(
      at('acme', `findings${listing({ ...others, [name]: value })}`),
    );
    expect(read(body)).toEqual(expected);
  });

  test('each has a row', () => {
    const covered = new Set(rows.map(([name]) => `list_parameters.${name}`));
    expect(covered).toEqual(new Set(LIST_PARAMETERS.keys()));
  });

  test.each([
    ['list_parameters.filter=spec.score+==+2', 'b'],
    ['list_parameters.filter=spec.score%3E%3D2&list_parameters.page_size=', 'bc'],
    ['list_parameters.nothing=1&other=%zz&__proto__.x=1&list_parameters.sort=x', 'abc'],
    ['list_parameters.sort.path=spec.level&list_parameters.sort.path=uuid+desc', 'cba'],
    ['list_parameters.page_size=1&list_parameters.page_size=1', 'a'],
  ])('?%s', async (query, expected) => {
    expect(uuids((await admin.get(at('acme', `findings?${query}`))).body)).toBe(expected);
  });

  test.each([
    'count=yes',
    'page_size=-1',
    'page_size=1.5',
    'page_token=2147483648',
    'sort.order=up',
    'group_by_time.start_time=2025-02-30',
    'filter=a+exists&list_parameters.filter=b+exists',
  ])('%s is refused', async (pair) => {
    const response = await admin.get(at('acme', `findings?list_parameters.${pair}`));
    expect(reasonOf(response)).toEqual([400, 'INVALID_PARAMETER']);
  });
});

describe('limits', () => {
  test.each([
    [{}, 100],
    [{ page_size: 500 }, 500],
    [{ page_size: 501 }, 500],
  ])('a page with %j has %i objects', async (parameters, size) => {
    const { body } = await admin.get(at('acme.many', `metrics${listing(parameters)}`));
    expect([body.list.objects.length, body.list.response.next_page_token]).toEqual([size, size]);
  });

  const project = (meta) => ['projects', { meta: { name: 'n', ...meta }, spec: {} }];
  const key = (days) => ['api-keys', keyBody([READER], { days })];
  test.each([
    ['an annotation of 16384 bytes', 200, project({ annotations: { a: 'é'.repeat(8192) } })],
    ['an annotation of 16385 bytes', 400, project({ annotations: { a: `${'é'.repeat(8192)}e` } })],
    ['a description of 1023 bytes', 200, project({ description: 'd'.repeat(1023) })],
    ['a description of 1024 bytes', 400, project({ description: 'é'.repeat(512) })],
    ['a key for 29.99 days', 400, key(29.99)],
    ['a key for a minute under 30 days', 200, key(30 - 1 / 1440)],
    ['a key for a minute over 90 days', 200, key(90 + 1 / 1440)],
    ['a key for 90.01 days', 400, key(90.01)],
  ])('%s gives %i', async (_, status, [path, body]) => {
    expect((await admin.post(at('acme.limits', path), body)).status).toBe(status);
  });
});

describe('values added within the version', () => {
  const exitCodes = ['CLIENT_RC_SCAN_CANCELLED', 'CLIENT_RC_BASELINE_NOT_FOUND'];
  const tags = ['FINDING_TAGS_SEGMENT_MATCH'];
  const action = { action_type: 'ACTION_TYPE_ADO_BOARDS' };
  test.each([
    ['ScanResult', { type: 'TYPE_FINDING_REFRESH' }],
    ...exitCodes.map((exit_code) => ['ScanResult', { exit_code }]),
    ...exitCodes.map((code) => ['ScanWorkflowResult', { workflow_results: [{ error: { code } }] }]),
    ['NotificationTarget', { action }],
    ['Finding', { finding_tags: tags }],
    ['Policy', { finding: { tags } }],
    ['ScanResult', { all_findings: { f: { tags } } }],
    ['VersionUpgrade', { finding_tags: tags }],
    ['Finding', { level: 'FINDING_LEVEL_OF_NEXT_YEAR', next_year: { a: 1 } }],
  ])('%s takes %j in POST and PATCH', async (name, spec) => {
    const kind = api.engine.kinds.get(name);
    const [path, body] = [at('acme.history', kind.path), bodyOf(kind)];
    const created = await admin.post(path, { ...body, spec: { ...body.spec, ...spec } });
    const { uuid } = (await admin.post(path, body)).body;
    const update_mask = Object.keys(spec)
      .map((field) => `spec.${field}`)
      .join();
    const updated = await admin.patch(path, { uuid, spec }, { update_mask });
    expect([created.body, updated.body]).toMatchObject([{ spec }, { spec }]);
  });

  test('a batch of notifications takes ACTION_TYPE_ADO_BOARDS', async () => {
    const spec = {
      notification_action_data: { t: { notification_target_type: action.action_type } },
    };
    const notifications = [{ ...bodyOf({ context: true }), spec }];
    const path = at('acme.history', 'batch/notifications');
    const { body } = await admin.post(path, { spec: { notifications } });
    expect(body.spec.notifications[0].spec).toEqual(spec);
  });
});
