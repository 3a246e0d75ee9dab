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
  const { result, turns } = await withTurns(reads.list('Finding', parameters));
  const { list, summary_response } = result;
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

const EXTRACT = `extract(spec.text, "a.{1000}.{1000}([^ab])")`;
const HIDING = {
  name: 'a',
  source: 'test',
  reach: [{ namespace: 'default', hide: ['spec.secret'] }],
};

/** A call's result, and the turns that other work got meanwhile. */
async function withTurns(call) {
  let [turns, done] = [0, false];
  const result = call.finally(() => (done = true));
  for (; !done; turns++) await new Promise(setImmediate);
  return { result: await result, turns };
}

test.each([
  [{ filter: `${EXTRACT} == c`, select: 'spec.n' }, [{ 'spec.n': 1 }]],
  [{ filter: 'spec.n == 1', select: `${EXTRACT} as x` }, [{ x: 'c' }]],
  [{ sort: { path: `${EXTRACT} desc` }, select: 'spec.n', page_size: 1 }, [{ 'spec.n': 1 }]],
  [{ summary: { measures: `max(${EXTRACT}) as x` } }, [{ x: 'c' }]],
  [{ summary: { measures: `max(${EXTRACT}) as x, count(spec.secret) as n` } }, [{ x: 'c', n: 0 }]],
  [
    { summary: { measures: `${EXTRACT.replace('spec.text', 'max(spec.text)')} as x` } },
    [{ x: 'c' }],
  ],
])('extract in %j gives other work turns within one text', async (parameters, expected) => {
  const engine = await createEngine();
  const rows = [MISS, HIT].map((text, n) => ({ spec: { text, n, secret: 1 } }));
  await engine.load('Finding', rows);
  const search = vi.spyOn(patternOf('a.{1000}.{1000}([^ab])'), 'search');
  const reads = engine.namespace('default', { caller: HIDING });
  const { result, turns } = await withTurns(reads.list('Finding', parameters));
  expect(result.list?.objects ?? result.summary_response.rows).toEqual(expected);
  expect(search).not.toHaveBeenCalled();
  expect(turns).toBeGreaterThan(30);
});

test.each([
  ['delete', (writes, filter) => writes.delete('Finding', 'a', { if: filter })],
  ['deleteMany', (writes, filter) => writes.deleteMany('Finding', { filter })],
])('the condition of %s pauses within one text', async (_, write) => {
  const engine = await createEngine();
  await engine.load('Finding', [{ uuid: 'a', spec: { text: HIT } }]);
  const search = vi.spyOn(patternOf(PATTERN), 'search');
  const writes = engine.namespace('default');
  const { turns } = await withTurns(write(writes, `spec.text matches "${PATTERN}"`));
  expect((await writes.list('Finding')).list.objects).toEqual([]);
  expect(search).not.toHaveBeenCalled();
  expect(turns).toBeGreaterThan(30);
});

test.each([
  ['update', (writes, options) => writes.update('Finding', { uuid: 'a', spec: {} }, options)],
  ['delete', (writes, options) => writes.delete('Finding', 'a', options)],
])('a signal ends the condition of %s, and nothing is written', async (_, write) => {
  const engine = await createEngine();
  await engine.load('Finding', [{ uuid: 'a', spec: { text: HIT } }]);
  const [writes, stop] = [engine.namespace('default'), new AbortController()];
  const writing = write(writes, { if: `spec.text matches "${PATTERN}"`, signal: stop.signal });
  setImmediate(() => stop.abort());
  await expect(writing).rejects.toMatchObject({ reason: 'CANCELLED' });
  expect((await writes.get('Finding', 'a')).spec.text).toBe(HIT);
});
