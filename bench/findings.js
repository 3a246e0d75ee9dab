// The ten queries, warm in memory, beside DuckDB and ClickHouse.
import { createEngine } from 'trommel';
import { againstBest, contest, figure, geomean, progress, settle, targets } from './harness.js';
import { clickHousePeer, duckdbPeer, PAGE_MASK, pageRows } from './sql-peers.js';
import {
  LITERALS,
  loadWorkload,
  parsedFindings,
  QUERIES,
  scratchFolder,
  writeExport,
} from './workload.js';

function trommelSide(acme, { spec, answer, isPage }) {
  if (!isPage) return { run: (l) => acme.query(spec(l)), answer };
  const masked = ({ kind, list_parameters }) => ({
    kind,
    list_parameters: { ...list_parameters, mask: PAGE_MASK },
  });
  return { run: (l) => acme.query(masked(spec(l))), answer: pageRows };
}

export default async function ({ rows, quick }) {
  progress(`loading ${figure(rows)} findings`);
  const file = writeExport(scratchFolder(), rows);
  const [duckdb, clickHouse] = [await duckdbPeer(file), clickHousePeer(file)];
  const engine = await createEngine();
  const acme = await loadWorkload(engine, parsedFindings(rows));
  const literals = quick ? LITERALS.slice(0, 2) : LITERALS;
  const ms = {};
  for (const [i, query] of QUERIES.entries()) {
    const Trommel = trommelSide(acme, query);
    for (const l of literals) await Trommel.run(l);
    await settle();
    const sides = { Trommel, DuckDB: duckdb.peer[i], ClickHouse: clickHouse.peer[i] };
    ms[query.name] = await contest(query.name, sides, literals, quick ? 300 : 3000);
  }
  for (const side of [engine, duckdb, clickHouse]) await side.close();
  const speedups = againstBest(`Milliseconds, on ${figure(rows)} findings`, ms);
  targets([
    { name: 'The mean, against the best peer', value: geomean(speedups), atLeast: 6 },
    { name: 'The weakest query', value: Math.min(...speedups), atLeast: 2 },
  ]);
}
