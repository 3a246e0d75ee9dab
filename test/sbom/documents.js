// Documents in the shapes that common tools write, each with that tool's habits.
const purlRef = (referenceLocator) => [
  {
    referenceCategory: 'SECURITY',
    referenceType: 'cpe23Type',
    referenceLocator: 'cpe:2.3:a:x:x:1:*:*:*:*:*:*:*',
  },
  { referenceCategory: 'PACKAGE-MANAGER', referenceType: 'purl', referenceLocator },
];
const spdxPackage = (id, name, versionInfo, purl, more) => ({
  name,
  SPDXID: `SPDXRef-${id}`,
  versionInfo,
  downloadLocation: 'NOASSERTION',
  licenseConcluded: 'NOASSERTION',
  externalRefs: purl && purlRef(purl),
  ...more,
});
const relations = (...lines) =>
  lines.map((line) => {
    const [from, relationshipType, to] = line.split(' ');
    return {
      spdxElementId: `SPDXRef-${from}`,
      relationshipType,
      relatedSpdxElement: `SPDXRef-${to}`,
    };
  });
const spdx = (name, more) => ({
  spdxVersion: 'SPDX-2.3',
  dataLicense: 'CC0-1.0',
  SPDXID: 'SPDXRef-DOCUMENT',
  name,
  documentNamespace: `https://example.com/spdx/${name}`,
  ...more,
});
const cycloneDx = (specVersion, n, component, components, dependencies) => ({
  bomFormat: 'CycloneDX',
  specVersion,
  serialNumber: `urn:uuid:00000000-0000-4000-8000-00000000000${n}`,
  version: n,
  metadata: { component, supplier: { name: 'Acme' } },
  components,
  dependencies: Object.entries(dependencies).map(([ref, dependsOn]) => ({ ref, dependsOn })),
});
const library = (ref, name, version, purl, more) => ({
  'bom-ref': ref,
  type: 'library',
  name,
  version,
  purl,
  ...more,
});
const ids = (...list) => ({ licenses: list.map((id) => ({ license: { id } })) });

const LIBC = 'pkg:deb/debian/libc6@2.36-9%2Bdeb12u4?arch=amd64&distro=debian-12';
const LIBC_32 = LIBC.replace('amd64', 'i386');
const CORE = 'pkg:maven/org.example/core@1.0?type=jar';

export const DOCUMENTS = {
  // A package comes once for each place, nothing hangs from the root, and some have no purl.
  'syft, CycloneDX': cycloneDx(
    '1.6',
    1,
    { 'bom-ref': 'af63', type: 'container', name: 'shop', version: 'sha256:ab' },
    [
      library(`${LIBC}&package-id=1`, 'libc6', '2.36-9+deb12u4', LIBC, {
        licenses: [{ license: { id: 'GPL-2.0-only' } }, { license: { name: 'public domain' } }],
      }),
      library(`${LIBC_32}&package-id=2`, 'libc6', '2.36-9+deb12u4', LIBC_32),
      library('core-1', 'core', '1.0', CORE, ids('Apache-2.0')),
      library('core-2', 'core', '1.0', CORE, { group: 'org.example', ...ids('MIT') }),
      library('go', 'stdlib', 'go1.22.1', 'pkg:golang/stdlib@1.22.1'),
      library('swift', 'nio', '2', 'pkg:swift/nio@2'),
      { 'bom-ref': 'os:debian@12', type: 'operating-system', name: 'debian', version: '12' },
      { 'bom-ref': 'f1', type: 'file', name: '/usr/lib/libc.so.6' },
    ],
    { 'core-2': [`${LIBC}&package-id=1`], go: [`${LIBC_32}&package-id=2`] },
  ),

  // Files, relationships that are no edges, and references to licences.
  'syft, SPDX': spdx('syft', {
    packages: [
      spdxPackage('Package-deb-libc6', 'libc6', '2.36-9+deb12u4', LIBC, {
        licenseDeclared: 'GPL-2.0-only AND LicenseRef-4f0e',
      }),
      spdxPackage('Package-java-core', 'core', '1.0', CORE, {
        licenseDeclared: 'NONE',
        licenseConcluded: 'MIT',
      }),
      spdxPackage(
        'DocumentRoot-Image',
        'shop',
        'sha256:ab',
        'pkg:oci/shop@sha256%3Aab?arch=amd64',
        { supplier: 'Organization: Acme', primaryPackagePurpose: 'CONTAINER' },
      ),
    ],
    files: [{ fileName: '/usr/lib/libc.so.6', SPDXID: 'SPDXRef-File-libc' }],
    hasExtractedLicensingInfos: [
      { licenseId: 'LicenseRef-4f0e', name: 'public domain', extractedText: 'Free for all.' },
    ],
    relationships: relations(
      'Package-deb-libc6 CONTAINS File-libc',
      'Package-deb-libc6 OTHER File-libc',
      'Package-deb-libc6 DEPENDENCY_OF Package-java-core',
      'DocumentRoot-Image CONTAINS Package-deb-libc6',
      'DocumentRoot-Image CONTAINS Package-java-core',
      'DOCUMENT DESCRIBES DocumentRoot-Image',
    ),
  }),

  // A lock file stands between the root and its packages.
  'trivy, CycloneDX': cycloneDx(
    '1.5',
    2,
    { 'bom-ref': 'u1', type: 'application', name: '.' },
    [
      {
        'bom-ref': 'u2',
        type: 'application',
        name: 'web/package-lock.json',
        properties: [{ name: 'aquasecurity:trivy:Class', value: 'lang-pkgs' }],
      },
      library('pkg:npm/%40s/a@1.0.0', 'a', '1.0.0', 'pkg:npm/%40s/a@1.0.0', {
        group: '@s',
        licenses: [{ license: { name: 'MIT' } }],
      }),
      library('u3', 'b', '2.0.0', 'pkg:npm/b@2.0.0', {
        licenses: [{ expression: 'MIT OR Apache-2.0' }],
      }),
    ],
    {
      u1: ['u2'],
      u2: ['pkg:npm/%40s/a@1.0.0'],
      'pkg:npm/%40s/a@1.0.0': ['u3'],
      u3: ['pkg:npm/%40s/a@1.0.0'],
    },
  ),

  // Modules nest in the root, groups are empty, and refs are purls without their escapes.
  'cdxgen, CycloneDX': cycloneDx(
    '1.6',
    3,
    library('pkg:maven/org.example/all@1', 'all', '1', 'pkg:maven/org.example/all@1', {
      group: 'org.example',
      ...ids('ISC'),
      components: [library('module', 'core', '1.0', CORE, { group: 'org.example' })],
    }),
    [
      library('pkg:npm/@s/a@1.0.0', 'a', '1.0.0', 'pkg:npm/%40s/a@1.0.0', {
        group: '@s',
        scope: 'optional',
        evidence: { identity: [{ field: 'purl' }] },
      }),
      library('pkg:pypi/c@3', 'c', '3', 'pkg:pypi/c@3', {
        group: '',
        type: 'framework',
        licenses: [
          { license: { name: 'CUSTOM', text: { content: 'T3duIHRlcm1z', encoding: 'base64' } } },
        ],
      }),
    ],
    {
      'pkg:maven/org.example/all@1': ['module'],
      module: ['pkg:npm/@s/a@1.0.0', 'pkg:pypi/c@3'],
      unlisted: [],
    },
  ),

  // An id repeats for each place, and a property marks what is for development.
  'npm, CycloneDX': cycloneDx(
    '1.5',
    4,
    library('web@1.0.0', 'folder', '1.0.0', 'pkg:npm/web@1.0.0'),
    [
      library('@s/a@1.0.0', '@s/a', '1.0.0', 'pkg:npm/%40s/a@1.0.0', {
        licenses: [{ expression: '(MIT OR CC0-1.0)' }],
      }),
      ...['true', 'false'].map((value) =>
        library('b@2.0.0', 'b', '2.0.0', 'pkg:npm/b@2.0.0', {
          properties: [{ name: 'cdx:npm:package:development', value }],
        }),
      ),
      library('dev@1.0.0', 'dev', '1.0.0', 'pkg:npm/dev@1.0.0', {
        scope: 'optional',
        properties: [{ name: 'cdx:npm:package:development', value: 'true' }],
      }),
    ],
    {
      'web@1.0.0': ['@s/a@1.0.0', 'dev@1.0.0'],
      '@s/a@1.0.0': ['b@2.0.0'],
      'dev@1.0.0': ['b@2.0.0'],
    },
  ),

  // Expressions are not valid where a licence has an exception that SPDX does not list.
  'trivy, SPDX': spdx('trivy', {
    documentDescribes: ['SPDXRef-libc6'],
    packages: [
      spdxPackage('libc6', 'libc6', '2.36-9+deb12u4', LIBC, {
        licenseDeclared: 'MIT AND GPL-3.0-only WITH own-exception+ AND LicenseRef-97d6',
      }),
    ],
    hasExtractedLicensingInfos: [
      { licenseId: 'LicenseRef-97d6', name: 'public-domain', extractedText: 'Anyone may.' },
    ],
    relationships: [],
  }),

  'npm, SPDX': spdx('npm', {
    documentDescribes: ['SPDXRef-web'],
    packages: [
      spdxPackage('web', 'web', '1.0.0', 'pkg:npm/web@1.0.0', { licenseDeclared: 'MIT' }),
      spdxPackage('a', '@s/a', '1.0.0', 'pkg:npm/%40s/a@1.0.0', {
        licenseDeclared: 'SEE LICENSE IN terms.txt',
      }),
      spdxPackage('b', 'b', '2.0.0', 'pkg:npm/b@2.0.0'),
      spdxPackage('tool', 'tool', '1.0.0', 'pkg:npm/tool@1.0.0'),
      spdxPackage('dev', 'dev', '1.0.0', 'pkg:npm/dev@1.0.0'),
    ],
    relationships: relations(
      'a DEPENDENCY_OF web',
      'dev DEV_DEPENDENCY_OF web',
      'b PREREQUISITE_FOR a',
      'tool DEV_DEPENDENCY_OF web',
      'tool PREREQUISITE_FOR dev',
      'b OPTIONAL_DEPENDENCY_OF dev',
    ),
  }),
};

/** As GitHub's API gives it: wrapped, with prefixes on names, and purls that have no version. */
export const GITHUB = {
  sbom: spdx('github', {
    packages: [
      spdxPackage('repo', 'com.github.acme/web', 'main', 'pkg:github/acme/web@main'),
      spdxPackage('old', 'pip:Flask', '>= 1, < 2', 'pkg:pypi/flask'),
      spdxPackage('new', 'pip:Flask', '>= 3', 'pkg:pypi/flask'),
      spdxPackage('core', 'maven:org.example:core', '1.0', CORE),
      spdxPackage('junit', 'junit:junit', '4', 'pkg:maven/junit/junit@4'),
    ],
    relationships: relations(
      'DOCUMENT DESCRIBES repo',
      ...['old', 'new', 'core', 'junit'].map((id) => `repo DEPENDS_ON ${id}`),
    ),
  }),
};

/** As the Maven plugin writes it, with a prefix, an extension and a tree of dependencies besides. */
export const MAVEN_XML = `<?xml version="1.0" encoding="UTF-8"?>
<c:bom xmlns:c="http://cyclonedx.org/schema/bom/1.4" xmlns:x="urn:example" version="2">
  <c:metadata>
    <c:tools><c:tool><c:name>plugin</c:name></c:tool></c:tools>
    <c:component type="library" bom-ref="all">
      <c:supplier><c:name>Acme &amp; Co</c:name></c:supplier>
      <c:group>org.example</c:group><c:name>all</c:name><c:version>1</c:version>
      <c:purl>pkg:maven/org.example/all@1</c:purl>
    </c:component>
  </c:metadata>
  <c:components>
    <c:component type="library" bom-ref="core">
      <c:name><![CDATA[core]]></c:name><x:name>other</x:name>
      <c:licenses>
        <c:license><c:id>MIT</c:id></c:license>
        <c:license><c:name>Own &#233;</c:name><c:text>Terms</c:text></c:license>
      </c:licenses>
      <c:purl>pkg:maven/org.example/core@1</c:purl>
      <c:pedigree><c:ancestors><c:component type="library"><c:name>old</c:name></c:component></c:ancestors></c:pedigree>
    </c:component>
    <c:component type="library" bom-ref="leaf">
      <c:name>leaf</c:name>
      <c:licenses><c:expression>MIT OR ISC</c:expression></c:licenses>
      <c:purl>pkg:maven/org.example/leaf@1</c:purl>
    </c:component>
  </c:components>
  <c:dependencies>
    <c:dependency ref="all"><c:dependency ref="core"><c:dependency ref="leaf"/></c:dependency></c:dependency>
  </c:dependencies>
</c:bom>
`;
