// Builds the command as one script, and saves its bytecode for src/cli/launch.cts to start from.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Every run needs these, so they are part of the script. */
export const INLINED = ['chevrotain', 'commander', 're2js'];

/** V8 compiles a function when it is first called, so these runs choose what is saved. */
const SAMPLE = ['examples/findings.jsonl', '-f', 'spec.level in [a, "b"] or not (n < 1)'];
const WARM_UPS = [
  ['list', ...SAMPLE, '--sort-path', 'uuid', '-o', 'json'],
  ['list', ...SAMPLE, '--group-aggregation-paths', 'spec.level', '-o', 'table'],
  ['bench', ...SAMPLE, '--runs', '1'],
];
const SAVE = `
  const { script, bytecode } = require('./dist/cli.cjs');
  process.on('exit', () => fs.writeFileSync(bytecode, script.createCachedData()));`;

export async function buildCli(define) {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const packages = Object.keys({ ...dependencies, ...peerDependencies });
  const shared = { platform: 'node', format: 'cjs', target: 'node20', logLevel: 'warning' };
  rmSync('dist/cli-program.bytecode', { force: true });
  await build({ ...shared, entryPoints: ['src/cli/launch.cts'], outfile: 'dist/cli.cjs' });
  await build({
    ...shared,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli-program.cjs',
    bundle: true,
    minifyWhitespace: true,
    // Its own bundle has only the parts of lodash that it uses.
    alias: { chevrotain: './node_modules/chevrotain/lib/chevrotain.mjs' },
    external: packages.filter((name) => !INLINED.includes(name)),
    // A script from bytecode cannot call import(), so it becomes a lazy require().
    supported: { 'dynamic-import': false },
    define: { ...define, 'import.meta.url': 'programUrl' },
    banner: {
      js: `(function (require, __filename) { 'use strict';
const programUrl = require('node:url').pathToFileURL(__filename).href;`,
    },
    footer: { js: '})' },
  });
  for (const args of WARM_UPS) {
    execFileSync(process.execPath, ['-e', SAVE, '--', ...args], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
  }
}
