import { createHash } from 'node:crypto';
import { lmdb } from 'trommel/lmdb';
import { deleteImport, exportNotices, importSbom } from 'trommel/sbom';
import { sqlite } from 'trommel/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freshPath } from '../stores/support.js';
import { DOCUMENTS, GITHUB, MAVEN_XML } from './documents.js';
import { ACME, engineWith, factsOf, loadInventory, sbomOf, SHOP, SPDX, XML } from './support.js';
import { cycloneDxFaults, hasSpdxTools, readBySpdxTools } from './validators.js';

const ALL = { include_test_dependencies: true };
const KINDS = ['ImportedSBOM', 'Project', 'PackageVersion', 'DependencyMetadata'];
const NPM = DOCUMENTS['npm, CycloneDX'];
const textOf = (document) =>
  typeof document === 'string' ? document : JSON.stringify(document, null, 1);
const counts = (engine) =>
  Promise.all(
    KINDS.map(
      async (kind) => (await engine.everywhere().list(kind, { count: true })).count_response.count,
    ),
  );

async function through(document, spec) {
  const engine = await engineWith();
  const { project_uuid } = (await importSbom(engine, textOf(document), ACME)).spec;
  return sbomOf(engine, { export_parameters: { project_uuid }, ...spec });
}

/** An export gives a generic purl to what had none. */
function kept(text) {
  const named = (key) =>
    key
      .replace(/pkg:generic\/([^@ ]+)\S*/g, (_, name) => decodeURIComponent(name))
      .replace(/(^| )\//g, '$1');
  const { licenses, edges } = factsOf(text);
  return {
    licenses: Object.fromEntries(
      Object.entries(licenses).map(([key, value]) => [named(key), value]),
    ),
    edges: edges.map(named).sort(),
  };
}

describe('import and then export keeps every component, purl, licence and edge', async () => {
  const sample = await loadInventory(await engineWith());
  const own = {
    'Trommel, CycloneDX': await sbomOf(sample, { ...SHOP, ...ALL }),
    'Trommel, SPDX': await sbomOf(sample, { ...SHOP, ...ALL, ...SPDX }),
  };
  const documents = Object.entries({ ...DOCUMENTS, ...own });

  test.each(documents)('of %s', async (_, document) => {
    const expected = kept(textOf(document));
    const [json, xml, spdx] = await Promise.all(
      [{}, XML, SPDX].map((form) => through(document, { ...ALL, ...form })),
    );
    expect(await cycloneDxFaults(json)).toEqual([]);
    expect(kept(json)).toEqual(expected);
    for (const [text, form] of [
      [xml, {}],
      [spdx, {}],
      [json, SPDX],
      [spdx, SPDX],
    ]) {
      const again = await through(text, { ...ALL, ...form });
      expect(kept(again)).toEqual(expected);
    }
  });

  test('and what it writes of them passes spdx-tools', async ({ skip }) => {
    if (!hasSpdxTools()) skip();
    const engine = await engineWith();
    const package_version_uuids = [];
    for (const [, document] of documents) {
      package_version_uuids.push(
        (await importSbom(engine, textOf(document), ACME)).spec.package_version_uuid,
      );
    }
    const text = await sbomOf(engine, {
      export_parameters: { package_version_uuids },
      ...ALL,
      ...SPDX,
    });
    expect(factsOf(await readBySpdxTools(text)).edges).toEqual(factsOf(text).edges);
  });

  test('of XML', async () => {
    const purl = (name) => `pkg:maven/org.example/${name}@1`;
    expect(factsOf(await through(MAVEN_XML))).toEqual({
      licenses: {
        [purl('all')]: [],
        [purl('core')]: ['MIT', 'Own é'],
        [purl('leaf')]: ['MIT OR ISC'],
      },
      edges: [`${purl('all')} > ${purl('core')}`, `${purl('core')} > ${purl('leaf')}`],
    });
  });

  test.each(['npm, CycloneDX', 'npm, SPDX'])(
    'and knows the development dependencies of %s',
    async (name) => {
      for (const form of [{}, XML, SPDX]) {
        const { licenses } = factsOf(
          await through(await through(DOCUMENTS[name], { ...ALL, ...form })),
        );
        expect(Object.keys(licenses)).toEqual([
          'pkg:npm/web@1.0.0',
          'pkg:npm/%40s/a@1.0.0',
          'pkg:npm/b@2.0.0',
        ]);
      }
    },
  );

  test.each([
    ['syft, SPDX', 'Free for all.'],
    ['cdxgen, CycloneDX', 'Own terms'],
  ])('and gives notices the texts of %s', async (name, text) => {
    const engine = await engineWith();
    const { package_version_uuid } = (await importSbom(engine, textOf(DOCUMENTS[name]), ACME)).spec;
    expect((await exportNotices(engine, { spec: { package_version_uuid } })).text).toContain(text);
  });
});

describe.each([
  ['CycloneDX', {}],
  ['XML', XML],
  ['SPDX', SPDX],
])('through %s', (_, form) => {
  const twice = async (document) => {
    const between = await through(document, form);
    if (form !== SPDX) expect(await cycloneDxFaults(between)).toEqual([]);
    return JSON.parse(await through(between)).components;
  };

  test('GitHub’s names lose their prefixes, and versions with one purl stay apart', async () => {
    expect((await twice(GITHUB)).map(({ group, name, version }) => [group, name, version])).toEqual(
      [
        ['junit', 'junit', '4'],
        ['org.example', 'core', '1.0'],
        [undefined, 'Flask', '>= 1, < 2'],
        [undefined, 'Flask', '>= 3'],
      ],
    );
  });

  test('each component keeps its copyright, and its own text of a licence’s name', async () => {
    const components = ['a', 'b'].map((name) => ({
      name,
      copyright: `(c) <${name}>`,
      licenses: [{ license: { name: 'CUSTOM', text: { content: `Terms <of>\n${name}` } } }],
    }));
    expect(await twice({ bomFormat: 'CycloneDX', components })).toMatchObject(components);
  });

  test('a reference within a choice of licences keeps its name and its text', async () => {
    const [{ licenses }] = await twice({
      spdxVersion: 'SPDX-2.3',
      packages: [{ name: 'a', licenseDeclared: 'ISC AND (MIT OR (0BSD AND LicenseRef-1))' }],
      hasExtractedLicensingInfos: [
        { licenseId: 'LicenseRef-1', name: 'Own', extractedText: 'Ask.' },
      ],
    });
    expect(licenses).toMatchObject([
      { license: { id: 'ISC' } },
      { license: { name: '(MIT OR (0BSD AND Own))', text: { content: 'Ask.' } } },
    ]);
  });
});

test('notices have the copyrights of every entry of a package', async () => {
  const engine = await engineWith();
  const components = ['(c) A\n(c) B', '(c) C', '(c) A'].map((copyright) => ({
    name: 'a',
    copyright,
  }));
  const { spec } = await importSbom(engine, textOf({ bomFormat: 'CycloneDX', components }), ACME);
  const { package_version_uuid } = spec;
  expect((await exportNotices(engine, { spec: { package_version_uuid } })).text).toMatch(
    /\na\n {2}\(c\) A\n {2}\(c\) B\n {2}\(c\) C\n$/,
  );
});

const OLD_AND_NEW_XML = `<bom xmlns="http://cyclonedx.org/schema/bom/1.1"
    xmlns:dg="http://cyclonedx.org/schema/ext/dependency-graph/1.0"
    xmlns:v="http://cyclonedx.org/schema/ext/vulnerability/1.0">
  <components><component bom-ref="a"><name>a</name>
    <licenses><expression-detailed expression="MIT OR ISC"/></licenses>
    <v:vulnerabilities><v:vulnerability ref="a"><v:id>CVE-1</v:id></v:vulnerability></v:vulnerabilities>
  </component></components>
  <components><component bom-ref="b"><name>b</name></component></components>
  <dg:dependencies><dg:dependency ref="a"><dg:dependency ref="b"/></dg:dependency></dg:dependencies>
</bom>`;

test('XML may have the edges of version 1.1, the expressions of 1.7, and a list twice', async () => {
  expect(kept(await through(OLD_AND_NEW_XML))).toMatchObject({
    licenses: { a: ['MIT OR ISC'], b: [] },
    edges: ['a > b'],
  });
});

test.each([
  [{}, NPM],
  [{ files: 1, relationships: 2 }, DOCUMENTS['syft, SPDX']],
  [{ vulnerabilities: 1 }, OLD_AND_NEW_XML],
  [
    { services: 1, vulnerabilities: 2, edges: 2 },
    {
      ...NPM,
      services: [{ 'bom-ref': 'api', name: 'api' }],
      vulnerabilities: [{ id: 'CVE-1' }, { id: 'CVE-2' }],
      dependencies: [{ ref: 'web@1.0.0', dependsOn: ['api', 'urn:cdx:other/1#a'] }],
    },
  ],
])('the record counts what is left out: %j', async (expected, document) => {
  const { spec } = await importSbom(await engineWith(), textOf(document), ACME);
  expect(spec.left_out).toEqual(expected);
});

test('a project’s name still means it after its own SBOM is imported', async () => {
  const engine = await loadInventory(await engineWith());
  const before = await sbomOf(engine, { ...SHOP, ...ALL });
  const { meta } = await importSbom(engine, await sbomOf(engine, SHOP), ACME);
  expect([meta.name, await sbomOf(engine, { ...SHOP, ...ALL })]).toEqual(['shop', before]);
});

test('a document that is silent on a component’s dependencies does not come to deny them', async () => {
  const components = ['a', 'b'].map((name) => ({
    type: 'library',
    name,
    'bom-ref': name,
    purl: `pkg:npm/${name}`,
  }));
  const dependencies = [{ ref: 'a', dependsOn: [] }];
  const metadata = { component: { type: 'application', name: 'app' } };
  const document = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    metadata,
    components,
    dependencies,
  };
  expect(JSON.parse(await through(document)).dependencies).toEqual([
    { ref: 'pkg:npm/a', dependsOn: [] },
  ]);
});

test('two documents may mean different licences by one LicenseRef', async () => {
  const engine = await engineWith();
  const package_version_uuids = [];
  for (const name of ['a', 'b']) {
    const document = {
      spdxVersion: 'SPDX-2.3',
      packages: [{ name, licenseDeclared: 'MIT AND LicenseRef-1' }],
      hasExtractedLicensingInfos: [{ licenseId: 'LicenseRef-1', name: `Terms of ${name}` }],
    };
    package_version_uuids.push(
      (await importSbom(engine, textOf(document), ACME)).spec.package_version_uuid,
    );
  }
  const text = await sbomOf(engine, { export_parameters: { package_version_uuids }, ...SPDX });
  expect(factsOf(text).licenses).toMatchObject({
    'pkg:generic/a': ['MIT', 'Terms of a'],
    'pkg:generic/b': ['MIT', 'Terms of b'],
  });
});

test('the record and the resources say what the document is', async () => {
  const engine = await engineWith();
  const record = await importSbom(engine, textOf(NPM), ACME);
  const facts = {
    identifier: NPM.serialNumber,
    version: '4',
    main_component_purl: 'pkg:npm/web@1.0.0',
    supplier_name: 'Acme',
  };
  expect(record.spec).toMatchObject(facts);
  const all = await Promise.all(
    KINDS.map(async (kind) => (await engine.namespace('acme').list(kind)).list.objects),
  );
  for (const { context } of all.flat())
    expect(context).toEqual({ type: 'CONTEXT_TYPE_SBOM', id: NPM.serialNumber });
  expect(all[1][0].spec.sbom).toMatchObject(facts);
  expect(all[3].map(({ meta, spec }) => [meta.name, spec.dependency_data.direct])).toEqual([
    ['npm://@s/a@1.0.0', true],
    ['npm://b@2.0.0', false],
    ['npm://dev@1.0.0', true],
  ]);
  const spdx = await importSbom(engine, textOf(DOCUMENTS['syft, SPDX']), ACME);
  expect(spdx.spec).toMatchObject({
    identifier: 'https://example.com/spdx/syft',
    supplier_name: 'Acme',
  });
  const identifier = createHash('sha256').update(MAVEN_XML).digest('hex');
  expect((await importSbom(engine, MAVEN_XML, ACME)).spec).toMatchObject({
    identifier,
    version: '2',
    supplier_name: 'Acme & Co',
  });
});

test.each([['memory'], ['SQLite', sqlite], ['LMDB', lmdb]])(
  'on %s, the same document replaces its resources, and a delete removes them',
  async (_, store) => {
    const engine = await engineWith({}, store && { storage: store(freshPath()) });
    onTestFinished(() => engine.close());
    const [first] = await Promise.all([1, 2, 3].map(() => importSbom(engine, textOf(NPM), ACME)));
    expect(await counts(engine)).toEqual([1, 1, 1, 3]);
    await importSbom(engine, textOf(NPM), { namespace: 'acme.web' });
    const smaller = {
      ...NPM,
      metadata: { component: NPM.metadata.component },
      components: NPM.components.slice(0, 1),
      dependencies: [],
    };
    const { uuid, spec } = await importSbom(engine, textOf(smaller), ACME);
    expect([uuid, spec.project_uuid, spec.supplier_name]).toEqual([
      first.uuid,
      first.spec.project_uuid,
      undefined,
    ]);
    expect(await counts(engine)).toEqual([2, 2, 2, 4]);
    const facts = factsOf(
      await sbomOf(engine, { export_parameters: { project_uuid: spec.project_uuid } }),
    );
    expect([Object.keys(facts.licenses).length, facts.edges]).toEqual([2, []]);
    await deleteImport(engine, uuid, ACME);
    expect(await counts(engine)).toEqual([1, 1, 1, 3]);
  },
);

describe('bad input names its place, and stores nothing', () => {
  const withComponent = (component) => ({ ...NPM, components: [...NPM.components, component] });
  const SYFT = DOCUMENTS['syft, SPDX'];
  const deep = Array.from({ length: 150 }).reduce((inner) => ({ name: 'n', components: [inner] }), {
    name: 'n',
  });
  const dangling = { ...NPM, dependencies: [{ ref: 'web@1.0.0', dependsOn: ['b@2.0.0', 'gone'] }] };

  test.each([
    ['components[4].name is required', withComponent({ version: '1' })],
    ['components[4] must be an object', withComponent('text')],
    ['components[4].purl is not a package URL', withComponent({ name: 'x', purl: 'npm/x' })],
    ['components[4].licenses must be a list', withComponent({ name: 'x', licenses: 'MIT' })],
    [
      'components[4].licenses[0] must have',
      withComponent({ name: 'x', licenses: [{ id: 'MIT' }] }),
    ],
    ['components[4].bom-ref is "b@2.0.0"', withComponent({ name: 'x', 'bom-ref': 'b@2.0.0' })],
    ['nested more than 100 deep', withComponent(deep)],
    ['dependencies[0].dependsOn[1] is "gone"', dangling],
    ['packages[0].name must be text', { ...SYFT, packages: [{ name: {} }] }],
    ['relationships[0].spdxElementId is', { ...SYFT, packages: [] }],
    ['spdxVersion must be SPDX-2', { spdxVersion: 'SPDX-3.0' }],
    ['neither', { findings: [] }],
    ['line 3: It is not JSON', '{\n"bomFormat": "CycloneDX",\n"components": [1 2]\n}'],
    [
      'line 3: It is not JSON',
      '{\n"bomFormat": "CycloneDX",\n"components": [{}, ]\n\n, "version": 1}',
    ],
    ['line 2: It is not JSON', '{\n"bomFormat":'],
    ['from JSON, not from tag-value', 'SPDXVersion: SPDX-2.3\n'],
    ['components[1].name (line 21) is required', MAVEN_XML.replace('<c:name>leaf</c:name>', '')],
    ['line 22, column', MAVEN_XML.replace('leaf</c:name>', 'leaf</c:nam>')],
    ['undefined entity', MAVEN_XML.replace('>leaf<', '>&leaf;<')],
    [
      'line 1: It has a DOCTYPE',
      MAVEN_XML.replace('?>', '?><!DOCTYPE bom [<!ENTITY e SYSTEM "absent.txt">]>').replace(
        '>leaf<',
        '>&e;<',
      ),
    ],
    ['XML must be CycloneDX', '<project/>'],
    ['nests more than 250 deep', MAVEN_XML.replace('<c:tools>', '<a>'.repeat(300))],
  ])('%s', async (message, document) => {
    const engine = await engineWith();
    await expect(importSbom(engine, textOf(document), ACME)).rejects.toThrow(message);
    expect(await counts(engine)).toEqual([0, 0, 0, 0]);
  });

  test('an edge to nothing may be left out, with a word', async () => {
    const told = [];
    await importSbom(await engineWith(), textOf(dangling), {
      ...ACME,
      onInvalidEdge: (message) => told.push(message),
    });
    expect(told).toEqual([expect.stringContaining('dependencies[0].dependsOn[1]')]);
  });

  test('nor does a caller who may write only some of the kinds', async () => {
    const engine = await engineWith();
    const caller = {
      name: 'ada',
      source: 'test',
      reach: [
        { ...ACME, readOnly: true },
        { ...ACME, kinds: KINDS.slice(1) },
      ],
    };
    await expect(importSbom(engine, textOf(NPM), { ...ACME, caller })).rejects.toMatchObject({
      reason: 'OUT_OF_REACH',
    });
    expect(await counts(engine)).toEqual([0, 0, 0, 0]);
  });
});
