// Installs the package outside the checkout, from a tarball and from a git URL, and has the command
// and both module formats answer a query: `node scripts/check-package.js [other node binaries…]`.
// It needs the npm registry, and the git install holds only what is committed.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'trommel-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] }).trim();

// Enough copies of the sample that reading them takes worker threads.
const FILTER = 'spec.level == FINDING_LEVEL_CRITICAL';
const COPIES = 120;
const sample = readFileSync(join(root, 'examples/findings.jsonl'), 'utf8');
const critical = sample
  .split('\n')
  .filter((line) => line.includes('"FINDING_LEVEL_CRITICAL"')).length;
const data = join(scratch, 'findings.jsonl');
writeFileSync(data, sample.repeat(COPIES));

const program = (load) => `(async () => {
  const [{ createEngine }, { openFiles }, { sqlite }, { createHandler }] =
    await Promise.all(['', '/files', '/sqlite', '/http'].map((path) => ${load}('trommel' + path)));
  const parameters = { filter: ${JSON.stringify(FILTER)}, count: true, traverse: true };
  const engine = await createEngine();
  await engine.load('Finding', ${JSON.stringify(sample.trim().split('\n'))}.map((line) => JSON.parse(line)));
  const acme = engine.namespace('acme');
  await acme.create('Project', { meta: { name: 'shop' }, spec: {} });
  const files = await openFiles([${JSON.stringify(data)}]);
  const handler = await createHandler(engine);
  console.log(JSON.stringify({
    memory: (await acme.list('Finding', parameters)).count_response.count,
    files: (await files.list(parameters)).count_response.count,
    http: (await handler(new Request('http://localhost/healthz'))).status,
    sqlite: await createEngine({ storage: sqlite('x.db') }).catch((error) => error.reason),
  }));
})()`;
const expected = {
  memory: critical,
  files: critical * COPIES,
  http: 200,
  sqlite: 'MISSING_PACKAGE',
};

function check(source, label) {
  const folder = mkdtempSync(join(scratch, 'project-'));
  writeFileSync(join(folder, 'package.json'), '{}');
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--loglevel=error', source);
  assert(
    !existsSync(join(folder, 'node_modules/better-sqlite3')),
    'An optional store was installed.',
  );
  writeFileSync(join(folder, 'main.mjs'), program('import'));
  writeFileSync(join(folder, 'main.cjs'), program('require'));
  for (const node of [process.execPath, ...process.argv.slice(2)]) {
    for (const main of ['main.mjs', 'main.cjs']) {
      assert.deepEqual(JSON.parse(run(folder, node, main)), expected, `${label}: ${main}`);
    }
    const output = run(
      folder,
      node,
      'node_modules/.bin/trommel',
      'list',
      data,
      '-f',
      FILTER,
      '--count',
    );
    assert.equal(JSON.parse(output).count_response.count, expected.files);
    console.log(`ok: from ${label}, on Node ${run(folder, node, '--version')}`);
  }
}

const packed = run(root, 'npm', 'pack', '--silent', '--pack-destination', scratch);
const tarball = join(scratch, packed.split('\n').at(-1));
console.log(run(root, 'npx', 'publint', 'run', '--strict', tarball));
run(root, 'npx', 'attw', '--quiet', tarball);
console.log('ok: attw');
check(tarball, 'the tarball');
check(`git+${pathToFileURL(root)}`, 'git');
