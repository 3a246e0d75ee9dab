// The MongoDB store beside hand-written pipelines, on one new cluster of two shards.
import { spawn } from 'node:child_process';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { missing, startCluster } from '../test/mongodb/cluster.js';
import { figure, contest, progress, table, targets, timed, times } from './harness.js';
import { handWritten } from './mongodb-peer.js';
import { LITERALS, NAMESPACE, parsedFindings, QUERIES } from './workload.js';

/** Room in each shard's cache for its half of both copies of a finding, with their indexes. */
const CACHE_BYTES_A_ROW = 4000;

function inOwnProcess(...args) {
  const program = fileURLToPath(new URL('mongodb-process.js', import.meta.url));
  const stdio = ['ignore', 'pipe', 'inherit'];
  return json(spawn(process.execPath, [program, ...args], { stdio }).stdout);
}

/** The median time of each side, after a run that warms the cluster's caches. */
async function race(name, [ours, theirs], budgetMs) {
  for (const side of [ours, theirs]) await side(LITERALS.at(-1));
  const sides = { Trommel: { run: ours }, 'The pipeline': { run: theirs } };
  return Object.values(await contest(name, sides, LITERALS, budgetMs));
}

async function compare(cluster, rows, budgetMs) {
  progress(`loading ${figure(rows)} findings as plain documents`);
  const { ms: plainMs, result: peer } = await timed(() =>
    handWritten(cluster.url('plain'), parsedFindings(rows)),
  );
  progress(`loading ${figure(rows)} findings through Trommel`);
  const loading = await inOwnProcess(cluster.url('trommel'), String(rows));
  // Otherwise the first queries share the machine with the writing out of the load.
  for (const shard of cluster.shards) await shard.command({ fsync: 1 });
  progress('measuring memory');
  const querying = await inOwnProcess(cluster.url('trommel'));

  const engine = await createEngine({
    storage: mongodb(cluster.url('trommel'), { unavailableAfterMs: 60_000 }),
  });
  const namespace = engine.namespace(NAMESPACE);
  const lines = [];
  try {
    for (const [i, { name, spec, answer }] of QUERIES.entries()) {
      progress(name);
      const ours = async (literals) => answer(await namespace.query(spec(literals)));
      lines.push([name, ...(await race(name, [ours, peer.queries[i]], budgetMs))]);
    }
  } finally {
    await Promise.all([engine.close(), peer.close()]);
  }

  const head = ['', 'Trommel', 'Hand-written', 'Ratio'];
  const withRatio = ([name, ours, theirs]) => [name, ours, theirs, times(ours / theirs)];
  table(
    `${figure(rows)} findings on two shards, ms`,
    head,
    [...lines, ['load', loading.ms, plainMs]].map(withRatio),
  );
  targets([
    ...lines.map(([name, ours, theirs]) => ({ name, value: ours / theirs, atMost: 2 })),
    { name: 'peak memory, querying', value: querying.peakMb, atMost: 300, unit: ' MB' },
    { name: 'peak memory, loading', value: loading.peakMb, atMost: 300, unit: ' MB' },
  ]);
}

export default async function suite({ rows, quick }) {
  if (missing) {
    if (process.env.TROMMEL_REQUIRE_SERVICES === '1') throw new Error(missing);
    return console.log(`\nSkipped: ${missing}.`);
  }
  const count = quick ? Math.min(rows, 20_000) : rows;
  const cluster = await startCluster({ cacheGb: 0.5 + (count * CACHE_BYTES_A_ROW) / 2 ** 30 });
  try {
    await compare(cluster, count, quick ? 400 : 4000);
  } finally {
    await cluster.stop();
  }
}
