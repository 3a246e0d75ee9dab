import { compress, init } from '@bokuweb/zstd-wasm';
import { describe, expect, test } from 'vitest';
import { at, CONTEXT, listing, queryOf, READER, reasonOf, SCANNER, startApi } from '../http/api.js';
import { DOCUMENTS, MAVEN_XML } from './documents.js';
import { factsOf, loadInventory, packages, packageVersion, SHOP } from './support.js';

await init();
const zstd = (text) => Buffer.from(compress(Buffer.from(text))).toString('base64');
const acme = (rest) => at('acme', rest);

async function start(options) {
  const api = await startApi(options);
  await loadInventory(api.engine);
  const admin = await api.as('acme');
  const stored = async (path) => (await admin.get(acme(path))).body.list.objects;
  return { ...api, admin, stored };
}

describe.each([
  ['sbom-export', 'data', '"pkg:npm/send@0.17.1"'],
  ['vex-export', 'data', '"CVE-2021-44228"'],
  ['license-notices-reports', 'contents', 'Copyright the authors of send'],
])('%s', async (path, member, part) => {
  const { admin, as, stored } = await start();
  const documentOf = ({ body }) =>
    Buffer.from(body.spec[member], member === 'data' ? 'utf8' : 'base64').toString();

  test('answers with the document, and stores the record without it if the caller may', async () => {
    const read = await (await as('acme', READER)).post(acme(path), { spec: SHOP });
    expect(documentOf(read)).toContain(part);
    expect([read.body.uuid, await stored(path)]).toEqual([undefined, []]);
    const written = await admin.post(acme(path), { spec: { ...SHOP, [member]: 'stale', own: 1 } });
    expect(documentOf(written)).toBe(documentOf(read));
    expect(await stored(path)).toEqual([{ ...written.body, spec: { ...SHOP, own: 1 } }]);
  });

  test('a body that selects nothing is a plain record', async () => {
    const body = { meta: { name: 'plain' }, context: CONTEXT, spec: { kind: 'any' } };
    expect((await admin.post(acme(path), body)).body).toMatchObject({
      ...body,
      uuid: expect.any(String),
    });
    expect((await (await as('acme', READER)).post(acme(path), body)).status).toBe(403);
  });

  test('a selection that finds nothing is not found, and one in another tenant is refused', async () => {
    const before = await stored(path);
    expect(reasonOf(await admin.post(acme(path), { spec: packages('none') }))).toEqual([
      404,
      'NOT_FOUND',
    ]);
    expect(await stored(path)).toEqual(before);
    const rival = await as('rival');
    expect((await rival.post(acme(path), { spec: SHOP })).status).toBe(403);
    expect((await rival.post(at('rival', path), { spec: SHOP })).status).toBe(404);
  });
});

test('names may be in camel case, a mistyped one is reported, and PDF is 501', async () => {
  const { admin } = await start();
  const spec = {
    exportParameters: { projectName: 'shop' },
    includeTestDependencies: true,
    hide_private_component: true,
  };
  const { body, headers } = await admin.post(acme('sbom-export'), { spec });
  expect(body.spec.data).toContain('junit');
  expect(headers.get('trommel-warning')).toContain('spec.hide_private_components');
  const pdf = await admin.post(acme('license-notices-reports'), {
    spec: { ...SHOP, report_type: 'REPORT_TYPE_PDF' },
  });
  expect(reasonOf(pdf)).toEqual([501, 'FORMAT_NOT_SUPPORTED']);
});

test('a document of many chunks arrives whole, unless it is past the limit', async () => {
  const { engine, admin, stored } = await start({ maxResponseBytes: 4e6 });
  const named = (uuid, length) => ({
    ...packageVersion(uuid, `npm://${'😀x'.repeat(length)}@1`),
    spec: { purl: 'pkg:npm/x@1' },
  });
  await engine.load('PackageVersion', [named('p', 300_000), named('q', 900_000)], {
    namespace: 'acme',
  });
  const post = (uuid) =>
    admin.post(acme('sbom-export'), { meta: { name: 'n' }, spec: packages(uuid) });
  expect(
    JSON.parse((await post('p')).body.spec.data).metadata.component.name === '😀x'.repeat(300_000),
  ).toBe(true);
  expect(reasonOf(await post('q'))).toEqual([400, 'RESPONSE_TOO_LARGE']);
  expect(await stored('sbom-export')).toHaveLength(1);
});

describe('sbom-imports', () => {
  const [CYCLONE_DX, SPDX] = ['npm, CycloneDX', 'npm, SPDX'].map((name) =>
    JSON.stringify(DOCUMENTS[name]),
  );
  const path = acme('sbom-imports');
  const imported = `dependency-metadata${listing({ filter: 'context.type == CONTEXT_TYPE_SBOM' })}`;

  test.each([
    ['cyclone_dx', CYCLONE_DX, 3],
    ['cyclone_dx', MAVEN_XML, 2],
    ['spdx', SPDX, 4],
    ['cyclone_dx_bytes', zstd(CYCLONE_DX), 3],
    ['spdxBytes', zstd(SPDX), 4],
  ])('takes %s (%#), and a delete removes what it made', async (member, text, count) => {
    const { as, stored } = await start();
    const scanner = await as('acme', SCANNER);
    const sent = {
      meta: { name: 'mine', tags: ['a'] },
      context: { ...CONTEXT, tags: ['b'] },
      spec: { [member]: text },
    };
    await scanner.post(path, sent);
    const { body } = await scanner.post(path, sent);
    expect(body).toMatchObject({
      meta: sent.meta,
      context: { type: 'CONTEXT_TYPE_SBOM', id: body.spec.identifier, tags: ['b'] },
    });
    expect([body.spec[member], await stored('sbom-imports')]).toEqual([undefined, [body]]);
    expect(await stored(imported)).toHaveLength(count);
    const exported = await scanner.post(acme('sbom-export'), {
      spec: packages(body.spec.package_version_uuid),
    });
    expect(factsOf(exported.body.spec.data).edges).toHaveLength(2);
    const deleted = await (count === 2
      ? scanner.post(`${path}:deleteMany`, { filter: 'uuid exists' })
      : scanner.delete(`${path}/${body.uuid}`));
    expect(deleted.status).toBe(200);
    expect([await stored(imported), (await stored('projects')).length]).toEqual([[], 1]);
  });

  test('components, elements and the bytes to store are limited', async () => {
    const limits = { maxImportComponents: 30, maxBodyValues: 100, maxBodyBytes: 20_000 };
    const { admin, stored } = await start(limits);
    const post = (cyclone_dx) => admin.post(path, { spec: { cyclone_dx } });
    const json = (length, serialNumber) => {
      const components = Array.from({ length }, (_, n) => ({ name: `c${n}` }));
      return JSON.stringify({
        bomFormat: 'CycloneDX',
        specVersion: '1.5',
        serialNumber,
        components,
      });
    };
    const xml = (count) =>
      `<bom xmlns="http://cyclonedx.org/schema/bom/1.5">${"<a b=''></a>".repeat(count / 2 - 1)}</bom>`;
    for (const [document, limit] of [
      [json(31), 'maxImportComponents'],
      [json(30, 'x'.repeat(2000)), 'maxBodyBytes'],
      [xml(202), 'maxBodyValues'],
    ]) {
      expect((await post(document)).body.message).toContain(`limit ${limit}`);
    }
    expect(await stored('sbom-imports')).toEqual([]);
    expect([(await post(json(30))).status, (await post(xml(200))).status]).toEqual([200, 200]);
  });

  test('a refusal stores nothing', async () => {
    const { admin, as, stored } = await start({ maxBodyBytes: 100_000, maxBodyValues: 100 });
    const reasons = [];
    for (const body of [
      { spec: { spdx: '{' } },
      { spec: { spdx: SPDX, cyclone_dx: CYCLONE_DX } },
      { spec: { spdx_bytes: SPDX } },
      { spec: { spdx_bytes: zstd(SPDX).slice(0, 100) } },
      { spec: { spdx_bytes: zstd(SPDX + ' '.repeat(100_000)) } },
      { spec: { spdx: JSON.stringify(Array(2000).fill(1)) } },
      { spec: { spdx: SPDX }, meta: { tags: 'wrong' } },
      { spec: { spdx: SPDX }, meta: 'wrong' },
      { spec: { spdx: SPDX }, tenant_meta: { namespace: 'rival' } },
    ]) {
      reasons.push(reasonOf(await admin.post(path, body)).join(' '));
    }
    expect(reasons).toEqual(
      [
        'INVALID_DOCUMENT',
        'INVALID_PARAMETER',
        'INVALID_PARAMETER',
        'INVALID_DOCUMENT',
        'LIMIT_EXCEEDED',
        'LIMIT_EXCEEDED',
        'INVALID_OBJECT',
        'INVALID_PARAMETER',
        'INVALID_OBJECT',
      ].map((reason) => `400 ${reason}`),
    );
    expect((await (await as('acme', READER)).post(path, { spec: { spdx: SPDX } })).status).toBe(
      403,
    );
    expect([await stored(imported), await stored('sbom-imports')]).toEqual([[], []]);
  });

  test('a zstd frame may not ask for more memory than a body takes', async () => {
    const { admin } = await start();
    const frame = (window) =>
      Buffer.from(`28b52ffd00${window}110000${Buffer.from('{}').toString('hex')}`, 'hex');
    const messageOf = async (window) =>
      (await admin.post(path, { spec: { spdx_bytes: frame(window).toString('base64') } })).body
        .message;
    expect(await messageOf('78')).toContain('neither');
    expect(await messageOf('79')).toContain('window is over 33554432 bytes');
  });

  test('a body without a document is a plain record, whose delete removes no more', async () => {
    const { admin, stored } = await start();
    const { context } = (await admin.post(path, { spec: { spdx: SPDX } })).body;
    const { body } = await admin.post(path, { meta: { name: 'plain' }, context, spec: {} });
    expect((await admin.delete(`${path}/${body.uuid}`)).status).toBe(200);
    expect(await stored(imported)).toHaveLength(4);
  });
});

describe('queries', async () => {
  const { admin, engine } = await start();

  test('optimized-queries has its spec at spec.query', async () => {
    const query = { kind: 'Project', references: [{ query_spec: { kind: 'PackageVersion' } }] };
    const { body } = await admin.post(acme('optimized-queries'), { spec: { query } });
    const { query_response } = (await admin.post(acme('queries'), queryOf(query))).body.spec;
    expect(body.spec).toEqual({ query, query_response });
    expect(query_response.list.objects).toHaveLength(1);
    expect((await admin.post(acme('optimized-queries'), queryOf(query))).body.message).toMatch(
      /^spec\.query must/,
    );
  });

  test('queries/vulnerabilities finds by name or alias, and in no other way', async () => {
    const vulns = [
      ['CVE-1', ['GHSA-1']],
      ['GHSA-1', []],
      ['CVE-2', ['GHSA-12']],
    ];
    await engine.load(
      'Vuln',
      vulns.map(([name, aliases]) => ({ meta: { name }, spec: { aliases } })),
      { namespace: 'oss' },
    );
    const ask = (spec) => admin.post(at('oss', 'queries/vulnerabilities'), { spec });
    const { objects } = (
      await ask({ vulnerability_name_query: { name: 'GHSA-1' }, mask: 'meta.name', purls: [] })
    ).body.response.list;
    expect(objects.map(({ meta, spec }) => [meta.name, spec])).toEqual([
      ['CVE-1', undefined],
      ['GHSA-1', undefined],
    ]);
    for (const spec of [
      { package_version_name: 'npm://a@1' },
      { vulnerability_name_query: { name: 'x' }, purls: ['p'] },
      {},
    ]) {
      expect(reasonOf(await ask(spec))).toEqual([501, 'UNSUPPORTED_PARAMETER']);
    }
    expect((await ask({ vulnerability_name_query: {} })).status).toBe(400);
  });

  const joined = (more, inner) => ({
    references: [{ query_spec: { kind: 'Finding', ...inner }, ...more }],
  });

  test.each([
    [{ with: [{ kind: 'Finding' }] }, 'Use references'],
    [joined({}, { list_parameters: { searchQuery: 'text' } }), 'Use a filter'],
    [joined({ connect_operator: 'CONNECT_OPERATOR_NOT_EQUAL' }), 'filter of the reference'],
  ])('%j is 501', async (more, advice) => {
    const response = await admin.post(acme('queries'), queryOf({ kind: 'Project', ...more }));
    expect([response.status, response.body.message]).toEqual([
      501,
      expect.stringContaining(advice),
    ]);
  });

  test('so is search_query in a URL, and the values that change nothing pass', async () => {
    expect((await admin.get(acme(`projects${listing({ search_query: 'shop' })}`))).status).toBe(
      501,
    );
    expect((await admin.get(acme(`projects${listing({ search_query: '' })}`))).status).toBe(200);
    const idle = {
      kind: 'Project',
      with: [],
      ...joined({ connect_operator: 'CONNECT_OPERATOR_EQUAL' }),
    };
    expect((await admin.post(acme('queries'), queryOf(idle))).status).toBe(200);
  });
});
