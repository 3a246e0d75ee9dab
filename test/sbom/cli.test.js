import { existsSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { output, scratch, trommel } from '../cli/run.js';
import { DOCUMENTS, GITHUB, MAVEN_XML } from './documents.js';
import { factsOf, INVENTORY } from './support.js';

const file = scratch();
const NOW = ['--now', '2026-01-01'];
const NPM = DOCUMENTS['npm, CycloneDX'];

test('a document is the same from an export and from a store', async () => {
  const db = ['--db', file('inventory.db')];
  await output(['import', INVENTORY, ...db]);
  for (const [args, part] of [
    [
      ['sbom', '--format', 'spdx-tag-value', '--include-test-dependencies'],
      'PackageName: junit:junit',
    ],
    [
      ['vex', '--format', 'cyclonedx-xml', '--package', 'mvn://com.example.acme:orders@5.1.0'],
      '<id>CVE-2021-44228</id>',
    ],
    [
      ['notices', '--format', 'html', '--group-by', 'dependency', '--project', 'shop'],
      '<h2>send 0.17.1</h2>',
    ],
  ]) {
    const text = await output([...args, ...NOW, INVENTORY]);
    expect(text).toContain(part);
    expect(await output([...args, ...NOW, ...db])).toBe(text);
  }
});

test('a name still means its project after the project’s own SBOM is imported', async () => {
  const db = ['--db', file('twice.db')];
  await output(['import', INVENTORY, ...db]);
  const sbom = ['sbom', '--project', 'shop', ...NOW, ...db];
  const before = await output(sbom);
  await output(['import', file('shop.cdx.json', before), ...db]);
  expect(await output(sbom)).toBe(before);
});

test('import tells documents from rows, however they were saved', async () => {
  const db = ['--db', file('imports.db')];
  const sorted = JSON.stringify(Object.fromEntries(Object.entries(NPM).sort().reverse()));
  const files = [
    file('a.json.gz', gzipSync(sorted)),
    file('b.xml', Buffer.from(`\ufeff${MAVEN_XML.replaceAll('\n', '\r\n')}`, 'utf16le')),
    file('projects.jsonl', '{"name":"a","SPDXID":"x"}\n{"name":"b"}\n'),
  ];
  const said = await output(['import', ...files, '-', '-n', 'acme', ...db], {
    input: JSON.stringify(DOCUMENTS['npm, SPDX']),
  });
  expect(said).toMatch(/3 ImportedSBOM.*9 DependencyMetadata|9 DependencyMetadata.*3 ImportedSBOM/);
  expect(said).toContain('5 Project');
  expect(factsOf(await output(['sbom', '--project', 'org.example:all', ...db])).edges).toHaveLength(
    2,
  );
  expect(await trommel(['sbom', ...db])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('org.example:all'),
  });
  expect(await output(['import', files[0], '-r', 'Metric', ...db])).toContain('1 Metric');
});

test('a command says what it does not read of its documents', async () => {
  const withVulnerability = JSON.stringify({ ...NPM, vulnerabilities: [{ id: 'CVE-1' }] });
  const files = [
    file('first.json', JSON.stringify(NPM)),
    file('second.json', withVulnerability),
    file('github.json', JSON.stringify(GITHUB)),
  ];
  const { stdout, stderr } = await trommel(['import', ...files, '--db', file('said.db')]);
  expect(stdout).toContain('2 ImportedSBOM');
  expect(stderr).toMatch(/second\.json: .*Left out vulnerabilities \(1\)/);
  expect(stderr).toMatch(/second\.json replaces .*first\.json/);
});

test('a bad document is named with its place, and makes no store', async () => {
  const bad = file(
    'bad.json',
    JSON.stringify({ ...NPM, dependencies: [{ ref: 'web@1.0.0', dependsOn: ['gone'] }] }),
  );
  const args = ['import', file('good.xml', MAVEN_XML), bad, '--db', file('none.db')];
  const { status, stderr } = await trommel(args);
  expect([status, existsSync(file('none.db'))]).toEqual([1, false]);
  expect(stderr).toMatch(/bad\.json: .*dependencies\[0\]\.dependsOn\[0\].*\n--skip-invalid/);
  expect(await trommel([...args, '--skip-invalid'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('"gone"'),
  });
});
