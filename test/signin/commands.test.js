// The built package, in processes of its own.
import { KeyObject } from 'node:crypto';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { finished, scratch, start } from '../cli/run.js';
import { policyBody, READER } from '../http/api.js';
import { CLI, inProject, run, signIn, startServer } from '../http/processes.js';
import { ADA, CLIENT, startSmtp } from './servers.js';
import { eventually, optionsFor, providerBody, useParties } from './site.js';
import { visit, Visitor } from './visitor.js';

const parties = useParties();
const file = scratch();

/** Starts `trommel serve` behind the front, as behind a reverse proxy, and lets Ada read `acme`. */
async function serve(args, env) {
  const flags = ['--port', '0', '--base-path', '/api', ...args];
  const server = await startServer(
    [CLI, 'serve', inProject('examples/findings.jsonl'), ...flags],
    env,
  );
  onTestFinished(server.stop);
  const { origin } = new URL(server.url);
  parties.front.listener = (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const relay = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request(origin + url, { method, headers }, relay));
  };
  const api = `${parties.front.url}/api`;
  const headers = { authorization: `Bearer ${await signIn(api, server)}` };
  const create = (path, body) =>
    fetch(`${api}/v1/namespaces/acme/${path}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
  await create('authorization-policies', policyBody([ADA.email], [READER], ['acme']));
  await create('identity-providers', providerBody(parties.openId.url));
  return api;
}

/** Runs `login --browser`, pastes what `browse` makes of its address, and counts findings. */
async function countAfterLogin(api, flags, browse) {
  const env = { TROMMEL_CONFIG: file(`config-${flags[0]}.json`) };
  const login = start(['login', '--api', api, '--browser', ...flags], env);
  const ended = finished(login);
  onTestFinished(() => login.kill());
  const { value: address } = await createInterface(login.stdout)[Symbol.asyncIterator]().next();
  login.stdin.end(`${(await browse(address)).token}\n`);
  expect(await ended).toMatchObject({ status: 0, stderr: expect.stringContaining('Signed in') });
  const list = [CLI, 'api', 'list', '-r', 'Finding', '--count', '-o', 'json'];
  return JSON.parse((await run(process.execPath, list, { env })).stdout).count_response.count;
}

test('serve reads a file and the environment, and login --browser stores the token', async () => {
  const yaml = [
    `publicUrl: ${parties.front.url}/api`,
    `google: { clientId: ${CLIENT.clientId}, issuer: "${parties.openId.url}" }`,
    `sso: { issuers: ["${parties.openId.url}"] }`,
  ];
  const api = await serve(['--sign-in', file('sign-in.yaml', yaml.join('\r\n'))], {
    TROMMEL_SIGN_IN_GOOGLE_CLIENT_SECRET: CLIENT.clientSecret,
  });
  expect(await countAfterLogin(api, ['google'], visit)).toBeGreaterThan(0);
  expect(await countAfterLogin(api, ['sso', '--tenant', 'acme'], visit)).toBeGreaterThan(0);
});

async function loopbackCertificate() {
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await crypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: 'CN=Test mail',
    notBefore: new Date(Date.now() - 60_000),
    signingAlgorithm: algorithm,
    keys,
    extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }])],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { key, cert: certificate.toString('pem') };
}

test.each([
  ['STARTTLS', false, (url) => `${url}?tls=on`],
  ['TLS', true, (url) => url.replace('smtp:', 'smtps:')],
])('the environment alone turns on links, sent over %s', async (_, secure, urlFrom) => {
  const pair = await loopbackCertificate();
  const smtp = await startSmtp({ ...pair, secure });
  onTestFinished(smtp.stop);
  const api = await serve([], {
    NODE_EXTRA_CA_CERTS: file('mail.pem', pair.cert),
    TROMMEL_SIGN_IN_PUBLIC_URL: `${parties.front.url}/api`,
    TROMMEL_SIGN_IN_EMAIL_SMTP_URL: urlFrom(smtp.url),
    TROMMEL_SIGN_IN_EMAIL_FROM: 'trommel@acme.example',
  });
  const count = await countAfterLogin(api, ['email', '--email', ADA.email], async (address) => {
    await visit(address);
    return new Visitor().request(await eventually(() => smtp.mails[0].link), 'POST');
  });
  expect(count).toBeGreaterThan(0);
});

test('serve does not start with a wrong configuration', async () => {
  const path = file(
    'wrong.json',
    '{"publicUrl": "https://a.example", "github": {"clientId": "a"}}',
  );
  expect(await run(process.execPath, [CLI, 'serve', '--port', '0', '--sign-in', path])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('TROMMEL_SIGN_IN_GITHUB_CLIENT_SECRET'),
  });
});

/** Prints the sign-in libraries that have been loaded once one path has been asked for. */
const EMBEDDER = `
  import { Session } from 'node:inspector';
  const [entry, http, signIn, path] = JSON.parse(process.argv[1]);
  const loaded = new Set();
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url } }) => {
    const [, name] = /node_modules.(openid-client|nodemailer)/.exec(url) ?? [];
    if (name) loaded.add(name);
  });
  session.post('Debugger.enable');
  const engine = await (await import(entry)).createEngine();
  const spec = { clause: ['email'], permissions: { roles: ['${READER}'] }, target_namespaces: ['acme'] };
  await engine.namespace('acme').create('AuthorizationPolicy', { meta: { name: 'all' }, spec });
  const handler = await (await import(http)).createHandler(engine, signIn ? { signIn } : {});
  await handler(new Request('http://127.0.0.1' + path));
  process.on('exit', () => console.log([...loaded].join()));
`;

test.each([
  [false, '/v1/auth/google', ''],
  [true, '/healthz', ''],
  [true, '/v1/auth/github', 'openid-client'],
  [true, `/v1/auth/login?email=${ADA.email}`, 'nodemailer'],
])('an embedder with sign-in %s loads for %s: "%s"', async (on, path, libraries) => {
  const entries = ['index', 'http'].map(
    (name) => new URL(`../../dist/${name}.js`, import.meta.url),
  );
  const given = JSON.stringify([...entries, on && optionsFor(parties), path]);
  const result = await run(process.execPath, ['--input-type=module', '-e', EMBEDDER, given]);
  expect(result).toEqual({ status: 0, stdout: `${libraries}\n`, stderr: '' });
});
