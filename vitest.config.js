import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  cacheDir: '.cache/vite',
  resolve: {
    alias: [
      { find: /^trommel$/, replacement: here('src/index.ts') },
      { find: /^trommel\/http$/, replacement: here('src/server/http/index.ts') },
      {
        find: /^trommel\/(memory|sqlite|lmdb|mongodb)$/,
        replacement: here('adapters/$1/index.ts'),
      },
      { find: /^trommel\/(\w+)$/, replacement: here('src/$1/index.ts') },
    ],
  },
  test: {
    include: ['test/**/*.test.{js,ts}'],
    globalSetup: ['scripts/build-kernel.js'],
    setupFiles: ['test/setup.js'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    deps: { optimizer: { ssr: { enabled: true, include: ['chevrotain'] } } },
  },
});
