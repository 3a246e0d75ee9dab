// The check that keeps releases working, tried on small changes to the first release's report.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { breaksOf } from '../../scripts/api-breaks.js';

const released = readFileSync(new URL('../../api/0.1.0.txt', import.meta.url), 'utf8');

function breaksAfter(...edits) {
  const edit = (report, [from, to]) => {
    const edited = report.replace(from, to);
    expect(edited !== report, `${from} is in the report`).toBe(true);
    return edited;
  };
  return breaksOf(released, edits.reduce(edit, released));
}

const adding = (name, member) => [new RegExp(`^interface ${name}\\b.*{$`, 'm'), `$&\n${member};`];

test("the release's report is as it was released", () => {
  expect(createHash('sha256').update(released).digest('hex')).toMatch(/^59c8d791cca8e85d/);
});

test('additions, wider inputs and new internal names pass', () => {
  const breaks = breaksAfter(
    adding('ListParameters', 'having?: Optional<string>'),
    adding('Store', 'vacuum?(): void'),
    adding('Engine', 'compact(): Promise<void>'),
    adding('Limits', 'readonly measures: number'),
    adding('Plan', 'readonly having: Filter | undefined'),
    adding('Stats', 'scans: number'),
    ['filter?: Optional<string>', 'filter?: Optional<string | readonly string[]>'],
    [
      'type Filter = ',
      "$&{ readonly kind: 'any'; readonly path: Path; readonly where: Filter } | ",
    ],
    ['type HintReason = ', "$&'TOO_WIDE' | "],
    ['"yaml",', '"yaml", "parquet",'],
    ['"avg"', '"avg", "median"'],
    ['printFilter(filter: Filter', 'printFilter(filter: Filter | string, indent?: number'],
    ['options: KeyOptions', 'options?: KeyOptions'],
    [/\bAllowance\b/g, 'Budget'],
    ['  --count\n', '  -c, --count\n  --having <filter>\n'],
    ['--api <url>', '--api <address>'],
    ['<source> <target>', '<source> [target]'],
    ['/healthz GET', '/healthz GET HEAD\n/readyz GET'],
  );
  expect(breaks).toEqual([]);
});

const BREAKS = [
  ['parseFilter of trommel is gone', '\nparseFilter\n', '\n'],
  ['Violation of trommel is gone', '\nViolation\n', '\n'],
  ['memory of trommel/memory is gone', '## Exports of trommel/memory', '## Other'],
  ['ListParameters.page_id is gone', 'page_id?: Optional<string>;', ''],
  ['Stats.compactions is gone', 'compactions: number;', ''],
  ['Allowance.checkHeld is gone', 'checkHeld(excess: number): void;', ''],
  ['TimeGrouping.cumulative is gone', 'readonly cumulative: boolean;', ''],
  [
    'Answer.count is now required',
    'readonly count?: number;',
    'readonly count: number | undefined;',
  ],
  ['KeyOptions.days is now required', 'readonly days?:', 'readonly days:'],
  ['Store.vacuum is now required', ...adding('Store', 'vacuum(): void')],
  ['ListParameters.having is now required', ...adding('ListParameters', 'having: string')],
  ['findings() needs more arguments', 'count: number, seed?:', 'count: number, seed:'],
  ['projects(seed) is gone', 'projects(seed?: number)', 'projects()'],
  ['sqlite(path) no longer allows URL', 'path: URL | string', 'path: string'],
  ['compileFilter(filter) no longer allows string', 'filter: Filter | string', 'filter: Filter'],
  ['no longer allows "csv"', /,\s+"csv"/, ''],
  ['no longer allows "NO_MATCH"', "'NO_MATCH' | ", ''],
  ['createMany(bodies) is now Array', 'bodies: readonly object[]', 'bodies: object[]'],
  ['Explanation.matched may now be undefined', /^ {4}matched: number/m, 'matched?: number'],
  ['printFilter() no longer allows string', '(filter: Filter): string', '(filter: Filter): number'],
  ['trommel api list --count is gone', '  --count\n', ''],
  ['trommel api create -d <value> is gone', '-d, --data', '--data'],
  ['trommel api delete --force is gone', '--force\n', '--force <why>\n'],
  ['trommel list is gone', 'list [options] [files...]', 'list [options] <files...>'],
  ['GET /healthz is gone', '/healthz GET\n', ''],
  ['PATCH /v1/tenants is gone', '/v1/tenants GET PATCH', '/v1/tenants GET'],
];

// One comparison for them all, since each takes about a second.
let found;
test.each(BREAKS)('finds that %s', (expected) => {
  found ??= breaksAfter(...BREAKS.map(([, ...edit]) => edit)).join('\n');
  expect(found).toContain(expected);
});
