// `trommel list` over an export of findings, as whole processes, beside DuckDB, ClickHouse and jq.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { installClickHouse } from './clickhouse/session.js';
import {
  againstBest,
  agree,
  contest,
  figure,
  measure,
  progress,
  race,
  table,
  targets,
} from './harness.js';
import { output, peerQuery, trommelList } from './processes.js';
import { LITERALS, scratchFolder, sqlText, writeExport } from './workload.js';

const PATHS = [
  'spec.level',
  'spec.ecosystem',
  'context.type',
  'meta.name',
  'tenant_meta.namespace',
];

/** Each job counts rows by `path`. A selective one keeps a level and a category. */
const JOBS = {
  selective: LITERALS.map(({ level, category }) => ({ path: 'spec.ecosystem', level, category })),
  unfiltered: PATHS.map((path) => ({ path })),
};

/** ClickHouse has an empty text where a row has no value. */
const counts = (rows) => Object.fromEntries(rows.map(([key, count]) => [key || null, count]));

function trommel(file, { path, level, category }) {
  const filter = level
    ? `spec.level == ${level} and spec.finding_categories contains ${category}`
    : '';
  return counts(trommelList(file, ['-f', filter, '--group-aggregation-paths', path]));
}

/** Each peer declares only the fields that the job reads. */
const DIALECTS = {
  DuckDB: {
    types: ['VARCHAR', 'VARCHAR[]'],
    has: 'list_contains',
    from: (file, top, fields) =>
      `read_json(${file}, format = 'newline_delimited', columns = {${top}: 'STRUCT(${fields})'})`,
  },
  ClickHouse: {
    types: ['String', 'Array(String)'],
    has: 'has',
    from: (file, top, fields) => `file(${file}, JSONEachRow, '${top} Tuple(${fields})')`,
  },
};

function peer(name, file, { path, level, category }) {
  const {
    types: [text, list],
    has,
    from,
  } = DIALECTS[name];
  const [top, key] = path.split('.');
  const fields = [
    `${key} ${text}`,
    ...(level ? [`level ${text}`, `finding_categories ${list}`] : []),
  ];
  const where = level
    ? `WHERE spec.level = '${level}' AND ${has}(spec.finding_categories, '${category}')`
    : '';
  const sql = `SELECT ${path}, count(*) FROM ${from(sqlText(file), top, fields)} ${where} GROUP BY 1`;
  return counts(peerQuery(name, sql));
}

function jq(file, { path, level, category }) {
  const test = `.spec.level == "${level}" and any(.spec.finding_categories[]; . == "${category}")`;
  const program = `reduce (inputs | select(${test}) | .${path} | tostring) as $key ({}; .[$key] += 1)`;
  return JSON.parse(output('jq', ['-n', program, file]));
}

/** jq is slow, and runs once. */
async function againstJq(file, ms) {
  const [job] = JOBS.selective;
  const theirs = await measure([job], () => jq(file, job), 0);
  agree('jq', theirs.results[0], trommel(file, job));
  return theirs.ms / ms;
}

async function growth(folder, file) {
  const large = join(folder, 'tenfold.jsonl');
  const bytes = readFileSync(file);
  for (let copy = 0; copy < 10; copy++) appendFileSync(large, bytes);
  const rows = [];
  for (const [name, jobs] of Object.entries(JOBS)) {
    const sides = [file, large].map((each) => (job) => trommel(each, job));
    const [one, ten] = await race(jobs.slice(0, 3), sides, 0);
    const tenfold = Object.entries(one.results[0]).map(([key, count]) => [key, 10 * count]);
    agree(`The ${name} job on ten copies`, ten.results[0], Object.fromEntries(tenfold));
    rows.push([name, one.ms, ten.ms]);
  }
  table('Milliseconds a process', ['Job', 'The file', 'Ten times the file'], rows);
  return Math.max(...rows.map(([, one, ten]) => ten / one));
}

export default async function files({ rows, quick }) {
  installClickHouse();
  const folder = scratchFolder();
  progress(`writing ${figure(rows)} findings`);
  const file = writeExport(folder, rows);
  const sides = { Trommel: { run: (job) => trommel(file, job) } };
  for (const name of Object.keys(DIALECTS)) sides[name] = { run: (job) => peer(name, file, job) };
  const ms = {};
  for (const [name, jobs] of Object.entries(JOBS)) {
    ms[name] = await contest(name, sides, jobs.slice(0, quick ? 2 : undefined), quick ? 0 : 15_000);
  }
  const size = `${figure(rows)} findings in ${figure(statSync(file).size / 1e6)} MB of JSON Lines`;
  const [selective, unfiltered] = againstBest(`Milliseconds a process, on ${size}`, ms);
  const list = [
    { name: 'Selective, against the best peer', value: selective, atLeast: 2 },
    { name: 'Unfiltered, against the best peer', value: unfiltered, atLeast: 2 },
  ];
  if (spawnSync('jq', ['--version']).status !== 0)
    progress('jq is not installed, so it is left out');
  else {
    list.push({
      name: 'Selective, against jq',
      value: await againstJq(file, ms.selective.Trommel),
      atLeast: 10,
    });
  }
  if (!quick)
    list.push({
      name: 'Time for ten times the file',
      value: await growth(folder, file),
      atMost: 12,
    });
  targets(list);
}
