// MongoDB has the same checks in its own folder.
import fc from 'fast-check';
import { openFiles } from 'trommel/files';
import { memory } from 'trommel/memory';
import { expect, onTestFinished, test } from 'vitest';
import { piped } from '../files/samples.js';
import { DISK_STORES, freshPath } from '../stores/support.js';
import * as any from '../support/arbitraries.js';
import { expectNaiveAnswer } from '../support/expect-naive.js';
import { byCodePoint } from '../support/naive-values.js';
import { naiveQuery } from '../support/naive.js';
import { runs } from '../support/runs.js';
import { engineWith } from '../support/small-engine.js';
import { checkCursorWalks } from '../support/walk.js';

const inStore = (storage) => async (data) =>
  (await engineWith(data, { storage: storage() })).everywhere();

/** Files keep their own order, so the rows are written in that of a store. */
async function inFiles(data) {
  const inputs = Object.entries(data).map(([kind, rows]) => {
    const ordered = rows.toSorted((a, b) => byCodePoint(a.uuid, b.uuid));
    return piped(ordered.map((row) => `${JSON.stringify(row)}\n`).join(''), `${kind}.jsonl`);
  });
  const files = await openFiles(inputs, { now: () => new Date(any.NOW) });
  onTestFinished(() => files.close());
  return files;
}

test.each([
  ['memory', inStore(memory), 12],
  ['files', inFiles, 8],
  ...DISK_STORES.map(([name, store]) => [
    name,
    inStore(() => store(freshPath(), { flush: false })),
    3,
  ]),
])('walking by page_cursor yields each row once: %s', (_, open, count) =>
  checkCursorWalks(open, count),
);

test.each([
  ['memory', inStore(memory)],
  ['files', inFiles],
])('random analyses are answered as by the naive evaluation: %s', (_, open) => {
  // In a file's own order, a page_id must name a row that is there.
  const usable = any.analysisSpec.filter((one) => !JSON.stringify(one).includes('page_id'));
  const specs = fc.array(usable, { minLength: 15, maxLength: 15 });
  const property = fc.asyncProperty(any.data, specs, async (data, all) => {
    const reads = await open(data);
    for (const spec of all)
      await expectNaiveAnswer(reads.query(spec), spec, { data, now: any.NOW });
  });
  return fc.assert(property, { ...runs(10), endOnFailure: true });
});

test('random analyses are mostly answered with something', () => {
  const worlds = fc.sample(any.data, 10).map((data) => ({ data, now: any.NOW }));
  const share = (arbitrary, list_parameters, pattern) => {
    const answers = fc.sample(arbitrary, 100).map((text, i) => {
      const spec = { kind: 'Finding', list_parameters: list_parameters(text) };
      return JSON.stringify(naiveQuery(spec, worlds[i % worlds.length]));
    });
    return answers.filter((answer) => pattern.test(answer)).length / answers.length;
  };
  const selecting = (text) => ({ select: `${text} as x` });
  expect(share(any.expression, selecting, /"x":(?!null)/)).toBeGreaterThan(0.6);
  for (const form of [(text) => text, (text) => `not (${text})`]) {
    const filtering = (text) => ({ filter: form(text) });
    expect(share(any.analysisCondition, filtering, /"uuid"/)).toBeGreaterThan(0.4);
  }
  expect(
    share(any.summary, (summary) => ({ summary }), /"(m0|count)":(?!null|0\b|\[\])/),
  ).toBeGreaterThan(0.5);
});
