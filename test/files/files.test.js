import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CASES, CASES_NOW, withoutTypes } from '../support/cases.js';
import { collect, folderWith, lines, page, piped, pretty, read } from './samples.js';

const uuids = (rows) => rows.map(({ uuid }) => uuid).join(' ');
const rowsOf = (text, more) => text.split(' ').map((uuid) => ({ uuid, ...more }));
const typed = (plural) => ({ '@type': `type.googleapis.com/x.v1.List${plural}Response` });
const CHILDREN = { kind: 'Project', references: [{ query_spec: { kind: 'Finding' } }] };

test.each([Date.now, () => new Date(NaN)])('a clock that gives no time is refused', async (now) => {
  const files = await openFiles(piped('{}'), { now });
  await expect(files.query({ kind: 'Finding' })).rejects.toMatchObject({
    reason: 'INVALID_OPTION',
    field: 'now',
  });
});

test.each(CASES.filter(({ response }) => response && !response.list))('$name', async (given) => {
  const inputs = Object.entries(given.data).map(([kind, rows]) =>
    piped(lines(rows), `${kind}.json`),
  );
  const files = await openFiles(inputs, {
    namespace: given.namespace,
    now: () => new Date(CASES_NOW),
  });
  expect(withoutTypes(await files.query(given.spec))).toEqual(given.response);
});

describe('kinds', () => {
  test.each([
    ['findings.json', pretty(page([{ meta: { kind: 'Policy' } }], typed('Projects'))), 'Policy'],
    ['findings.json', pretty(page([{}], typed('Projects'))), 'Project'],
    ['findings.json', pretty({ ...page([{}]), ...typed('SBOMImports') }), 'ImportedSBOM'],
    ['x.json', pretty(page([{}], typed('Widgets'))), 'Widget'],
    [
      'x.json',
      pretty({ spec: { query_spec: { kind: 'Policy' }, query_response: page([{}]) } }),
      'Policy',
    ],
    ['finding.jsonl.gz', '{}', 'Finding'],
    ['out/package-versions.json', '{}', 'PackageVersion'],
    ['Policies_page_12.json', '{}', 'Policy'],
    ['export.json', '{}', 'Metric'],
  ])('%s with %j holds a %s', async (name, text, kind) => {
    const files = await openFiles(piped(text, name), { kind: 'metrics' });
    expect(await collect(files.rows())).toMatchObject([{ file: name, kind }]);
  });

  test.each([
    [undefined, 'f p w x'],
    ['finding', 'f x'],
    ['Widget', 'w x'],
  ])('a list of %s has %s', async (kind, expected) => {
    const kinds = { f: 'Finding', p: 'Project', w: 'Widget', x: undefined };
    const rows = Object.entries(kinds).map(([uuid, name]) => ({ uuid, meta: { kind: name } }));
    expect(uuids((await read(lines(rows), { kind })).rows)).toBe(expected);
  });

  test('a list without one sorts by the rules of its rows', async () => {
    const rows = ['LOW', 'MEDIUM', 'HIGH'].map((uuid) => ({
      uuid,
      spec: { level: `FINDING_LEVEL_${uuid}` },
    }));
    const parameters = { sort: { path: 'spec.level' } };
    expect(uuids((await read(lines(rows), { name: 'findings', parameters })).rows)).toBe(
      'HIGH MEDIUM LOW',
    );
    expect(uuids((await read(lines(rows), { parameters })).rows)).toBe('HIGH LOW MEDIUM');
  });

  test('a mistyped one gets a warning in a list, and is refused in a query', async () => {
    expect((await read('{}', { kind: 'Findng' })).warnings).toEqual([
      expect.stringContaining('"Finding"'),
    ]);
    const files = await openFiles(piped('{}'));
    await expect(files.query({ kind: 'Findng' })).rejects.toMatchObject({ reason: 'UNKNOWN_KIND' });
  });

  test.each([
    [undefined, 'p q'],
    ['Project', 'p q'],
    ['PackageVersion', 'v'],
    ['Finding', 'f g h'],
  ])('a Query response has as %s the rows %s', async (kind, expected) => {
    const refer = (uuid, references) => ({ uuid, meta: { references } });
    const version = refer('v', { Finding: page(rowsOf('h')) });
    const roots = [
      refer('p', { Worst: page(rowsOf('f g'), typed('Findings')), All: { count_response: {} } }),
      refer('q', { PackageVersion: page([version]) }),
    ];
    const text = pretty({ spec: { query_response: page(roots, typed('Projects')) } });
    const parameters = { filter: 'uuid exists', mask: 'uuid' };
    expect(uuids((await read(text, { kind, parameters })).rows)).toBe(expected);
  });

  test('says so when the files hold only other kinds', async () => {
    const { warnings } = await read('{}', { name: 'projects.json', kind: 'Finding' });
    expect(warnings).toEqual([expect.stringMatching(/no row of the kind Finding, .*"Project"/)]);
  });

  test('a query over two says that it leaves out rows of neither', async () => {
    const onWarning = vi.fn();
    const files = await openFiles(piped('{"uuid":"p"}'), { onWarning });
    expect((await files.query({ kind: 'Project' })).list.objects).toHaveLength(1);
    expect((await files.query(CHILDREN)).list.objects).toEqual([]);
    expect(onWarning.mock.calls).toEqual([[expect.stringContaining('without a kind')]]);
  });
});

describe('order and pages', () => {
  const rows = [...'dbeba'].map((uuid, n) => ({ uuid, n, odd: n % 2 }));
  const list = async (parameters, options) =>
    (await openFiles(piped(lines(rows)), options)).list(parameters);

  test.each([
    [{}, '0 1 2 3 4', {}],
    [{ sort: { path: 'odd desc' } }, '1 3 4 0 2', {}],
    [{ page_size: 2, page_token: 1 }, '1 2', { next_page_id: 'e', next_page_token: 3 }],
    [{ page_size: 1, page_id: 'e' }, '3', { next_page_id: 'b', next_page_token: 4 }],
    [{ page_id: 'e', filter: 'odd == 1' }, '3', {}],
    [
      { page_id: 'a', sort: { path: 'odd' }, page_size: 1 },
      '0',
      { next_page_id: 'd', next_page_token: 2 },
    ],
  ])('%j gives the rows %s', async (parameters, expected, response) => {
    for (const strict of [false, true]) {
      const { objects, ...rest } = (await list(parameters, { strict })).list;
      expect([objects.map(({ n }) => n).join(' '), rest]).toEqual([expected, { response }]);
    }
  });

  test.each(['b', 'z'])('page_id %s has no one place', async (page_id) => {
    await expect(list({ page_id })).rejects.toMatchObject({ code: 9, field: 'page_id' });
  });

  test('every match is listed, past the usual page', async () => {
    const files = await openFiles(piped('{}\n'.repeat(700)));
    expect((await files.list()).list.objects).toHaveLength(700);
  });
});

describe('paths', () => {
  test('a folder gives its data files in natural order', async () => {
    const folder = folderWith({
      'page-10.json': '{"uuid":"b"}',
      'page-2.yaml': 'uuid: a',
      'sub/x.csv': 'uuid\nc',
      'notes.txt': 'no',
      '.cache/y.json': '{"uuid":"no"}',
    });
    const onProgress = vi.fn();
    expect(uuids(await collect((await openFiles(folder, { onProgress })).iterate()))).toBe('a b c');
    expect(onProgress).toHaveBeenLastCalledWith({
      file: join(folder, 'sub/x.csv'),
      bytes: 25,
      totalBytes: 25,
    });
  });

  test.each([
    [(folder) => join(folder, 'missing.json'), {}, 'FILE_NOT_FOUND'],
    [(folder) => folder, {}, 'INVALID_FILE'],
    [() => ['-', '-'], {}, 'INVALID_OPTION'],
    [() => [7], {}, 'INVALID_OPTION'],
    [() => [], { skipInvaild: true }, 'INVALID_OPTION'],
    [() => [], { format: 'xml' }, 'INVALID_OPTION'],
    [() => [], { namespace: 'a..b' }, 'INVALID_NAMESPACE'],
    [() => [], { rowPath: 'a b' }, 'INVALID_PATH'],
  ])('%#: is refused on opening', async (paths, options, reason) => {
    await expect(openFiles(paths(folderWith({})), options)).rejects.toMatchObject({ reason });
  });
});

describe('a pipe', () => {
  const filler = { meta: { kind: 'Finding', parent_uuid: 'p' }, text: 'x'.repeat(10_000) };
  const large = () =>
    piped(
      lines([...Array(1000).fill(filler), { uuid: 'p', meta: { kind: 'Project' } }]),
      'pipe',
      [65_536],
    );
  const spec = {
    kind: 'Project',
    references: [{ query_spec: { kind: 'Finding', list_parameters: { count: true } } }],
  };

  function useTemporaryFolder(folder) {
    for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, folder);
    onTestFinished(() => vi.unstubAllEnvs());
  }

  test('can be read again and again, and leaves no file', async () => {
    const folder = folderWith({});
    useTemporaryFolder(folder);
    const files = await openFiles(large());
    await files.list({ page_size: 1 });
    const [project] = (await files.query(spec)).list.objects;
    expect(project.meta.references.Finding.count_response.count).toBe(1000);
    expect(JSON.stringify(await files.explain({ filter: 'txet exists' }))).toContain('text');
    await files.close();
    expect(readdirSync(folder)).toEqual([]);
  });

  test.each([true, false])('with no copy (spool %s) can be read once', async (spool) => {
    useTemporaryFolder(join(folderWith({}), 'missing'));
    const files = await openFiles(large(), { spool });
    expect((await files.list({ count: true })).count_response.count).toBe(1001);
    await expect(files.list({ count: true })).rejects.toThrow(/pipe must be read again/);
  });

  test('gives rows before it ends, and its silence can time out', async () => {
    const bytes = new PassThrough();
    bytes.write(lines(rowsOf('a b')));
    const files = await openFiles({ name: 'slow', bytes });
    expect(uuids((await files.list({ page_size: 1 })).list.objects)).toBe('a');
    const signal = AbortSignal.timeout(20);
    await expect(files.list({}, { signal })).rejects.toMatchObject({ reason: 'TIMEOUT' });
    await files.close();
    expect(bytes.destroyed).toBe(true);
  });
});

describe('load', () => {
  async function load(text, options) {
    const engine = await createEngine();
    onTestFinished(() => engine.close());
    return { engine, loading: (await openFiles(piped(text))).load(engine, options) };
  }
  const row = (kind, uuid) => ({ uuid, meta: { kind } });

  test('stores rows of mixed kinds, and counts those it leaves out', async () => {
    const rows = [
      row('Finding', 'a'),
      row('APIKey', 'k'),
      row('Project', 'p'),
      row('Finding', 'b'),
    ];
    const { engine, loading } = await load(lines(rows), { namespace: 'acme', except: ['APIKey'] });
    expect(await loading).toEqual({ loaded: { Finding: 2, Project: 1 }, leftOut: { APIKey: 1 } });
    expect(uuids((await engine.namespace('acme').list('Finding')).list.objects)).toBe('a b');
  });

  test.each([
    ['{"uuid":"x"}', /^data: The rows do not say what kind/],
    ['{"uuid":', /^data:2: .* Rows stored from these files: 0/],
    [JSON.stringify(row('Widget', 'w')), /^data: There is no kind "Widget"/],
    [JSON.stringify({ ...row('Finding', 'b'), tenant_meta: 1 }), /^data: Row 2: tenant_meta/],
  ])('fails at %s', async (last, message) => {
    await expect((await load(lines([row('Finding', 'a')]) + last)).loading).rejects.toThrow(
      message,
    );
  });
});

test.each([{ show_aggregation_uuids: true, limit: 1 }, { unique_count_paths: 'uuid' }])(
  'groups by element do not gather without bound for %j',
  async (more) => {
    const rows = Array.from({ length: 50 }, (_, n) => ({ uuid: `u${n}`, t: [...'0123456789'] }));
    const files = await openFiles(piped(lines(rows)), { limits: { responseItems: 100 } });
    const grouped = (aggregation_paths) =>
      files.list({ group: { aggregation_paths, unwind: true, ...more } });
    await expect(grouped('t')).resolves.toHaveProperty('group_response');
    await expect(grouped('t,t')).rejects.toMatchObject({ reason: 'RESPONSE_TOO_LARGE' });
    await files.close();
  },
);
