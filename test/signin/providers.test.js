import { describe, expect, test } from 'vitest';
import { names } from '../http/api.js';
import { ADA, CLIENT } from './servers.js';
import { MINUTE, startSite, useParties } from './site.js';
import { visit, Visitor } from './visitor.js';

const parties = useParties();
const METHODS = ['google', 'gitlab', 'github'];
const claimsBy = (method) => [`provider=${method}`, `email=${ADA.email}`, 'domain=acme.example'];

const minutesLeft = async (site, token) => {
  const { body } = await site.call(token, '/v1/auth');
  return Math.round((Date.parse(body.expiration_time) - Date.now()) / MINUTE);
};

describe.each(METHODS)('%s', (method) => {
  test('gives a token with the rights of the policies, and logs it', async () => {
    const site = await startSite(parties);
    const { token } = await visit(site.address(method));
    expect(names(await site.findings(token))).toEqual(['acme']);
    expect((await site.findings(token, 'rival')).status).toBe(403);
    expect((await site.call(token, '/v1/auth')).body).toMatchObject({
      authentication_source: method,
      user: { spec: { email: ADA.email } },
    });
    expect(await minutesLeft(site, token)).toBe(method === 'github' ? 1440 : 120);
    const uri = `/v1/auth/${method}/callback`;
    expect(await site.logs()).toEqual([
      { success: true, uri, claims: claimsBy(method), remote_address: '127.0.0.1' },
    ]);
    expect(await site.logs('rival')).toEqual([]);
  });

  test('tells a tenant that admits the public nothing of who came', async () => {
    const site = await startSite(parties);
    for (const tenant of ['acme', 'rival']) await site.allow(tenant, method);
    const visitor = new Visitor();
    const callback = await visitor.callbackOf(site.address(method));
    expect((await visitor.open(callback)).html).toContain('You have access to acme, rival.');
    await visitor.open(callback);
    const uri = `/v1/auth/${method}/callback`;
    expect(await site.logs('rival')).toEqual([
      { success: true, uri, claims: [`provider=${method}`], remote_address: '' },
    ]);
    expect(await site.logs()).toMatchObject(
      [true, false].map((success) => ({ success, claims: claimsBy(method) })),
    );
  });

  test('refuses an unverified address, and tells the tenant that trusts it', async () => {
    const site = await startSite(parties);
    parties.openId.account = parties.gitlab.account = { ...ADA, email_verified: false };
    parties.github.emails[1].verified = false;
    expect((await visit(site.address(method))).refusal).toEqual([403, 'UNVERIFIED_EMAIL']);
    expect(await site.logs()).toMatchObject([
      { success: false, claims: [`provider=${method}`, `unverified-email=${ADA.email}`] },
    ]);
  });

  test('refuses a replayed state, and tells the tenant', async () => {
    const site = await startSite(parties);
    const visitor = new Visitor();
    const callback = await visitor.callbackOf(site.address(method));
    const cookies = structuredClone(visitor.cookies);
    expect((await visitor.open(callback)).token).toBeDefined();
    expect(visitor.cookies.get('127.0.0.1').size).toBe(0);
    visitor.cookies = cookies;
    expect((await visitor.open(callback)).refusal).toEqual([400, 'STATE_USED']);
    expect((await site.logs())[1]).toMatchObject({ success: false, claims: claimsBy(method) });
  });

  test.each([
    ['code', 'guessed', 401, 'PROVIDER_REFUSED'],
    ['iss', 'https://other.example', 401, 'INVALID_PROVIDER_REPLY'],
    ['id_token', 'x', 401, 'INVALID_PROVIDER_REPLY'],
    ['state', 'guessed', 400, 'WRONG_STATE'],
    ['state', '', 400, 'WRONG_STATE'],
  ])('refuses %s=%s', async (name, value, ...refusal) => {
    const site = await startSite(parties);
    const visitor = new Visitor();
    const callback = new URL(await visitor.callbackOf(site.address(method)));
    callback.searchParams.set(name, value);
    expect((await visitor.open(callback.href)).refusal).toEqual(refusal);
    expect(site.unattributed()).toMatchObject([{ success: false, claims: [`provider=${method}`] }]);
  });

  test('names a wrong client secret as the provider does', async () => {
    const where = method === 'github' ? 'url' : 'issuer';
    const { url } = parties[method] ?? parties.openId;
    const signIn = { [method]: { ...CLIENT, clientSecret: 'wrong', [where]: url } };
    const page = await visit((await startSite(parties, { signIn })).address(method));
    expect(page.refusal).toEqual([401, 'PROVIDER_REFUSED']);
    expect(page.html).toMatch(/invalid_client|incorrect_client_credentials/);
  });
});

test('signing in grants nothing; policies hold at once for a token already issued', async () => {
  const site = await startSite(parties);
  parties.openId.account = { ...ADA, email: 'new@acme.example' };
  const { token, html } = await visit(site.address('google'));
  expect(html).toContain('No policy gives you access yet');
  const status = async () => (await site.findings(token)).status;
  await site.allow('acme', 'group=security');
  expect(await status()).toBe(403);

  const { uuid } = await site.allow('acme', 'google', 'domain=acme.example');
  const policies = '/v1/namespaces/acme/authorization-policies';
  const setClause = (clause) =>
    site.call(site.admins.acme, policies, 'PATCH', {
      object: { uuid, spec: { clause } },
      request: { update_mask: 'spec.clause' },
    });
  expect(await status()).toBe(200);
  await setClause(['github', 'domain=acme.example']);
  expect(await status()).toBe(403);
  await setClause(['new@acme.example']);
  expect(await status()).toBe(200);
  await site.call(site.admins.acme, `${policies}/${uuid}`, 'DELETE');
  expect(await status()).toBe(403);
});

test.each([
  [{ email_verified: 'true' }, 200],
  [{ email_verified: 'false' }, 403],
  [{ email_verified: undefined }, 403],
  [{ email: undefined }, 403],
  [{ email: [ADA.email] }, 403],
])('an account with %o gets %i', async (claims, status) => {
  const site = await startSite(parties);
  parties.openId.account = { ...ADA, ...claims };
  expect((await visit(site.address('google'))).status).toBe(status);
});

test("the ID token's address is not verified by a word on another address", async () => {
  const site = await startSite(parties);
  parties.gitlab.account = { ...ADA, email_verified: undefined };
  parties.gitlab.alter = (context) => {
    if (context.path === '/me') context.body = { ...ADA, email: 'other@elsewhere.example' };
  };
  const { token } = await visit(site.address('gitlab'));
  expect((await site.findings(token)).status).toBe(403);
});

test.each([
  [30, 30],
  [3000, 1440],
  [1e20, 1440],
])('a session that ends in %d minutes gives a token of %i', async (minutes, expected) => {
  const site = await startSite(parties);
  parties.gitlab.account = { ...ADA, session_expiry: Math.round(Date.now() / 1000) + minutes * 60 };
  const { token } = await visit(site.address('gitlab'));
  expect(await minutesLeft(site, token)).toBe(expected);
  site.clock.ahead = (expected + 1) * MINUTE;
  expect((await site.findings(token)).status).toBe(401);
});

test('a session that has ended gives no token', async () => {
  const site = await startSite(parties);
  parties.gitlab.account = { ...ADA, session_expiry: 1 };
  expect((await visit(site.address('gitlab'))).refusal).toEqual([401, 'SESSION_ENDED']);
});

test('a person who declines at the provider is told so', async () => {
  const site = await startSite(parties);
  parties.openId.account = undefined;
  const page = await visit(site.address('google'));
  expect(page.refusal).toEqual([401, 'PROVIDER_REFUSED']);
  expect(page.html).toContain('access_denied');
});

test.each(['nonce', 'code_challenge'])('a flow whose %s was changed fails', async (name) => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const target = new URL((await visitor.request(site.address('google'))).location);
  target.searchParams.set(name, 'x'.repeat(43));
  expect((await visitor.open(target.href)).status).toBe(401);
});

test('an ID token whose claims were changed fails, and stays out of the log', async () => {
  const site = await startSite(parties);
  parties.gitlab.account = { ...ADA, email: 'other@elsewhere.example' };
  let signature;
  parties.gitlab.alter = ({ path, body }) => {
    if (path !== '/token') return;
    const parts = body.id_token.split('.');
    const claims = { ...JSON.parse(Buffer.from(parts[1], 'base64url')), email: ADA.email };
    body.id_token = parts
      .with(1, Buffer.from(JSON.stringify(claims)).toString('base64url'))
      .join('.');
    signature = parts[2];
  };
  expect((await visit(site.address('gitlab'))).refusal).toEqual([401, 'INVALID_PROVIDER_REPLY']);
  const [{ error }] = site.logged.filter(({ event }) => event === 'error');
  expect(error.message).toMatch(/signature/);
  expect([error.message.includes(signature), error.cause]).toEqual([false, undefined]);
});

test.each([
  ['fails', (context) => (context.status = 500), /status 500/],
  ['says too much', (context) => (context.body.more = 'x'.repeat(2 ** 20)), /over 1 MiB/],
])('a provider that %s is tried again next time', async (_, alter, cause) => {
  const site = await startSite(parties);
  parties.openId.alter = alter;
  expect((await visit(site.address('google'))).refusal).toEqual([503, 'PROVIDER_UNAVAILABLE']);
  expect(site.errors()).toEqual([expect.stringMatching(cause)]);
  parties.openId.alter = undefined;
  expect((await visit(site.address('google'))).token).toBeDefined();
});
