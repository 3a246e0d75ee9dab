import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { writeNotices } from './scripts/notices.js';

const present = (entries) =>
  Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

const library = present({
  index: 'src/index.ts',
  filter: 'src/filter/index.ts',
  files: 'src/files/index.ts',
  http: 'src/http/index.ts',
  testing: 'src/testing/index.ts',
  memory: 'adapters/memory/index.ts',
  sqlite: 'adapters/sqlite/index.ts',
  lmdb: 'adapters/lmdb/index.ts',
  mongodb: 'adapters/mongodb/index.ts',
});
const programs = present({ cli: 'src/cli/main.ts', 'scan-worker': 'src/files/scan-worker.ts' });

const head = existsSync('.git') && spawnSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' });

// Chevrotain takes about a second to import as it is published, and 30 ms bundled.
const shared = {
  target: 'node20',
  noExternal: ['chevrotain'],
  removeNodeProtocol: false,
  shims: false,
  silent: true,
  define: { BUILT_FROM_COMMIT: JSON.stringify(head?.status === 0 ? head.stdout.trim() : '') },
};

/** `--env.QUICK 1` builds only the ES modules: enough to run the command and the benchmarks. */
export default defineConfig(({ env }) => {
  const modules = { ...shared, format: 'esm', entry: { ...library, ...programs } };
  if (env?.QUICK) return modules;
  // Chunks are named by their content, so those of earlier builds would pile up.
  rmSync('dist', { recursive: true, force: true });
  const onSuccess = async () => writeNotices('chevrotain', 'dist/THIRD-PARTY-NOTICES.txt');
  return [
    { ...modules, onSuccess },
    { ...shared, format: 'cjs', entry: library, shims: true },
    { ...shared, format: ['esm', 'cjs'], entry: library, dts: { only: true } },
  ];
});
