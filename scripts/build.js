// Builds dist/: `node scripts/build.js [--quick]`. A quick build leaves out the type declarations.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { build } from 'tsup';
import { buildCommonJs, INLINED } from './build-commonjs.js';
import { buildExplorer } from './build-explorer.js';
import buildKernel from './build-kernel.js';
import { writeNotices } from './notices.js';

const library = {
  index: 'src/index.ts',
  filter: 'src/filter/index.ts',
  client: 'src/client/index.ts',
  files: 'src/files/index.ts',
  sbom: 'src/sbom/index.ts',
  http: 'src/server/http/index.ts',
  adapter: 'src/adapter/index.ts',
  testing: 'src/testing/index.ts',
  memory: 'adapters/memory/index.ts',
  sqlite: 'adapters/sqlite/index.ts',
  lmdb: 'adapters/lmdb/index.ts',
  mongodb: 'adapters/mongodb/index.ts',
};

const head = existsSync('.git') && spawnSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' });
const define = { BUILT_FROM_COMMIT: JSON.stringify(head?.status === 0 ? head.stdout.trim() : '') };

// Chevrotain takes about a second to import as it is published, and 30 ms bundled.
const shared = {
  config: false,
  target: 'node20',
  noExternal: ['chevrotain'],
  removeNodeProtocol: false,
  silent: true,
  define,
};

await buildKernel();

const quick = process.argv.includes('--quick');
// Chunks are named by their content, so those of earlier builds would pile up.
if (!quick) rmSync('dist', { recursive: true, force: true });
await build({
  ...shared,
  format: 'esm',
  // An entry of its own keeps the template out of the parser's chunk, so that bundlers can take it alone.
  entry: { ...library, template: 'src/filter/template.ts' },
});
await buildCommonJs(library, define);
await buildExplorer();
writeNotices(INLINED, 'dist/THIRD-PARTY-NOTICES.txt');
if (!quick) await build({ ...shared, format: ['esm', 'cjs'], entry: library, dts: { only: true } });
