import { expect, test } from 'vitest';
import { names } from '../http/api.js';
import { ADA } from './servers.js';
import { eventually, MINUTE, startSite, useParties } from './site.js';
import { visit, Visitor } from './visitor.js';

const parties = useParties();
const press = (link) => new Visitor().request(link, 'POST');
const ask = (site, email) => visit(site.address('login', { email }));

test('a link survives scanners, works once, and is logged each time it is used', async () => {
  const site = await startSite(parties);
  const link = await site.linkFor(' Ada@ACME.example ');
  const [{ to, head }] = parties.smtp.mails;
  expect(to).toEqual([ADA.email]);
  expect(head.split('\r\n')).toEqual(
    expect.arrayContaining(['From: Trommel <trommel@acme.example>', `To: ${ADA.email}`]),
  );
  for (const method of ['GET', 'HEAD', 'GET']) {
    expect(await new Visitor().request(link, method)).toMatchObject({
      status: 200,
      token: undefined,
    });
  }
  const { token } = await press(link);
  expect(names(await site.findings(token))).toEqual(['acme']);
  expect((await site.call(token, '/v1/auth')).body.authentication_source).toBe('email');
  expect((await press(link)).refusal).toEqual([400, 'LINK_USED']);
  expect((await visit(link)).refusal).toEqual([400, 'LINK_USED']);
  const claims = ['provider=email', `email=${ADA.email}`, 'domain=acme.example'];
  expect(await site.logs()).toMatchObject(
    [true, false, false].map((success) => ({ success, claims })),
  );
});

test.each([
  [14.5, [200, undefined]],
  [15, [400, 'LINK_EXPIRED']],
])('a link that is %d minutes old ends with %o', async (minutes, outcome) => {
  const site = await startSite(parties);
  const link = await site.linkFor(ADA.email);
  site.clock.ahead = minutes * MINUTE;
  expect((await press(link)).refusal).toEqual(outcome);
  expect(await site.logs()).toMatchObject([{ success: outcome[0] === 200 }]);
});

test('a link that was cut short is refused', async () => {
  const site = await startSite(parties);
  const link = await site.linkFor(ADA.email);
  expect((await press(link.slice(0, -1))).refusal).toEqual([400, 'WRONG_LINK']);
  expect(site.unattributed()).toMatchObject([{ success: false }]);
});

test('an unknown address gets the same reply, no mail, and no lockout', async () => {
  const site = await startSite(parties, { failedSignIns: { limit: 1 } });
  const reply = async (email) => {
    const { status, headers, html } = await ask(site, email);
    return [status, [...headers].filter(([name]) => name !== 'date'), html.replace(email, '')];
  };
  const unknown = await reply('bob@acme.example');
  await eventually(() => expect(site.unattributed()).toMatchObject([{ success: false }]));
  expect(await reply(ADA.email)).toEqual(unknown);
  await eventually(() => expect(parties.smtp.mails).toMatchObject([{ to: [ADA.email] }]));
});

test.each([
  '',
  'ada',
  'ada@acme.example\r\nBcc: bob@other.example',
  'bob@other.example,ada@acme.example',
  'Ada <ada@acme.example>',
  '"bob@other.example"@acme.example',
  'bob%other.example@acme.example',
  '=?utf-8?q?bob=40other.example?=@acme.example',
  '<b>ada</b>@acme.example',
  '\u212Aim@acme.example',
  `${'a'.repeat(250)}@acme.example`,
])('%j is no mail address', async (email) => {
  const site = await startSite(parties);
  expect((await ask(site, email)).refusal).toEqual([400, 'INVALID_EMAIL']);
});

test('a tenant that admits every address is told none', async () => {
  const site = await startSite(parties);
  await site.allow('rival', 'email');
  const { token } = await press(await site.linkFor('bob@other.example'));
  expect(names(await site.findings(token, 'rival'))).toEqual(['rival']);
  expect(await site.logs('rival')).toMatchObject([
    { success: true, claims: ['provider=email'], remote_address: '' },
  ]);
});

test('a + that is typed into the address bar is kept', async () => {
  const site = await startSite(parties);
  await site.allow('acme', 'domain=acme.example');
  const { html } = await visit(`${site.url}/v1/auth/login?email=o'hara+ci@acme.example`);
  expect(html).toContain('o&#39;hara+ci@acme.example');
  await eventually(() => expect(parties.smtp.mails[0].to).toEqual(["o'hara+ci@acme.example"]));
});

test('one mailbox gets five links in 15 minutes, and the reply does not show it', async () => {
  const site = await startSite(parties);
  await site.allow('acme', 'domain=acme.example');
  for (let n = 0; n < 7; n++) expect((await ask(site, `ada+${n}@acme.example`)).status).toBe(200);
  await eventually(async () => {
    expect([parties.smtp.mails.length, (await site.logs()).length]).toEqual([5, 2]);
  });
  site.clock.ahead = 15 * MINUTE;
  expect((await press(await site.linkFor(ADA.email))).token).toBeDefined();
});

test('one remote address asks for 30 links in 15 minutes', async () => {
  const site = await startSite(parties);
  for (let n = 0; n < 30; n++) expect((await ask(site, `${n}@other.example`)).status).toBe(200);
  const page = await ask(site, ADA.email);
  expect(page.refusal).toEqual([429, 'TOO_MANY_SIGN_INS']);
  expect(Number(page.headers.get('retry-after'))).toBeGreaterThan(800);
});

test.each([
  ['refuses the password', (url) => url.replace('p%40ss', 'wrong'), /Wrong password/],
  ['lacks the TLS that is required', (url) => `${url}?tls=on`, /STARTTLS/],
])('a mail server that %s is logged, and the reply is the same', async (_, change, cause) => {
  const email = { smtpUrl: change(parties.smtp.url), from: 'trommel@acme.example' };
  const site = await startSite(parties, { signIn: { email } });
  expect((await ask(site, ADA.email)).status).toBe(200);
  await eventually(() => expect(site.errors()).toEqual([expect.stringMatching(cause)]));
  expect(await site.logs()).toMatchObject([{ success: false }]);
  expect(parties.smtp.mails).toEqual([]);
});

test("the sender's name stays one name", async () => {
  const email = { smtpUrl: parties.smtp.url, from: 'Ops, Bcc: a@b.example <ops@acme.example>' };
  await (await startSite(parties, { signIn: { email } })).linkFor(ADA.email);
  const [{ to, head }] = parties.smtp.mails;
  expect(to).toEqual([ADA.email]);
  expect(head).toContain('From: "Ops, Bcc: a@b.example" <ops@acme.example>');
});
