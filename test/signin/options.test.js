import { createEngine } from 'trommel';
import { createHandler } from 'trommel/http';
import { expect, test } from 'vitest';
import { readSignInOptions } from '../../src/server/signin/options.ts';

const publicUrl = 'https://trommel.example';
const google = { clientId: 'id', clientSecret: 'secret' };
const email = { smtpUrl: 'smtp://mail.example', from: 'a@acme.example' };
const issuers = ['https://login.example'];

test.each([
  ['text', 'signIn', /must be an object/],
  [{ publicUrl }, 'signIn', /turns on no method/],
  [{ google }, 'signIn.publicUrl', /TROMMEL_SIGN_IN_PUBLIC_URL\) is missing/],
  [{ publicUrl: 'http://trommel.example', google }, 'signIn.publicUrl', /https/],
  [{ publicUrl: 'http://127.0.0.1.example', google }, 'signIn.publicUrl', /https/],
  [{ publicUrl: 'trommel.example', google }, 'signIn.publicUrl', /https/],
  [{ publicUrl: `${publicUrl}?a`, google }, 'signIn.publicUrl', /query/],
  [{ publicUrl, gogle: google }, 'signIn.gogle', /Did you mean "google"/],
  [{ publicUrl, google: null }, 'signIn.google', /clientId, clientSecret, issuer/],
  [{ publicUrl, google: { client_id: 'id' } }, 'signIn.google.client_id', /mean "clientId"/],
  [{ publicUrl, github: { clientId: 'id' } }, 'signIn.github.clientSecret', /missing/],
  [{ publicUrl, gitlab: { ...google, clientId: 12 } }, 'signIn.gitlab.clientId', /quote/],
  [{ publicUrl, email: { ...email, smtpUrl: 'mail.example' } }, 'signIn.email.smtpUrl', /smtp:/],
  [
    { publicUrl, email: { ...email, smtpUrl: 'smtp://a:hush%@b' } },
    'signIn.email.smtpUrl',
    /percent/,
  ],
  [{ publicUrl, email: { ...email, smtpUrl: 'smtp://a:hush@b?c' } }, 'signIn.email.smtpUrl', /tls/],
  [
    { publicUrl, email: { ...email, from: 'A\r\nBcc: b <a@b.example>' } },
    'signIn.email.from',
    /one/,
  ],
  ...[0, 1441, 1.5, '8h'].map((sessionMinutes) => [
    { publicUrl, sso: { issuers, sessionMinutes } },
    'signIn.sso.sessionMinutes',
    /from 1 to 1440/,
  ]),
  [{ publicUrl, sso: { issuers: [] } }, 'signIn.sso.issuers', /missing/],
  [{ publicUrl, sso: { issuers: issuers[0] } }, 'signIn.sso.issuers', /a list/],
  [{ publicUrl, sso: { issuers: ['*'] } }, 'signIn.sso.issuers', /https/],
  [
    { publicUrl, sso: { issuers, endpointOrigins: [`${publicUrl}/a`] } },
    'signIn.sso.endpointOrigins',
    /no path/,
  ],
])('%j is refused at start', async (signIn, field, message) => {
  const error = await createHandler(await createEngine(), { signIn }).catch((thrown) => thrown);
  expect(error).toMatchObject({ reason: 'INVALID_OPTION', field });
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('hush');
});

test('the environment adds to a file, and wins', () => {
  const file = {
    publicUrl: 'https://old.example',
    google: { clientId: 'id', clientSecret: 'old' },
  };
  const options = readSignInOptions(file, {
    TROMMEL_SIGN_IN_PUBLIC_URL: `${publicUrl}/api/`,
    TROMMEL_SIGN_IN_GOOGLE_CLIENT_SECRET: 'secret\n',
    TROMMEL_SIGN_IN_GITHUB_CLIENT_ID: '',
    TROMMEL_SIGN_IN_SSO_SESSION_MINUTES: '90',
    TROMMEL_SIGN_IN_SSO_ISSUERS: 'https://a.example/, https://B.example/realms/one',
  });
  expect(options).toEqual({
    publicUrl: `${publicUrl}/api`,
    google,
    sso: { issuers: ['https://a.example', 'https://b.example/realms/one'], sessionMinutes: 90 },
  });
});

test('with neither a file nor a variable, sign-in is off', () => {
  expect(readSignInOptions(undefined, { TROMMEL_TOKEN: 'a' })).toBeUndefined();
});

test('a mistyped variable is refused', () => {
  expect(() => readSignInOptions(undefined, { TROMMEL_SIGN_IN_EMAIL_SMTPURL: 'a' })).toThrow(
    'Did you mean "TROMMEL_SIGN_IN_EMAIL_SMTP_URL"',
  );
});
