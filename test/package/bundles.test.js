// The built package, bundled by esbuild as an application would bundle it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { decompress } from 'fzstd';
import { expect, onTestFinished, test } from 'vitest';

const resolveDir = fileURLToPath(new URL('../..', import.meta.url));
const bundle = (contents, options) =>
  build({
    bundle: true,
    tsconfigRaw: {},
    logLevel: 'silent',
    stdin: { contents, resolveDir },
    ...options,
  });

const SERVER = `
  import { createEngine } from 'trommel';
  import { createHandler } from 'trommel/http';
  import { lmdb } from 'trommel/lmdb';
  import { sqlite } from 'trommel/sqlite';
  import Database from 'better-sqlite3';
  import * as driver from 'lmdb';
  const grants = [{ namespace: 'acme', roles: ['SYSTEM_ROLE_ADMIN'] }];
  const authenticate = () => ({ name: 'ada', source: 'test', grants });
  (async () => {
    for (const storage of [sqlite('a.db'), sqlite('b.db', { driver: Database }), lmdb('c', { driver })]) {
      const engine = await createEngine({ storage });
      const handler = await createHandler(engine, { authenticate });
      const url = 'http://localhost/v1/namespaces/acme/projects';
      const body = JSON.stringify({ meta: { name: 'shop' }, spec: { text: 'x'.repeat(140000) } });
      await handler(new Request(url, { method: 'POST', body }));
      const response = await handler(new Request(url, { headers: { 'accept-encoding': 'zstd' } }));
      console.log(Buffer.from(await response.arrayBuffer()).toString('base64'));
      await engine.close();
    }
  })();`;

test.each([
  ['esm', 'main.mjs'],
  ['cjs', 'main.cjs'],
])('a bundle in %s serves zstd from SQLite and LMDB', async (format, name) => {
  const cwd = mkdtempSync(join(tmpdir(), 'trommel-bundle-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const external = ['better-sqlite3', 'lmdb'];
  mkdirSync(join(cwd, 'node_modules'));
  for (const native of external) {
    symlinkSync(join(resolveDir, 'node_modules', native), join(cwd, 'node_modules', native));
  }
  await bundle(SERVER, { format, platform: 'node', external, outfile: join(cwd, name) });
  const lines = execFileSync(process.execPath, [name], { cwd, encoding: 'utf8' })
    .trim()
    .split('\n');
  const lists = lines.map((line) =>
    JSON.parse(Buffer.from(decompress(Buffer.from(line, 'base64')))),
  );
  expect(lists.map(({ list }) => list.objects[0].spec.text.length)).toEqual([
    140000, 140000, 140000,
  ]);
});

test.each(['trommel', 'trommel/filter', 'trommel/client'])(
  'the template alone, from %s, is small',
  async (name) => {
    const options = { format: 'esm', minify: true, write: false };
    const { outputFiles } = await bundle(`export { filter } from '${name}';`, options);
    expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(8000);
  },
);
