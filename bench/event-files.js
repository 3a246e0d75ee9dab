// JSONBench's five queries over a JSON Lines file, as whole processes, beside DuckDB and ClickHouse.
import { statSync } from 'node:fs';
import { installClickHouse } from './clickhouse/session.js';
import { DIALECTS, EVENT_QUERIES, eventCount, plainRows, writeEvents } from './event-workload.js';
import { againstBest, contest, figure, geomean, progress, targets } from './harness.js';
import { peerQuery, trommelList } from './processes.js';
import { scratchFolder } from './workload.js';

function flagsOf({ filter, summary: { by, measures, sort, limit } }) {
  return Object.entries({ filter, by, measure: measures, sort, limit })
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) => [`--${name}`, String(value)]);
}

export default async function (options) {
  installClickHouse();
  const count = eventCount(options);
  progress(`writing ${figure(count)} events`);
  const file = writeEvents(scratchFolder(), count);
  const ms = {};
  for (const query of EVENT_QUERIES) {
    const sides = { Trommel: { run: () => trommelList(file, flagsOf(query)) } };
    for (const [peer, dialect] of Object.entries(DIALECTS)) {
      const sql = query.sql(dialect.fromFile(file, query.reads), dialect);
      sides[peer] = { run: () => peerQuery(peer, sql), answer: plainRows };
    }
    ms[query.name] = await contest(query.name, sides, [undefined], options.quick ? 0 : 14_000);
  }
  const size = `${figure(count)} events in ${figure(statSync(file).size / 1e6)} MB of JSON Lines`;
  const speedups = againstBest(`Milliseconds a process, on ${size}`, ms);
  targets([
    { name: 'The mean, against the best peer', value: geomean(speedups), atLeast: 1.5 },
    { name: 'The weakest query', value: Math.min(...speedups), atLeast: 1 },
  ]);
}
