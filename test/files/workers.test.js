// Worker threads run the built package.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as any from '../support/arbitraries.js';
import { runs } from '../support/runs.js';
import { folderWith, lines, page, piped } from './samples.js';

const BUILT = new URL('../../dist/files.js', import.meta.url);
const COMMON_JS = new URL('../../dist/files.cjs', import.meta.url);
const { openFiles } = await import(BUILT.href);

const onWarning = (message) => expect(message).not.toMatch(/worker/);
const numbered = Array.from({ length: 2000 }, (_, n) => ({ uuid: `u${n}`, n, odd: n % 2 }));

test('workers change no answer', async () => {
  const property = fc.asyncProperty(any.data, any.querySpec, async (data, spec) => {
    const answer = async (workers) => {
      const inputs = Object.entries(data).map(([kind, rows]) =>
        piped(lines(rows), `${kind}.jsonl`, [300]),
      );
      // Under strict, unsorted pages go through the workers too.
      const options = { workers, strict: workers === 2, now: () => new Date(any.NOW), onWarning };
      const files = await openFiles(inputs, options);
      return JSON.stringify(
        await files.query(spec).catch((error) => error.reason ?? Promise.reject(error)),
      );
    };
    const alone = await answer(0);
    expect([await answer(1), await answer(2)]).toEqual([alone, alone]);
  });
  await fc.assert(property, runs(12));
});

test('the first broken row is named, whichever thread meets it', async () => {
  const text = lines(numbered).replace(/"n":(\d*30),/g, '"n":$1x,');
  const open = (options) =>
    openFiles(piped(text, 'data', [2000]), { workers: 2, onWarning, ...options });
  await expect((await open()).list({ count: true })).rejects.toThrow(/^data:31: /);
  const files = await open({ skipInvalid: true });
  expect([await files.list({ count: true }), files.skipped]).toEqual([
    { count_response: { count: 1980 } },
    20,
  ]);
});

test('a limit that a worker meets is refused as usual', async () => {
  const files = await openFiles(piped(lines(numbered)), {
    workers: 1,
    limits: { groups: 10 },
    onWarning,
  });
  await expect(files.list({ group: { aggregation_paths: 'n' } })).rejects.toMatchObject({
    name: 'TrommelError',
    reason: 'RESPONSE_TOO_LARGE',
  });
});

test.runIf(existsSync(COMMON_JS))('the CommonJS build finds its worker', async () => {
  const built = createRequire(import.meta.url)('../../dist/files.cjs');
  const files = await built.openFiles(piped(lines(numbered)), { workers: 1, onWarning });
  expect(await files.list({ count: true })).toEqual({ count_response: { count: 2000 } });
});

test('one response of several times the heap gives its top page and its groups', () => {
  const rows = JSON.stringify(numbered.map((row) => ({ ...row, text: 'x'.repeat(1000) }))).slice(
    1,
    -1,
  );
  const text = JSON.stringify(page([0])).replace('0', Array(50).fill(rows).join(','));
  const script = `
    const { openFiles } = await import(${JSON.stringify(BUILT.href)});
    const files = await openFiles(process.argv[1]);
    const { list } = await files.list({ sort: { path: 'n desc' }, page_size: 2 });
    const { groups } = (await files.list({ group: { aggregation_paths: 'odd' } })).group_response;
    let streamed = 0;
    for await (const row of files.iterate()) streamed += row.odd;
    console.log(list.objects.map(({ n }) => n), Object.values(groups)[1].aggregation_count, streamed);`;
  const file = join(folderWith({ 'large.json': text }), 'large.json');
  const flags = ['--max-old-space-size=32', '--input-type=module', '-e', script, file];
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8' })).toBe(
    '[ 1999, 1999 ] { count: 50000 } 50000\n',
  );
});

test('an example that a worker finds is not lost', async () => {
  const rows = [...numbered, { n: '$5' }];
  const files = await openFiles(piped(lines(rows), 'rows', [4096]), { workers: 2, onWarning });
  const hints = [];
  await files.list({ summary: { measures: 'sum(n)' } }, { onHint: (hint) => hints.push(hint) });
  await files.close();
  expect(hints.map(({ suggestion }) => suggestion)).toEqual(['number(n)']);
});
