// Builds the CommonJS entry points and the command over one set of chunks. esbuild splits only ES
// modules, so each chunk is converted afterwards. tsup's own conversion would also rewrite `?.` and
// `??` into calls that allocate.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';

/** These load faster as part of a chunk. */
export const INLINED = ['chevrotain', 'commander', 'hyparquet', 'hyparquet-compressors'];

const SHARED = { platform: 'node', target: 'node20', logLevel: 'warning' };

/** Most filters never compile a pattern with re2js, so it loads on first use. */
const LAZY_RE2JS = `'use strict';
let loaded;
for (const name of ['RE2JS', 'RE2JSSyntaxException']) {
  Object.defineProperty(exports, name, { get: () => (loaded ??= require('re2js'))[name] });
}
`;

async function toCommonJs({ path, text }) {
  const { code } = await transform(text.replaceAll('from "re2js"', 'from "./lazy-re2js.cjs"'), {
    ...SHARED,
    format: 'cjs',
    // The extension asks for Node's meaning of a default import.
    sourcefile: 'chunk.mjs',
    // import() would start the ES module loader.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
  });
  const url = `const moduleUrl = require('node:url').pathToFileURL(__filename).href;\n`;
  // Plain properties, since a getter would slow every call between chunks. No export is reassigned.
  const plain = 'module.exports = { ...module.exports };\n';
  return [
    "'use strict';\n",
    text.includes('import.meta.url') ? url : '',
    code,
    basename(path).startsWith('chunk-') ? plain : '',
  ].join('');
}

export async function buildCommonJs(library, define) {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const packages = Object.keys({ ...dependencies, ...peerDependencies });
  const options = {
    ...SHARED,
    format: 'esm',
    bundle: true,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    write: false,
    // Its own bundle has only the parts of lodash that it uses.
    alias: { chevrotain: './node_modules/chevrotain/lib/chevrotain.mjs' },
    external: packages.filter((name) => !INLINED.includes(name)),
    define,
  };
  const entryPoints = { ...library, 'cli-program': 'src/cli/main.ts' };
  const builds = [
    await build({ ...options, entryPoints, splitting: true }),
    // A worker's start delays every large scan, so it is one file with only the code that it runs.
    await build({ ...options, entryPoints: ['src/files/scan/scan-worker.ts'] }),
  ];
  for (const file of builds.flatMap(({ outputFiles }) => outputFiles)) {
    writeFileSync(file.path, await toCommonJs(file));
  }
  writeFileSync('dist/lazy-re2js.cjs', LAZY_RE2JS);
  await build({
    ...SHARED,
    format: 'cjs',
    entryPoints: ['src/cli/launch.cts'],
    outfile: 'dist/cli.cjs',
  });
}
