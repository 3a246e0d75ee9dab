import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { buildCli, INLINED } from './scripts/build-cli.js';
import { writeNotices } from './scripts/notices.js';

const library = {
  index: 'src/index.ts',
  filter: 'src/filter/index.ts',
  files: 'src/files/index.ts',
  http: 'src/server/http/index.ts',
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
  target: 'node20',
  noExternal: ['chevrotain'],
  removeNodeProtocol: false,
  silent: true,
  define,
};

const modules = {
  ...shared,
  format: 'esm',
  entry: { ...library, 'scan-worker': 'src/files/scan/scan-worker.ts' },
  async onSuccess() {
    await buildCli(define);
    writeNotices(INLINED, 'dist/THIRD-PARTY-NOTICES.txt');
  },
};

/** `--env.QUICK 1` builds only the ES modules and the command, which the benchmarks use. */
export default defineConfig(({ env }) => {
  if (env?.QUICK) return modules;
  // Chunks are named by their content, so those of earlier builds would pile up.
  rmSync('dist', { recursive: true, force: true });
  return [
    modules,
    { ...shared, format: 'cjs', entry: library, shims: true },
    { ...shared, format: ['esm', 'cjs'], entry: library, dts: { only: true } },
  ];
});
