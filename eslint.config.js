import { basename } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** A folder of `src/` imports only from those before it. */
const LAYERS = [
  'value',
  'arrays',
  'filter',
  'mask',
  'aggregate',
  'json',
  'plan',
  'storage',
  'executors/columns',
  'executors/stream',
  'explain',
  'kinds',
  'engine',
  'rows',
  'client',
  'files',
  'sbom',
  'server/auth',
  'server/signin',
  'server/http',
  'adapter',
  'testing',
  'cli',
  'explorer',
];

/** These run in a browser too. */
const PORTABLE = LAYERS.slice(0, LAYERS.indexOf('client') + 1);

const folders = (names, message) => ({ regex: `(^|/)(${names.join('|')})/`, message });
const relative = (layers, message) => ({
  regex: `^\\.\\.?/(.*/)?(${layers.map((layer) => basename(layer)).join('|')})/`,
  message,
});
const NO_NODE = { regex: '^node:', message: 'This code also runs in a browser.' };
const NO_ADAPTER = folders(['adapters'], 'Only entry points name an adapter.');

const forbid = (files, patterns, ignores = []) => ({
  files,
  ignores,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const layerRules = LAYERS.slice(0, LAYERS.indexOf('cli')).map((layer, index) =>
  forbid(
    [`src/${layer}/**`],
    [
      relative(LAYERS.slice(index + 1), `${layer}/ imports only from the layers before it.`),
      NO_ADAPTER,
      ...(PORTABLE.includes(layer) ? [NO_NODE] : []),
    ],
  ),
);

export default defineConfig(
  { ignores: ['dist', 'coverage', '.cache', 'src/json/kernel-bytes.js'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx,cts}'],
    extends: [ts.configs.recommended],
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/no-require-imports': ['error', { allowAsImport: true }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ExportNamedDeclaration > VariableDeclaration[kind!="const"]',
          message: 'The CommonJS build copies each export once, so it must be constant.',
        },
      ],
    },
  },
  { rules: { eqeqeq: 'error', 'no-eval': 'error', 'no-new-func': 'error' } },
  {
    // AssemblyScript: it has 64-bit literals, no `import type` and no CommonJS build.
    files: ['kernel/**'],
    rules: {
      'no-loss-of-precision': 'off',
      'no-restricted-syntax': 'off',
      '@typescript-eslint/consistent-type-imports': 'off',
    },
  },
  forbid(
    ['src/*.ts'],
    [relative(LAYERS, 'This is below every layer.'), NO_ADAPTER, NO_NODE],
    ['src/index.ts'],
  ),
  layerRules,
  forbid(['src/cli/**'], [relative(['explorer'], 'The explorer is bundled apart.')]),
  forbid(['src/explorer/**'], [NO_ADAPTER, NO_NODE]),
  forbid(
    ['adapters/**'],
    [
      relative(
        LAYERS.slice(LAYERS.indexOf('explain')),
        'Adapters know nothing of kinds or callers.',
      ),
    ],
  ),
);
