// What the first answer costs: from a file into memory, on new paths on disk, and for a small tenant.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { open as openLmdb } from 'lmdb';
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { lmdb } from 'trommel/lmdb';
import { memory } from 'trommel/memory';
import { sqlite } from 'trommel/sqlite';
import { events } from 'trommel/testing';
import { openDuckDB } from './duckdb-session.js';
import { EVENT_QUERIES, eventCount, plainRows, writeEvents } from './event-workload.js';
import { againstBest, contest, figure, progress, settle, targets } from './harness.js';
import { NAMESPACE, scratchFolder, sqlText } from './workload.js';

const DISK_STORES = { sqlite, lmdb };
const TENANT_ROWS = 100;
const [{ summary, sql }] = EVENT_QUERIES;

const open = (storage) => createEngine({ storage, kinds: [{ kind: 'Event' }] });

async function loaded(file, storage) {
  const engine = await open(storage);
  await (await openFiles(file, { kind: 'Event' })).load(engine, { namespace: NAMESPACE });
  return engine;
}

async function ask(engine) {
  const { summary_response } = await engine.namespace(NAMESPACE).list('Event', { summary });
  return summary_response.rows.map(Object.values);
}

async function askAndClose(engine) {
  const rows = await ask(engine);
  await engine.close();
  return rows;
}

/** Keeps whole rows, as Trommel does, so that any path can be asked about next. */
async function duckdbAnswer(file) {
  const duckdb = await openDuckDB();
  await duckdb.ask(`CREATE TABLE events AS FROM read_ndjson_objects(${sqlText(file)})`);
  const from = "(SELECT json->>'$.commit.collection' AS collection FROM events)";
  const rows = await duckdb.ask(sql(from));
  duckdb.close();
  return plainRows(rows);
}

function countByCollection(texts) {
  const counts = new Map();
  for (const text of texts) {
    const collection = JSON.parse(text).commit?.collection ?? null;
    counts.set(collection, (counts.get(collection) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** The same answer by reading every event of a store with nothing but its library. */
const PARSE_STORED = {
  sqlite(path) {
    const database = new Database(path, { readonly: true });
    const select = database.prepare(`SELECT json FROM records WHERE +collection =
      (SELECT version FROM records WHERE collection = 0 AND key = 'Event')`);
    const rows = countByCollection(select.pluck().iterate());
    database.close();
    return rows;
  },
  async lmdb(path) {
    const database = openLmdb({
      path,
      noSubdir: false,
      readOnly: true,
      encoding: 'string',
      keyEncoding: 'binary',
    });
    // A record is its key, a newline and its JSON. Only events have a `time_us`.
    const texts = database
      .getRange({ start: Buffer.of(6) })
      .map(({ value }) => value.slice(value.indexOf('\n') + 1))
      .filter((json) => json.includes('"time_us"'));
    const rows = countByCollection(texts);
    await database.close();
    return rows;
  },
};

/** Each run names a path that no run has named, and so builds a column. */
function onNewPaths(engine) {
  let paths = 0;
  const filter = () => `kind == commit and commit.record.p${paths++} not exists`;
  return { run: () => engine.namespace('small').list('Event', { filter: filter(), count: true }) };
}

/** How many times as long a small tenant's query takes in `crowded` as in a store of its own. */
async function tenantCost(name, crowded, storage, budgetMs) {
  const alone = await open(storage);
  const texts = [...events(TENANT_ROWS, 2)].map((event) => JSON.stringify(event));
  const sides = { crowded: onNewPaths(crowded), alone: onNewPaths(alone) };
  for (const engine of [crowded, alone]) await engine.load('Event', texts, { namespace: 'small' });
  for (const { run } of Object.values(sides)) await run();
  await settle();
  const ms = await contest(`${name}: a small tenant`, sides, [undefined], budgetMs);
  await Promise.all([crowded.close(), alone.close()]);
  return {
    name: `${name}: a tenant of ${TENANT_ROWS} beside the others, to alone`,
    value: ms.crowded / ms.alone,
    atMost: 3,
  };
}

async function inMemory(file, budgetMs) {
  await settle();
  const before = process.memoryUsage().heapUsed;
  const engine = await loaded(file, memory());
  await ask(engine);
  await settle();
  const heap = (process.memoryUsage().heapUsed - before) / 1e6;
  const tenant = await tenantCost('memory', engine, memory(), budgetMs / 20);
  return [
    { name: 'memory: heap after the first answer', value: heap, atMost: 150, unit: ' MB' },
    tenant,
  ];
}

async function onDisk(name, file, folder, budgetMs) {
  progress(`loading ${name}`);
  const [store, path] = [DISK_STORES[name], join(folder, name)];
  const first = await loaded(file, store(path, { flush: false }));
  // Saves the column of namespaces, as any earlier query would have.
  await first.namespace(NAMESPACE).list('Event', { count: true });
  await first.close();
  const sides = {
    // Read-only, so that no run saves the columns for the next.
    Trommel: { run: async () => askAndClose(await open(store(path, { readOnly: true }))) },
    Parsing: { run: () => PARSE_STORED[name](path) },
  };
  await settle();
  const ms = await contest(`${name}: new paths`, sides, [undefined], budgetMs);
  const small = store(join(folder, `small-${name}`));
  return { ms, tenant: await tenantCost(name, await open(store(path)), small, budgetMs / 20) };
}

export default async function (options) {
  const count = eventCount(options);
  const budgetMs = options.quick ? 3000 : 15_000;
  const folder = scratchFolder();
  progress(`writing ${figure(count)} events`);
  const file = writeEvents(folder, count);
  const results = await inMemory(file, budgetMs);
  const sides = {
    Trommel: { run: async () => askAndClose(await loaded(file, memory())) },
    DuckDB: { run: () => duckdbAnswer(file) },
  };
  await settle();
  const fromFile = await contest('from the file', sides, [undefined], budgetMs);
  const [value] = againstBest(`Milliseconds to load ${figure(count)} events and answer`, {
    memory: fromFile,
  });
  results.unshift({ name: 'memory: from the file, against DuckDB', value, atLeast: 1 });

  const newPaths = {};
  for (const name of Object.keys(DISK_STORES)) {
    const { ms, tenant } = await onDisk(name, file, folder, budgetMs);
    newPaths[name] = ms;
    results.push(
      { name: `${name}: new paths, against parsing`, value: ms.Parsing / ms.Trommel, atLeast: 2 },
      tenant,
    );
  }
  againstBest('Milliseconds to open a store and answer on new paths', newPaths);
  targets(results);
}
