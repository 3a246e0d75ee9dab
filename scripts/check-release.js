// Runs the tests and the documented examples of release 0.1.0 against the full build in dist/, and
// opens stores that the release writes: `node scripts/check-release.js [vitest's arguments…]`.
// It needs the git history. What may fail is listed in test/release/corrections.js.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CORRECTIONS, PRIVATE, UNRELIABLE } from '../test/release/corrections.js';

const RELEASE = '81a4c08';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'trommel-release-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
// Some tests give up root's rights.
fs.chmodSync(scratch, 0o755);
process.chdir(scratch);

// The release's source stays, for the helpers that its tests import, but `trommel` is today's package.
execFileSync('git', ['archive', '--output', join(scratch, 'release.tar'), RELEASE], { cwd: root });
execFileSync('tar', ['-xf', 'release.tar']);
fs.cpSync(join(root, 'dist'), 'dist', { recursive: true });
fs.cpSync(join(root, 'package.json'), 'package.json');
fs.cpSync(join(root, 'test/release/stores.js'), 'test/release/stores.test.js');
fs.symlinkSync(join(root, 'node_modules'), 'node_modules');

const { compilerOptions } = JSON.parse(fs.readFileSync('tsconfig.json', 'utf8'));
compilerOptions.paths = { trommel: ['./dist/index.d.ts'], 'trommel/*': ['./dist/*.d.ts'] };
const include = ['test/**/*.types.ts'];
fs.writeFileSync('tsconfig.json', JSON.stringify({ compilerOptions, include }));

fs.renameSync('vitest.config.js', 'release.config.js');
fs.writeFileSync(
  'vitest.config.js',
  String.raw`import config from './release.config.js';
  const built = (name) => ${JSON.stringify(join(scratch, 'dist/'))} + name + '.js';
  config.resolve.alias = [
    { find: /^trommel$/, replacement: built('index') },
    { find: /^trommel\/(\w+)$/, replacement: built('$1') },
  ];
  // The tests take the public errors from their source, which the release's adapters still need.
  const resolveId = (id, importer) =>
    id === '../../src/errors.js' && importer.includes('/test/') ? built('index') : null;
  config.plugins = [{ name: 'errors', enforce: 'pre', resolveId }];
  config.test.exclude = ${JSON.stringify(PRIVATE)};
  // The optimizer would give the tests other copies of libraries than the build gets.
  delete config.test.deps;
  config.test.server = { deps: { external: [/\/dist\//] } };
  export default config;`,
);

const npx = (...args) => spawnSync('npx', args, { stdio: 'inherit' }).status;
const reporters = ['--reporter=default', '--reporter=json', '--outputFile=results.json'];
const typesPass = npx('tsc') === 0;
npx('vitest', 'run', ...reporters, ...process.argv.slice(2));

/** A failed example is known by its page and line, and a failed test by its file and name. */
function failuresIn({ name, message, assertionResults }) {
  const file = relative(scratch, name);
  const failures = assertionResults.flatMap(({ fullName, failureMessages }) =>
    failureMessages.map((text) => /[\w/-]+\.md:\d+/.exec(text)?.[0] ?? `${file}: ${fullName}`),
  );
  return message ? [file, ...failures] : failures;
}

const results = JSON.parse(fs.readFileSync('results.json', 'utf8'));
const failures = [...new Set(results.testResults.flatMap(failuresIn))];
const known = new Set([...Object.values(CORRECTIONS).flat(), ...UNRELIABLE]);
const breaks = failures.filter((failure) => !known.has(failure));
console.log(
  `${results.numPassedTests} tests pass, ${results.numPendingTests} are skipped,`,
  `and ${failures.length - breaks.length} fail for a known reason.`,
);
if (!typesPass) breaks.push('the types');
if (results.numTotalTests === 0) breaks.push('no test ran');
for (const failure of breaks) console.error(`broken: ${failure}`);
process.exitCode = breaks.length > 0 ? 1 : 0;
