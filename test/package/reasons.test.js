import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

function textOf(folder) {
  const base = new URL(`../../${folder}/`, import.meta.url);
  const names = readdirSync(base, { recursive: true }).filter((name) => /\.(ts|md)$/.test(name));
  return names.map((name) => readFileSync(new URL(name, base), 'utf8')).join('\n');
}

const source = textOf('src') + textOf('adapters');
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured);

test('the manual explains every reason that an error is made with', () => {
  const made = captures(source, /(?:invalid\(|Code\.[A-Z_]+,|Refusal\(\s*\d+,)\s*'([A-Z_]+)'/g);
  const manual = textOf('docs');
  expect(made).toContain('CURSOR_GONE');
  expect(made.filter((reason) => !manual.includes(`\`${reason}\``))).toEqual([]);
});

test('the page of errors lists no reason that the source lacks', () => {
  const page = readFileSync(new URL('../../docs/errors.md', import.meta.url), 'utf8');
  const listed = captures(page.replace(/^#.*/gm, ''), /`([A-Z_]{4,})`/g);
  expect(listed).toContain('CURSOR_GONE');
  expect(listed.filter((reason) => !source.includes(`'${reason}'`))).toEqual([]);
});
