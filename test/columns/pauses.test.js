// While one query is paused, a write lands and a second query builds the same index, further ahead.
// This is tried at pauses from the start of the first query to its end.
import { setImmediate as turn } from 'node:timers/promises';
import { createEngine } from 'trommel';
import { expect, onTestFinished, test } from 'vitest';

const ROWS = 9000;
const DAY = 86_400_000;
/** The three days are the last of 1969 and the first two of 1970. */
const timeOf = (day, seconds) => new Date((day - 1) * DAY + seconds * 1000).toISOString();
const rowOf = (uuid, time) => ({ uuid, spec: { time } });
const rows = Array.from({ length: ROWS }, (_, i) => rowOf(`u${1e4 + i}`, timeOf(i % 3, i + 1)));
/** Each opens its day, so that together they are first in the order, and first in every bucket. */
const added = [0, 1, 2].map((day) => rowOf(`new${day}`, timeOf(day, 0)));

test.each([
  [
    'buckets',
    { group_by_time: { aggregation_paths: 'spec.time', start_time: '1969-01-01' } },
    ({ group_response }) =>
      Object.values(group_response.groups).map((group) => group.aggregation_count.count),
    [3000, 3000, 3000],
    [3001, 3001, 3001],
  ],
  [
    'a range',
    { filter: `spec.time >= date(${timeOf(0, 4)}) and spec.time < date(1970-01-02)`, count: true },
    ({ count_response }) => count_response.count,
    5999,
    6000,
  ],
  [
    'a sorted page',
    { sort: { path: 'spec.time' }, page_size: 2 },
    ({ list }) => list.objects.map(({ uuid }) => uuid),
    ['u10000', 'u10003'],
    ['new0', 'u10000'],
  ],
])('a paused query for %s sees no later write', async (_, asked, read, before, after) => {
  let [clock, tick] = [0, 0];
  const now = performance.now;
  performance.now = () => (clock += tick);
  onTestFinished(() => void (performance.now = now));

  let pause = 1;
  for (let ended = false; !ended; pause += 1 + (pause >> 2)) {
    const engine = await createEngine();
    const acme = engine.namespace('acme');
    await engine.load('Finding', rows, { namespace: 'acme' });
    await acme.list('Finding', { filter: 'spec.time exists', count: true });

    // Each yield now ends a slice; once the clock stops, work runs to its end.
    tick = 10;
    let answered = false;
    const paused = acme.list('Finding', asked).finally(() => (answered = true));
    for (let i = 0; i < pause; i++) await turn();
    tick = 0;
    ended = answered;
    await engine.load('Finding', added, { namespace: 'acme' });
    expect(read(await acme.list('Finding', asked)), `pause ${pause}`).toEqual(after);
    expect(read(await paused), `pause ${pause}`).toEqual(before);
    await engine.close();
  }
  expect(pause).toBeGreaterThan(10);
});
