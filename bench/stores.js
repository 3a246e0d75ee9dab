// SQLite and LMDB: warm queries, bulk loads, a new process, and five times the rows in a small heap.
import { execFile } from 'node:child_process';
import { mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import Database from 'better-sqlite3';
import { open as openLmdb } from 'lmdb';
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { lmdb } from 'trommel/lmdb';
import { sqlite } from 'trommel/sqlite';
import { agree, geomean, measure, progress, race, settle, table, targets } from './harness.js';
import { jsonbPeer } from './jsonb-peer.js';
import { mingoPeer } from './peers.js';
import { run } from './warm.js';
import {
  LITERALS,
  loadWorkload,
  NAMESPACE,
  parsedFindings,
  QUERIES,
  scratchFolder,
  writeExport,
} from './workload.js';

const STORES = { sqlite, lmdb };
const TYPES = Object.keys(STORES);
const HEAP_MB = 512;
/** Rows in a transaction of plain inserts. The engine commits fewer, and so flushes more often. */
const BATCH = 8192;

const CLI = fileURLToPath(new URL('../dist/cli.cjs', import.meta.url));
const JOB = fileURLToPath(new URL('stores-process.js', import.meta.url));
const node = async (...args) =>
  (await promisify(execFile)(process.execPath, args, { maxBuffer: 1 << 28 })).stdout;

function* batchesOf(rows) {
  for (let at = 0; at < rows.length; at += BATCH) yield rows.slice(at, at + BATCH);
}

/** Each object's JSON under its uuid, flushed a batch at a time, with nothing but the library. */
const PLAIN_LOADS = {
  sqlite(path, rows) {
    const database = new Database(path);
    database.exec(`PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
      CREATE TABLE findings (uuid TEXT PRIMARY KEY, json TEXT)`);
    const insert = database.prepare('INSERT INTO findings VALUES (?, ?)');
    const store = database.transaction((batch) => {
      for (const row of batch) insert.run(row.uuid, JSON.stringify(row));
    });
    for (const batch of batchesOf(rows)) store(batch);
    database.close();
  },
  async lmdb(path, rows) {
    const database = openLmdb({ path, encoding: 'string', overlappingSync: false, pageSize: 8192 });
    for (const batch of batchesOf(rows)) {
      database.transactionSync(() => {
        for (const row of batch) database.putSync(row.uuid, JSON.stringify(row));
      });
    }
    await database.close();
  },
};

/** The seconds of a plain load, an import of `file` and a load of objects. The last store stays at `path`. */
async function bulkLoad(type, path, findings, file, budgetMs) {
  progress(`loading ${type}`);
  const withEngine = (load) => async (at) => {
    const engine = await createEngine({ storage: STORES[type](at) });
    await load(engine);
    await engine.close();
  };
  const loads = [
    (at) => PLAIN_LOADS[type](at, findings),
    withEngine(async (engine) => (await openFiles(file, { kind: 'Finding' })).load(engine)),
    withEngine((engine) => loadWorkload(engine, findings)),
  ];
  const folder = mkdtempSync(`${path}-`);
  let runs = 0;
  const last = [];
  const sides = loads.map((load, i) => () => load((last[i] = join(folder, `${runs++}`))));
  await settle();
  const records = await race([undefined], sides, budgetMs);
  renameSync(last.at(-1), path);
  rmSync(folder, { recursive: true });
  return records.map(({ ms }) => ms / 1000);
}

const briefly = (literals, work) => measure(literals, work, 300);

async function warm(type, path, expected) {
  const engine = await createEngine({ storage: STORES[type](path) });
  const acme = engine.namespace(NAMESPACE);
  const side = QUERIES.map(({ spec, answer }) => ({ run: (l) => acme.query(spec(l)), answer }));
  for (const query of side) for (const l of LITERALS) await query.run(l);
  await settle();
  const ms = await run(type, side, LITERALS, expected, briefly);
  await engine.close();
  return ms;
}

/** The seconds that a new process takes over query 1, by `count(literals)`. */
async function newProcess(name, count, literals, expected) {
  const side = [{ run: count, answer: Number }];
  return (await run(`new processes, ${name}`, side, literals, expected, briefly))[0] / 1000;
}

const countByCommand = (type, path) => async (l) => {
  const flags = ['-r', 'Finding', '-f', QUERIES[0].filter(l), '--count', '-o', 'json'];
  return JSON.parse(await node(CLI, 'list', '--db', `${type}:${path}`, ...flags)).count_response
    .count;
};

const countByParsing = (file) => (l) => node(JOB, 'parse', file, l.level, l.tag);

/** Imports and queries with a capped heap, both stores at once. Running out of it ends the suite. */
async function inSmallHeap(folder, rows) {
  progress(`${rows.toLocaleString('en')} rows in a ${HEAP_MB} MB heap`);
  const file = writeExport(folder, rows);
  const capped = [`--max-old-space-size=${HEAP_MB}`, '--expose-gc'];
  const results = await Promise.all(
    TYPES.map(async (type) => {
      const path = join(folder, type);
      await node(...capped, CLI, 'import', '--db', `${type}:${path}`, '-r', 'Finding', file);
      return JSON.parse(await node(...capped, JOB, 'ask', type, path));
    }),
  );
  agree('In a small heap, LMDB', results[1].answers, results[0].answers);
  const count = Number(await countByParsing(file)(LITERALS[0]));
  agree('In a small heap, query 1', results[0].answers[0], count);
  return results.map(({ bytes }) => bytes / 2 ** 20);
}

async function compare(folder, rows, quick) {
  const findings = [...parsedFindings(rows)];
  const expected = [];
  progress('indexing JSONB');
  const sql = jsonbPeer(join(folder, 'jsonb'), findings);
  const jsonb = await run('JSONB', sql.peer, LITERALS, expected, briefly);
  sql.close();
  const few = LITERALS.slice(0, quick ? 1 : 2);
  const mingo = await run('mingo', mingoPeer(findings), few, expected, briefly);
  const file = writeExport(folder, rows);
  const loads = [];
  for (const type of TYPES)
    loads.push(await bulkLoad(type, join(folder, type), findings, file, quick ? 0 : 15_000));
  // A heap full of the peers' objects would slow the stores' collections of garbage.
  findings.length = 0;
  const parsing = await newProcess('parsing', countByParsing(file), few, expected);
  const stores = [];
  for (const [i, type] of TYPES.entries()) {
    const path = join(folder, type);
    const ms = await warm(type, path, expected);
    const start = await newProcess(type, countByCommand(type, path), LITERALS, expected);
    const [plainLoad, imported, load] = loads[i];
    stores.push({ type, ms, start, plainLoad, imported, load });
  }
  return { jsonb, mingo, parsing, stores };
}

export default async function ({ rows, quick }) {
  const folder = scratchFolder();
  const { jsonb, mingo, parsing, stores } = await compare(folder, rows, quick);
  const each = (key) => stores.map((store) => store[key]);
  table(
    `Warm milliseconds, on ${rows.toLocaleString('en')} findings`,
    ['Query', ...TYPES, 'JSONB', 'mingo'],
    QUERIES.map(({ name }, i) => [name, ...[...each('ms'), jsonb, mingo].map((ms) => ms[i])]),
  );
  table(
    'Seconds',
    ['', ...TYPES],
    [
      ['Load', ...each('load')],
      ['Import', ...each('imported')],
      ['Plain inserts', ...each('plainLoad')],
      ['A count in a new process', ...each('start')],
      ['The same by parsing the export', ...TYPES.map(() => parsing)],
    ],
  );
  const megabytes = quick ? [] : await inSmallHeap(mkdtempSync(join(folder, 'large-')), rows * 5);
  const large = `heap and buffers at ${(rows * 5).toLocaleString('en')} rows`;
  targets([
    ...stores.flatMap(({ type, ms, load, imported, plainLoad, start }) => [
      { name: `${type}: warm, against JSONB`, value: geomean(jsonb) / geomean(ms), atLeast: 10 },
      { name: `${type}: warm, against mingo`, value: geomean(mingo) / geomean(ms), atLeast: 100 },
      { name: `${type}: load, against plain inserts`, value: plainLoad / load, atLeast: 0.6 },
      {
        name: `${type}: import, against plain inserts`,
        value: plainLoad / imported,
        atLeast: 0.85,
      },
      { name: `${type}: new process, against parsing`, value: parsing / start, atLeast: 5 },
    ]),
    ...megabytes.map((value, i) => ({
      name: `${TYPES[i]}: ${large}`,
      value,
      atMost: HEAP_MB,
      unit: ' MB',
    })),
  ]);
}
