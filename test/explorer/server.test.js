// What the explorer's servers answer and refuse. browser.test.js has the page.
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { answer, example, jsonLines, output, SAMPLE, scratch, trommel } from '../cli/run.js';
import { explore, ODD_ROWS, started } from './support.js';

const file = scratch();
const baseOf = ({ url }) => url.replace(/\/explorer$/, '');

async function sourceOf(server) {
  for (;;) {
    const source = await (await fetch(`${server.url}/source`)).json();
    if (!source.loading) return source;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

async function ask(server, query_spec, namespace = '-') {
  const body = JSON.stringify({ spec: { query_spec } });
  const url = `${baseOf(server)}/v1/namespaces/${namespace}/queries`;
  const response = await (await fetch(url, { method: 'POST', body })).json();
  return response.spec?.query_response ?? response;
}

async function briefly(...args) {
  const server = await explore(...args);
  onTestFinished(server.stop);
  return { ...server, source: await sourceOf(server) };
}

describe('explore over files', () => {
  const odd = file(
    'odd.jsonl',
    `${jsonLines(ODD_ROWS)}{"size": 12345678901234567891,\n "x": 1e2}\n`,
  );
  let server;
  beforeAll(async () => void (await sourceOf((server = await explore(odd)))));
  afterAll(async () => expect(await server.stop()).toBe(0));

  test('prints an address on loopback with a secret in it', () => {
    expect(server.printed.stdout).toMatch(
      /^Explore at http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/explorer\n$/,
    );
  });

  test('refuses every route without the secret', async () => {
    const { origin, pathname } = new URL(server.url);
    const wrong = pathname.replace(/\w/, (char) => (char === '0' ? '1' : '0'));
    for (const path of ['/', '/explorer', '/explorer/source', wrong, `${wrong}/source`])
      expect((await fetch(origin + path)).status, path).toBe(403);
    expect((await ask({ url: origin }, { kind: 'Row' })).code).toBe(7);
  });

  test('refuses a foreign Host', async () => {
    const statusWith = (host) =>
      new Promise((resolve, reject) =>
        request(server.url, { headers: { host } }, (response) =>
          resolve(response.resume().statusCode),
        )
          .on('error', reject)
          .end(),
      );
    const hosts = [
      'example.com',
      'localhost.example.com',
      '127.0.0.1.example.com:80',
      'localhost:1',
    ];
    expect(await Promise.all(hosts.map(statusWith))).toEqual([403, 403, 403, 200]);
  });

  test('serves the page under a policy that allows only its own script', async () => {
    const policy = (await fetch(server.url)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'nonce-/);
    expect(policy).not.toMatch(/unsafe|http|\*/);
  });

  test('keeps every row as the command lists it, and pages in its order', async () => {
    for (const path of [undefined, 'size desc']) {
      const rows = [];
      for (let page_cursor = 'start'; page_cursor;) {
        const list_parameters = { sort: { path }, page_size: 3, page_cursor };
        const { list } = await ask(server, { kind: 'Row', list_parameters });
        rows.push(...list.objects.filter(({ uuid }) => !path || uuid !== 7));
        page_cursor = list.response.next_page_cursor;
      }
      const { list } = await answer(['list', odd, ...(path ? ['--sort', path] : [])]);
      expect(rows).toEqual(list.objects.filter(({ uuid }) => !path || uuid !== 7));
    }
  });

  test('refuses what it would otherwise pass over', async () => {
    const references = [{ query_spec: { kind: 'Row' } }];
    expect((await ask(server, { kind: 'Row', references })).message).toMatch(/no references/);
    expect((await ask(server, { kind: 'Rows' })).message).toMatch(/Did you mean "Row"/);
    const mistyped = { kind: 'Row', list_parameters: { fliter: 'size == 1' } };
    expect((await ask(server, mistyped)).message).toMatch(/Did you mean "filter"/);
    expect((await ask(server, { kind: 'Row' }, 'acme')).message).toMatch(/start with -n/);
  });
});

test('explore takes the flags of files, and gives them back for a command', async () => {
  const nested = file('nested.json', JSON.stringify({ team: 'red', people: [{ n: 1 }, { n: 2 }] }));
  const flags = ['--now', '2024-01-01T00:00:00.000Z', '--row-path', 'people', '--carry', 'team'];
  const server = await briefly(nested, ...flags);
  expect(server.source.origin.flags).toEqual(flags);
  const { list } = await ask(server, { kind: 'Row' });
  expect(list.objects).toEqual((await answer(['list', nested, ...flags])).list.objects);
});

test('a copied command reads each kind’s own rows from a folder of several', async () => {
  mkdirSync(file('mixed'));
  file('mixed/findings.jsonl', jsonLines([{ a: 1 }, { a: 2 }]));
  file('mixed/tickets.csv', 'id\na\nb\nc\n');
  const server = await briefly(file('mixed'), SAMPLE[0]);
  expect(server.source.kinds.map(({ kind }) => kind)).toEqual(['Finding', 'Row']);
  for (const { kind, files } of server.source.kinds) {
    expect(await ask(server, { kind, list_parameters: { count: true } }), kind).toMatchObject(
      await answer(['list', ...files.paths, '-r', kind, '--count']),
    );
  }
});

test('explore -n holds a namespace and those below it', async () => {
  const server = await briefly(SAMPLE[0], '-n', 'acme.web');
  expect(await ask(server, { kind: 'Finding', list_parameters: { count: true } })).toMatchObject(
    await answer(['list', SAMPLE[0], '-n', 'acme.web', '--traverse', '--count']),
  );
});

test('explore --db reads a store in any namespace, and cannot write to it', async () => {
  const db = `lmdb:${file('store')}`;
  await output(['import', '--db', db, ...SAMPLE]);
  const server = await briefly('--db', db);
  expect(server.source.namespaces).toEqual(expect.arrayContaining(['-', 'acme', 'acme.web.prod']));
  const count = { kind: 'Finding', list_parameters: { count: true } };
  const command = ['list', '--db', db, '-r', 'Finding', '--count'];
  const projects = `${baseOf(server)}/v1/namespaces/acme/projects`;
  for (const method of ['POST', 'PATCH', 'DELETE'])
    expect((await fetch(projects, { method, body: '{"meta":{"name":"x"}}' })).status).toBe(404);
  expect(await ask(server, count)).toMatchObject(await answer(command));
  expect(await ask(server, count, 'acme.data')).toMatchObject(
    await answer([...command, '-n', 'acme.data']),
  );
});

test.runIf(process.platform === 'linux')('explore opens its address in a browser', async () => {
  const browser = file('browser', `#!/bin/sh\necho "$1" > "${file('opened')}"\n`);
  chmodSync(browser, 0o755);
  file('opened', '');
  const env = {
    BROWSER: browser,
    DISPLAY: '',
    WAYLAND_DISPLAY: '',
    XDG_CURRENT_DESKTOP: 'X-Generic',
    HOME: dirname(browser),
  };
  const server = await started(['explore', example('other/tickets.csv')], env);
  onTestFinished(server.stop);
  await expect
    .poll(() => readFileSync(file('opened'), 'utf8'), { timeout: 60_000 })
    .toBe(`${server.url}\n`);
});

test('explore fails as list does on a wrong call or a broken file', async () => {
  const failure = (...args) => trommel(['explore', '--no-open', ...args]);
  expect(await failure()).toMatchObject({ status: 2, stdout: '' });
  expect(await failure(file('absent.jsonl'))).toMatchObject({ status: 1, stdout: '' });
  const { status, stderr } = await failure(file('broken.jsonl', '{"a":1}\n{"a":\n'));
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/broken\.jsonl:2: .*--skip-invalid/s),
  ]);
});

describe.each([
  ['import', (name) => import(`../../dist/${name}.js`)],
  ['require', (name) => createRequire(import.meta.url)(`../../dist/${name}.cjs`)],
])('createHandler, by %s', (_, load) => {
  async function getter(options) {
    const engine = await (await load('index')).createEngine();
    onTestFinished(() => engine.close());
    for (const namespace of ['acme.web.prod', 'acme.data', 'other'])
      await engine.load(namespace === 'other' ? 'Finding' : 'Project', [{ meta: { name: 'x' } }], {
        namespace,
      });
    const grants = [{ namespace: 'acme.web', roles: ['SYSTEM_ROLE_READ_ONLY'], propagate: true }];
    const authenticate = ({ headers }) =>
      headers.has('cookie') && { name: 'a', source: 'b', grants };
    const handler = await (await load('http')).createHandler(engine, { authenticate, ...options });
    return (path, headers) => handler(new Request(`http://localhost${path}`, { headers }));
  }

  test('has no explorer unless asked', async () => {
    const get = await getter({});
    expect((await get('/explorer')).status).toBe(404);
    expect((await get('/explorer/source', { cookie: 'a' })).status).toBe(404);
    await expect(getter({ explorer: 'no' })).rejects.toMatchObject({ field: 'explorer' });
  });

  test('serves the page, and tells a caller only of what they reach', async () => {
    const get = await getter({ explorer: true, basePath: '/api' });
    const script = readFileSync(new URL('../../dist/explorer/page.js', import.meta.url), 'utf8');
    expect((await (await get('/api/explorer')).text()).includes(script)).toBe(true);
    expect((await get('/api/explorer/source')).status).toBe(401);
    const { kinds, namespaces } = await (await get('/api/explorer/source', { cookie: 'a' })).json();
    expect(namespaces).toEqual(['acme.web', 'acme.web.prod']);
    expect(kinds.map(({ kind }) => kind)).toEqual(['Namespace', 'Project', 'Tenant']);
  });
});

test('the licences of the bundled libraries ship beside them', () => {
  const notices = readFileSync(
    new URL('../../dist/explorer/THIRD-PARTY-NOTICES.txt', import.meta.url),
    'utf8',
  );
  for (const name of ['preact', '@codemirror/view', '@observablehq/plot', 'd3-scale', 'linkedom'])
    expect(notices).toMatch(new RegExp(`^# ${name} .*\n\n[^#]*Permission`, 'm'));
});
