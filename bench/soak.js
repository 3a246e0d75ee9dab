// Ten minutes of mixed load on each disk store: do memory, the files and the slowest gets level off?
import { fork } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median, progress, table, targets } from './harness.js';
import { clients, messageOf } from './soak-clients.js';
import { scratchFolder } from './workload.js';

const MiB = 2 ** 20;
const PERIODS = 10;

const sizeOf = (file) => (statSync(file, { throwIfNoEntry: false })?.size ?? 0) / MiB;

function p99(periods) {
  const sorted = periods.flatMap(({ getMs }) => getMs).sort((a, b) => a - b);
  return sorted[Math.ceil(sorted.length * 0.99) - 1];
}

/** Runs the clients against a server that has started, and gives what each period measured. */
async function watch(server, { type, path, rows, seconds }) {
  const { url, key } = await messageOf(server, 'The server');
  const signIn = { method: 'POST', body: JSON.stringify(key) };
  const { token } = await (await fetch(`${url}/v1/auth/api-key`, signIn)).json();
  const usage = () => (server.send('usage'), messageOf(server, 'The server'));

  const stop = new AbortController();
  const { signal } = stop;
  setMaxListeners(0, signal);
  const pause = (ms) => sleep(ms, undefined, { signal }).catch(() => {});
  const tally = { getMs: [], updates: 0, created: 0, queries: 0, slow: 0, killed: 0, refused: 0 };
  const periods = [];

  async function repeat(client) {
    while (!signal.aborted) await pause(await client());
  }

  async function sample() {
    let { cpuMs: before } = await usage();
    while (periods.length < PERIODS && !signal.aborted) {
      const start = performance.now();
      let log = 0;
      while (performance.now() - start < (seconds * 1000) / PERIODS && !signal.aborted) {
        await pause(100);
        log = Math.max(log, sizeOf(`${path}-wal`));
      }
      const { live, cpuMs } = await usage();
      const file = sizeOf(type === 'lmdb' ? join(path, 'data.mdb') : path);
      const cores = (cpuMs - before) / (performance.now() - start);
      const turnovers = tally.updates / rows;
      periods.push({ turnovers, live: live / MiB, file, log, cores, getMs: tally.getMs.splice(0) });
      before = cpuMs;
    }
  }

  const running = clients({ type, path, rows, url, token, pause, tally }).map(repeat);
  // The last period or the first failure ends them all.
  const all = [...running, sample()].map((each) => each.finally(() => stop.abort()));
  await Promise.all(all).finally(() => Promise.allSettled(all));
  return { periods, tally };
}

async function soak(run) {
  const server = fork(
    new URL('./soak-server.js', import.meta.url),
    [run.type, run.path, String(run.rows)],
    { execArgv: ['--expose-gc', '--max-old-space-size=512'] },
  );
  const exited = once(server, 'exit');
  // A server that hangs must not hang the suite.
  const deadline = setTimeout(() => server.kill('SIGKILL'), (run.seconds + 180) * 1000);
  try {
    return await watch(server, run);
  } finally {
    clearTimeout(deadline);
    server.kill('SIGKILL');
    await exited;
  }
}

function report({ type, rows, seconds }, { periods, tally }) {
  table(
    `${type}, ${rows} findings: ${tally.updates} updates, ${tally.created} creates and deletes, ` +
      `${tally.queries} queries, ${tally.slow} slow clients, ` +
      `${tally.killed} killed readers, ${tally.refused} refusals with Retry-After`,
    [
      'Seconds',
      'Turnovers',
      'Live MiB',
      'File MiB',
      'Log MiB',
      'Gets',
      'Get p99 ms',
      "Server's cores",
    ],
    periods.map((period, at) => [
      ((at + 1) * seconds) / PERIODS,
      period.turnovers,
      period.live,
      period.file,
      type === 'sqlite' ? period.log : undefined,
      String(period.getMs.length),
      p99([period]),
      period.cores,
    ]),
  );
  const growth = (name, measure, atMost) => ({
    name: `${type}: ${name}, the last three periods to the three before`,
    value: measure(periods.slice(-3)) / measure(periods.slice(-6, -3)),
    atMost,
  });
  const largestLog = Math.max(...periods.map(({ log }) => log));
  // Memory takes a turnover or two to reach its level.
  const { turnovers } = periods.at(-4);
  return [
    { name: `${type}: turnovers before the last three periods`, value: turnovers, atLeast: 3 },
    growth('live memory', (some) => median(some.map(({ live }) => live)), 1.1),
    growth('file size', (some) => some.at(-1).file, 1.1),
    growth('get p99', p99, 1.5),
    ...(type === 'sqlite'
      ? [{ name: 'sqlite: the largest log', value: largestLog, atMost: 128, unit: ' MiB' }]
      : []),
  ];
}

export default async function suite({ rows, quick, store }) {
  const folder = scratchFolder();
  const size = { rows: Math.min(rows, 2000), seconds: quick ? 20 : 600 };
  const results = [];
  for (const type of store ? [store] : ['sqlite', 'lmdb']) {
    progress(`${type} for ${size.seconds} seconds`);
    const run = { type, path: join(folder, type), ...size };
    results.push(...report(run, await soak(run)));
  }
  targets(results);
  if (quick)
    console.log('\nA quick run ends while the store is still warming up, so a miss means little.');
}
