// Installs the package outside the checkout, from a tarball and from a git URL, and has the command,
// the explorer and both module formats do their work: `node scripts/check-package.js [other nodes…]`.
// It needs the npm registry, and the git install holds only what is committed.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'trommel-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const run = (cwd, command, args, env) =>
  execFileSync(command, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 2],
  }).trim();

// Enough copies of the sample that reading them takes worker threads.
const COPIES = 120;
const SAMPLE = join(root, 'examples/findings.jsonl');
const sample = readFileSync(SAMPLE, 'utf8');
const data = join(scratch, 'findings.jsonl');
writeFileSync(data, sample.repeat(COPIES));

const FILTER = 'spec.level == FINDING_LEVEL_CRITICAL';
const COUNT = { filter: FILTER, count: true, traverse: true };
const critical = sample
  .split('\n')
  .filter((line) => line.includes('"FINDING_LEVEL_CRITICAL"')).length;

const COMMAND = 'node_modules/.bin/trommel';
const LIST = [COMMAND, 'list', data, '-f', FILTER, '--count'];

const SBOM = {
  bomFormat: 'CycloneDX',
  specVersion: '1.5',
  metadata: { component: { type: 'application', name: 'shop', version: '1.0.0' } },
  components: [
    { type: 'library', name: 'left-pad', version: '1.3.0', purl: 'pkg:npm/left-pad@1.3.0' },
  ],
};

const program = (load) => `(async () => {
  const [{ createEngine }, { openFiles }, { sqlite }, { createHandler }, { importSbom, exportSbom }] =
    await Promise.all(['', '/files', '/sqlite', '/http', '/sbom'].map((path) => ${load}('trommel' + path)));
  const parameters = ${JSON.stringify(COUNT)};
  const engine = await createEngine();
  await engine.load('Finding', ${JSON.stringify(sample.trim().split('\n'))}.map((line) => JSON.parse(line)));
  const acme = engine.namespace('acme');
  await acme.create('Project', { meta: { name: 'shop' }, spec: {} });
  const files = await openFiles([${JSON.stringify(data)}], { workers: 1 });
  const handler = await createHandler(engine);
  const { spec } = await importSbom(engine, ${JSON.stringify(JSON.stringify(SBOM))}, { namespace: 'acme' });
  const bom = await exportSbom(engine, { spec: { export_parameters: { project_uuid: spec.project_uuid } } });
  console.log(JSON.stringify({
    memory: (await acme.list('Finding', parameters)).count_response.count,
    files: (await files.list(parameters)).count_response.count,
    http: (await handler(new Request('http://localhost/healthz'))).status,
    sbom: JSON.parse(bom.text).components.map(({ purl }) => purl),
    sqlite: await createEngine({ storage: sqlite('x.db') }).catch((error) => error.reason),
  }));
})()`;
const expected = {
  memory: critical,
  files: critical * COPIES,
  http: 200,
  sbom: [SBOM.components[0].purl],
  sqlite: 'MISSING_PACKAGE',
};

/** What a program prints, which threads started the kernel, and whether it left the rows to JSON.parse. */
function spyOn(folder, node, args, env) {
  const NODE_OPTIONS = `--require ${JSON.stringify(join(root, 'scripts/check-package-spy.cjs'))}`;
  const output = JSON.parse(run(folder, node, args, { NODE_OPTIONS, ...env }));
  const log = join(folder, 'spy.jsonl');
  const entries = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  rmSync(log);
  const kernels = new Set(entries.flatMap(({ kernel }) => kernel ?? []));
  const { parsed } = entries.find((entry) => 'parsed' in entry);
  return { output, kernels, parsesRows: parsed > 5 * sample.length };
}

function checkModules(folder, node) {
  for (const main of ['main.mjs', 'main.cjs']) {
    assert.deepEqual(spyOn(folder, node, [main]), {
      output: expected,
      kernels: new Set(['main', 'worker']),
      parsesRows: false,
    });
  }
}

function checkCommand(folder, node, env) {
  const { output, kernels, parsesRows } = spyOn(folder, node, LIST, env);
  assert.equal(output.count_response.count, expected.files);
  return { startsKernel: kernels.has('main'), parsesRows };
}

async function checkExplorer(folder, node) {
  const options = { cwd: folder, timeout: 120_000 };
  const child = spawn(node, [COMMAND, 'explore', SAMPLE, '--no-open'], options);
  const closed = once(child, 'close');
  async function lineOf(stream, pattern) {
    const lines = [];
    for await (const line of createInterface({ input: stream })) {
      if (pattern.test(line)) return pattern.exec(line)[0];
      lines.push(line);
    }
    assert.fail(`The explorer ended without printing ${pattern}:\n${lines.join('\n')}`);
  }
  try {
    await lineOf(child.stderr, /^Ready/);
    const address = await lineOf(child.stdout, /http:\S+/);
    const page = await (await fetch(address)).text();
    for (const asset of ['page.js', 'page.css']) {
      const text = readFileSync(join(folder, 'node_modules/trommel/dist/explorer', asset), 'utf8');
      assert(text !== '' && page.includes(text), `The page lacks ${asset}.`);
    }
    const query_spec = { kind: 'Finding', list_parameters: COUNT };
    const response = await fetch(new URL('v1/namespaces/-/queries', address), {
      method: 'POST',
      body: JSON.stringify({ spec: { query_spec } }),
    });
    assert.equal((await response.json()).spec.query_response.count_response.count, critical);
  } finally {
    child.kill();
    await closed;
  }
}

async function check(source, label) {
  const folder = mkdtempSync(join(scratch, 'project-'));
  writeFileSync(join(folder, 'package.json'), '{}');
  run(folder, 'npm', ['install', '--no-audit', '--no-fund', '--loglevel=error', source]);
  assert(
    !existsSync(join(folder, 'node_modules/better-sqlite3')),
    'An optional store was installed.',
  );
  writeFileSync(join(folder, 'main.mjs'), program('import'));
  writeFileSync(join(folder, 'main.cjs'), program('require'));
  // The fallback gives the same answer, and the spy can tell the two apart.
  const fallback = checkCommand(folder, process.execPath, { REFUSE_KERNEL: '1' });
  assert.deepEqual(fallback, { startsKernel: false, parsesRows: true });
  for (const node of [process.execPath, ...process.argv.slice(2)]) {
    checkModules(folder, node);
    assert.deepEqual(checkCommand(folder, node), { startsKernel: true, parsesRows: false });
    await checkExplorer(folder, node);
    console.log(`ok: from ${label}, on Node ${run(folder, node, ['--version'])}`);
  }
}

const packed = run(root, 'npm', ['pack', '--silent', '--pack-destination', scratch]);
const tarball = join(scratch, packed.split('\n').at(-1));
console.log(run(root, 'npx', ['publint', 'run', '--strict', tarball]));
run(root, 'npx', ['attw', '--quiet', tarball]);
console.log('ok: attw');
await check(tarball, 'the tarball');
await check(`git+${pathToFileURL(root)}`, 'git');
