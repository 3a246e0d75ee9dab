// Bundles src/explorer/ into dist/explorer/: the page's script and style, and the charts for Node.
// They are files apart, read only when a page is asked for, so no entry point grows by them.
import { build } from 'esbuild';
import { writeNotices } from './notices.js';

const SHARED = {
  bundle: true,
  minify: true,
  metafile: true,
  logLevel: 'warning',
  outdir: 'dist/explorer',
};

/** The CSV writer shares files with the readers of every format, but the page runs none of those. */
const withoutReaders = {
  name: 'without-readers',
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:node:|\.)/ }, ({ kind, path }) =>
      kind === 'dynamic-import' || path.startsWith('node:')
        ? { external: true, sideEffects: false }
        : undefined,
    );
  },
};

export async function buildExplorer() {
  const builds = await Promise.all([
    build({
      ...SHARED,
      entryPoints: { page: 'src/explorer/main.tsx' },
      target: 'es2023',
      plugins: [withoutReaders],
      // The CSV writer checks its header with the reader's tokenizer, which takes a Buffer.
      inject: ['src/explorer/buffer.ts'],
    }),
    build({ ...SHARED, entryPoints: ['src/explorer/page.css', 'src/explorer/report.css'] }),
    build({
      ...SHARED,
      entryPoints: { chart: 'src/explorer/chart-text.ts' },
      platform: 'node',
      target: 'node20',
      outExtension: { '.js': '.cjs' },
      external: ['canvas'],
    }),
  ]);
  const packages = builds
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap(
      (path) => /(?<=^node_modules\/)(?:.*node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
    );
  writeNotices([...new Set(packages)].sort(), 'dist/explorer/THIRD-PARTY-NOTICES.txt', false);
}
