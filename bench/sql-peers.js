// DuckDB and ClickHouse as peers on the ten queries (see peers.js): typed columns, on every core.
import { openClickHouse } from './clickhouse/session.js';
import { enumOf, openDuckDB } from './duckdb-session.js';
import { LEVELS, PROJECTS, sqlText } from './workload.js';

/** What a page shows of each finding, on every side. */
export const PAGE_MASK = 'uuid,meta.description,spec.level,spec.project_uuid';
export const pageRows = ({ list }) =>
  list.objects.map(({ uuid, meta, spec }) => [
    uuid,
    meta?.description ?? '',
    spec.level,
    spec.project_uuid,
  ]);

const SCORE = 'spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score';
/** The columns whose values repeat. */
const REPEATING = {
  context_type: 'context.type',
  context_id: 'context.id',
  project: 'spec.project_uuid',
  level: 'spec.level',
  ecosystem: 'spec.ecosystem',
  package: 'spec.target_dependency_package_name',
};
const LISTS = { tags: 'spec.finding_tags', categories: 'spec.finding_categories' };
const each = (columns, write) => Object.entries(columns).map(([name, path]) => write(name, path));
const PROJECT_VALUES = PROJECTS.map(({ uuid }) => `('${uuid}')`).join();

const MAIN = `context_type = 'CONTEXT_TYPE_MAIN'`;
const entries = (entry) => (rows) => Object.fromEntries(rows.map(entry));

/** The literals are the benchmark's own, so they are inlined. */
function queriesOf(ask, { has, matches, week }) {
  const query = (sql, answer = (rows) => rows) => ({ run: (l) => ask(sql(l)), answer });
  const counting = (where) =>
    query(
      (l) => `SELECT count(*) FROM findings WHERE ${where(l)}`,
      ([[count]]) => Number(count),
    );
  const paging = (where, order) =>
    query(
      (l) => `SELECT uuid, description, level, project FROM findings
        WHERE ${where(l)} ORDER BY ${order} LIMIT 100`,
    );
  const page = (l) => `SELECT uuid FROM projects ORDER BY uuid LIMIT 100 OFFSET ${l.firstProject}`;
  return [
    counting((l) => `level = '${l.level}' AND ${has('tags', l.tag)}`),
    counting(
      (l) => `${MAIN} AND ((level = '${l.level}' AND ecosystem IN (${l.ecosystems.map(sqlText)}))
        OR ${has('categories', l.category)} OR score >= ${l.score})`,
    ),
    counting((l) => `created >= '${l.from}' AND created < '${l.to}'`),
    counting((l) => `${matches}(description, '(?i)${l.pattern}')`),
    paging((l) => `project = '${l.project}'`, 'uuid'),
    paging((l) => `level = '${l.level}' AND ${MAIN}`, 'created DESC'),
    query(
      (l) =>
        `SELECT level, count(*) FROM findings WHERE context_id != '${l.skippedRun}' GROUP BY 1`,
      entries(([level, number]) => [level, Number(number)]),
    ),
    query(
      (l) => `SELECT project, level, count(*), count(DISTINCT package) FROM findings
        WHERE context_id != '${l.skippedRun}' GROUP BY 1, 2`,
      entries(([project, level, ...numbers]) => [`${project} ${level}`, numbers.map(Number)]),
    ),
    query(
      (l) =>
        `SELECT ${week}, count(*) FROM findings WHERE created >= '${l.since}' GROUP BY 1 ORDER BY 1`,
      entries(([start, number]) => [String(start).slice(0, 10), Number(number)]),
    ),
    query(
      (
        l,
      ) => `SELECT p.uuid, ${LEVELS.map((_, i) => `coalesce(n${i}, 0)`)} FROM (${page(l)}) p LEFT JOIN (
          SELECT project, ${LEVELS.map((level, i) => `count(*) FILTER (WHERE level = '${level}') n${i}`)}
          FROM findings WHERE project IN (${page(l)}) GROUP BY 1
        ) f ON f.project = p.uuid ORDER BY 1`,
      (rows) => rows.map(([uuid, ...numbers]) => [uuid, ...numbers.map(Number)]),
    ),
  ];
}

/** `file` holds the findings as JSON Lines. */
export async function duckdbPeer(file) {
  const { ask, close } = await openDuckDB();
  const valuesOf = (name, path) =>
    `SELECT ${path} FROM loaded${name === 'project' ? ' UNION FROM listed' : ''}`;
  await ask(`
    CREATE TABLE loaded AS FROM read_json(${sqlText(file)}, timestampformat = 'none');
    CREATE TABLE listed AS FROM (VALUES ${PROJECT_VALUES}) t(uuid);
    ${each(REPEATING, (name, path) => enumOf(`${name}_t`, valuesOf(name, path))).join('')}
    ${each(LISTS, (name, path) => enumOf(`${name}_t`, `SELECT unnest(${path}) FROM loaded`)).join('')}
    CREATE TABLE projects AS SELECT uuid::project_t AS uuid FROM listed;
    CREATE TABLE findings AS SELECT
      uuid, coalesce(meta.description, '') AS description, meta.create_time::TIMESTAMP_NS AS created, ${SCORE} AS score,
      ${each(REPEATING, (name, path) => `${path}::${name}_t AS ${name}`)},
      ${each(LISTS, (name, path) => `${path}::${name}_t[] AS ${name}`)}
    FROM loaded;
    DROP TABLE loaded`);
  const peer = queriesOf(ask, {
    has: (list, value) => `list_contains(${list}, '${value}'::${list}_t)`,
    matches: 'regexp_matches',
    week: `time_bucket(INTERVAL 7 DAYS, created::TIMESTAMP, TIMESTAMP '2000-01-02')`,
  });
  return { peer, close };
}

export function clickHousePeer(file) {
  const { ask, close } = openClickHouse();
  const at = (path, type) => `JSONExtract(json, ${path.split('.').map(sqlText)}, '${type}')`;
  const repeating = (name) =>
    `LowCardinality(${name === 'package' ? 'Nullable(String)' : 'String'})`;
  ask('CREATE TABLE projects (uuid LowCardinality(String)) ENGINE = Memory');
  ask(`INSERT INTO projects SELECT * FROM values(${PROJECT_VALUES})`);
  ask(`CREATE TABLE findings ENGINE = Memory AS SELECT
      ${at('uuid', 'String')} AS uuid, ${at('meta.description', 'String')} AS description,
      parseDateTime64BestEffort(${at('meta.create_time', 'String')}, 9, 'UTC') AS created,
      ${at(SCORE, 'Float64')} AS score,
      ${each(REPEATING, (name, path) => `${at(path, repeating(name))} AS ${name}`)},
      ${each(LISTS, (name, path) => `${at(path, 'Array(LowCardinality(String))')} AS ${name}`)}
    FROM file(${sqlText(file)}, JSONAsString)
    SETTINGS min_insert_block_size_rows = 65536`);
  const peer = queriesOf(ask, {
    has: (list, value) => `has(${list}, '${value}')`,
    matches: 'match',
    week: 'toStartOfWeek(created)',
  });
  return { peer, close };
}
