// Parameter names as clients spell and misspell them.
import { beforeEach, expect, test } from 'vitest';
import { at, names, queryOf, reasonOf, startApi } from './api.js';

const PROJECTS = at('acme', 'projects');
const SPEC = { a: 1, b: 2 };

let admin;
beforeEach(async () => {
  const api = await startApi();
  const rows = ['p', 'q'].map((name) => ({ uuid: name, meta: { name }, spec: SPEC }));
  await api.engine.load('Project', rows, { namespace: 'acme' });
  admin = await api.as('acme');
});

const warningOf = ({ headers }) => headers.get('trommel-warning');

test.each([
  'listParameters.filter=uuid==q',
  'list_parameters.pageId=p',
  'listParameters.pageSize=1&listParameters.sort.path=uuid+desc',
])('?%s', async (query) => {
  const response = await admin.get(`${PROJECTS}?${query}`);
  expect([names(response), warningOf(response)]).toEqual([['q'], null]);
});

test('a query in lowerCamelCase', async () => {
  const child = {
    kind: 'Project',
    returnAs: 'self',
    listParameters: { group: { aggregationPaths: 'uuid' } },
  };
  const querySpec = {
    kind: 'Project',
    listParameters: { pageSize: 1 },
    references: [{ connectFrom: 'uuid', connectTo: 'uuid', querySpec: child }],
  };
  const { body } = await admin.post(at('acme', 'queries'), { spec: { querySpec } });
  const groups = body.spec.query_response.list.objects.map(
    ({ meta }) => meta.references.self.group_response.groups,
  );
  expect(groups.map(Object.keys)).toEqual([['[{"key":"uuid","value":"p"}]']]);
  expect(body.spec.querySpec).toEqual(querySpec);
});

test('one name in both spellings is refused', async () => {
  const list = await admin.get(`${PROJECTS}?list_parameters.page_id=p&listParameters.pageId=q`);
  const update = await admin.patch(PROJECTS, { uuid: 'p' }, { update_mask: 'a', updateMask: 'b' });
  for (const { body } of [list, update]) expect(body.message).toContain('given twice');
});

test.each([
  ['list_parameters.fliter', 'list_parameters.filter'],
  ['filter', 'list_parameters.filter'],
  ['pageSize', 'list_parameters.page_size'],
  ['list_parameter.count', 'list_parameters.count'],
  ['get_parameters.mask', 'list_parameters.mask'],
  ['list_parameters.filt%0Ar', 'list_parameters.filter'],
  ['list_parameters.filt%E2%82%ACr', 'list_parameters.filter'],
  ['tenant_meta.namespace', undefined],
])('?%s is ignored, and taken for %s', async (name, meant) => {
  const response = await admin.get(`${PROJECTS}?${name}=1`);
  expect(names(response)).toEqual(['p', 'q']);
  expect(warningOf(response)?.match(/Did you mean "(.*)"/)[1]).toBe(meant);
});

test.each([{ list_parameters: { fliter: 'uuid == p' } }, { filter: 'uuid == p' }])(
  'a query with %j gets a warning',
  async (more) => {
    const response = await admin.post(at('acme', 'queries'), queryOf({ kind: 'Project', ...more }));
    expect(warningOf(response)).toContain('"spec.query_spec.list_parameters.filter"');
  },
);

const object = { uuid: 'p', spec: { a: 9 } };

test('updateMask is a mask', async () => {
  const { body } = await admin.patch(PROJECTS, object, { updateMask: 'spec.a' });
  expect(body.spec).toEqual({ a: 9, b: 2 });
});

test.each([
  ['', { object, update_mask: 'spec.a' }],
  ['', { object, updateMask: 'spec.a', request: {} }],
  ['', { object, 'request.update_mask': 'spec.a' }],
  ['', { object, request: { update_maks: 'spec.a' } }],
  ['', { object, request: { mask: 'spec.a' } }],
  ['', { object, requests: { update_mask: 'spec.a' } }],
  ['', { object: { ...object, update_mask: 'spec.a' } }],
  ['', { object: { ...object, request: { update_mask: 'spec.a' } } }],
  ['', { object, request: { paths: ['spec.a'] } }],
  ['?request.update_mask=spec.a', { object }],
  ['?update_mask.paths=spec.a', { object }],
])('a mask out of place is refused: %s %j', async (query, body) => {
  const response = await admin.send('PATCH', PROJECTS + query, { body });
  expect(reasonOf(response)).toEqual([400, 'INVALID_UPDATE_MASK']);
  expect(response.body.message).toContain('"request": {"update_mask"');
  expect((await admin.get(`${PROJECTS}/p`)).body.spec).toEqual(SPEC);
});

test.each([
  [object, ','],
  [{ uuid: 'p', 'spec.a': 9 }, 'spec.a'],
])('%j with the mask %j is refused', async (body, update_mask) => {
  const response = await admin.patch(PROJECTS, body, { update_mask });
  expect(reasonOf(response)).toEqual([400, 'INVALID_UPDATE_MASK']);
});

test("a read's mask in the URL does not stop an update", async () => {
  const url = `${PROJECTS}?list_parameters.mask=uuid`;
  expect((await admin.patch(url, object, { update_mask: 'spec.a' })).body.spec).toEqual({
    a: 9,
    b: 2,
  });
});

test.each([
  ['PATCH', '?request.if=a==1', { object }],
  ['PATCH', '', { object, if: 'a == 1' }],
  ['PATCH', '', { object, options: { if: 'a == 1' } }],
  ['PATCH', '', { object: { ...object, if: 'a == 1' } }],
  ['PATCH', '', { object: { ...object, request: { if: 'a == 1' } } }],
  ['DELETE', '/p?if=a==1', undefined],
])('a condition out of place is refused: %s %s %j', async (method, rest, body) => {
  const response = await admin.send(method, PROJECTS + rest, { body });
  expect(response.body.message).toContain('not where a condition goes');
  expect((await admin.get(`${PROJECTS}/p`)).body.spec).toEqual(SPEC);
});

test('deleteParameters.if is a condition', async () => {
  const response = await admin.delete(`${PROJECTS}/p?deleteParameters.if=spec.a==2`);
  expect(reasonOf(response)).toEqual([400, 'CONDITION_FAILED']);
});
