// What the package costs before it does any work: start-up time, and size in a browser.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { agree, race, table, targets } from './harness.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const node = (...args) => execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });

/** Kilobytes of everything that one import can load, minified and then gzipped too. */
async function bundleSizes(name, from) {
  const stdin = { contents: `export { ${name} } from '${from}'`, resolveDir: root };
  const options = { bundle: true, minify: true, format: 'esm', write: false, tsconfigRaw: {} };
  const [{ contents }] = (await build({ ...options, stdin, logLevel: 'error' })).outputFiles;
  return [`${name} from ${from}`, contents.length / 1000, gzipSync(contents).length / 1000];
}

export default async function ({ quick }) {
  const list = ['dist/cli.cjs', 'list', 'examples/findings.jsonl', '--page-size', '5', '-f'];
  const levels = ['CRITICAL', 'HIGH', 'MEDIUM', 'LOW'];
  const [bare, ours] = await race(
    levels,
    [() => node('-e', ''), (level) => node(...list, `spec.level == FINDING_LEVEL_${level}`)],
    quick ? 1000 : 8000,
  );
  for (const result of ours.results) agree('The page', JSON.parse(result).list.objects.length, 5);
  table(
    'Milliseconds, as whole processes',
    ['Command', 'Median'],
    [
      ['node', bare.ms],
      ['trommel list, on the sample export', ours.ms],
    ],
  );
  table(
    'Kilobytes in a browser',
    ['Import', 'Minified', 'Gzipped'],
    [
      await bundleSizes('compileFilter', 'trommel/filter'),
      await bundleSizes('createEngine', 'trommel'),
    ],
  );
  targets([
    {
      name: 'A small list, beyond bare node',
      value: ours.ms - bare.ms,
      atMost: 150,
      unit: ' ms',
    },
  ]);
}
