import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sqlite } from 'trommel/sqlite';
import { afterAll, expect, test } from 'vitest';
import { hashOf } from '../../src/server/auth/keys.ts';
import { ADA } from './servers.js';
import { eventually, MINUTE, startServer, startSite, useParties } from './site.js';
import { visit, Visitor } from './visitor.js';

const parties = useParties();
const folder = mkdtempSync(join(tmpdir(), 'trommel-sign-in-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const STARTS = [
  ['google', {}],
  ['gitlab', {}],
  ['github', {}],
  ['sso', { tenant: 'acme' }],
  ['login', { email: ADA.email }],
];

async function stored({ engine }) {
  const records = [];
  for await (const [, record] of engine.private.entries('_sign-ins')) records.push(record);
  return records;
}

test('a state works only in the browser that began the flow', async () => {
  const site = await startSite(parties);
  const [owner, other] = [new Visitor(), new Visitor()];
  const callback = await owner.callbackOf(site.address('google'));
  await other.callbackOf(site.address('google'));
  expect((await other.open(callback)).refusal).toEqual([400, 'WRONG_BROWSER']);
  const [name] = owner.cookies.get('127.0.0.1').keys();
  other.cookies.get('127.0.0.1').set(name, 'guessed');
  expect((await other.open(callback)).refusal).toEqual([400, 'WRONG_BROWSER']);
  expect((await owner.open(callback)).token).toBeDefined();
});

test('two flows in one browser both finish', async () => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const first = await visitor.callbackOf(site.address('github'));
  const second = await visitor.callbackOf(site.address('github'));
  for (const callback of [first, second]) expect((await visitor.open(callback)).status).toBe(200);
});

test('a secret works only at its own callback', async () => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const callback = await visitor.callbackOf(site.address('sso', { tenant: 'rival' }));
  for (const route of ['sso/acme', 'google']) {
    const page = await visitor.open(callback.replace('sso/rival', route));
    expect(page.refusal).toEqual([400, 'WRONG_STATE']);
  }
  const code = new URL(callback).searchParams.get('state');
  const page = await visitor.request(site.address('login/callback', { code }), 'POST');
  expect(page.refusal).toEqual([400, 'WRONG_LINK']);
});

test.each([
  [9.5, [200, undefined]],
  [10, [400, 'STATE_EXPIRED']],
])('a flow that takes %d minutes ends with %o', async (minutes, outcome) => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const callback = await visitor.callbackOf(site.address('github'));
  site.clock.ahead = minutes * MINUTE;
  expect((await visitor.open(callback)).refusal).toEqual(outcome);
});

test('a flow and a link outlive a restart', async () => {
  const path = join(folder, 'restart.db');
  const before = await startSite(parties, { storage: sqlite(path) });
  const visitor = new Visitor();
  const callback = await visitor.callbackOf(before.address('google'));
  const link = await before.linkFor(ADA.email);
  await before.engine.close();
  const after = await startServer(parties, { storage: sqlite(path) });
  for (const { token } of [await visitor.open(callback), await visitor.request(link, 'POST')]) {
    expect((await after.findings(token)).status).toBe(200);
  }
});

test('of many who use one secret at once, on two servers, one gets a token', async () => {
  const path = join(folder, 'shared.db');
  const site = await startSite(parties, { storage: sqlite(path) });
  const visitor = new Visitor();
  const callback = await visitor.callbackOf(site.address('github'));
  const headers = { cookie: [...visitor.cookies.get('127.0.0.1')][0].join('=') };
  const link = await site.linkFor(ADA.email);
  const servers = [site, await startServer(parties, { storage: sqlite(path) })];
  for (const [url, method] of [
    [callback, 'GET'],
    [link, 'POST'],
  ]) {
    const replies = await Promise.all(
      [...servers, ...servers].map(({ handler }) => handler(new Request(url, { method, headers }))),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 400, 400, 400]);
  }
});

test('neither the store nor the log holds a secret of a sign-in', async () => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const target = new URL((await visitor.request(site.address('google'))).location);
  const link = new URL(await site.linkFor(ADA.email));
  await visitor.request(link.href);
  const secrets = [
    ...['state', 'nonce'].map((name) => target.searchParams.get(name)),
    ...visitor.cookies.get('127.0.0.1').values(),
    link.searchParams.get('code'),
  ];
  const kept = JSON.stringify([await stored(site), site.logged]);
  expect(kept).toContain(hashOf(secrets[0]));
  expect(secrets.map((secret) => kept.includes(secret))).toEqual([false, false, false, false]);
});

test('old sign-ins are swept, and recent ones are not', async () => {
  const site = await startSite(parties);
  const begin = async (hours) => {
    site.clock.ahead = hours * 60 * MINUTE;
    await new Visitor().request(site.address('github'));
  };
  for (const hours of [0, 0, 23, 25]) await begin(hours);
  await eventually(async () => expect(await stored(site)).toHaveLength(2));
});

test('a store full of live sign-ins takes no more until they expire', async () => {
  const site = await startSite(parties);
  await site.engine.transaction(async (transaction) => {
    const live = { expires: Date.now() + 10 * MINUTE, used: false };
    for (let slot = 0; slot < 2 ** 16; slot++) {
      transaction.private.put('_sign-ins', slot.toString(16).padStart(4, '0'), live);
    }
  });
  expect((await visit(site.address('github'))).refusal).toEqual([429, 'TOO_MANY_SIGN_INS']);
  site.clock.ahead = 11 * MINUTE;
  expect((await visit(site.address('github'))).token).toBeDefined();
  expect(await stored(site)).toHaveLength(2 ** 16);
});

test('one remote address begins 120 flows a minute', async () => {
  const { handler, address } = await startSite(parties);
  const begin = (remoteAddress) => handler(new Request(address('github')), { remoteAddress });
  const replies = await Promise.all(Array.from({ length: 121 }, () => begin('192.0.2.1')));
  expect(replies.filter(({ status }) => status === 302)).toHaveLength(120);
  expect(replies.filter(({ status }) => status === 429)).toHaveLength(1);
  expect((await begin('192.0.2.2')).status).toBe(302);
});

test('failures lock a remote address out for a time, and then leave no more logs', async () => {
  const site = await startSite(parties, { failedSignIns: { limit: 3 } });
  const wrong = () => visit(site.address('sso/acme/callback', { state: 'guessed' }));
  await Promise.all(Array.from({ length: 8 }, wrong));
  expect(await site.logs()).toHaveLength(3);
  const page = await visit(site.address('github'));
  expect(page.refusal).toEqual([429, 'TOO_MANY_SIGN_INS']);
  expect(Number(page.headers.get('retry-after'))).toBeGreaterThan(0);
  site.clock.ahead = MINUTE;
  expect((await visit(site.address('github'))).token).toBeDefined();
});

test.each(STARTS)('%s refuses a foreign redirect, and logs it', async (route, parameters) => {
  const site = await startSite(parties);
  const foreign = [parties.bystander.url, '//other.example', '/healthz', ''];
  const addresses = [
    ...foreign.map((redirect) => site.address(route, { ...parameters, redirect })),
    `${site.address(route, parameters)}&redirect=//other.example`,
  ];
  for (const address of addresses) {
    expect((await new Visitor().request(address)).refusal).toEqual([400, 'FOREIGN_REDIRECT']);
  }
  const logs = route === 'sso' ? await site.logs() : site.unattributed();
  expect(logs).toMatchObject(addresses.map(() => ({ success: false, uri: `/v1/auth/${route}` })));
  expect(await stored(site)).toEqual([]);
});

test('no redirect is the same as headless', async () => {
  const site = await startSite(parties);
  expect((await visit(`${site.url}/v1/auth/github`)).token).toBeDefined();
});

test('addresses come from the configuration, whatever host a request names', async () => {
  const site = await startSite(parties);
  const headers = { host: 'other.example', 'x-forwarded-host': 'other.example' };
  const ask = (path) => site.handler(new Request(`http://other.example/api${path}`, { headers }));
  const moved = new URL((await ask('/v1/auth/google')).headers.get('location'));
  expect(moved.origin).toBe(parties.front.url);
  // A proxy that renames the host every time causes no loop.
  const target = new URL((await ask(`/v1/auth/google${moved.search}`)).headers.get('location'));
  expect(target.searchParams.get('redirect_uri')).toBe(`${site.url}/v1/auth/google/callback`);
  await ask(`/v1/auth/login?email=${ADA.email}`);
  const link = await eventually(() => parties.smtp.mails[0].link);
  expect(link.split('?')[0]).toBe(`${site.url}/v1/auth/login/callback`);
});

test('a flow that begins under another name of the server finishes', async () => {
  const site = await startSite(parties);
  const { token } = await visit(site.address('github').replace('127.0.0.1', 'localhost'));
  expect(token).toBeDefined();
});

test('under https the cookie is secure, and for this host alone', async () => {
  const publicUrl = 'https://trommel.example/api';
  const { handler } = await startServer(parties, { signIn: { publicUrl } });
  const reply = await handler(new Request(`${publicUrl}/v1/auth/github`));
  expect(reply.headers.get('set-cookie')).toMatch(
    /^__Host-[\w-]+=[\w-]{43}; Max-Age=600; Path=\/; HttpOnly; SameSite=Lax; Secure$/,
  );
});

test('no reply is cached, framed or named as a referrer', async () => {
  const site = await startSite(parties);
  const visitor = new Visitor();
  const link = await site.linkFor(ADA.email);
  const pages = [
    await visitor.request(site.address('github')),
    await visitor.request(site.address('login', { email: 'nobody@acme.example' })),
    await visitor.request(link),
    await visitor.request(link, 'POST'),
    await visitor.request(link),
  ];
  expect(pages.map(({ status }) => status)).toEqual([302, 200, 200, 200, 400]);
  for (const { headers } of pages) {
    expect(Object.fromEntries(headers)).toMatchObject({
      'cache-control': 'no-store',
      'referrer-policy': 'no-referrer',
      'content-security-policy': expect.stringMatching(/^default-src 'none'.*ancestors 'none'$/),
    });
  }
});

test.each(STARTS)('%s begins only on GET', async (route, parameters) => {
  const site = await startServer(parties);
  for (const method of ['HEAD', 'POST']) {
    expect((await new Visitor().request(site.address(route, parameters), method)).status).toBe(501);
  }
});

test.each(STARTS)('%s says what to set if it is not configured', async (route, parameters) => {
  const name = route === 'login' ? 'email' : route;
  const site = await startServer(parties, { signIn: { [name]: undefined } });
  const { status, html } = await visit(site.address(route, parameters));
  expect(status).toBe(501);
  expect(JSON.parse(html)).toMatchObject({
    code: 12,
    message: expect.stringContaining(`signIn.${name}`),
  });
});
