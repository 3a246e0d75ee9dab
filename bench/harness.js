// Timing, agreement and printing, for every suite.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

export function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geomean(numbers) {
  return Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);
}

/**
 * Collects garbage, and waits up to five seconds for the process to fall idle: the collector goes on
 * sweeping in the background, on a large heap for longer than a measurement lasts.
 */
export async function settle() {
  globalThis.gc();
  for (let i = 0; i < 50; i++) {
    const before = process.cpuUsage();
    await sleep(100);
    const { user, system } = process.cpuUsage(before);
    if (user + system < 10_000) return;
  }
}

/** One call's milliseconds and result. */
export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

/**
 * The one way to time repeated work. In a round, the sides take turns on each input, so that a busy
 * moment slows all alike. Rounds repeat for `budgetMs`; if there are several, the first third warm up and
 * are not counted. For each side it gives the median `ms`, and each input's result in the last round.
 */
export async function race(inputs, sides, budgetMs = 600) {
  const records = sides.map(() => ({ rounds: [], results: [] }));
  const start = performance.now();
  let turn = 0;
  do {
    for (const { rounds } of records) rounds.push([]);
    for (const [i, input] of inputs.entries()) {
      // A different side goes first each time.
      for (let step = 0, first = turn++; step < sides.length; step++) {
        const side = (first + step) % sides.length;
        const { ms, result } = await timed(() => sides[side](input));
        records[side].rounds.at(-1).push(ms);
        records[side].results[i] = result;
      }
    }
  } while (performance.now() - start < budgetMs);
  return records.map(({ rounds, results }) => ({
    ms: median(rounds.slice(Math.ceil((rounds.length - 1) / 3)).flat()),
    results,
  }));
}

/** A race of one side. */
export const measure = async (inputs, work, budgetMs) => (await race(inputs, [work], budgetMs))[0];

/** A race of named sides, each `{ run, answer }`, whose answers must agree. Gives each one's time. */
export async function contest(what, sides, inputs, budgetMs) {
  progress(what);
  const named = Object.entries(sides);
  const records = await race(
    inputs,
    named.map(([, { run }]) => run),
    budgetMs,
  );
  const answers = named.map(([, { answer = (result) => result }], i) =>
    records[i].results.map((result) => answer(result)),
  );
  named.forEach(([name], i) => agree(`${name}, on "${what}",`, answers[i], answers[0]));
  return Object.fromEntries(named.map(([name], i) => [name, records[i].ms]));
}

/** Ends the benchmark if two sides give different answers. */
export function agree(what, actual, expected) {
  if (isDeepStrictEqual(actual, expected)) return;
  const show = (value) => JSON.stringify(value)?.slice(0, 400);
  throw new Error(`${what} disagrees:\n  ${show(actual)}\n  ${show(expected)}`);
}

/** Three significant digits. */
export function figure(number) {
  return number.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export const times = (ratio) => `${figure(ratio)}×`;

/** Prints a Markdown table. A number is rounded, and a missing cell left blank. */
export function table(title, head, rows) {
  const text = (cell) => (typeof cell === 'number' ? figure(cell) : (cell ?? ''));
  const lines = [head, ...rows].map((row) => head.map((_, i) => text(row[i])));
  const widths = head.map((_, i) => Math.max(3, ...lines.map((line) => line[i].length)));
  const pad = (cell, i) => (i === 0 ? cell.padEnd(widths[i]) : cell.padStart(widths[i]));
  lines.splice(
    1,
    0,
    widths.map((width, i) => '-'.repeat(width - 1) + (i === 0 ? '-' : ':')),
  );
  console.log(`\n${title}\n`);
  for (const line of lines) console.log(`| ${line.map(pad).join(' | ')} |`);
}

/** Prints some contests by name. Gives how many times faster each one's first side is than its best other. */
export function againstBest(title, contests) {
  const lists = Object.values(contests).map(Object.values);
  const speedups = lists.map(([ours, ...peers]) => Math.min(...peers) / ours);
  const head = ['Query', ...Object.keys(Object.values(contests)[0]), 'Against the best'];
  table(
    title,
    head,
    Object.keys(contests).map((name, i) => [name, ...lists[i], times(speedups[i])]),
  );
  return speedups;
}

/** Prints measured values beside their targets: `{ name, value, atLeast | atMost, unit = '×' }`. */
export function targets(list) {
  const rows = list.map(({ name, value, atLeast, atMost, unit = '×' }) => [
    name,
    figure(value) + unit,
    (atLeast === undefined ? `≤ ${figure(atMost)}` : `≥ ${figure(atLeast)}`) + unit,
    (atLeast === undefined ? value <= atMost : value >= atLeast) ? 'met' : 'MISSED',
  ]);
  table('Targets', ['', 'Measured', 'Target', ''], rows);
}

/** Says what is running, on standard error. */
export function progress(text) {
  console.error(`  … ${text}`);
}
