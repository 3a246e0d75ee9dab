// Searches that would hold the thread. The clock is made to run fast, so that every yield is a turn.
import { createEngine } from 'trommel';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { pausable } from '../../src/filter/pausable.js';
import { compileRegex, patternOf } from '../../src/filter/regex.js';

const PATTERN = 'a.{1000}.{1000}[^ab]';
const MISS = 'ab'.repeat(1600);
const HIT = `${MISS}ac`;

beforeEach(() => {
  const { now } = performance;
  let clock = 0;
  performance.now = () => (clock += 10);
  onTestFinished(() => void (performance.now = now));
});

async function findings(...texts) {
  const engine = await createEngine();
  const rows = texts.map((text) => ({ spec: { text, items: [{ text }] } }));
  await engine.load('Finding', rows);
  return engine.everywhere();
}

test.each([
  [{ filter: `spec.text matches "${PATTERN}"` }],
  [{ filter: `lower(spec.text) matches "${PATTERN}"` }],
  [{ filter: `spec.items any (text matches "${PATTERN}")` }],
  [{ summary: { by: 'spec.text as text', having: `text matches "${PATTERN}"` } }],
])('%j gives other work turns within one text', async (parameters) => {
  const reads = await findings(MISS, HIT);
  const search = vi.spyOn(patternOf(PATTERN), 'search');
  let [turns, done] = [0, false];
  const answer = reads.list('Finding', parameters).finally(() => (done = true));
  for (; !done; turns++) await new Promise(setImmediate);
  const { list, summary_response } = await answer;
  const texts = list?.objects.map(({ spec }) => spec) ?? summary_response.rows;
  expect(texts.map(({ text }) => text.length)).toEqual([HIT.length]);
  expect(search).not.toHaveBeenCalled();
  expect(turns).toBeGreaterThan(60);
});

test('an abort ends a search part way', async () => {
  const reads = await findings('ab'.repeat(2_000_000));
  const signal = AbortSignal.timeout(20);
  const listing = reads.list('Finding', { filter: `spec.text matches "${PATTERN}"` }, { signal });
  await expect(listing).rejects.toMatchObject({ reason: 'TIMEOUT' });
});

test('many short searches in one row pause too', () => {
  const { test: finds } = compileRegex('a.{1000}[^ab]');
  const texts = Array.from({ length: 200 }, (_, i) => 'b'.repeat(100 + i));
  const work = pausable(() => [...texts, 'a'.repeat(1001) + 'c'].findIndex(finds));
  let [pauses, step] = [0, work.next()];
  for (; !step.done; step = work.next()) pauses++;
  expect(step.value).toBe(200);
  expect(pauses).toBeGreaterThan(20);
});

test('extract refuses a search that is really long, and not one that only could be', () => {
  const pattern = patternOf(`(${PATTERN})|z`);
  expect(pattern.extract(`${'b'.repeat(50_000)}z`)).toBe('z');
  expect(() => pattern.extract('a'.repeat(50_000))).toThrow('simpler pattern');
});
