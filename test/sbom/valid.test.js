import { exportNotices, exportVex } from 'trommel/sbom';
import { describe, expect, test } from 'vitest';
import {
  ACME,
  engineWith,
  factsOf,
  licensed,
  loadInventory,
  metadata,
  packages,
  packageVersion,
  sbomOf,
  SHOP,
  SPDX,
  TAG_VALUE,
  under,
  XML,
} from './support.js';
import { cycloneDxFaults, hasSpdxTools, readBySpdxTools } from './validators.js';

const TEXTS = [
  '</name><script>alert(1)</script> & "quoted" ]]>',
  'two\nPackageName: lines\r\n',
  '<text>open',
  'close</text>\nLicenseID: LicenseRef-x',
  'nul\0 esc\x1b half\ud800 \uffff é 😀',
  ...[
    'NONE',
    'Created',
    'PackageName',
    'Tool: x',
    'SHA1: ab',
    '2024-01-01T00:00:00Z',
    '__proto__',
    '%zz #?[]',
    '/',
  ],
];
const LICENSES = [
  'MIT',
  'GPL-2.0',
  'GPL-2.0+',
  '(MIT OR ISC)',
  'mit',
  'MIT or ISC',
  'MIT+',
  'MIT ORISC',
  'GPL-2.0-only WITH Classpath-exception-2.0',
  'LicenseRef-own',
  'MIT AND LicenseRef-b',
  'DocumentRef-a:LicenseRef-b',
  'NOASSERTION',
];

async function awkward() {
  const names = TEXTS.map((text) => `npm://${text}@${text}`);
  const root = `mvn://${TEXTS[0]}:${TEXTS[1]}@1`;
  const vulnerabilityOf = (text) => ({
    meta: { name: text, description: text },
    spec: {
      aliases: [`${text}2`],
      summary: text,
      published: text,
      references: [text, { url: `https://example.com/${text}#a#b` }],
      cvss_v3_severity: { score: text, vector: text },
    },
  });
  const plain = LICENSES.map((_, i) => `npm://n${i}@${'1'.repeat(i ? 1 : 2000)}`);
  return engineWith({
    PackageVersion: [
      packageVersion('p', root, { [root]: [...names, ...plain, 7, null], [names[0]]: [root] }),
      packageVersion('q', 'alone', 'wrong', 3),
    ],
    DependencyMetadata: [
      ...names.map((name, i) =>
        metadata('p', name, {
          ...licensed(TEXTS[i], LICENSES[i % 13]),
          purl: i % 2 ? `pkg:npm/x${TEXTS[i]}` : TEXTS[i],
          component_type: 'none',
          copyright: TEXTS[i],
          discovered_licenses: [{ name: 'Own', matched_text: TEXTS[i] }],
          package_version_uuid: 'own',
        }),
      ),
      ...plain.map((name, i) =>
        metadata('p', name, {
          [i % 2 ? 'declared_licenses' : 'discovered_licenses']: [{ spdx_id: LICENSES[i] }],
          scope: 1 + (i % 3),
          component_type: 'operating-system',
        }),
      ),
    ],
    PackageLicense: [under('own', { license_text: TEXTS, copyrights: TEXTS })],
    Finding: TEXTS.map((text, i) =>
      under('p', {
        target_dependency_package_name: names[i],
        remediation: text,
        finding_metadata: { vulnerability: vulnerabilityOf(text) },
      }),
    ),
  });
}

const ALL = { include_test_dependencies: true };
const [sample, odd] = [await loadInventory(await engineWith()), await awkward()];

describe.each([
  ['the sample', sample, { ...SHOP, ...ALL }],
  ['awkward text', odd, { ...packages('p'), ...ALL }],
  ['several packages under an awkward name', odd, packages('p', 'q')],
  ['a package with no dependencies', odd, packages('q')],
])('%s', (_, engine, spec) => {
  const meta = { name: TEXTS.join() };

  test.each([{}, XML])('passes the schema of CycloneDX, as %j', async (form) => {
    expect(await cycloneDxFaults(await sbomOf(engine, { ...spec, ...form }, meta))).toEqual([]);
    const { text } = await exportVex(engine, { meta, spec: { ...spec, ...form } }, ACME);
    expect(await cycloneDxFaults(text)).toEqual([]);
  });

  test('passes spdx-tools, which finds the same in JSON and in tag-value', async ({ skip }) => {
    if (!hasSpdxTools()) skip();
    const purls = (text) => {
      const { licenses, edges } = factsOf(text);
      return [
        Object.keys(licenses).length,
        edges.length,
        edges.filter((edge) => edge.startsWith('pkg:')),
      ];
    };
    const expected = purls(await sbomOf(engine, spec, meta));
    for (const form of [SPDX, TAG_VALUE]) {
      expect(
        purls(await readBySpdxTools(await sbomOf(engine, { ...spec, ...form }, meta))),
      ).toEqual(expected);
    }
  });
});

test('the validators refuse what is wrong', async ({ skip }) => {
  for (const form of [{}, XML]) {
    const text = await sbomOf(sample, { ...SHOP, ...form });
    expect(await cycloneDxFaults(text.replace('ISC', 'Unlisted'))).not.toEqual([]);
  }
  if (!hasSpdxTools()) skip();
  const text = await sbomOf(sample, { ...SHOP, ...TAG_VALUE });
  await expect(readBySpdxTools(text.replace('ISC', 'Unlisted'))).rejects.toThrow(/Unlisted/);
});

test.each([1, 2])(
  'notices in grouping %i hold no markup or control character but their own',
  async (grouping) => {
    const report = async (report_type) =>
      (await exportNotices(odd, { spec: { ...packages('p'), grouping, report_type } }, ACME)).text;
    const html = await report('REPORT_TYPE_HTML');
    expect([...new Set(html.match(/(?<=<)\w+/g))].sort().join(' ')).toBe(
      'body br h1 h2 head html meta p pre style title',
    );
    expect(html + (await report('REPORT_TYPE_TXT'))).not.toMatch(/[^\P{Cc}\n\t]/u);
  },
);
