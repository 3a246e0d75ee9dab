import { expect, test } from 'vitest';
import { Ticket, ticket } from '../support/embedding.js';
import { ADMIN, at, listing, reasonOf, startApi } from './api.js';

const TICKETS = at('acme', 'tickets');
const who = (rights) => ({ name: 'ann', source: 'app', ...rights });

async function asCaller(principal) {
  const api = await startApi({ authenticate: () => principal }, { kinds: [Ticket] });
  const rows = ['ann', 'bob'].map((owner) =>
    JSON.stringify({ uuid: owner, ...ticket({ owner, cost: 9 }) }),
  );
  await api.engine.load('Ticket', rows, { namespace: 'acme' });
  return { ...api.withToken('any'), logged: api.logged };
}

test('the hook may give a reach, with its rules', async () => {
  const reach = [
    { namespace: 'acme', kinds: ['Ticket'], filter: 'spec.owner == ann', hide: ['spec.cost'] },
  ];
  const ann = await asCaller(who({ reach }));
  expect((await ann.get(TICKETS)).body.list.objects.map(({ spec }) => spec)).toEqual([
    { owner: 'ann' },
  ]);
  expect(
    (await ann.get(TICKETS + listing({ filter: 'spec.cost exists' }))).body.list.objects,
  ).toEqual([]);
  expect((await ann.get(`${TICKETS}/ann`)).body.spec).toEqual({ owner: 'ann' });
  expect((await ann.get(`${TICKETS}/bob`)).status).toBe(404);
  expect((await ann.get(at('acme', 'findings'))).status).toBe(403);
  expect((await ann.post(TICKETS, ticket({ owner: 'ann' }))).status).toBe(200);
});

test.each([
  ...[{ kinds: ['Ticket'] }, { filter: 'uuid exists' }, { hide: ['spec'] }, { readOnly: true }].map(
    (more) => ({
      grants: [{ namespace: 'acme', roles: [ADMIN], ...more }],
    }),
  ),
  { reach: [{ namespace: 'acme', filter: 'secret ==' }] },
  { reach: [], grants: [] },
  {},
])("%j from the hook is the server's fault", async (rights) => {
  const ann = await asCaller(who(rights));
  expect(reasonOf(await ann.get(TICKETS))).toEqual([500, 'INTERNAL']);
  expect(ann.logged.find(({ event }) => event === 'error').error.message).toMatch(/reach/);
});

test('a stale If-Match gives 412, and changes nothing', async () => {
  const ann = await asCaller(who({ reach: [{ namespace: 'acme' }] }));
  const tagOf = async (query = '') => (await ann.get(`${TICKETS}/ann${query}`)).headers.get('etag');
  const patch = (tag, cost) =>
    ann.send('PATCH', TICKETS, {
      body: { object: { uuid: 'ann', spec: { cost } } },
      headers: { 'if-match': tag },
    });
  const remove = (tag) => ann.send('DELETE', `${TICKETS}/ann`, { headers: { 'if-match': tag } });
  const first = await tagOf('?get_parameters.mask=uuid');
  const updated = await patch(first, 1);
  expect([updated.status, updated.headers.get('etag')]).toEqual([200, await tagOf()]);
  expect(reasonOf(await patch(first, 2))).toEqual([412, 'ETAG_MISMATCH']);
  expect((await remove(first)).status).toBe(412);
  expect((await ann.get(`${TICKETS}/ann`)).body.spec).toEqual({ cost: 1 });
  expect((await remove(`"other", W/${await tagOf()}`)).status).toBe(200);
});

test("a grant may have members of the host's own", async () => {
  const ann = await asCaller(who({ grants: [{ id: 7, namespace: 'acme', roles: [ADMIN] }] }));
  expect((await ann.get(TICKETS)).status).toBe(200);
});

test.each([
  [{ if: 'spec.cost == 1' }, 400],
  [{ request: { if: 'spec.cost == 1' } }, 400],
  [{ delete_parameters: { if: 'spec.cost == 1' } }, 400],
  [{ 'deleteParameters.if': 'spec.cost == 1' }, 400],
  ['delete_parameters.if=spec.cost==1', 400],
  [{}, 200],
  ['null', 200],
])('a DELETE with the body %j gets %d', async (body, status) => {
  const ann = await asCaller(who({ reach: [{ namespace: 'acme' }] }));
  const response = await ann.send('DELETE', `${TICKETS}/ann`, { body });
  expect(response.status).toBe(status);
  if (status === 400) expect(response.body.message).toContain('?delete_parameters.if');
  expect((await ann.get(`${TICKETS}/ann`)).status).toBe(status === 200 ? 404 : 200);
});
