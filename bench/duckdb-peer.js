// DuckDB as a peer (see peers.js): an in-memory table of typed columns, on every core.
import { DuckDBInstance } from '@duckdb/node-api';
import { LEVELS, PROJECTS } from './workload.js';

const TABLE = `
  CREATE TABLE findings AS SELECT
    uuid,
    meta.description,
    meta.create_time::TIMESTAMP_NS AS created,
    context.type AS context_type,
    context.id AS context_id,
    spec.project_uuid AS project,
    spec.level,
    spec.ecosystem,
    spec.finding_tags AS tags,
    spec.finding_categories AS categories,
    spec.target_dependency_package_name AS package,
    spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score AS score
  FROM read_json($file, timestampformat = 'none')`;

const MAIN = `context_type = 'CONTEXT_TYPE_MAIN'`;
const count = ([[number]]) => Number(number);
const uuids = (rows) => rows.map(([uuid]) => uuid);
const entries = (entry) => (rows) => Object.fromEntries(rows.map(entry));

/** `file` holds the findings as JSON Lines. The literals are the benchmark's own, so they are inlined. */
export async function duckdbPeer(file) {
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  await connection.run(TABLE, { file });
  await connection.run('CREATE TABLE projects (uuid VARCHAR, name VARCHAR)');
  const appender = await connection.createAppender('projects');
  for (const { uuid, meta } of PROJECTS) {
    appender.appendVarchar(uuid);
    appender.appendVarchar(meta.name);
    appender.endRow();
  }
  appender.closeSync();

  const query = (sql, answer) => ({
    run: async (l) => (await connection.runAndReadAll(sql(l))).getRows(),
    answer,
  });
  const counting = (where) =>
    query((l) => `SELECT count(*) FROM findings WHERE ${where(l)}`, count);
  const paging = (where, order) =>
    query((l) => `SELECT * FROM findings WHERE ${where(l)} ORDER BY ${order} LIMIT 100`, uuids);
  const peer = [
    counting((l) => `level = '${l.level}' AND list_contains(tags, '${l.tag}')`),
    counting(
      (l) => `${MAIN} AND ((level = '${l.level}' AND ecosystem IN ('${l.ecosystems.join("', '")}'))
        OR list_contains(categories, '${l.category}') OR score >= ${l.score})`,
    ),
    counting((l) => `created >= '${l.from}' AND created < '${l.to}'`),
    counting((l) => `regexp_matches(description, '(?i)${l.pattern}')`),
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
      (
        l,
      ) => `SELECT time_bucket(INTERVAL 7 DAYS, created::TIMESTAMP, TIMESTAMP '2000-01-02'), count(*)
        FROM findings WHERE created >= '${l.since}' GROUP BY 1 ORDER BY 1`,
      entries(([start, number]) => [String(start).slice(0, 10), Number(number)]),
    ),
    query(
      (l) => `SELECT p.uuid, ${LEVELS.map((level) => `count(*) FILTER (f.level = '${level}')`)}
        FROM (SELECT * FROM projects ORDER BY uuid LIMIT 100 OFFSET ${l.firstProject}) p
        LEFT JOIN findings f ON f.project = p.uuid GROUP BY 1 ORDER BY 1`,
      (rows) => rows.map(([uuid, ...numbers]) => [uuid, ...numbers.map(Number)]),
    ),
  ];
  const close = () => {
    connection.closeSync();
    instance.closeSync();
  };
  return { peer, close };
}
