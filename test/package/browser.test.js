// The built package, bundled as a web application would bundle it, in a real browser.
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { createEngine } from 'trommel';
import { createHandler, createServer as createApiServer } from 'trommel/http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { hasChromium, launchChromium } from './chromium.js';

const resolveDir = fileURLToPath(new URL('../..', import.meta.url));

describe.runIf(hasChromium('the package in a browser'))('in Chromium', () => {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());

  /** What a module prints, on a page whose scripts are under a content security policy. */
  async function outputOf(contents, scriptSources) {
    const options = {
      bundle: true,
      format: 'esm',
      write: false,
      tsconfigRaw: {},
      logLevel: 'error',
    };
    const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir } });
    const server = createServer(({ url }, response) => {
      response.setHeader('content-security-policy', `script-src ${scriptSources}`);
      response.setHeader('content-type', url === '/main.js' ? 'text/javascript' : 'text/html');
      response.end(
        url === '/main.js' ? outputFiles[0].text : '<script type="module" src="/main.js"></script>',
      );
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const page = await browser.newPage();
    const printed = new Promise((resolve, reject) => {
      page.on('console', (message) => message.type() === 'log' && resolve(message.text()));
      page.on('pageerror', reject);
    });
    const [text] = await Promise.all([
      printed,
      page.goto(`http://127.0.0.1:${server.address().port}/`),
    ]);
    return JSON.parse(text);
  }

  test('trommel/filter works where code generation is forbidden', async () => {
    const program = `
      import { compileFilter, filter } from 'trommel/filter';
      const rows = [{ n: 1, name: 'Ab' }, { n: 2, name: 'abab' }, { n: 3, name: 'c' }];
      const found = rows.filter(compileFilter(filter\`n > \${1} and name matches "^(a+b)+$"\`));
      let generates = true;
      try { new Function(''); } catch { generates = false; }
      console.log(JSON.stringify({ found, generates }));`;
    expect(await outputOf(program, "'self'")).toEqual({
      found: [{ n: 2, name: 'abab' }],
      generates: false,
    });
  });

  test('a page on another origin calls the API through createClient, if cors allows it', async () => {
    const grants = [{ namespace: 'acme', roles: ['SYSTEM_ROLE_ADMIN'] }];
    const authenticate = ({ headers }) =>
      headers.has('authorization') ? { name: 'ada', source: 'test', grants } : null;
    const urls = [];
    for (const origins of [['*'], ['https://app.example.com']]) {
      const api = createApiServer(
        await createHandler(await createEngine(), { authenticate, cors: { origins } }),
      );
      await new Promise((resolve) => api.listen(0, '127.0.0.1', resolve));
      onTestFinished(() => void api.close());
      urls.push(`http://127.0.0.1:${api.address().port}`);
    }
    const program = `
      import { createClient } from 'trommel/client';
      const [acme, closed] = ${JSON.stringify(urls)}.map((url) => createClient({ url, token: 't' }).namespace('acme'));
      const { uuid } = await acme.create('Project', { meta: { name: 'shop' }, spec: {} });
      await acme.update('Project', { uuid, spec: { n: 2 } });
      const { spec } = (await acme.list('Project')).list.objects[0];
      await acme.delete('Project', uuid);
      const reasonOf = (handle) => handle.get('Project', uuid).catch((error) => error.reason);
      console.log(JSON.stringify([spec, await reasonOf(acme), await reasonOf(closed)]));`;
    expect(await outputOf(program, "'self'")).toEqual([{ n: 2 }, 'NOT_FOUND', 'UNREACHABLE']);
  });

  test('the engine loads, validates, writes and groups', async () => {
    const program = `
      import { createEngine } from 'trommel';
      const engine = await createEngine();
      const rows = Array.from({ length: 30000 }, (_, i) => ({ spec: { odd: i % 2 === 1 } }));
      await engine.load('Project', rows, { namespace: 'acme' });
      const acme = engine.namespace('acme');
      await acme.create('Project', { meta: { name: 'shop' }, spec: { odd: true } });
      const refusal = await acme.create('Project', { meta: { name: 5 }, spec: {} }).catch((e) => e.code);
      const { group_response } = await acme.list('Project', { group: { aggregation_paths: 'spec.odd' } });
      const counts = Object.values(group_response.groups).map((group) => group.aggregation_count.count);
      console.log(JSON.stringify({ refusal, counts }));`;
    expect(await outputOf(program, "'self'")).toEqual({
      refusal: 3,
      counts: [15_000, 15_001],
    });
  });
});
