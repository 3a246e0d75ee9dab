// trommel api, login and token, against servers in this process.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'trommel/http';
import { findings } from 'trommel/testing';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { resolveProfile } from '../../src/cli/server/credentials.js';
import { ADMIN, startApi } from './api.js';
import { CLI, run } from './processes.js';

const folder = mkdtempSync(join(tmpdir(), 'trommel-'));
const config = join(folder, 'trommel', 'config.json');
const trommel = (args, input) =>
  run(process.execPath, [CLI, ...args], { env: { XDG_CONFIG_HOME: folder }, input });
const json = async (...args) => JSON.parse((await trommel(args)).stdout);

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

let api, admin, server, url;
beforeAll(async () => {
  api = await startApi();
  await api.engine.load('Finding', findings(1100));
  admin = await api.as('acme');
  ({ server, url } = await listen(api.handler));
  await trommel(
    ['login', '--api', `${url}/`, '--api-key', admin.pair.key],
    `${admin.pair.secret}\n`,
  );
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

test('login stores what it has checked, for its owner alone', async () => {
  const wrong = await trommel(['login', '--api-key', admin.pair.key, '--api-secret', 'wrong']);
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining('HTTP 401') });
  const pasted = await trommel(
    ['login', '--profile', 'eu', '--api', url, '--browser', '--tenant', 'acme'],
    admin.token,
  );
  expect(pasted.stdout).toBe(`${url}/v1/auth/sso?tenant=acme&redirect=headless\n`);
  expect(statSync(config).mode & 0o777).toBe(0o600);
  expect(JSON.parse(readFileSync(config, 'utf8')).profiles).toEqual({
    default: {
      api: url,
      namespace: 'acme',
      api_key: admin.pair.key,
      api_secret: admin.pair.secret,
    },
    eu: { api: url, namespace: 'acme', token: admin.token },
  });
  const { stdout } = await trommel(['token']);
  expect((await api.withToken(stdout.trim()).get('/v1/auth')).status).toBe(200);
});

test('login chooses no namespace among several tenants', async () => {
  const grants = ['other', 'acme'].map((namespace) => ({ namespace, roles: [ADMIN] }));
  const { handler } = await startApi({ authenticate: () => ({ name: 'n', source: 's', grants }) });
  const { server, url } = await listen(handler);
  onTestFinished(() => server.close());
  const { stderr } = await trommel(['login', '--profile', 'two', '--api', url, '--token', 't']);
  expect(stderr).toContain('several tenants');
  expect(JSON.parse(readFileSync(config, 'utf8')).profiles.two).toEqual({ api: url, token: 't' });
});

test.each([[[]], [['--sort-path', 'spec.level']]])(
  '--list-all %j follows every page',
  async (flags) => {
    const { list } = await json(
      'api',
      'list',
      '-r',
      'findings',
      '--traverse',
      '--list-all',
      '--field-mask',
      'uuid',
      ...flags,
    );
    const expected = [];
    const parameters = { traverse: true, mask: 'uuid', sort: { path: flags[1] } };
    for await (const row of api.engine.namespace('acme').iterate('Finding', parameters))
      expected.push(row);
    expect(list.objects).toEqual(expected);
  },
);

test('an object is created, updated, got and deleted', async () => {
  const file = join(folder, 'project.json');
  writeFileSync(file, '{"meta": {"name": "a \\"b\\" & c"}, "spec": {}}');
  const named = ['-r', 'Project', '-n', 'acme.new', '--name', 'a "b" & c'];
  const { uuid } = await json('api', 'create', ...named.slice(0, 4), '--data', `@${file}`);
  await json(
    'api',
    'update',
    ...named,
    '--field-mask',
    'meta.tags',
    '--data',
    '{"meta":{"tags":["t"]}}',
  );
  expect(await json('api', 'get', ...named, '--field-mask', 'meta.tags')).toEqual({
    uuid,
    meta: { tags: ['t'] },
  });
  expect(await json('api', 'delete', ...named.slice(0, 4), '--uuid', uuid)).toEqual({});
  expect(await trommel(['api', 'get', ...named])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('No Project'),
  });
});

test('a query runs, and a bad filter is a wrong call', async () => {
  const data =
    '{"spec":{"query_spec":{"kind":"Finding","list_parameters":{"traverse":true,"count":true}}}}';
  const { spec } = await json('api', 'create', '-r', 'Query', '--data', data);
  expect(spec.query_response.count_response.count).toBe(1100);
  const bad = await trommel(['api', 'list', '-r', 'Finding', '-f', 'a = 1']);
  expect(bad).toMatchObject({ status: 2, stderr: expect.stringContaining('==') });
});

test('an unknown kind is refused with the nearest one, and with how to name one of the server', async () => {
  const { status, stderr } = await trommel(['api', 'list', '-r', 'Findng']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/Did you mean "Finding"\?.*segment of the URL/);
});

test('headers are sent, and a redirect is not followed', async () => {
  const seen = [];
  const other = await listen(async ({ headers }) => {
    seen.push(['authorization', 'x-trace', 'request-timeout'].map((name) => headers.get(name)));
    return new Response(null, { status: 307, headers: { location: `${other.url}/moved` } });
  });
  onTestFinished(() => other.server.close());
  const flags = ['--api', other.url, '--token', 't', '--header', 'X-Trace: 1', '-t', '20s'];
  const result = await trommel(['api', 'list', '-r', 'Tenant', ...flags]);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('redirect') });
  expect(seen).toEqual([['Bearer t', '1', '20']]);
});

const [US, EU, ELSEWHERE] = ['us', 'eu', 'elsewhere'].map((name) => `https://${name}.invalid`);
const PROFILES = { default: { api: US, token: 'us' }, eu: { api: EU, token: 'eu' } };
const inEnv = { TROMMEL_TOKEN: 'env' };

function resolve(flags, profiles, env) {
  const path = join(folder, 'profiles.json');
  writeFileSync(path, JSON.stringify({ profiles }), { mode: 0o600 });
  const all = { TROMMEL_CONFIG: path, TROMMEL_API: undefined, TROMMEL_TOKEN: undefined, ...env };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  return resolveProfile(flags);
}

test.each([
  [{ token: 'flag' }, PROFILES, inEnv, { api: US, token: 'flag' }],
  [{ apiKey: 'k', apiSecret: 's' }, PROFILES, inEnv, { api: US, api_key: 'k', api_secret: 's' }],
  [{}, PROFILES, inEnv, { api: US, token: 'us' }],
  [{ profile: 'eu' }, PROFILES, inEnv, { api: EU, token: 'eu' }],
  [{ api: `${EU}/` }, PROFILES, inEnv, { api: EU, token: 'eu' }],
  [{}, { eu: PROFILES.eu }, {}, { api: EU, token: 'eu' }],
  [{ api: ELSEWHERE }, PROFILES, inEnv, { api: ELSEWHERE, token: 'env' }],
  [{}, {}, { ...inEnv, TROMMEL_API: EU }, { api: EU, token: 'env' }],
  [{ api: ELSEWHERE }, PROFILES, {}, { api: ELSEWHERE }],
  [{ api: ELSEWHERE, profile: 'eu' }, PROFILES, {}, { api: ELSEWHERE }],
  [{ api: 'http://us.invalid' }, PROFILES, {}, { api: 'http://us.invalid' }],
  [{ api: ELSEWHERE }, {}, { ...inEnv, TROMMEL_API: EU }, { api: ELSEWHERE }],
])('credentials, case %#: %j', async (flags, profiles, env, expected) => {
  expect(await resolve(flags, profiles, env)).toEqual(expected);
});

test.each([
  [{}, {}, /No server is named/],
  [{ profile: 'ue' }, PROFILES, /Did you mean "eu"/],
  [{ apiKey: 'k' }, PROFILES, /both --api-key and --api-secret/],
  [{ api: 'localhost:8080' }, {}, /http:\/\/ or https:\/\//],
  [{}, { default: 'text' }, /is not JSON of the form/],
])('the credentials %j with the profiles %j are refused', async (flags, profiles, message) => {
  await expect(resolve(flags, profiles, inEnv)).rejects.toThrow(message);
});

test('api list takes the short flags', async () => {
  const list = ['api', 'list', '-r', 'Finding', '-n', 'acme', '--traverse', '-o', 'csv'];
  const rows = await trommel([
    ...list,
    '--select',
    'uuid as id',
    '--sort',
    'id desc',
    '--limit',
    '600',
    '--total',
  ]);
  const [header, ...ids] = rows.stdout.trim().split('\n');
  expect([header, new Set(ids).size]).toEqual(['id', 600]);
  expect(ids).toEqual(ids.toSorted().reverse());
  const summary = await trommel([...list, '--measure', 'count() as n']);
  expect(rows.stderr.replace(',', '')).toBe(`${summary.stdout.split('\n')[1]} rows in all.\n`);
});
