// The ten queries beside DuckDB alone: without the slow peers, a million rows take minutes.
import { duckdbPeer } from './duckdb-peer.js';
import { geomean, table, targets, times } from './harness.js';
import { ratios, run, warm } from './warm.js';
import { LITERALS, parsedFindings, QUERIES, scratchFolder, writeExport } from './workload.js';

export default async function ({ rows, quick }) {
  const literals = quick ? LITERALS.slice(0, 2) : LITERALS;
  const expected = [];
  const duckdb = await duckdbPeer(writeExport(scratchFolder(), rows));
  const theirs = await run('DuckDB', duckdb.peer, literals, expected);
  duckdb.close();
  const { ms, engine } = await warm([...parsedFindings(rows)], literals, expected);
  await engine.close();

  const speedups = ratios(theirs, ms);
  table(
    `Milliseconds, on ${rows.toLocaleString('en')} findings`,
    ['Query', 'Trommel', 'DuckDB', 'Times faster'],
    QUERIES.map(({ name }, i) => [name, ms[i], theirs[i], times(speedups[i])]),
  );
  targets([
    { name: 'Warm, against DuckDB', value: geomean(speedups), atLeast: 10 },
    { name: 'The weakest query, against DuckDB', value: Math.min(...speedups), atLeast: 1 },
  ]);
}
