import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** The source files that a file imports: statically, dynamically, or for types alone. */
const importsOf = (file, text) =>
  ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '.ts')));

function circlesAmong(texts) {
  const circles = [];
  const seen = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (seen.has(file)) return;
    seen.add(file);
    for (const next of importsOf(file, texts[file] ?? '')) visit(next, [...trail, file]);
  };
  for (const file of Object.keys(texts)) visit(file, []);
  return circles;
}

test('no file imports itself by way of others', () => {
  const files = ['src', 'adapters']
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true }).map((name) => join(top, name)),
    )
    .filter((name) => name.endsWith('.ts'));
  const texts = files.map((file) => [file, readFileSync(join(root, file), 'utf8')]);
  expect(circlesAmong(Object.fromEntries(texts))).toEqual([]);
});

test('type imports, dynamic imports and re-exports all count', () => {
  const texts = {
    'a.ts': "import type { B } from './b.js';",
    'b.ts': "await import('./c.js');",
    'c.ts': "export * from './a.js';",
  };
  expect(circlesAmong(texts)).toEqual(['a.ts → b.ts → c.ts → a.ts']);
});
