// The rights of people, which come from AuthorizationPolicy resources.
import { beforeEach, expect, test, vi } from 'vitest';
import { Authority } from '../../src/server/auth/authority.js';
import {
  ADMIN,
  at,
  bodyOf,
  DAY,
  EDITOR,
  keyBody,
  policyBody,
  READER,
  reasonOf,
  SCANNER,
  START,
  startApi,
} from '../http/api.js';

const POLICIES = at('acme', 'authorization-policies');
const google = { method: 'google', subject: '1', email: 'Kim+ci@Example.com', groups: ['dev'] };
const sso = { ...google, method: 'sso', tenant: 'acme' };

let api, admin, authority;
beforeEach(async () => {
  api = await startApi();
  admin = await api.as('acme');
  authority = await Authority.open(api.engine, {
    failedSignIns: { limit: 1, seconds: 1 },
    log() {},
  });
});

const signedIn = async (person) => api.withToken((await authority.issueToken(person)).token);
const reads = async (caller, namespace = 'acme') =>
  (await caller.get(at(namespace, 'projects'))).status === 200;
const grant = async (roles, targets, more) =>
  (await admin.post(POLICIES, policyBody(['domain=example.com'], roles, targets, more))).body.uuid;

test.each([
  [['email=kim+ci@example.com'], google, true],
  [['KIM+CI@example.com'], google, true],
  [['google', 'domain=Example.com'], google, true],
  [['provider=google'], { ...google, email: undefined }, true],
  [['provider=github', 'domain=example.com'], google, false],
  [['domain=ample.com'], google, false],
  [['example.com'], google, false],
  [['domain=example.com'], { ...google, email: undefined }, false],
  [['domain=example.com'], { ...google, email: '"a@example.com"@example.org' }, false],
  [['email=kim@example.com'], { ...google, email: '\u212Aim@example.com' }, false],
  [['group=dev'], google, false],
  [['group=dev'], sso, true],
  [['group=Dev'], sso, false],
  [['group=a "b" \\'], { ...sso, groups: ['a "b" \\'] }, true],
  [['group=dev'], { ...sso, tenant: 'other' }, false],
  [['kim+ci@example.com'], { ...sso, tenant: 'other' }, false],
  [['kim+ci@example.com'], { ...sso, tenant: undefined }, false],
  [['user=1'], google, false],
])('the clause %j for %j: %s', async (clause, person, expected) => {
  expect((await admin.post(POLICIES, policyBody(clause, [READER], ['acme']))).status).toBe(200);
  expect(await reads(await signedIn(person))).toBe(expected);
  expect(Object.values(await authority.admissionsOf(person)).flat()).toEqual(
    expected ? ['acme'] : [],
  );
});

test('signing in grants only the public kinds', async () => {
  const kim = await signedIn(sso);
  expect((await kim.get('/v1/auth')).body).toMatchObject({
    authentication_source: 'browser-auth',
    user: { spec: { email: google.email } },
    tenants: [],
  });
  expect((await kim.get(at('oss', 'metrics'))).status).toBe(200);
  expect((await kim.post(at('acme', 'api-keys'), keyBody([READER]))).status).toBe(403);
});

test('a change, an expiry or a deletion holds for tokens already issued', async () => {
  const kim = await signedIn(google);
  const reach = () =>
    Promise.all(['acme', 'acme.web', 'acme.web.ui'].map((name) => reads(kim, name)));
  const change = (spec) =>
    admin.patch(POLICIES, { uuid, spec }, { update_mask: `spec.${Object.keys(spec)}` });
  const uuid = await grant([READER], ['acme.web']);
  expect(await reach()).toEqual([false, true, false]);
  await change({ propagate: true });
  await change({ expiration_time: new Date(START + 1000).toISOString() });
  expect(await reach()).toEqual([false, true, true]);
  api.clock.ms += 1000;
  expect(await reach()).toEqual([false, false, false]);
  await change({ expiration_time: null });
  expect(await reach()).toEqual([false, true, true]);
  await admin.delete(`${POLICIES}/${uuid}`);
  expect(await reach()).toEqual([false, false, false]);
});

test("a token lasts as the provider's session does, and at most a day", async () => {
  const ends = async (ms) =>
    (await authority.issueToken(google, ms && new Date(START + ms))).expires - START;
  expect([await ends(5000), await ends(2 * DAY), await ends()]).toEqual([5000, DAY, DAY]);
});

test('roles in different namespaces do not mix', async () => {
  await grant([READER], ['acme'], { propagate: true });
  await grant([SCANNER], ['acme.web']);
  const kim = await signedIn(google);
  const created = await kim.post(at('acme.web', 'projects'), bodyOf({}));
  expect(created.body.meta.created_by).toBe(`${google.email}@google`);
  expect((await kim.post(at('acme', 'projects'), bodyOf({}))).status).toBe(403);
  expect(
    (await kim.post(at('acme.web', 'api-keys'), keyBody([SCANNER], { propagate: true }))).status,
  ).toBe(403);
});

test.each([
  [EDITOR, 401],
  [ADMIN, 200],
])('when a person who is %s loses the role, their key gets %i', async (role, status) => {
  const uuid = await grant([role], ['acme']);
  const { body } = await (await signedIn(google)).post(at('acme', 'api-keys'), keyBody([EDITOR]));
  const key = await api.withKey(body.spec);
  expect((await key.get('/v1/auth')).body.authentication_source).toBe('google');
  const spec = { permissions: { roles: [READER] } };
  await admin.patch(POLICIES, { uuid, spec }, { update_mask: 'spec.permissions' });
  expect((await key.get('/v1/auth')).status).toBe(status);
});

test.each([
  [{ clause: [] }, 400],
  [{ clause: null }, 400],
  [{ clause: [' '] }, 400],
  [{ permissions: { roles: ['SYSTEM_ROLE_ADMN'] } }, 400],
  [{ expiration_time: 'soon' }, 400],
  [{ target_namespaces: ['a b'] }, 400],
  [{ target_namespaces: ['acme', 'acme.web'] }, 403],
  [{ target_namespaces: ['other'] }, 403],
  [{ target_namespaces: ['oss'] }, 403],
  [{ propagate: true }, 403],
  [{ permissions: { roles: [ADMIN] } }, 200],
])('an admin of acme alone who writes %j gets %i, however it is sent', async (spec, status) => {
  const narrow = await api.as('acme', ADMIN, false);
  const body = policyBody(['google'], [READER], ['acme']);
  const stored = (await narrow.post(POLICIES, body)).body;
  const whole = { ...body, spec: { ...body.spec, ...spec } };
  const { uuid } = stored;
  const responses = [
    await narrow.post(POLICIES, whole),
    await narrow.patch(POLICIES, { ...whole, uuid }),
    await narrow.patch(
      POLICIES,
      { uuid, spec },
      { update_mask: `spec.${Object.keys(spec)}`, force: true },
    ),
  ];
  expect(responses.map((response) => response.status)).toEqual([status, status, status]);
  if (status !== 200) expect((await narrow.get(POLICIES)).body.list.objects).toEqual([stored]);
});

test.each([
  [1000, 200],
  [1001, 400],
])('a policy with %i targets gets %i', async (length, status) => {
  const targets = Array.from({ length }, (_, i) => `acme.n${i}`);
  const body = policyBody(['google'], [READER], targets, { propagate: true });
  expect((await admin.post(POLICIES, body)).status).toBe(status);
  const listed = await (await signedIn(google)).get(at('acme.n0', 'namespaces'));
  expect(listed.status).toBe(status === 200 ? 200 : 403);
});

test('nobody points a wider policy at themselves', async () => {
  const uuid = await grant([ADMIN], ['acme'], { propagate: true });
  const narrow = await api.as('acme', ADMIN, false);
  const spec = { clause: ['me@example.org'] };
  expect(
    (await narrow.patch(POLICIES, { uuid, spec }, { update_mask: 'spec.clause' })).status,
  ).toBe(403);
});

test('nobody takes away rights that they could not give', async () => {
  const [wide, own] = [await grant([ADMIN], ['acme.web']), await grant([ADMIN], ['acme'])];
  const narrow = await api.as('acme', ADMIN, false);
  const request = { update_mask: 'spec.target_namespaces' };
  expect((await narrow.patch(POLICIES, { uuid: wide }, request)).status).toBe(403);
  expect((await narrow.delete(`${POLICIES}/${wide}`)).status).toBe(403);
  expect((await narrow.delete(`${POLICIES}/${own}`)).status).toBe(200);
  expect(await reads(await signedIn(google), 'acme.web')).toBe(true);
});

test("a request to one tenant reads no other's policies", async () => {
  await grant([READER], ['acme']);
  const open = policyBody(['google'], [READER], ['other']);
  await api.engine.load('AuthorizationPolicy', [open], { namespace: 'other' });
  const kim = await signedIn(google);
  const key = await api.withKey(
    (await kim.post(at('acme', 'api-keys'), keyBody([READER]))).body.spec,
  );
  const everywhere = vi.spyOn(api.engine, 'everywhere');
  expect([await reads(kim), await reads(kim, 'other'), await reads(key)]).not.toContain(false);
  expect(everywhere).not.toHaveBeenCalled();
  expect((await kim.get('/v1/auth')).body.namespaces.sort()).toEqual(['acme', 'other']);
});

test('a policy reaches nothing above itself, even if it was loaded', async () => {
  const upward = policyBody(['google'], [ADMIN], ['acme']);
  const response = await admin.post(at('acme.web', 'authorization-policies'), upward);
  expect(reasonOf(response)).toEqual([400, 'INVALID_POLICY']);
  await api.engine.load('AuthorizationPolicy', [upward], { namespace: 'acme.web' });
  await api.engine.load('AuthorizationPolicy', [upward], { namespace: 'other' });
  await api.engine.load('AuthorizationPolicy', [policyBody([], [ADMIN], ['acme'])], {
    namespace: 'acme',
  });
  expect(await reads(await signedIn(google))).toBe(false);
});

test.each([
  ['acme', true, 'acme', 200],
  ['acme', true, 'acme.web', 400],
  ['acme', false, 'acme', 403],
  ['acme.web', true, 'acme.web', 403],
])(
  'an admin of %s (propagating: %s) writing an IdentityProvider in %s gets %i',
  async (home, wide, namespace, status) => {
    const caller = await api.as(home, ADMIN, wide);
    const body = bodyOf({ kind: 'IdentityProvider' });
    expect((await caller.post(at(namespace, 'identity-providers'), body)).status).toBe(status);
  },
);
