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
 * The median milliseconds of `work(input)`, over whole rounds of the inputs, so that no two runs in a
 * row have the same literals. Rounds repeat for `budgetMs`; if there are several, the first third warm
 * up and are not counted. `results` has each input's result in the last round.
 */
export async function measure(inputs, work, budgetMs = 600) {
  const rounds = [];
  const results = [];
  const start = performance.now();
  do {
    const times = [];
    for (const [i, input] of inputs.entries()) {
      const { ms, result } = await timed(() => work(input));
      times.push(ms);
      results[i] = result;
    }
    rounds.push(times);
  } while (performance.now() - start < budgetMs);
  return { ms: median(rounds.slice(Math.ceil((rounds.length - 1) / 3)).flat()), results };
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
