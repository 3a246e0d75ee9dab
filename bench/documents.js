// SBOM and VEX over HTTP: queries, growth from 5,000 components to 50,000, and other requests' waits.
import { setTimeout as sleep } from 'node:timers/promises';
import { createEngine } from 'trommel';
import { createHandler } from 'trommel/http';
import { agree, median, progress, settle, table, targets, timed } from './harness.js';

const NAMESPACE = 'acme';
const LICENSES = ['MIT', 'Apache-2.0', 'ISC', 'BSD-3-Clause', 'MIT OR Apache-2.0'];
const context = { type: 'CONTEXT_TYPE_MAIN', id: 'default' };

const DOCUMENTS = [
  ['CycloneDX, JSON', 'sbom-export', {}, '"type":"library"'],
  ['CycloneDX, XML', 'sbom-export', { format: 'FORMAT_XML' }, '<component type="library"'],
  ['SPDX, JSON', 'sbom-export', { kind: 'SBOM_KIND_SPDX' }, '"LIBRARY"'],
  [
    'SPDX, tag-value',
    'sbom-export',
    { kind: 'SBOM_KIND_SPDX', format: 'FORMAT_TAG_VALUE' },
    'LIBRARY',
  ],
  ['VEX', 'vex-export', {}, '"type":"library"'],
];

/** One package. Each component has a parent, two more edges and a licence, and one in ten a finding. */
async function serve(count) {
  let queries = 0;
  const engine = await createEngine({
    onQuery: ({ kind }) => (queries += Number(!/Project|Log/.test(kind))),
  });
  const nameOf = (i) => `npm://package-${i}@1.${i % 50}.0`;
  const numbers = Array.from({ length: count }, (_, i) => i + 1);
  const dependency_graph = Object.fromEntries([0, ...numbers].map((i) => [nameOf(i), []]));
  for (const i of numbers) {
    dependency_graph[nameOf(Math.floor(i / 8))].push(nameOf(i));
    dependency_graph[nameOf(i)].push(...[7919, 104_729].map((k) => nameOf(1 + ((i * k) % count))));
  }
  const child = (i, spec) => ({ meta: { name: nameOf(i), parent_uuid: 'root' }, context, spec });
  const metadataOf = (i) =>
    child(i, {
      dependency_data: {
        package_name: `npm://package-${i}`,
        resolved_version: `1.${i % 50}.0`,
        scope: 'DEPENDENCY_SCOPE_NORMAL',
        declared_licenses: [{ spdx_id: LICENSES[i % LICENSES.length] }],
      },
    });
  const findingOf = (i) =>
    child(i, {
      target_dependency_package_name: nameOf(i),
      finding_metadata: { vulnerability: { meta: { name: `EXAMPLE-${i}` } } },
    });
  const rows = {
    Project: [{ meta: { name: 'shop' } }],
    PackageVersion: [
      {
        uuid: 'root',
        meta: { name: nameOf(0) },
        context,
        spec: { resolved_dependencies: { dependency_graph } },
      },
    ],
    DependencyMetadata: numbers.map(metadataOf),
    Finding: numbers.filter((i) => i % 10 === 0).map(findingOf),
  };
  for (const [kind, list] of Object.entries(rows))
    await engine.load(kind, list, { namespace: NAMESPACE });
  const grants = [{ namespace: NAMESPACE, roles: ['SYSTEM_ROLE_READ_ONLY'] }];
  const handler = await createHandler(engine, {
    authenticate: () => ({ name: 'bench', source: 'bench', grants }),
    log() {},
  });
  async function send(path, init) {
    const response = await handler(
      new Request(`http://localhost/v1/namespaces/${NAMESPACE}/${path}`, init),
    );
    agree(`The status of ${path}`, response.status, 200);
    const chunks = [];
    for await (const chunk of response.body) chunks.push(chunk);
    return chunks;
  }
  return { count, send, queries: () => queries };
}

/** One export, while another client asks for a small list every 5 ms. */
async function exportOnce({ count, send, queries }, [name, path, spec, mark]) {
  const body = JSON.stringify({
    spec: { ...spec, export_parameters: { package_version_uuids: ['root'] } },
  });
  const [waits, before] = [[], queries()];
  let running = true;
  async function otherClient() {
    while (running) waits.push((await timed(() => sleep(5).then(() => send('projects')))).ms - 5);
  }
  const other = otherClient();
  const { ms, result } = await timed(() => send(path, { method: 'POST', body }));
  running = false;
  await other;
  const { data } = JSON.parse(Buffer.concat(result)).spec;
  agree(`The components of ${name}`, data.split(mark).length - 1, count);
  return { ms, queries: queries() - before, longest: Math.max(...waits), usual: median(waits) };
}

export default async function ({ quick }) {
  const [small, large] = [await serve(5000), await serve(50_000)];
  const results = [];
  for (const document of quick ? DOCUMENTS.slice(0, 1) : DOCUMENTS) {
    progress(document[0]);
    await exportOnce(small, document);
    await settle();
    const [few, many] = [[], []];
    for (let round = 0; round < 3; round++) {
      few.push(await exportOnce(small, document));
      many.push(await exportOnce(large, document));
    }
    const of = (runs, key) => median(runs.map((run) => run[key]));
    results.push({
      name: document[0],
      ms: [of(few, 'ms'), of(many, 'ms')],
      queries: [of(few, 'queries'), of(many, 'queries')],
      waits: [of(many, 'usual'), of(many, 'longest')],
    });
  }
  table(
    'An export of 5,000 and of 50,000 components, and the waits of other requests during the larger',
    [
      'Document',
      'ms, 5,000',
      'ms, 50,000',
      'Queries, 5,000',
      'Queries, 50,000',
      'Median wait, ms',
      'Longest wait, ms',
    ],
    results.map(({ name, ms, queries, waits }) => [name, ...ms, ...queries, ...waits]),
  );
  const worst = (value) => Math.max(...results.map(value));
  targets([
    {
      name: 'Queries, 50,000 against 5,000',
      value: worst(({ queries: [a, b] }) => b / a),
      atMost: 1,
    },
    { name: 'Time, 50,000 against 5,000', value: worst(({ ms: [a, b] }) => b / a), atMost: 12 },
    {
      name: "Another request's longest wait",
      value: worst(({ waits }) => waits[1]),
      atMost: 100,
      unit: ' ms',
    },
  ]);
}
