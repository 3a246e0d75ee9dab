// `trommel list` over a JSON Lines export, as whole processes, beside DuckDB's read_json and jq.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { agree, figure, measure, median, progress, table, targets, timed } from './harness.js';
import { LITERALS, scratchFolder, writeExport } from './workload.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const SMALL_HEAP = ['--max-old-space-size=128'];
const PATHS = [
  'spec.level',
  'spec.ecosystem',
  'context.type',
  'meta.name',
  'tenant_meta.namespace',
];

/** Each job counts rows by `path`. The filter is given in each side's own language. */
const JOBS = {
  selective: LITERALS.map(({ level, category }) => ({
    path: 'spec.ecosystem',
    filter: `spec.level == ${level} and spec.finding_categories contains ${category}`,
    sql: `spec.level = '${level}' AND list_contains(spec.finding_categories, '${category}')`,
    jq: `.spec.level == "${level}" and any(.spec.finding_categories[]; . == "${category}")`,
  })),
  unfiltered: PATHS.map((path) => ({ path, filter: '', sql: 'true', jq: 'true' })),
};

function run(command, args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${command} failed: ${error?.message ?? stderr}`);
  return stdout;
}

const node = (...args) => run(process.execPath, args);

function trommel(file, { path, filter }, flags = []) {
  const list = ['list', file, '-f', filter, '--group-aggregation-paths', path];
  const { groups } = JSON.parse(node(...flags, here('../dist/cli.cjs'), ...list)).group_response;
  const entry = ([key, group]) => [JSON.parse(key)[0].value, group.aggregation_count.count];
  return Object.fromEntries(Object.entries(groups).map(entry));
}

function duckdb(file, { path, sql }) {
  const source = `read_json('${file.replaceAll("'", "''")}')`;
  const query = `SELECT ${path}, count(*) FROM ${source} WHERE ${sql} GROUP BY 1`;
  return JSON.parse(node(here('files-duckdb.js'), query));
}

function jq(file, job) {
  const program = `reduce (inputs | select(${job.jq}) | .${job.path} | tostring) as $key ({}; .[$key] += 1)`;
  return JSON.parse(run('jq', ['-n', program, file]));
}

/** The sides take turns, so that a busy moment slows all alike. jq is slow, and runs once. */
async function compare(name, file, jobs, sides) {
  const times = Object.fromEntries(Object.keys(sides).map((side) => [side, []]));
  for (const [turn, job] of jobs.entries()) {
    let expected;
    for (const [side, work] of Object.entries(sides)) {
      if (side === 'jq' && turn > 0) continue;
      const { ms, result } = await timed(() => work(file, job));
      agree(`${side} on the ${name} job`, result, (expected ??= result));
      times[side].push(ms);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([side, all]) => [side, median(all)]));
}

async function growth(folder, file) {
  const large = join(folder, 'tenfold.jsonl');
  const bytes = readFileSync(file);
  for (let copy = 0; copy < 10; copy++) appendFileSync(large, bytes);
  const rows = [];
  for (const [name, jobs] of Object.entries(JOBS)) {
    const [one, ten] = [
      await measure(jobs.slice(0, 3), (job) => trommel(file, job, SMALL_HEAP), 0),
      await measure(jobs.slice(0, 3), (job) => trommel(large, job, SMALL_HEAP), 0),
    ];
    const tenfold = Object.entries(one.results[0]).map(([key, count]) => [key, 10 * count]);
    agree(`The ${name} job on ten copies`, ten.results[0], Object.fromEntries(tenfold));
    rows.push([name, one.ms, ten.ms]);
  }
  table('Under a 128 MB heap (ms)', ['Job', 'The file', 'Ten times the file'], rows);
  return Math.max(...rows.map(([, one, ten]) => ten / one));
}

export default async function files({ rows, quick }) {
  const folder = scratchFolder();
  progress(`writing ${figure(rows)} findings`);
  const file = writeExport(folder, rows);
  const hasJq = spawnSync('jq', ['--version']).status === 0;
  if (!hasJq) progress('jq is not installed, so it is left out');
  const sides = { trommel, duckdb, ...(hasJq && { jq }) };
  const ms = {};
  for (const [name, jobs] of Object.entries(JOBS)) {
    progress(`the ${name} job`);
    ms[name] = await compare(name, file, jobs.slice(0, quick ? 2 : undefined), sides);
  }
  table(
    `Grouping ${figure(rows)} findings in ${figure(statSync(file).size / 1e6)} MB of JSON Lines (ms a process)`,
    ['Job', 'Trommel', 'DuckDB', 'jq'],
    Object.entries(ms).map(([name, side]) => [name, side.trommel, side.duckdb, side.jq]),
  );
  const against = (name, side) => ms[name][side] / ms[name].trommel;
  targets(
    [
      { name: 'Selective, against DuckDB', value: against('selective', 'duckdb'), atLeast: 2 },
      hasJq && { name: 'Selective, against jq', value: against('selective', 'jq'), atLeast: 10 },
      { name: 'Unfiltered, against DuckDB', value: against('unfiltered', 'duckdb'), atLeast: 1 },
      !quick && {
        name: 'Time for ten times the file',
        value: await growth(folder, file),
        atMost: 12,
      },
    ].filter(Boolean),
  );
}
