import { randomUUID } from 'node:crypto';
import { createKey } from 'trommel/http';
import { expect, test } from 'vitest';
import { ADMIN, names, READER } from '../http/api.js';
import { signIn } from '../http/processes.js';
import { ADA, CLIENT } from './servers.js';
import { MINUTE, providerBody, startSite, useParties } from './site.js';
import { visit, Visitor } from './visitor.js';

const parties = useParties();
const PROVIDERS = '/v1/namespaces/acme/identity-providers';
const DISCOVERY = '/.well-known/openid-configuration';

const enter = (site, tenant = 'acme') => visit(site.address('sso', { tenant }));

function announce(metadata) {
  parties.openId.alter = ({ path, body }) => path === DISCOVERY && Object.assign(body, metadata);
}

test.each(['acme', 'acme.web'])('tenant=%s signs in with the provider of acme', async (tenant) => {
  const site = await startSite(parties);
  const { token } = await enter(site, tenant);
  expect(names(await site.findings(token))).toEqual(['acme']);
  expect((await site.call(token, '/v1/auth')).body.authentication_source).toBe('browser-auth');
  const claims = ['provider=sso', `email=${ADA.email}`, 'domain=acme.example', 'group=security'];
  expect(await site.logs()).toMatchObject([{ success: true, claims }]);
});

test("one tenant's provider gains nothing in another", async () => {
  const site = await startSite(parties);
  await site.allow('acme', 'group=security');
  expect((await enter(site, 'rival')).refusal).toEqual([403, 'NO_ACCESS_IN_TENANT']);
  expect(await site.logs('rival')).toMatchObject([
    { success: false, claims: expect.arrayContaining([`email=${ADA.email}`]) },
  ]);
  await site.allow('rival', 'sso');
  const { token } = await enter(site, 'rival');
  expect(names(await site.findings(token, 'rival'))).toEqual(['rival']);
  expect((await site.findings(token, 'acme')).status).toBe(403);
  expect(await site.logs('acme')).toEqual([]);
});

test('an address with no word on it gives no claim, and one called unverified is refused', async () => {
  const site = await startSite(parties);
  parties.openId.account = { ...ADA, email_verified: undefined };
  expect((await enter(site)).refusal).toEqual([403, 'NO_ACCESS_IN_TENANT']);
  await site.allow('acme', 'group=security');
  expect((await enter(site)).token).toBeDefined();
  expect((await site.logs())[1].claims).toEqual(['provider=sso', 'group=security']);
  parties.openId.account = { ...ADA, email_verified: false };
  expect((await enter(site)).refusal).toEqual([403, 'UNVERIFIED_EMAIL']);
});

test('the newest provider counts, with its own scopes and claim for groups', async () => {
  const site = await startSite(parties);
  const more = { scopes: ['teams'], groups_claim: 'teams' };
  await site.create('acme', 'identity-providers', providerBody(`${parties.openId.url}/`, more));
  parties.openId.account = { ...ADA, teams: 'red' };
  await enter(site);
  expect((await site.logs())[0].claims.slice(3)).toEqual(['group=red']);
});

test.each([
  [210, [200, undefined]],
  [211, [400, 'TOO_MANY_CLAIMS']],
])('%i groups that are named by UUIDs end with %o', async (length, outcome) => {
  const site = await startSite(parties);
  parties.openId.account = { ...ADA, groups: Array.from({ length }, () => randomUUID()) };
  expect((await enter(site)).refusal).toEqual(outcome);
  expect(await site.logs()).toMatchObject([{ success: outcome[0] === 200 }]);
});

test.each([
  [undefined, undefined, 480],
  [30, undefined, 30],
  [1440, undefined, 1440],
  [undefined, 45, 45],
  [30, 45, 30],
])(
  'sessionMinutes %s and a stated end in %s give %i minutes',
  async (sessionMinutes, stated, minutes) => {
    const sso = { issuers: [parties.openId.url], sessionMinutes };
    const site = await startSite(parties, { signIn: { sso } });
    const session_expiry = stated && Math.round(Date.now() / 1000) + stated * 60;
    parties.openId.account = { ...ADA, session_expiry };
    const { token } = await enter(site);
    site.clock.ahead = (minutes - 1) * MINUTE;
    expect((await site.findings(token)).status).toBe(200);
    site.clock.ahead = (minutes + 1) * MINUTE;
    expect((await site.findings(token)).status).toBe(401);
  },
);

const GRAPH = { src1: { endpoint: 'https://graph.example/getMemberObjects' } };

test.each([
  [{ _claim_names: { groups: 'src1' }, _claim_sources: GRAPH }, true],
  [{ hasgroups: true }, true],
  [{}, false],
])('a refusal names a group overage: %j', async (claims, named) => {
  const site = await startSite(parties);
  await site.allow('rival', 'group=security');
  parties.openId.account = { ...ADA, groups: undefined, ...claims };
  const { refusal, html } = await enter(site, 'rival');
  expect(refusal).toEqual([403, 'NO_ACCESS_IN_TENANT']);
  expect(html.includes('group overage')).toBe(named);
});

test('an issuer that the operator did not allow is never contacted', async () => {
  const site = await startSite(parties);
  const { openId, bystander } = parties;
  const disguised = `${openId.url}@${new URL(bystander.url).host}`;
  const issuers = [bystander.url, `${openId.url}/other`, `${openId.url}?a`, disguised, 'text'];
  for (const issuer of issuers) {
    await site.create('acme', 'identity-providers', providerBody(issuer));
    expect((await enter(site)).refusal).toEqual([403, 'ISSUER_NOT_ALLOWED']);
  }
  expect([...openId.requests, ...bystander.requests]).toEqual([]);
  expect(await site.logs()).toMatchObject(issuers.map(() => ({ success: false })));
});

test('an issuer that changes during a flow is checked again', async () => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const callback = await visitor.callbackOf(site.address('sso', { tenant: 'acme' }));
  await site.create('acme', 'identity-providers', providerBody(parties.bystander.url));
  expect((await visitor.open(callback)).refusal).toEqual([403, 'ISSUER_NOT_ALLOWED']);
  expect(parties.bystander.requests).toEqual([]);
});

test.each([
  ['issuer', 'ISSUER_NOT_ALLOWED'],
  ['authorization_endpoint', 'ENDPOINT_NOT_ALLOWED'],
  ['token_endpoint', 'ENDPOINT_NOT_ALLOWED'],
  ['userinfo_endpoint', 'ENDPOINT_NOT_ALLOWED'],
  ['jwks_uri', 'ENDPOINT_NOT_ALLOWED'],
])('a discovery document whose %s is elsewhere is refused', async (name, reason) => {
  const site = await startSite(parties);
  announce({ [name]: parties.bystander.url });
  expect((await enter(site)).refusal).toEqual([403, reason]);
  expect(parties.bystander.requests).toEqual([]);
  expect(await site.logs()).toMatchObject([{ success: false }]);
});

test('the operator can allow another origin for endpoints', async () => {
  const { url } = parties.openId;
  const other = url.replace('localhost', '127.0.0.1');
  const sso = { issuers: [url], endpointOrigins: [other] };
  const site = await startSite(parties, { signIn: { sso } });
  announce({ jwks_uri: `${other}/jwks` });
  expect((await enter(site)).token).toBeDefined();
});

test.each([DISCOVERY, '/token', '/me', '/jwks'])(
  'a redirect at %s is not followed',
  async (path) => {
    const site = await startSite(parties);
    parties.openId.alter = (context) => {
      if (context.path !== path) return;
      context.status = 307;
      context.set('location', parties.bystander.url);
    };
    expect((await enter(site)).refusal).toEqual([503, 'PROVIDER_UNAVAILABLE']);
    expect(site.errors()).toEqual([expect.stringContaining('redirect')]);
    expect(parties.bystander.requests).toEqual([]);
  },
);

test('a wrong state leaves a log in the tenant', async () => {
  const site = await startSite(parties);
  const page = await visit(site.address('sso/acme/callback', { state: 'guessed', code: 'a' }));
  expect(page.refusal).toEqual([400, 'WRONG_STATE']);
  expect(await site.logs()).toMatchObject([{ success: false, uri: '/v1/auth/sso/acme/callback' }]);
});

test.each([
  ['unknown', 404, 'NO_IDENTITY_PROVIDER'],
  ['', 400, 'INVALID_TENANT'],
  ['a/../b', 400, 'INVALID_TENANT'],
  ['a'.repeat(2000), 400, 'INVALID_TENANT'],
])('tenant number %# is refused, and is not made by its log', async (tenant, ...refusal) => {
  const site = await startSite(parties);
  expect((await enter(site, tenant)).refusal).toEqual(refusal);
  expect(site.unattributed()).toMatchObject([{ success: false }]);
  expect((await site.engine.everywhere().list('Tenant')).list.objects).toHaveLength(2);
});

test.each(['issuer', 'client_id', 'client_secret'])('a provider needs %s', async (name) => {
  const site = await startSite(parties);
  const body = providerBody(parties.openId.url, { [name]: undefined });
  await site.create('acme', 'identity-providers', body);
  const page = await enter(site);
  expect(page.refusal).toEqual([400, 'INVALID_IDENTITY_PROVIDER']);
  expect(page.html).toContain(`spec.oidc_provider.${name}`);
});

test.each([
  [16_000, [200, undefined]],
  [16_400, [400, 'INVALID_IDENTITY_PROVIDER']],
])('an issuer that ends in %i slashes ends with %o', async (length, outcome) => {
  const site = await startSite(parties);
  const body = providerBody(parties.openId.url + '/'.repeat(length));
  await site.create('acme', 'identity-providers', body);
  expect((await enter(site)).refusal).toEqual(outcome);
});

test('the client secret is never read back, and outlives an update', async () => {
  const site = await startSite(parties);
  const { body } = await site.call(site.admins.acme, PROVIDERS);
  expect(JSON.stringify(body)).not.toContain(CLIENT.clientSecret);
  const [object] = body.list.objects;
  expect((await site.call(site.admins.acme, PROVIDERS, 'PATCH', { object })).status).toBe(200);
  expect((await enter(site)).token).toBeDefined();
  await site.call(site.admins.acme, `${PROVIDERS}/${object.uuid}`, 'DELETE');
  expect((await enter(site)).refusal).toEqual([404, 'NO_IDENTITY_PROVIDER']);
});

test.each([
  [{ namespace: 'acme', roles: [READER] }, 'acme', 403],
  [{ namespace: 'acme', roles: [ADMIN], propagate: false }, 'acme', 403],
  [{ namespace: 'acme.web', roles: [ADMIN] }, 'acme.web', 403],
  [{ namespace: 'rival', roles: [ADMIN] }, 'acme', 403],
  [{ namespace: 'acme', roles: [ADMIN] }, 'acme.web', 400],
])('%o cannot write a provider in %s', async (key, namespace, status) => {
  const site = await startSite(parties);
  const token = await signIn(site.url, await createKey(site.engine, key));
  const path = `/v1/namespaces/${namespace}/identity-providers`;
  const reply = await site.call(token, path, 'POST', providerBody(parties.openId.url));
  expect(reply.status).toBe(status);
});
