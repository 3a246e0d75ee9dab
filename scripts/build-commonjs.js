// Builds the CommonJS entry points, the command and the scan worker. esbuild splits only ES modules,
// so each chunk is converted afterwards. tsup's own conversion would also rewrite `?.` and `??` into
// calls that allocate.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, transform } from 'esbuild';
import { oneStartChunk } from './build-start-chunk.js';

/** These load faster as part of a chunk. */
export const INLINED = ['chevrotain', 'commander', 'hyparquet', 'hyparquet-compressors'];

const SHARED = { platform: 'node', target: 'node20', logLevel: 'warning' };

/** For code that is compiled afresh for each question. Names stay, for stacks and profiles. */
const COMPACT = { minifyWhitespace: true, minifySyntax: true, lineLimit: 500 };

/** Most filters never compile a pattern with re2js, so it loads on first use. */
const LAZY_RE2JS = `'use strict';
let loaded;
for (const name of ['RE2JS', 'RE2JSSyntaxException']) {
  Object.defineProperty(exports, name, { get: () => (loaded ??= require('re2js'))[name] });
}
`;

/**
 * Links chunks by plain variables, where esbuild's getters would slow loading and every call between
 * them. Chunks form no circle, and no export is reassigned.
 */
function linkDirectly({ path, text }) {
  const members = (names, form) => `{${names.replace(/(\S+) as ([\w$]+)/g, form)}}`;
  const linked = text.replace(
    /^import \{([^}]*)\} from ("\.\/[\w-]*chunk-\w+\.cjs");$/gm,
    (_, names, chunk) => `var ${members(names, '$1: $2')} = require(${chunk});`,
  );
  if (!basename(path).includes('chunk-')) return linked;
  return linked.replace(
    /^export \{(\n[^}]*)\};$/m,
    (_, names) => `module.exports = ${members(names, '$2: $1')};`,
  );
}

async function toCommonJs(file, options) {
  const text = linkDirectly(file).replaceAll('from "re2js"', 'from "./lazy-re2js.cjs"');
  const { code } = await transform(text, {
    ...SHARED,
    ...options,
    format: 'cjs',
    // The extension asks for Node's meaning of a default import.
    sourcefile: 'chunk.mjs',
    logOverride: { 'commonjs-variable-in-esm': 'silent' },
    // import() would start the ES module loader.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
  });
  const url = `const moduleUrl = require('node:url').pathToFileURL(__filename).href;\n`;
  return ["'use strict';\n", text.includes('import.meta.url') ? url : '', code].join('');
}

export async function buildCommonJs(library, define) {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const packages = Object.keys({ ...dependencies, ...peerDependencies });
  async function bundle(options, conversion) {
    const { outputFiles } = await build({
      ...SHARED,
      format: 'esm',
      bundle: true,
      outdir: 'dist',
      outExtension: { '.js': '.cjs' },
      write: false,
      // Its own bundle has only the parts of lodash that it uses.
      alias: { chevrotain: './node_modules/chevrotain/lib/chevrotain.min.mjs' },
      external: packages.filter((name) => !INLINED.includes(name)),
      define,
      ...options,
    });
    for (const file of outputFiles) writeFileSync(file.path, await toCommonJs(file, conversion));
  }
  await bundle({ entryPoints: library, splitting: true });
  await bundle(
    {
      entryPoints: { 'cli-program': 'src/cli/main.ts' },
      splitting: true,
      chunkNames: 'cli-[name]-[hash]',
      plugins: [oneStartChunk],
    },
    COMPACT,
  );
  // A worker's start delays every large scan, so it is one file with only the code that it runs.
  await bundle({ entryPoints: ['src/files/scan/scan-worker.ts'] }, COMPACT);
  writeFileSync('dist/lazy-re2js.cjs', LAZY_RE2JS);
  await build({
    ...SHARED,
    format: 'cjs',
    entryPoints: ['src/cli/launch.cts'],
    outfile: 'dist/cli.cjs',
  });
}
