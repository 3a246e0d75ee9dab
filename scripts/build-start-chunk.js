// Puts all that a question about JSON files runs into one chunk of the command. esbuild makes a chunk
// for each set of `import()` targets that share code, which would be some ninety small files. If every
// target imports the same modules first, those are one set.
import { relative, resolve } from 'node:path';

/** With all that they import statically. */
const START = [
  'src/cli/commands.ts',
  'src/cli/server/index.ts',
  'src/cli/idle-flags.ts',
  'src/cli/list.ts',
  'src/cli/input.ts',
  'src/cli/output/layout.ts',
  'src/explain/watched-source.ts',
  'src/files/formats/json.ts',
];

const quoted = (path) => JSON.stringify(resolve(path));
// A bare import of a file without side effects would be dropped, and a re-export is not.
const start = START.map((path) => `export {} from ${quoted(path)};`).join('\n');

export const oneStartChunk = {
  name: 'one-start-chunk',
  setup(bundler) {
    // The target is wrapped, not changed, since an import added to it could close a circle.
    bundler.onResolve({ filter: /^\..*\.js$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import'
        ? { path: relative('.', resolve(resolveDir, path)), namespace: 'target' }
        : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'target' }, ({ path }) => ({
      contents: `${start}\nexport * from ${quoted(path)};`,
      resolveDir: '.',
    }));
    // Commander loads it, and the sockets behind it, for subcommands that are programs. We have none.
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules.commander./.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: 'unused' }, () => ({ loader: 'empty', contents: '' }));
  },
};
