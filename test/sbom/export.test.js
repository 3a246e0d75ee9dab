import fc from 'fast-check';
import { exportNotices, exportSbom, exportVex } from 'trommel/sbom';
import { describe, expect, test } from 'vitest';
import { runs } from '../support/runs.js';
import {
  ACME,
  engineWith,
  factsOf,
  finding,
  graph,
  licensed,
  loadInventory,
  MAIN,
  metadata,
  npm,
  packages,
  packageVersion,
  sbomOf,
  SHOP,
  shortFacts,
  SPDX,
  under,
} from './support.js';

const TEST = { scope: 'DEPENDENCY_SCOPE_TEST' };
const app = (children, listed) => packageVersion('p', npm('app'), graph(children), listed);

describe('purls', () => {
  test.each([
    ['mvn://org.example:core@1.0', 'pkg:maven/org.example/core@1.0'],
    ['npm://@s/n@1.0.0', 'pkg:npm/%40s/n@1.0.0'],
    ['npm://@s/n', 'pkg:npm/%40s/n'],
    ['go://example.com/a/b@v1.2.3', 'pkg:golang/example.com/a/b@v1.2.3'],
    ['go://example.com/a@v1', 'pkg:golang/example.com/a@v1'],
    ['debian://libc6@2.36-9', 'pkg:deb/libc6@2.36-9'],
    ['container://nginx@1.25', 'pkg:oci/nginx@1.25'],
    ['container://example.com/web@1', 'pkg:oci/web@1?repository_url=example.com%2Fweb'],
    ['pypi://Some_Name@2', 'pkg:pypi/some-name@2'],
    ...['nuget', 'cargo', 'gem', 'composer', 'swift'].map((n) => [`${n}://a@1`, `pkg:${n}/a@1`]),
    ['conan://zlib@1.3', 'pkg:generic/zlib@1.3'],
    ['no scheme', 'pkg:generic/no%20scheme'],
  ])('%s is %s', async (name, purl) => {
    const engine = await engineWith({ PackageVersion: [packageVersion('p', name)] });
    expect(JSON.parse(await sbomOf(engine, packages('p'))).metadata.component.purl).toBe(purl);
  });

  test('a stored one wins', async () => {
    const listed = ['a', 'b'].map((name) => ({
      name: npm(name),
      purl: `pkg:npm/listed-${name}@1`,
    }));
    const engine = await engineWith({
      PackageVersion: [app({ app: 'a b' }, listed)],
      DependencyMetadata: [metadata('p', npm('a'), { purl: 'pkg:npm/a@1?x=y' })],
    });
    const { components } = JSON.parse(await sbomOf(engine, packages('p')));
    expect(components.map(({ purl }) => purl)).toEqual(['pkg:npm/a@1?x=y', 'pkg:npm/listed-b@1']);
  });
});

describe('the graph', () => {
  const factsWith = async (rows, spec) =>
    shortFacts(await sbomOf(await engineWith(rows), { ...packages('p'), ...spec }));

  test('test and build dependencies go, with what only they reach, through cycles', async () => {
    const rows = {
      PackageVersion: [
        app(
          {
            app: 'a t b',
            a: 'shared a',
            t: 'only shared',
            only: 'loop',
            loop: 'only t app',
            stray: '',
          },
          [{ name: npm('b'), gradle_dependency_scope: 'GRADLE_DEPENDENCY_SCOPE_BUILD' }],
        ),
      ],
      DependencyMetadata: [metadata('p', npm('t'), TEST)],
    };
    expect(await factsWith(rows)).toEqual({
      names: 'a app shared stray',
      edges: ['a > a', 'a > shared', 'app > a'],
    });
    const all = await factsWith(rows, { include_test_dependencies: true });
    expect([all.names, all.edges.length]).toEqual(['a app b loop only shared stray t', 11]);
  });

  test('private components are hidden, and what they depend on stays', async () => {
    const rows = {
      PackageVersion: [
        app({ app: 'x', x: 'y a', y: 'x b app' }, [{ name: npm('y'), public: false }]),
      ],
      DependencyMetadata: [metadata('p', npm('x'), { internal: true })],
    };
    expect((await factsWith(rows)).names).toBe('a app b x y');
    expect(await factsWith(rows, { hide_private_components: true })).toEqual({
      names: 'a app b',
      edges: ['app > a', 'app > b'],
    });
  });

  test('metadata may match it by meta.name alone', async () => {
    const meta = { name: npm('a'), parent_uuid: 'p' };
    const DependencyMetadata = [metadata('p', 'npm://A@1.0', TEST, { meta })];
    const rows = { PackageVersion: [app({ app: 'a b' })], DependencyMetadata };
    expect((await factsWith(rows)).names).toBe('app b');
  });

  test('without one, the metadata are the components', async () => {
    const DependencyMetadata = [
      metadata('p', npm('a'), { direct: true }),
      metadata('p', npm('b')),
      metadata('p', npm('t'), TEST),
      metadata('other', npm('c')),
    ];
    expect(await factsWith({ PackageVersion: [app({})], DependencyMetadata })).toEqual({
      names: 'a app b',
      edges: ['app > a'],
    });
  });

  test('a long chain needs no stack, and no more queries than a short one', async () => {
    const queries = [];
    for (const length of [10, 20_000]) {
      const chain = Array.from({ length }, (_, i) => [i ? `n${i}` : 'app', `n${i + 1}`]);
      const kinds = [];
      const rows = {
        PackageVersion: [app(Object.fromEntries(chain))],
        DependencyMetadata: chain.map(([, name]) => metadata('p', npm(name))),
      };
      const engine = await engineWith(rows, { onQuery: ({ kind }) => kinds.push(kind) });
      expect(JSON.parse(await sbomOf(engine, packages('p'))).components).toHaveLength(length);
      queries.push(kinds);
    }
    expect(queries).toEqual(Array(2).fill(['PackageVersion', 'DependencyMetadata']));
  });

  test('exports of two halves, merged by purl or by SPDXID, equal that of the whole', async () => {
    const name = fc.constantFrom(...'a b c d e f p0 p1'.split(' '));
    const one = fc.record({
      edges: fc.array(fc.tuple(name, name)),
      direct: fc.array(name),
      tests: fc.array(name, { maxLength: 2 }),
      hidden: fc.array(name, { maxLength: 2 }),
    });
    const flags = fc.record({
      include_test_dependencies: fc.boolean(),
      hide_private_components: fc.boolean(),
      kind: fc.constantFrom(1, 2),
    });
    const property = fc.asyncProperty(
      fc.array(one, { minLength: 2, maxLength: 5 }),
      flags,
      async (given, spec) => {
        const uuids = given.map((_, i) => `p${i}`);
        const rows = { PackageVersion: [], DependencyMetadata: [] };
        for (const [i, { edges, direct, tests, hidden }] of given.entries()) {
          const children = { [uuids[i]]: direct.join(' ') };
          for (const [from, to] of edges) children[from] = `${children[from] ?? ''} ${to}`;
          rows.PackageVersion.push(packageVersion(uuids[i], npm(uuids[i]), graph(children)));
          for (const each of new Set([...direct, ...tests, ...hidden])) {
            const data = {
              ...licensed(i % 2 ? 'MIT' : `Own ${each}`),
              internal: hidden.includes(each),
            };
            rows.DependencyMetadata.push(
              metadata(uuids[i], npm(each), { ...data, ...(tests.includes(each) && TEST) }),
            );
          }
        }
        const engine = await engineWith(rows);
        const merged = async (...selections) => {
          const facts = new Set();
          for (const selection of selections) {
            const text = await sbomOf(
              engine,
              { ...spec, ...packages(...selection) },
              { name: 'all' },
            );
            const { licenses, edges } = factsOf(text);
            const ids = text.match(/(?<="(?:SPDXID|bom-ref)": ?")[^"]+/g);
            const pairs = Object.entries(licenses).flatMap(([purl, names]) => [
              purl,
              ...names.map((each) => `${purl} ${each}`),
            ]);
            for (const fact of [...ids, ...edges, ...pairs])
              if (!/\ball\b/.test(fact)) facts.add(fact);
          }
          return [...facts].sort();
        };
        const half = uuids.length >> 1;
        expect(await merged(uuids.slice(0, half), uuids.slice(half))).toEqual(await merged(uuids));
      },
    );
    await fc.assert(property, runs(60));
  });
});

describe('the selection', async () => {
  const REF = { type: 'CONTEXT_TYPE_REF', id: 'next' };
  const of = (uuid, project_uuid, context, more) => ({
    ...packageVersion(uuid, npm(uuid)),
    context,
    spec: { project_uuid },
    ...more,
  });
  const version = (uuid, name, context) => ({ uuid, meta: { name, parent_uuid: 'shop' }, context });
  const engine = await engineWith({
    Project: [
      ['shop', 'Shop'],
      ['t1', 'Twin'],
      ['t2', 'Twin'],
    ].map(([uuid, name]) => ({ uuid, meta: { name } })),
    RepositoryVersion: [version('v1', 'main', MAIN), version('v2', 'next', REF)],
    PackageVersion: [
      of('a', 'shop', MAIN),
      of('b', 'shop', MAIN, { tenant_meta: { namespace: 'acme.web' } }),
      of('c', 'shop', REF),
      of('d', 't1', REF),
      of('e', 'shop', MAIN, { tenant_meta: { namespace: 'rival' } }),
    ],
  });
  const by = (export_parameters) => ({ spec: { export_parameters } });
  const parent = (parent_kind, parent_uuid) => ({ meta: { parent_kind, parent_uuid } });

  test.each([
    [by({ project_uuid: 'shop' }), 'Shop a b'],
    [{ ...by({ project_name: 'Shop' }), meta: { name: 'Mine' } }, 'Mine a b'],
    [by({ project_name: 'Shop', repository_version: 'next' }), 'c'],
    [by({ project_name: 'Shop', repository_version: 'main' }), 'Shop a b'],
    [by({ project_uuid: 't1', repository_version: 'next' }), 'd'],
    [by({ package_version_uuids: ['d', 'a', 'a'] }), 'a acme d'],
    [parent('PackageVersion', 'b'), 'b'],
    [parent('RepositoryVersion', 'v2'), 'c'],
    [{ ...parent('PackageVersion', 'b'), spec: packages('a') }, 'a'],
  ])('%j gives %s', async (request, names) => {
    expect(shortFacts((await exportSbom(engine, request, ACME)).text).names).toBe(names);
  });

  test.each([
    [by({ package_version_uuids: ['a', 'e'] }), 'NOT_FOUND', '"e"'],
    [by({ package_version_uuids: ['d'], project_uuid: 'shop' }), 'NOT_FOUND', '"d" of the project'],
    [by({ project_name: 'None' }), 'NOT_FOUND', '"None"'],
    [by({ project_uuid: 't1' }), 'NOT_FOUND', 'CONTEXT_TYPE_MAIN'],
    [parent('RepositoryVersion', 'v3'), 'NOT_FOUND', '"v3"'],
    [by({ project_name: 'Twin' }), 'AMBIGUOUS_NAME', '"t2"'],
    [by({ repository_version: 'next' }), 'INVALID_PARAMETER', 'needs project_uuid'],
    [by({ package_version_uuids: 'a' }), 'INVALID_PARAMETER', 'a list of uuids'],
    [by({ project: 'shop' }), 'UNKNOWN_PARAMETER', 'project_uuid'],
    [{}, 'INVALID_PARAMETER', 'spec.export_parameters'],
    [{ spec: { ...packages('a'), kind: 3 } }, 'INVALID_PARAMETER', 'SBOM_KIND_SPDX'],
    [{ spec: { ...packages('a'), format: 3 } }, 'INVALID_PARAMETER', 'FORMAT_XML'],
    [{ spec: { ...packages('a'), ...SPDX, format: 2 } }, 'INVALID_PARAMETER', 'FORMAT_TAG_VALUE'],
  ])('%j is %s', async (request, reason, part) => {
    await expect(exportSbom(engine, request, ACME)).rejects.toMatchObject({
      reason,
      message: expect.stringContaining(part),
    });
  });

  test('an enum is its name or its number, and the same request gives the same text', async () => {
    const named = await sbomOf(engine, {
      ...packages('a'),
      ...SPDX,
      format: 'FORMAT_TAG_VALUE',
      component_type: 'COMPONENT_TYPE_LIBRARY',
    });
    expect(await sbomOf(engine, { ...packages('a'), kind: 2, format: 3, component_type: 1 })).toBe(
      named,
    );
    expect(named).toContain('PrimaryPackagePurpose: LIBRARY');
    const serialOf = async (uuid) =>
      JSON.parse(await sbomOf(engine, { ...packages(uuid), kind: 'SBOM_KIND_UNSPECIFIED' }))
        .serialNumber;
    expect(await serialOf('a')).not.toBe(await serialOf('b'));
  });

  test('many uuids are asked for in parts that fit the limits', async () => {
    const uuids = Array.from({ length: 7 }, (_, i) => `p${i}`);
    const small = await engineWith(
      { PackageVersion: uuids.map((uuid) => packageVersion(uuid, npm(uuid))) },
      { limits: { listValues: 3 } },
    );
    expect(shortFacts(await sbomOf(small, packages(...uuids))).names).toBe(
      `acme ${uuids.join(' ')}`,
    );
  });
});

describe('VEX', () => {
  const REASONS = ['FALSE_POSITIVE', 'RISK_ACCEPTED', 'RESOLVED', 'OTHER'];
  const Policy = REASONS.map((uuid) => ({
    uuid,
    spec: { exception: { reason: `EXCEPTION_REASON_${uuid}` } },
  }));
  const excepted = (...policy_uuids) => ({ exceptions: { policy_uuids } });
  const UNREACHABLE = { finding_tags: ['FINDING_TAGS_UNREACHABLE_FUNCTION'] };
  async function vexOf(Finding) {
    const engine = await engineWith({
      Policy,
      Finding,
      PackageVersion: [app({ app: 'a b t' })],
      DependencyMetadata: [metadata('p', npm('t'), TEST)],
    });
    return JSON.parse((await exportVex(engine, { spec: packages('p') }, ACME)).text);
  }

  test.each([
    [[{}], { state: 'in_triage' }],
    [
      [{ ...UNREACHABLE, ...excepted('RISK_ACCEPTED') }],
      { state: 'not_affected', justification: 'code_not_reachable' },
    ],
    [[excepted('FALSE_POSITIVE', 'RISK_ACCEPTED')], { state: 'false_positive' }],
    [[excepted('RISK_ACCEPTED')], { state: 'exploitable' }],
    [[excepted('RESOLVED')], { state: 'resolved' }],
    [[excepted('OTHER')], { state: 'in_triage' }],
    [[excepted('gone', 'RESOLVED')], { state: 'in_triage' }],
    [[UNREACHABLE, {}, excepted('RESOLVED')], { state: 'in_triage' }],
    [[{}, excepted('RISK_ACCEPTED'), UNREACHABLE], { state: 'exploitable' }],
  ])('findings %j give %j', async (specs, analysis) => {
    const { vulnerabilities } = await vexOf(
      specs.map((spec) => finding('p', npm('a'), 'CVE-1', spec)),
    );
    expect(vulnerabilities).toEqual([{ id: 'CVE-1', analysis, affects: [{ ref: 'pkg:npm/a@1' }] }]);
  });

  test('each component has its own state, and every ref is a component', async () => {
    const { vulnerabilities, components } = await vexOf([
      ...['a', 't', 'unlisted'].map((name) => finding('p', npm(name), 'CVE-1')),
      finding('p', npm('b'), 'CVE-1', UNREACHABLE),
      finding('other', npm('a'), 'CVE-2'),
      under('p', {
        target_dependency_package_name: npm('a'),
        finding_metadata: { vulnerability: null },
      }),
    ]);
    expect(
      vulnerabilities.map(({ analysis, affects }) => [
        analysis.state,
        ...affects.map(({ ref }) => ref),
      ]),
    ).toEqual([
      ['in_triage', 'pkg:npm/a@1', 'pkg:npm/unlisted@1'],
      ['not_affected', 'pkg:npm/b@1'],
    ]);
    expect(components.map((each) => each['bom-ref'])).toEqual([
      'pkg:npm/a@1',
      'pkg:npm/b@1',
      'pkg:npm/unlisted@1',
    ]);
  });

  test('a vulnerability has what its finding says', async () => {
    const spec = {
      aliases: ['GHSA-1', 'CVE-1'],
      summary: 'Short',
      cvss_v3_severity: { score: 7, vector: 'CVSS:3.1/AV:N' },
      cvss_v4_severity: { base_score: 9.3, vector: 'CVSS:4.0/AV:N' },
      references: [{ url: 'https://example.com/a b' }, { url: 'none' }],
      published: '2024-01-02T03:04:05Z',
      modified: '2024-02-01',
    };
    const vulnerability = { meta: { name: 'GHSA-1', description: 'Long' }, spec };
    const { vulnerabilities } = await vexOf([
      under('p', { remediation: 'Upgrade.', finding_metadata: { vulnerability } }),
    ]);
    expect(vulnerabilities).toEqual([
      {
        id: 'GHSA-1',
        references: [{ id: 'CVE-1', source: { name: 'CVE' } }],
        ratings: [
          { score: 7, severity: 'high', method: 'CVSSv31', vector: 'CVSS:3.1/AV:N' },
          { score: 9.3, severity: 'critical', method: 'CVSSv4', vector: 'CVSS:4.0/AV:N' },
        ],
        description: 'Short',
        detail: 'Long',
        recommendation: 'Upgrade.',
        advisories: [{ url: 'https://example.com/a%20b' }],
        published: '2024-01-02T03:04:05.000Z',
        updated: '2024-02-01T00:00:00.000Z',
        analysis: { state: 'in_triage' },
        affects: [{ ref: 'pkg:npm/app@1' }],
      },
    ]);
  });

  test('it is never SPDX', async () => {
    await expect(
      exportVex(await engineWith(), { spec: { ...packages('p'), ...SPDX } }),
    ).rejects.toMatchObject({ field: 'spec.kind' });
  });
});

describe('notices', async () => {
  const OSS = { tenant_meta: { namespace: 'oss' } };
  const metric = (parent, all_licenses) => ({
    ...under(
      parent,
      { metric_values: { licenseInfoType: { license_info: { all_licenses } } } },
      OSS,
    ),
    meta: { name: 'pkg_version_info_for_license', parent_uuid: parent },
  });
  const engine = await engineWith({
    PackageVersion: [app({ app: 'a b c d e' }), packageVersion('own-c', npm('c'), {}, [], OSS)],
    DependencyMetadata: [
      metadata('p', npm('a'), { ...licensed('MIT'), package_version_uuid: 'own-a' }),
      metadata('p', npm('b'), { package_version_uuid: 'own-b' }),
      metadata('p', npm('e'), licensed('MIT')),
    ],
    PackageLicense: [
      under(
        'own-a',
        {
          all_licenses: [{ spdx_id: 'MIT', matched_text: 'Use <b>it</b>.' }],
          copyrights: ['(c) A & Co'],
        },
        OSS,
      ),
      under(
        'own-c',
        { all_licenses: [{ spdx_id: 'ISC' }], license_text: 'The whole\r\ntext' },
        OSS,
      ),
    ],
    Metric: [
      metric('own-a', [{ name: 'Stale' }]),
      metric('own-b', [{ name: 'MIT', matched_text: 'Use <b>it</b>.' }]),
    ],
  });
  const report = async (spec) =>
    (await exportNotices(engine, { spec: { package_version_uuid: 'p', ...spec } }, ACME)).text;
  const lines = (text) => text.split('\n').filter((line) => /[^=]/.test(line));

  test('by licence, a text that several share comes once', async () => {
    expect(lines(await report())).toEqual([
      'Licence notices for app 1',
      'ISC',
      'c 1',
      '    The whole',
      '    text',
      'MIT',
      'a 1',
      '  (c) A & Co',
      'b 1',
      '    Use <b>it</b>.',
      'e 1',
      'No known licence',
      'd 1',
    ]);
  });

  test('by dependency', async () => {
    const text = lines(await report({ grouping: 'GROUPING_DEPENDENCY' })).join('|');
    expect(text).toContain('|a 1|Licence: MIT|  pkg:npm/a@1|  (c) A & Co|    Use <b>it</b>.|b 1|');
    expect(text).toContain('|d 1|No known licence|');
  });

  test('in HTML, texts stay text', async () => {
    const html = await report({ report_type: 'REPORT_TYPE_HTML' });
    expect(html).toContain(
      '<p>a 1<br>(c) A &amp; Co</p>\n<p>b 1</p>\n<pre>Use &lt;b&gt;it&lt;/b&gt;.</pre>',
    );
  });
});

describe('a caller', () => {
  const as = (...reach) => ({ ...ACME, caller: { name: 'ada', source: 'test', reach } });
  const elsewhere = (namespace) => ({ tenant_meta: { namespace } });

  test('gets nothing from out of reach', async () => {
    const engine = await engineWith({
      PackageVersion: [
        app({ app: 'a' }),
        packageVersion('below', npm('secret'), {}, [], elsewhere('acme.web')),
      ],
      DependencyMetadata: [
        metadata('p', npm('a'), { package_version_uuid: 'theirs' }),
        metadata('p', npm('a'), licensed('secret'), elsewhere('acme.web')),
      ],
      PackageLicense: [under('theirs', { license_text: 'secret' }, elsewhere('rival'))],
      Policy: [
        {
          uuid: 'theirs',
          spec: { exception: { reason: 'EXCEPTION_REASON_RESOLVED' } },
          ...elsewhere('rival'),
        },
      ],
      Finding: [
        finding('p', npm('a'), 'CVE-1', {
          exceptions: { policy_uuids: ['theirs'] },
          remediation: 'secret',
        }),
        finding('p', npm('a'), 'secret-1', { level: 'hidden' }),
        finding('p', npm('a'), 'secret-2', {}, elsewhere('acme.web')),
      ],
    });
    const limited = as({
      ...ACME,
      readOnly: true,
      filter: 'not (spec.level == hidden)',
      hide: ['spec.remediation'],
    });
    for (const make of [exportSbom, exportVex, exportNotices]) {
      expect((await make(engine, { spec: packages('p') }, ACME)).text).toMatch(/secret/);
      expect((await make(engine, { spec: packages('p') }, limited)).text).not.toMatch(
        /secret|resolved/,
      );
      await expect(make(engine, { spec: packages('below') }, limited)).rejects.toMatchObject({
        reason: 'NOT_FOUND',
      });
    }
  });

  test('who may not read findings gets no VEX, where an empty one would reassure', async () => {
    const engine = await loadInventory(await engineWith());
    const options = as({ ...ACME, kinds: ['Project', 'PackageVersion', 'DependencyMetadata'] });
    await expect(exportVex(engine, { spec: SHOP }, options)).rejects.toMatchObject({
      reason: 'OUT_OF_REACH',
    });
    await expect(
      exportVex(engine, { spec: SHOP }, { calller: options.caller }),
    ).rejects.toMatchObject({ reason: 'UNKNOWN_PARAMETER' });
  });

  test.each([
    [exportVex, 'DependencyMetadata'],
    [exportSbom, 'Finding'],
  ])('is refused without a namespace too, for a kind that it needs: %#', async (make, other) => {
    const engine = await loadInventory(await engineWith());
    const { caller } = as({
      ...ACME,
      descendants: true,
      kinds: ['Project', 'PackageVersion', other],
    });
    await expect(make(engine, { spec: SHOP }, { caller })).rejects.toMatchObject({
      reason: 'OUT_OF_REACH',
    });
  });
});

test.each([
  [{}, ['secret']],
  [{ hide_private_components: true }, []],
  [{ include_test_dependencies: true }, ['secret', 'tool']],
])('a VEX with %j heeds the metadata of a target that the graph lacks', async (spec, names) => {
  const engine = await engineWith({
    PackageVersion: [app({ app: '' })],
    DependencyMetadata: [
      metadata('p', npm('secret'), { internal: true }),
      metadata('p', npm('tool'), TEST),
    ],
    Finding: ['secret', 'tool'].map((name) => finding('p', npm(name), `CVE-${name}`)),
  });
  const { text } = await exportVex(engine, { spec: { ...packages('p'), ...spec } }, ACME);
  const { components, vulnerabilities } = JSON.parse(text);
  expect(components.map(({ name }) => name)).toEqual(names);
  expect(vulnerabilities.map(({ id }) => id)).toEqual(names.map((name) => `CVE-${name}`));
});

test('notices look in a dependency’s own namespace, and NOASSERTION is no licence', async () => {
  const all_licenses = [{ spdx_id: 'NOASSERTION', matched_text: 'Use it freely.' }];
  const engine = await engineWith({
    PackageVersion: [app({ app: 'a' }), packageVersion('own', npm('a'))],
    DependencyMetadata: [metadata('p', npm('a'), ACME)],
    PackageLicense: [under('own', { all_licenses })],
  });
  const { text } = await exportNotices(engine, { spec: packages('p') }, ACME);
  expect(text).toMatch(/No known licence[^]*Use it freely\./);
  expect(text).not.toContain('NOASSERTION');
});
