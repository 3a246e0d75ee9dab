// Headers, encodings, bodies and errors.
import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib';
import { decompress } from 'fzstd';
import fc from 'fast-check';
import { Code, TrommelError } from 'trommel';
import { memory } from 'trommel/memory';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { LIST_PARAMETERS } from '../../src/server/http/query-string.js';
import { at, bodyOf, listing, names, queryOf, reasonOf, startApi } from './api.js';

const COMPACT = { 'content-type': 'application/jsoncompact' };
const sparse = {
  uuid: 's',
  meta: { name: '', tags: [], annotations: {}, description: null },
  spec: { only: { empty: null } },
  kept: [null, [], {}, { a: null, b: false, c: 0 }],
  tenant_meta: { namespace: 'acme' },
};
const compact = {
  uuid: 's',
  meta: { name: '' },
  spec: {},
  kept: [null, [], {}, { b: false, c: 0 }],
  tenant_meta: { namespace: 'acme' },
};

let api, admin;
beforeAll(async () => {
  api = await startApi({ maxBodyBytes: 100_000 }, { limits: { groups: 1000 } });
  await api.engine.load('Project', [sparse]);
  const rows = Array.from({ length: 20_000 }, (_, i) => ({
    meta: { name: `${i} ${'é ab'.repeat(200)}` },
  }));
  await api.engine.load('Metric', rows, { namespace: 'acme' });
  admin = await api.as('acme');
});

describe('Content-Type', () => {
  test('a plain response holds the object as stored', async () => {
    expect((await admin.get(at('acme', 'projects'))).body).toEqual({
      list: { objects: [sparse], response: { next_page_token: null, next_page_id: null } },
    });
  });

  const group = listing({ 'group.aggregation_paths': 'uuid' });
  const groups = { '[{"key":"uuid","value":"s"}]': { aggregation_count: { count: 1 } } };
  test.each([
    ['projects/s', compact],
    ['projects', { list: { objects: [compact], response: {} } }],
    ['findings', { list: { objects: [], response: {} } }],
    [`findings${group}`, { group_response: { groups: {} } }],
    [`projects${group}`, { group_response: { groups } }],
    [`findings${listing({ count: true })}`, { count_response: { count: 0 } }],
  ])('compact %s', async (path, expected) => {
    expect((await admin.get(at('acme', path), COMPACT)).body).toEqual(expected);
  });

  test('a compact query keeps the frame of each reference', async () => {
    const query = queryOf({ kind: 'Project', references: [{ query_spec: { kind: 'Finding' } }] });
    const { body } = await admin.post(at('acme', 'queries'), query, COMPACT);
    const [{ meta, spec }] = body.spec.query_response.list.objects;
    expect([meta.references.Finding.list, spec]).toEqual([{ objects: [], response: {} }, {}]);
  });

  const text = '{"meta":{"name":"é"},"spec":{"id":12345678901234567890,"__proto__":{"a":1}}}';
  test.each([
    ['a form type', text],
    ['a byte-order mark', `\uFEFF${text}`],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('a body with %s is JSON', async (_, body) => {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const response = await admin.post(at('acme.bodies', 'projects'), body, headers);
    expect(response.body.meta.name).toBe('é');
    expect(response.text).toContain('"spec":{"id":"12345678901234567890","__proto__":{"a":1}}');
  });
});

describe('Accept-Encoding', () => {
  const decoders = {
    gzip: gunzipSync,
    br: brotliDecompressSync,
    deflate: inflateSync,
    zstd: (bytes) => decompress(bytes),
  };
  test.each([
    ['gzip', 'gzip'],
    ['br', 'br'],
    ['zstd', 'zstd'],
    ['deflate', 'deflate'],
    ['zstd, br;q=1.0, GZIP;q=0.1', 'gzip'],
    ['gzip;q=0, deflate;q=0.5, br ; q=0.2', 'deflate'],
    ['*', 'gzip'],
    ['*, gzip;q=0', 'br'],
    ['gzip;q=0.000', null],
    ['identity, compress', null],
  ])('%s gives %s', async (accepted, encoding) => {
    const path = at('acme', `metrics${listing({ page_size: 500 })}`);
    const { headers, bytes } = await admin.get(path, { 'accept-encoding': accepted });
    expect(headers.get('content-encoding')).toBe(encoding);
    expect(headers.get('content-length')).toBe(String(bytes.length));
    const plain = (await admin.get(path)).bytes;
    expect(plain.equals(encoding ? decoders[encoding](bytes) : bytes)).toBe(true);
  });
});

describe('Request-Timeout', () => {
  const heavy = (n) =>
    at(
      'acme',
      `metrics${listing({ count: true, filter: `meta.name matches "(\\w|\\s)+[${n}-9]{4}$"` })}`,
    );

  test('ends a query with code 4, while other requests are answered', async () => {
    const slow = admin.get(heavy(1), { 'request-timeout': '0.2' });
    const quick = admin.get(at('acme', 'projects/s'));
    expect((await Promise.race([slow, quick])).status).toBe(200);
    expect(await slow).toMatchObject({ status: 504, body: { code: 4 } });
  });

  test.each([{}, { 'request-timeout': '100' }])(
    'a client that leaves ends the work (%j)',
    async (headers) => {
      const controller = new AbortController();
      setTimeout(() => controller.abort(), 20);
      const { body } = await admin.send('GET', heavy(2), { headers, signal: controller.signal });
      expect(body.code).toBe(1);
    },
  );

  test('ends the wait for a body that never comes', async () => {
    const response = await admin.post(at('acme', 'projects'), new ReadableStream(), {
      'request-timeout': '0.02',
    });
    expect(response.status).toBe(504);
  });

  test('never fails a write that was stored', async () => {
    const store = memory();
    let delay = 0;
    const commit = async (writes) => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      return store.commit(writes);
    };
    const storage = { get: store.get.bind(store), scan: store.scan.bind(store), commit };
    const slow = await (await startApi({}, { storage })).as('acme');
    await slow.post(at('acme', 'projects'), bodyOf({}));
    delay = 400;
    const response = await slow.post(at('acme', 'projects'), bodyOf({}), {
      'request-timeout': '0.2',
    });
    const stored = names(await slow.get(at('acme', 'projects'))).length;
    expect([
      [200, 2],
      [504, 1],
    ]).toContainEqual([response.status, stored]);
  });

  test.each([
    ['60', 200],
    ['0', 200],
    ['99999999999', 200],
    ['-1', 400],
    ['soon', 400],
  ])('%s gives %i', async (value, status) => {
    expect((await admin.get(at('acme', 'projects'), { 'request-timeout': value })).status).toBe(
      status,
    );
  });
});

describe('errors', () => {
  const endless = (text) =>
    new ReadableStream({ pull: (stream) => stream.enqueue(Buffer.from(text.repeat(1000))) });
  const padded = (size) => '{"meta":{"name":"n"},"spec":{}}'.padEnd(size);
  const nested = (depth) =>
    `{"meta":{"name":"]]"},"spec":{"a":${'['.repeat(depth)}${']'.repeat(depth)}}}`;
  const projects = at('acme.errors', 'projects');

  test.each([
    ['GET', '/nothing', undefined, 404, 5, 'NO_ROUTE'],
    ['GET', at('acme', 'finding'), undefined, 404, 5, 'NO_ROUTE'],
    ['GET', '/v1/auth/nothing', undefined, 404, 5, 'NO_ROUTE'],
    ['GET', at('acme', 'findings/none'), undefined, 404, 5, 'NOT_FOUND'],
    ['GET', at('acme', 'findings/%E0%A4'), undefined, 400, 3, 'INVALID_URL'],
    ['GET', at('acme..web', 'findings'), undefined, 400, 3, 'INVALID_NAMESPACE'],
    ['GET', at('other', 'findings/none'), undefined, 403, 7, 'OUT_OF_REACH'],
    [
      'GET',
      at('acme', `metrics${listing({ 'group.aggregation_paths': 'uuid' })}`),
      undefined,
      400,
      8,
      'RESPONSE_TOO_LARGE',
    ],
    ['PUT', projects, '{}', 501, 12, 'METHOD_NOT_SUPPORTED'],
    ['constructor', projects, '{}', 501, 12, 'METHOD_NOT_SUPPORTED'],
    ['GET', at('acme', 'queries'), undefined, 501, 12, 'METHOD_NOT_SUPPORTED'],
    ['POST', projects, undefined, 400, 3, 'INVALID_BODY'],
    ['POST', projects, '{"meta":', 400, 3, 'INVALID_BODY'],
    ['POST', projects, '[]', 400, 3, 'INVALID_BODY'],
    ['POST', projects, Buffer.from([0x1f, 0x8b]), 400, 3, 'INVALID_BODY'],
    ['PATCH', projects, '{}', 400, 3, 'INVALID_PARAMETER'],
    ['POST', at('acme', 'queries'), '{"spec":{}}', 400, 3, 'INVALID_PARAMETER'],
    ['POST', projects, nested(99), 400, 3, 'LIMIT_EXCEEDED'],
    ['POST', at('acme', 'queries'), nested(40_000), 400, 3, 'LIMIT_EXCEEDED'],
    ['POST', projects, padded(100_001), 413, 8, 'BODY_TOO_LARGE'],
    ['POST', projects, endless(' '), 413, 8, 'BODY_TOO_LARGE'],
    ['POST', '/v1/auth/api-key', padded(20_000), 413, 8, 'BODY_TOO_LARGE'],
    ['POST', '/v1/auth/api-key', '{"key":1}', 400, 3, 'INVALID_BODY'],
  ])('%s %s, case %#', async (method, path, body, status, code, reason) => {
    const response = await admin.send(method, path, { body });
    expect([...reasonOf(response), response.body.code]).toEqual([status, reason, code]);
    expect(response.headers.get('content-type')).toBe('application/json');
  });

  test.each([
    ['STORE_FAILED', new Error('/srv/data is gone')],
    ['STORE_FULL', new TrommelError(Code.RESOURCE_EXHAUSTED, 'STORE_FULL', '/srv/data is full')],
  ])("%s is a 503, whose cause only the server's log gets", async (reason, error) => {
    const storage = memory();
    const own = await startApi({}, { storage });
    const caller = await own.as('acme');
    vi.spyOn(storage, 'commit').mockRejectedValue(error);
    const response = await caller.post(projects, bodyOf({}));
    expect(reasonOf(response)).toEqual([503, reason]);
    expect(response.text).not.toContain('/srv/data');
    expect(own.logged.find(({ event }) => event === 'error').error.message).toContain('/srv/data');
  });

  test('a body at each limit is stored', async () => {
    expect((await admin.post(projects, padded(100_000))).status).toBe(200);
    expect((await admin.post(projects, nested(98))).status).toBe(200);
  });

  test('the details give the place of the fault', async () => {
    const filter = await admin.get(at('acme', `projects${listing({ filter: 'a = 1' })}`));
    expect(filter.body.details[0]).toMatchObject({
      '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
      reason: 'FILTER_SYNTAX',
      metadata: { line: '1', column: '3' },
    });
    const object = await admin.post(projects, { meta: { name: 1 }, spec: {} });
    expect(object.body.details[1]).toMatchObject({
      '@type': 'type.googleapis.com/google.rpc.BadRequest',
      field_violations: [{ field: 'meta.name' }],
    });
  });

  test('no request gives a 5xx but 501', async () => {
    const word = fc.oneof(
      fc.constantFrom(
        '',
        'true',
        '1',
        'uuid',
        'meta.name',
        '__proto__',
        'a exists',
        '*',
        'Finding',
        'acme',
      ),
      fc.string({ unit: 'binary', maxLength: 12 }),
    );
    const members =
      `meta spec name uuid object request update_mask force query query_spec kind list_parameters references
      return_as filter notifications permissions roles clause target_namespaces expiration_time key secret
      tenant_meta namespace context propagate full_name __proto__ toJSON`.split(/\s+/);
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        word,
        fc.jsonValue({ maxDepth: 1 }),
        fc.array(tie('value'), { maxLength: 2 }),
        fc.dictionary(fc.constantFrom(...members), tie('value'), { maxKeys: 5 }),
      ),
    }));
    const spec = fc.dictionary(fc.constantFrom(...members), value);
    const shaped = spec.chain((spec) =>
      fc.constantFrom(
        { meta: { name: 'n' }, spec },
        { object: spec, request: spec },
        queryOf({ kind: 'Project', ...spec }),
        queryOf({ kind: 'Project', references: [{ query_spec: { kind: 'Project', ...spec } }] }),
      ),
    );
    const body = fc.oneof(
      fc.uint8Array(),
      fc.oneof(value, shaped, shaped).map((each) => JSON.stringify(each)),
    );
    const route = fc.constantFrom(
      ...`projects projects/s api-keys authorization-policies identity-providers namespaces system-config
      saved-queries queries queries/explain batch/notifications`
        .split(/\s+/)
        .map((rest) => at('acme', rest)),
      '/v1/tenants',
      '/v1/auth/api-key',
    );
    const path = fc.oneof(
      { weight: 6, arbitrary: route },
      { weight: 1, arbitrary: fc.tuple(route, word).map((parts) => parts.join('/')) },
      {
        weight: 1,
        arbitrary: fc
          .tuple(word, word)
          .map(([namespace, uuid]) => at(namespace, `saved-queries/${uuid}/evaluate`)),
      },
      { weight: 1, arbitrary: word.map((text) => `/${text}`) },
    );
    const pair = fc.tuple(fc.constantFrom(...LIST_PARAMETERS.keys(), 'get_parameters.mask'), word);
    const query = fc.array(
      pair.map((parts) => parts.join('=')),
      { maxLength: 3 },
    );
    const method = fc.constantFrom('GET', 'POST', 'POST', 'PATCH', 'DELETE');
    const seen = new Set();
    const property = fc.asyncProperty(
      method,
      path,
      query,
      body,
      fc.boolean(),
      async (method, path, query, body, short) => {
        const options = {
          body: method === 'GET' ? undefined : body,
          headers: short ? COMPACT : {},
        };
        const response = await admin.send(method, `${path}?${query.join('&')}`, options);
        seen.add(response.status);
        expect(api.logged.filter(({ event }) => event === 'error')).toEqual([]);
        expect(response.status < 500 || response.status === 501).toBe(true);
        if (response.status !== 200)
          expect(Object.keys(response.body)).toEqual(['code', 'message', 'details']);
      },
    );
    await fc.assert(property, { numRuns: 2500 });
    expect([...seen]).toEqual(expect.arrayContaining([200, 400, 404, 501]));
  });
});
