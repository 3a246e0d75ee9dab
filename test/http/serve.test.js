import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createServer } from 'trommel/http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { at, listing, queryOf, startApi } from './api.js';
import { CLI, inProject, run, signIn, startServer } from './processes.js';

const serve = (args, env) => startServer([CLI, 'serve', '--port', '0', ...args], env);
const bearer = (token) => ({ authorization: `Bearer ${token}` });

test('curl signs in, lists and queries; SIGTERM lets a request finish', async () => {
  const server = await serve(
    ['findings', 'projects'].map((name) => inProject(`examples/${name}.jsonl`)),
  );
  onTestFinished(server.stop);
  const { url, key, secret } = server;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const curl = async (...args) =>
    JSON.parse((await run('curl', ['-qsS', '--compressed', ...args])).stdout);
  const { token } = await curl(`${url}/v1/auth/api-key`, '--data', JSON.stringify({ key, secret }));
  const auth = ['-H', `Authorization: Bearer ${token}`];

  const filter = 'spec.level == FINDING_LEVEL_CRITICAL';
  const findings = url + at('acme', 'findings?list_parameters.traverse=true');
  const { list } = await curl(
    ...auth,
    findings,
    '-G',
    '--data-urlencode',
    `list_parameters.filter=${filter}`,
  );
  expect(new Set(list.objects.map(({ spec }) => spec.level))).toEqual(
    new Set(['FINDING_LEVEL_CRITICAL']),
  );

  const references = [
    {
      connect_to: 'spec.project_uuid',
      query_spec: { kind: 'Finding', list_parameters: { filter, count: true } },
    },
  ];
  const query = JSON.stringify(
    queryOf({ kind: 'Project', list_parameters: { traverse: true }, references }),
  );
  const { spec } = await curl(...auth, url + at('acme', 'queries'), '--data', query);
  const counts = spec.query_response.list.objects.map(
    ({ meta }) => meta.references.Finding.count_response.count,
  );
  expect(counts.reduce((a, b) => a + b)).toBe(list.objects.length);

  const headers = { ...bearer(token), expect: '100-continue' };
  const pending = request(url + at('acme', 'queries'), { method: 'POST', headers });
  await once(pending, 'continue');
  const stopped = server.stop();
  await vi.waitFor(() => expect(fetch(`${url}/healthz`)).rejects.toThrow(), 10_000);
  const [response] = await once(pending.end(query), 'response');
  expect(JSON.parse(await text(response)).spec).toEqual(spec);
  expect(await stopped).toBe(0);

  const { stderr } = server.output;
  expect(stderr).toContain(`"path":"/v1/namespaces/acme/findings","status":200`);
  for (const hidden of [secret, token, 'CRITICAL']) expect(stderr).not.toContain(hidden);
});

test('on a store, the first key is printed once, and tokens outlast a restart', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const db = ['--db', join(folder, 'store.db')];
  const tenants = async ({ url }, token) =>
    (await (await fetch(`${url}/v1/auth`, { headers: bearer(token) })).json()).tenants;
  const first = await serve(db);
  const token = await signIn(first.url, first).finally(first.stop);

  const given = { key: 'operator', secret: 'from the environment' };
  const env = { TROMMEL_ADMIN_KEY: given.key, TROMMEL_ADMIN_SECRET: given.secret };
  const second = await serve([...db, '-n', 'acme'], env);
  const givenToken = await signIn(second.url, given);
  expect(await tenants(second, givenToken).finally(second.stop)).toEqual([{ name: 'acme' }]);

  const third = await serve(db);
  onTestFinished(third.stop);
  expect([second.key, third.key]).toEqual([undefined, undefined]);
  expect(await tenants(third, token)).toEqual([{ name: 'default' }]);
  expect(await tenants(third, givenToken)).toBeUndefined();
  const made = await run(process.execPath, [CLI, 'key', ...db, '-n', 'shop.web']);
  expect(await tenants(third, await signIn(third.url, JSON.parse(made.stdout)))).toEqual([
    { name: 'shop' },
  ]);
});

test('--cors allows each origin that it names, and refuses what is no origin', async () => {
  const origins = ['a', 'b', 'c', 'd'].map((name) => `https://${name}.example.com`);
  const server = await serve(['--cors', origins[0], '--cors', `${origins[1]},${origins[2]}`]);
  onTestFinished(server.stop);
  const allowed = async (origin) => {
    const headers = { origin, 'access-control-request-method': 'PATCH' };
    const response = await fetch(server.url + at('acme', 'projects'), {
      method: 'OPTIONS',
      headers,
    });
    return response.headers.get('access-control-allow-origin');
  };
  expect(await Promise.all(origins.map(allowed))).toEqual([...origins.slice(0, 3), null]);
  await expect(serve(['--cors', 'example.com'])).rejects.toThrow('"example.com"');
});

test('--expire deletes what is past its time', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const rows = [2001, 9001].map((year) => ({
    uuid: `${year}`,
    meta: { kind: 'Project', will_be_deleted_at: `${year}-01-01T00:00:00Z` },
  }));
  writeFileSync(join(folder, 'projects.json'), JSON.stringify(rows));
  const server = await serve([join(folder, 'projects.json'), '--expire']);
  onTestFinished(server.stop);
  await vi.waitFor(() => expect(server.output.stderr).toContain('1 expired object'), 60_000);
  const headers = bearer(await signIn(server.url, server));
  const { list } = await (await fetch(server.url + at('default', 'projects'), { headers })).json();
  expect(list.objects.map(({ uuid }) => uuid)).toEqual(['9001']);
});

test.each(['node', 'express', 'hono'])(
  'examples/mount-%s.js serves the API under /api',
  async (name) => {
    const server = await startServer([inProject(`examples/mount-${name}.js`)], { PORT: '0' });
    onTestFinished(server.stop);
    const api = `${server.url}/api`;
    const headers = bearer(await signIn(api, server));
    const get = async (path) => (await fetch(api + at('acme', path), { headers })).json();
    expect(await get(`findings${listing({ traverse: true, count: true })}`)).toEqual({
      count_response: { count: 1000 },
    });
    expect((await get('authentication-logs')).list.objects[0].spec.remote_address).toBe(
      '127.0.0.1',
    );
    expect((await get('nothing')).code).toBe(5);
    expect(await (await fetch(server.url)).text()).toBe('The rest of the site\n');
  },
);

describe('over a socket', () => {
  let api, admin, server, url;
  beforeAll(async () => {
    api = await startApi();
    admin = await api.as('acme');
    server = createServer(api.handler, { proxies: 1 }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    url = `http://127.0.0.1:${server.address().port}`;
  });
  afterAll(() => server.close().closeAllConnections());

  /** Sends bytes as they are, and gives the status and the body. */
  async function raw(head) {
    const socket = connect(server.address().port, '127.0.0.1');
    let reply = '';
    socket.on('data', (chunk) => (reply += chunk)).on('error', () => {});
    socket.write(`${head}\r\nAuthorization: Bearer ${admin.token}\r\nConnection: close\r\n\r\n`);
    await new Promise((resolve) => socket.on('close', resolve));
    return [Number(reply.slice(9, 12)), JSON.parse(reply.slice(reply.indexOf('\r\n\r\n')))];
  }

  const uuids = (count) => Array.from({ length: count }, (_, i) => String(i).padStart(24, 'a'));
  const longList = (count) =>
    `GET ${at('acme', `findings?list_parameters.filter=uuid+in+[${uuids(count)}]`)} HTTP/1.1\r\nHost: x`;
  test.each([
    ['a request line of 1 MiB', longList(41_900), 200, undefined],
    ['a longer one', longList(44_700), 431, 8],
    [
      'a body said to be over 32 MiB',
      `POST ${at('acme', 'queries')} HTTP/1.1\r\nHost: x\r\nContent-Length: ${2 ** 25 + 1}`,
      413,
      8,
    ],
    ['something that is not HTTP', 'hello', 400, 3],
    ['a bad host', 'GET /healthz HTTP/1.1\r\nHost: a b', 400, 3],
    ['no host', 'GET /healthz HTTP/1.1', 200, undefined],
    ['TRACE', `TRACE ${at('acme', 'queries')} HTTP/1.1\r\nHost: x`, 501, 12],
  ])('%s', async (_, head, status, code) => {
    const [actual, body] = await raw(head);
    expect([actual, body.code]).toEqual([status, code]);
  });

  test('a reason phrase is the usual one', async () => {
    expect((await fetch(`${url}/nothing`)).statusText).toBe('Not Found');
  });

  test.each([
    ['203.0.113.7', '203.0.113.7'],
    ['203.0.113.7:50123', '203.0.113.7'],
    ['2001:db8::7', '2001:db8::7'],
    ['[2001:db8::7]:50123', '2001:db8::7'],
  ])('behind a proxy, only the address that it added is believed: %s', async (added, address) => {
    const headers = { 'x-forwarded-for': `198.51.100.1, ${added}` };
    await fetch(`${url}/healthz`, { headers });
    expect(api.logged.at(-1).remote_address).toBe(address);
  });

  test('a dropped connection ends the work', async () => {
    const rows = Array.from({ length: 20_000 }, (_, i) => ({ text: `${i} ${'é ab'.repeat(200)}` }));
    await api.engine.load('Metric', rows, { namespace: 'acme' });
    const path = at(
      'acme',
      `metrics${listing({ count: true, filter: 'text matches "(\\w|\\s)+\\d{4}$"' })}`,
    );
    const dropped = request(url + path, { headers: bearer(admin.token) })
      .on('error', () => {})
      .end();
    await once(server, 'request');
    dropped.destroy();
    await vi.waitFor(() => expect(api.logged.at(-1).reason).toBe('CANCELLED'), 20_000);
  });
});
