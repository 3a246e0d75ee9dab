// JSONBench's five queries, warm in memory, beside DuckDB and ClickHouse.
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { openClickHouse } from './clickhouse/session.js';
import { enumOf, openDuckDB } from './duckdb-session.js';
import { DIALECTS, EVENT_QUERIES, eventCount, plainRows, writeEvents } from './event-workload.js';
import { againstBest, contest, figure, geomean, progress, settle, targets } from './harness.js';
import { NAMESPACE, scratchFolder } from './workload.js';

const COLUMNS = ['did', 'time_us', 'kind', 'operation', 'collection'];
const FEW_VALUED = ['kind', 'operation', 'collection'];

async function duckdbWith(file) {
  const duckdb = await openDuckDB();
  await duckdb.ask(`
    CREATE TABLE loaded AS FROM ${DIALECTS.DuckDB.fromFile(file, COLUMNS)};
    ${FEW_VALUED.map((name) => enumOf(`${name}_t`, `SELECT ${name} FROM loaded`)).join('')}
    CREATE TABLE events AS SELECT did, time_us, ${FEW_VALUED.map((name) => `${name}::${name}_t AS ${name}`)}
      FROM loaded ORDER BY ${FEW_VALUED}, did, time_us;
    DROP TABLE loaded`);
  return duckdb;
}

function clickHouseWith(file) {
  const clickHouse = openClickHouse();
  clickHouse.ask(`
    CREATE TABLE events (did String, time_us Int64, ${FEW_VALUED.map((name) => `${name} LowCardinality(String)`)})
    ENGINE = MergeTree ORDER BY (${FEW_VALUED}, did, time_us)`);
  clickHouse.ask(
    `INSERT INTO events SELECT ${COLUMNS} FROM ${DIALECTS.ClickHouse.fromFile(file, COLUMNS)}`,
  );
  clickHouse.ask('OPTIMIZE TABLE events FINAL');
  return clickHouse;
}

export default async function (options) {
  const count = eventCount(options);
  progress(`loading ${figure(count)} events`);
  const file = writeEvents(scratchFolder(), count);
  const peers = { DuckDB: await duckdbWith(file), ClickHouse: clickHouseWith(file) };
  const engine = await createEngine({ kinds: [{ kind: 'Event' }] });
  await (await openFiles(file, { kind: 'Event' })).load(engine, { namespace: NAMESPACE });
  const acme = engine.namespace(NAMESPACE);

  const ms = {};
  for (const { name, filter, summary, sql } of EVENT_QUERIES) {
    const sides = {
      Trommel: {
        run: () => acme.list('Event', { filter, summary }),
        answer: (response) => response.summary_response.rows.map(Object.values),
      },
    };
    for (const [peer, { ask }] of Object.entries(peers)) {
      sides[peer] = { run: () => ask(sql('events', DIALECTS[peer])), answer: plainRows };
    }
    await sides.Trommel.run();
    await settle();
    ms[name] = await contest(name, sides, [undefined], options.quick ? 500 : 4000);
  }
  for (const side of [engine, ...Object.values(peers)]) await side.close();
  const speedups = againstBest(`Milliseconds, on ${figure(count)} events`, ms);
  targets([
    { name: 'The mean, against the best peer', value: geomean(speedups), atLeast: 3 },
    { name: 'The weakest query', value: Math.min(...speedups), atLeast: 1 },
  ]);
}
