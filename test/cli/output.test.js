import { parse as parseCsv } from 'csv-parse/sync';
import stringWidth from 'string-width';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { printObject, printResponse, printRows } from '../../src/cli/output/print.js';
import { startProgress } from '../../src/cli/output/progress.js';
import { answer, output, rowsOf, SAMPLE } from './run.js';

const findings = rowsOf(SAMPLE[0]);

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

function capture(stream) {
  const texts = [];
  vi.spyOn(stream, 'write').mockImplementation((text, done) => {
    texts.push(text);
    done?.();
  });
  return texts;
}

async function printed(print, value, outputType, { columns = '', ...options } = {}) {
  vi.stubEnv('COLUMNS', String(columns));
  const [stdout, stderr] = [capture(process.stdout), capture(process.stderr)];
  await print(value, { outputType, ...options });
  return { text: stdout.join(''), notes: stderr.join('') };
}

const textOf = async (...args) => (await printed(...args)).text;

const groupsOf = (...entries) => ({
  group_response: {
    groups: Object.fromEntries(
      entries.map(([key, count, more]) => [
        JSON.stringify(key),
        { aggregation_count: { count }, ...more },
      ]),
    ),
  },
});

describe('rows in batches', () => {
  const odd = { a: 'two\nlines\n\n', no: 'no', time: '2024-01-01', list: [[], {}, null] };

  test.for([[[]], [[[]]], [[[odd]]], [[[{}], [], [odd, odd], [odd]]]])(
    '%j make one list response',
    async ([batches]) => {
      const response = { list: { objects: batches.flat(), response: {} } };
      expect(await textOf(printRows, batches, 'json')).toBe(
        `${JSON.stringify(response, null, 2)}\n`,
      );
      const yaml = await textOf(printRows, batches, 'yaml');
      for (const version of ['1.1', '1.2']) expect(parseYaml(yaml, { version })).toEqual(response);
    },
  );

  test.for(['json', 'jsonl', 'yaml', 'table'])(
    'in %s wait for a slow reader',
    async (outputType) => {
      let [pulled, release] = [0];
      function* batches() {
        while (pulled++ < 5) yield Array(1000).fill({ a: 1 });
      }
      const spy = vi
        .spyOn(process.stdout, 'write')
        .mockImplementation((_, done) => (release = done));
      const printing = printRows(batches(), { outputType });
      await vi.waitUntil(() => release, 20_000);
      await new Promise(setImmediate);
      expect(pulled).toBe(1);
      spy.mockImplementation((_, done) => done());
      release();
      await printing;
      expect(pulled).toBe(6);
    },
  );
});

describe('CSV', () => {
  test('has the columns of the last row too, even past what memory holds', async () => {
    const batches = [...Array(10).fill([{ a: 'é'.repeat(1e6) }]), [{}, { b: { c: [1] } }]];
    const rows = parseCsv(await textOf(printRows, batches, 'csv'));
    expect(rows.map((row) => row.map((cell) => (cell.length > 9 ? cell.length : cell)))).toEqual([
      ['a', 'b.c'],
      ...Array(10).fill([1e6, '']),
      ['', ''],
      ['', '[1]'],
    ]);
  });

  test('has no cell that a spreadsheet would run, whatever separator it expects', async () => {
    const row = {
      '@type': '=1+1',
      b: '+x',
      c: '-x',
      d: '@x',
      e: '\t=x',
      f: 'a;=x',
      g: -5,
      h: ' =x',
    };
    expect(await textOf(printRows, [[row]], 'csv')).toBe(
      `'@type,b,c,d,e,f,g,h\n'=1+1,'+x,'-x,'@x,"'\t=x","a;=x",-5," =x"\n`,
    );
  });

  test('reads back as the same rows', async () => {
    const odd = {
      uuid: '007',
      '@type': "'=x",
      a: { 'b.c': '=1', d: 'x,"y"\n' },
      e: [],
      f: {},
      g: -1.5,
      h: true,
    };
    const rows = [...findings, odd];
    const csv = await output(['list', '-', '-o', 'csv'], { input: JSON.stringify(rows) });
    expect((await answer(['list', '-'], { input: csv })).list.objects).toEqual(rows);
  });
});

describe('groups', () => {
  const key = (value) => [{ key: 'count', value }];
  const more = { aggregation_value: { value: 1.5 }, unique_counts: { u: { count: 2 } } };
  const response = groupsOf([key(null), 1], [key(['a', 'b']), 4, more]);

  test('are flat rows in CSV and JSON Lines', async () => {
    expect(await textOf(printResponse, response, 'csv')).toBe(
      'count,aggregation_count,value,unique_counts.u\n,1,,\n"[""a"",""b""]",4,1.5,2\n',
    );
    expect(await textOf(printResponse, groupsOf(['2024-01-07T00:00:00Z', 3]), 'jsonl')).toBe(
      '{"time":"2024-01-07T00:00:00Z","count":3}\n',
    );
  });

  test('have bars in a table, largest first', async () => {
    const level = (value) => [{ key: 'level', value }];
    expect(
      await textOf(printResponse, groupsOf([level(null), 1], [level('高い'), 4]), 'table', {
        columns: 25,
      }),
    ).toBe(
      [
        'level   count',
        '──────  ─────',
        '高い        4  ██████████',
        '(none)      1  ██▌',
        '',
      ].join('\n'),
    );
  });

  test('of time stay in order', async () => {
    const weeks = groupsOf(['2024-01-07T00:00:00Z', 1], ['2024-01-14T00:00:00Z', 2]);
    expect(await textOf(printResponse, weeks, 'table')).toMatch(
      /2024-01-07 +1 {2}█{20}\n2024-01-14 +2 {2}█{40}\n$/,
    );
  });
});

describe('a table', () => {
  const wide = { uuid: 'u', meta: { name: '漢字👩‍👩‍👧e\u0301'.repeat(30) }, spec: { n: 1234567 } };

  test.for([12, 40, 80, 200])('fits %i columns', async (columns) => {
    for (const fieldMask of [undefined, 'meta,spec']) {
      const text = await textOf(printRows, [[wide, ...findings.slice(0, 20)]], 'table', {
        columns,
        fieldMask,
      });
      const widths = text
        .trimEnd()
        .split('\n')
        .map((line) => stringWidth(line));
      expect(widths).toHaveLength(23);
      expect(Math.max(...widths)).toBeLessThanOrEqual(columns);
    }
  });

  test('says how many columns it left out', async () => {
    const row = { uuid: 'x'.repeat(24), a: 'y'.repeat(24), b: 'z'.repeat(24) };
    expect((await printed(printRows, [[row]], 'table', { columns: 50 })).notes).toMatch(
      /^1 more column:/,
    );
  });

  test('has a column for a masked path that only a late row has', async () => {
    const batches = [Array(1000).fill({ a: 'x' }), [{ a: 'y', late: 'z' }]];
    const text = await textOf(printRows, batches, 'table', { fieldMask: 'late,a' });
    expect(text).toMatch(/^late {2}a\n[^]*\nz {5}y\n$/);
  });

  test('prints no control character of the data', async () => {
    const row = { 'k\x1b[2J': 'a\x1b[31m\n\x07\x9b\u202e', list: ['\r', { x: '\x85' }] };
    const grouped = groupsOf([[{ key: 'k', value: '\x1b[2J' }], 1]);
    for (const [print, value] of [
      [printRows, [[row]]],
      [printObject, row],
      [printResponse, grouped],
    ]) {
      const text = await textOf(print, value, 'table');
      expect(text).toContain('\\u001b[2J');
      expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    }
  });
});

test('progress is silent on quick work, and then seldom in a log', () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  const notes = capture(process.stderr);
  const progress = startProgress();
  for (const seconds of [1, 11, 12, 22]) {
    clock.mockReturnValue(seconds * 1000);
    progress('a.jsonl', seconds / 44);
  }
  expect(notes).toEqual(['25%  a.jsonl\n', '50%  a.jsonl\n']);
});
