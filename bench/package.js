// What the package costs before it does any work: start-up time, and size in a browser.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { agree, median, table, targets, timed } from './harness.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const node = (...args) => execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });

/** Kilobytes of everything that one import can load, minified and then gzipped too. */
async function bundleSizes(name, from) {
  const stdin = { contents: `export { ${name} } from '${from}'`, resolveDir: root };
  const options = { bundle: true, minify: true, format: 'esm', write: false, tsconfigRaw: {} };
  const [{ contents }] = (await build({ ...options, stdin })).outputFiles;
  return [`${name} from ${from}`, contents.length / 1000, gzipSync(contents).length / 1000];
}

export default async function ({ quick }) {
  const list = ['dist/cli.cjs', 'list', 'examples/findings.jsonl', '--page-size', '5', '-f'];
  const levels = ['CRITICAL', 'HIGH', 'MEDIUM', 'LOW'];
  const [bare, ours] = [[], []];
  for (let run = 0; run < (quick ? 8 : 40); run++) {
    bare.push((await timed(() => node('-e', ''))).ms);
    const { ms, result } = await timed(() =>
      node(...list, `spec.level == FINDING_LEVEL_${levels[run % 4]}`),
    );
    agree('The page', JSON.parse(result).list.objects.length, 5);
    ours.push(ms);
  }
  table(
    'Milliseconds, as whole processes',
    ['Command', 'Median'],
    [
      ['node', median(bare)],
      ['trommel list, on the sample export', median(ours)],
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
      value: median(ours) - median(bare),
      atMost: 100,
      unit: ' ms',
    },
  ]);
}
