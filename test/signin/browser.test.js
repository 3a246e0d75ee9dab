import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { names } from '../http/api.js';
import { hasChromium, launchChromium } from '../package/chromium.js';
import { ADA } from './servers.js';
import { eventually, startSite, useParties } from './site.js';

describe.skipIf(!hasChromium('sign-in in a browser'))('in Chromium', () => {
  const parties = useParties();
  let browser, page, complaints;

  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  beforeEach(async () => {
    const permissions = ['clipboard-read', 'clipboard-write'];
    page = await browser.newPage({ permissions, viewport: { width: 900, height: 640 } });
    complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on(
      'console',
      (entry) => /Security Policy/.test(entry.text()) && complaints.push(entry.text()),
    );
    page.on('request', (request) => {
      if (!/^http:\/\/(?:localhost|127\.0\.0\.1):/.test(request.url()))
        complaints.push(request.url());
    });
  });

  afterEach(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });

  const press = (name) => page.getByRole('button', { name }).click();

  /** Waits for a page. With TROMMEL_SCREENSHOTS set to a folder, also saves a picture of it there. */
  async function reach(name) {
    await page.getByRole('heading', { name }).waitFor();
    const folder = process.env.TROMMEL_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
  }

  async function findingsWithCopiedToken(site) {
    await reach('You are signed in');
    await press('Copy token');
    await page.getByText('Copied.').waitFor();
    return names(await site.findings(await page.evaluate('navigator.clipboard.readText()')));
  }

  test.each([
    ['google', {}],
    ['github', {}],
    ['sso', { tenant: 'acme' }],
  ])('%s ends with a token that lists findings', async (route, parameters) => {
    const site = await startSite(parties);
    await page.goto(site.address(route, parameters));
    if (route !== 'github') await press('Continue');
    expect(await findingsWithCopiedToken(site)).toEqual(['acme']);
  });

  test('a link ends with a token that lists findings, once', async () => {
    const site = await startSite(parties);
    await page.goto(site.address('login', { email: ADA.email }));
    await reach('Check your mail');
    const link = await eventually(() => parties.smtp.mails[0].link);
    await page.goto(link);
    await reach('Finish signing in');
    await press('Sign in');
    expect(await findingsWithCopiedToken(site)).toEqual(['acme']);
    await page.goto(link);
    await reach('You are not signed in');
    expect(await page.innerText('main')).toContain('This link has already been used.');
  });

  test.each([true, false])('names stay text (verified: %s)', async (email_verified) => {
    const site = await startSite(parties);
    const text = `</textarea><img src=x onerror="alert('a')">&amp;$&`;
    const account = { name: text, email: `${text}@acme.example`, groups: [text], email_verified };
    parties.openId.account = { ...ADA, ...account };
    await site.allow('acme', 'sso');
    await page.goto(site.address('sso', { tenant: 'acme' }));
    await press('Continue');
    await page.getByRole('heading').waitFor();
    expect(await page.innerText('main')).toContain(account.email);
    expect(await page.locator('img').count()).toBe(0);
  });
});
