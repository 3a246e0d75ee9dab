import 'reflect-metadata';
import { createHash, createPrivateKey, KeyObject, X509Certificate } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { X509CertificateGenerator } from '@peculiar/x509';
import { createLocalJWKSet, decodeJwt, decodeProtectedHeader, jwtVerify, SignJWT } from 'jose';
import { lmdb } from 'trommel/lmdb';
import { memory } from 'trommel/memory';
import { sqlite } from 'trommel/sqlite';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { at, READER, reasonOf, START, startApi } from '../http/api.js';

async function makePair(algorithm) {
  const keys = await crypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: 'CN=test',
    keys,
    signingAlgorithm: algorithm,
  });
  const privateKey = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { certificate: certificate.toString('pem'), privateKey };
}
const EC = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const RSA = {
  name: 'RSASSA-PKCS1-v1_5',
  modulusLength: 2048,
  publicExponent: new Uint8Array([1, 0, 1]),
  hash: 'SHA-256',
};

let api, reader, admin, signingKey;
beforeAll(async () => {
  signingKey = await makePair(EC);
  api = await startApi({ signingKey });
  [reader, admin] = [await api.as('acme', READER), await api.as('acme')];
});

test.each([
  ['a made pair', undefined, 'ES256'],
  ['RSA', RSA, 'RS256'],
  ['P-384', { ...EC, namedCurve: 'P-384' }, 'ES384'],
  ['Ed25519', { name: 'Ed25519' }, 'EdDSA'],
])('a token signed with %s checks against the published certificate', async (_, algorithm, alg) => {
  const own = await startApi({ signingKey: algorithm && (await makePair(algorithm)) });
  const caller = await own.as('acme');
  const { body: jwks } = await own.send('GET', '/.well-known/jwks.json');
  const certificate = new X509Certificate(Buffer.from(jwks.keys[0].x5c[0], 'base64'));
  const thumbprint = createHash('sha256').update(certificate.raw).digest('base64url');
  expect(decodeProtectedHeader(caller.token)).toMatchObject({ alg, 'x5t#S256': thumbprint });
  expect(jwks.keys[0]).not.toHaveProperty('d');
  for (const key of [certificate.publicKey, createLocalJWKSet(jwks)]) {
    const { payload } = await jwtVerify(caller.token, key, { currentDate: new Date(START) });
    expect(payload.exp - payload.iat).toBe(4 * 3600);
  }
  expect((await caller.get('/v1/auth')).status).toBe(200);
});

test("a key that is not the certificate's is refused at the start", async () => {
  const { privateKey } = await makePair(EC);
  await expect(startApi({ signingKey: { ...signingKey, privateKey } })).rejects.toThrow(
    /not that of the certificate/,
  );
});

const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const signed = (changes, alg, key = createPrivateKey(signingKey.privateKey)) =>
  new SignJWT({ ...decodeJwt(admin.token), ...changes }).setProtectedHeader({ alg }).sign(key);

test('a token made as the server makes it passes', async () => {
  expect((await api.withToken(await signed({}, 'ES256')).get('/v1/auth')).status).toBe(200);
});

test.each([
  ['that is no JWT', () => 'text'],
  ['with no signature', () => admin.token.replace(/[^.]*$/, '')],
  ['with the algorithm none', () => `${part({ alg: 'none' })}.${part(decodeJwt(admin.token))}.`],
  [
    "with another's content",
    () => reader.token.replace(/\..*\./, `.${admin.token.split('.')[1]}.`),
  ],
  [
    'with its last bits changed',
    () => admin.token.slice(0, -1) + String.fromCharCode(admin.token.at(-1).charCodeAt(0) + 1),
  ],
  [
    'signed with another key',
    async () => signed({}, 'ES256', createPrivateKey((await makePair(EC)).privateKey)),
  ],
  [
    'signed with the certificate as a shared secret',
    () => signed({}, 'HS256', Buffer.from(signingKey.certificate)),
  ],
  ['with no expiry', () => signed({ exp: undefined }, 'ES256')],
  ['from another issuer', () => signed({ iss: 'other' }, 'ES256')],
])('a token %s is refused', async (_, make) => {
  expect(reasonOf(await api.withToken(await make()).get('/v1/auth'))).toEqual([
    401,
    'INVALID_TOKEN',
  ]);
});

test('a token expires, whether or not its signature was checked before', async () => {
  const own = await startApi();
  const [used, unused] = [await own.as('acme'), await own.as('acme')];
  own.clock.ms += 4 * 3_600_000 - 1;
  expect((await used.get('/v1/auth')).status).toBe(200);
  own.clock.ms += 1;
  for (const caller of [used, unused]) {
    expect(reasonOf(await caller.get('/v1/auth'))).toEqual([401, 'TOKEN_EXPIRED']);
  }
});

test.each([
  ['SQLite', sqlite],
  ['LMDB', lmdb],
])('servers that share %s share tokens, and see a revocation at once', async (_, open) => {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-'));
  const start = () => startApi({}, { storage: open(join(folder, 'store')) });
  let servers = await Promise.all([start(), start()]);
  onTestFinished(async () => {
    for (const { engine } of servers) await engine.close();
    rmSync(folder, { recursive: true });
  });
  const [boss, doomed] = [await servers[0].as('acme'), await servers[0].as('acme', READER)];
  const asked = () => servers[1].withToken(doomed.token).get('/v1/auth');
  expect((await asked()).status).toBe(200);
  await boss.delete(at('acme', `api-keys/${doomed.pair.uuid}`));
  expect(reasonOf(await asked())).toEqual([401, 'TOKEN_REVOKED']);

  for (const { engine } of servers) await engine.close();
  servers = [await start()];
  expect((await servers[0].withToken(boss.token).get('/v1/auth')).status).toBe(200);
});

test('the admin key and its tokens work only while the same pair is given', async () => {
  const storage = memory();
  const adminKey = { key: 'k', secret: 's', namespace: 'acme' };
  const first = await startApi({ adminKey }, { storage });
  const { token, get } = await first.withKey(adminKey);
  expect((await get('/v1/tenants')).body.list.objects).toMatchObject([{ meta: { name: 'acme' } }]);
  expect((await first.signIn({ key: 'k', secret: 'x' })).status).toBe(401);
  await first.engine.close();
  for (const [given, status] of [
    [adminKey, 200],
    [{ ...adminKey, secret: 't' }, 401],
    [undefined, 401],
  ]) {
    const next = await startApi({ adminKey: given }, { storage });
    expect((await next.withToken(token).get('/v1/auth')).status).toBe(status);
    expect((await next.signIn(adminKey)).status).toBe(status);
    await next.engine.close();
  }
});
