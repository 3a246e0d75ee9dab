// Groupings over CSV, Parquet and a folder of small files, as whole processes beside DuckDB, and a
// diff of two exports under a small heap.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { findings } from 'trommel/testing';
import { agree, contest, figure, progress, table, targets, timed } from './harness.js';
import { peerQuery, trommelList, trommelRows } from './processes.js';
import { scratchFolder, sqlText, writeExport } from './workload.js';

const PATHS = ['spec.level', 'spec.ecosystem', 'tenant_meta.namespace'];

const counts = (rows) => Object.fromEntries(rows.map(([key, count]) => [key, Number(count)]));

/** DuckDB writes the exports: Parquet with structs, and CSV with a column for each path. */
async function exporter(lines) {
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  await connection.run(`CREATE TABLE findings AS FROM read_json(${sqlText(lines)})`);
  const { value: first } = findings(1)[Symbol.iterator]().next();
  const columnsOf = (value, path) => {
    if (typeof value === 'object' && value !== null && !Array.isArray(value))
      return Object.entries(value).flatMap(([key, inner]) => columnsOf(inner, [...path, key]));
    const source = path.map((key) => `"${key}"`).join('.');
    return [`${Array.isArray(value) ? `to_json(${source})` : source} AS "${path.join('.')}"`];
  };
  const columns = { csv: columnsOf(first, []).join(), parquet: '*' };
  return {
    async write(file, source = 'findings') {
      const select = columns[file.split('.').pop()];
      await connection.run(`COPY (SELECT ${select} FROM ${source}) TO ${sqlText(file)}`);
      return file;
    },
    close: () => instance.closeSync(),
  };
}

function writeSmallFiles(folder, count) {
  mkdirSync(folder);
  let n = 0;
  for (const finding of findings(count)) {
    writeFileSync(join(folder, `${n++}.json`), JSON.stringify(finding, null, 2));
  }
  return folder;
}

/** Trommel's and DuckDB's milliseconds for counting rows by a path. */
async function grouping(name, file, from, column, quick) {
  const sql = (path) => `SELECT ${column(path)}, count(*) FROM ${from} GROUP BY 1`;
  const sides = {
    Trommel: { run: (path) => counts(trommelList(file, ['--by', path])) },
    DuckDB: { run: (path) => counts(peerQuery('DuckDB', sql(path))) },
  };
  const ms = await contest(name, sides, PATHS.slice(0, quick ? 1 : undefined), quick ? 0 : 8000);
  return [name, ms.Trommel, ms.DuckDB, ms.Trommel / ms.DuckDB];
}

/** The older export lacks one row in a hundred, the newer another, and a third has changed. */
async function diff(folder, exports, rows) {
  const without = (n, change = '') =>
    `(SELECT * ${change} FROM findings WHERE rowid % 100 != ${n})`;
  const change = `REPLACE (if(rowid % 100 = 2, struct_update(meta, name := 'changed'), meta) AS meta)`;
  const old = await exports.write(join(folder, 'old.csv'), without(0));
  const fresh = await exports.write(join(folder, 'new.csv'), without(1, change));
  const { ms, result } = await timed(() =>
    trommelRows(['diff', old, fresh, '--by', 'change'], 256),
  );
  const share = (n) => Math.ceil((rows - n) / 100);
  agree('The diff', counts(result), { added: share(0), removed: share(1), changed: share(2) });
  return ms;
}

export default async function formats({ rows, quick }) {
  const folder = scratchFolder();
  const smallFiles = Math.min(rows, quick ? 1000 : 5000);
  if (quick) rows = Math.min(rows, 20_000);
  progress(`writing ${figure(rows)} findings`);
  const exports = await exporter(writeExport(folder, rows));
  const csv = await exports.write(join(folder, 'findings.csv'));
  const parquet = await exports.write(join(folder, 'findings.parquet'));
  const small = writeSmallFiles(join(folder, 'small'), smallFiles);
  const everyFile = `read_json(${sqlText(join(small, '*.json'))})`;
  const results = [
    await grouping('CSV', csv, sqlText(csv), (path) => `"${path}"`, quick),
    await grouping('Parquet', parquet, sqlText(parquet), String, quick),
    await grouping(`${figure(smallFiles)} JSON files`, small, everyFile, String, quick),
  ];
  progress('a diff');
  const diffMs = await diff(folder, exports, rows);
  exports.close();
  table(
    `Milliseconds a process, on ${figure(rows)} findings`,
    ['Input', 'Trommel', 'DuckDB', "Times DuckDB's time"],
    [...results, ['A diff of two CSV exports, under a 256 MB heap', diffMs]],
  );
  targets(
    results.map(([name, , , value], i) => ({
      name: `${name}, times DuckDB's time`,
      value,
      atMost: i < 2 ? 2 : 1,
    })),
  );
}
