// The ten queries on SQLite as one would tune it: JSONB documents, a side table for lists, and for
// each query an expression index that covers it. It checks no namespaces.
import Database from 'better-sqlite3';
import { LEVELS, PROJECTS, UNIQUE_PATH } from './workload.js';

const at = (path) => `doc ->> '$.${path}'`;
const LEVEL = at('spec.level');
const PROJECT = at('spec.project_uuid');
const TYPE = at('context.type');
const RUN = at('context.id');
const TIME = at('meta.create_time');
const WEEK = `date(substr(${TIME}, 1, 10), '-6 days', 'weekday 0')`;
const ECOSYSTEM = at('spec.ecosystem');
const SCORE = at('spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score');
const DESCRIPTION = at('meta.description');
const PACKAGE = at(UNIQUE_PATH);

const INDEXES = {
  by_level: [LEVEL],
  by_facts: [TYPE, LEVEL, ECOSYSTEM, SCORE],
  by_time: [TIME],
  by_week: [WEEK, TIME],
  by_description: [DESCRIPTION],
  by_project: [PROJECT, 'uuid'],
  by_recency: [LEVEL, TYPE, TIME],
  by_level_and_run: [LEVEL, RUN],
  by_project_and_level: [PROJECT, LEVEL, PACKAGE, RUN],
};

function fill(database, findings) {
  database.exec(`
    CREATE TABLE projects (uuid TEXT PRIMARY KEY, doc BLOB) WITHOUT ROWID;
    CREATE TABLE findings (id INTEGER PRIMARY KEY, uuid TEXT UNIQUE, doc BLOB);
    CREATE TABLE lists (value TEXT, id INTEGER, PRIMARY KEY (value, id)) WITHOUT ROWID;
  `);
  for (const [name, rows] of Object.entries({ projects: PROJECTS, findings })) {
    const insert = database.prepare(`INSERT INTO ${name} (uuid, doc) VALUES (?, jsonb(?))`);
    for (const row of rows) insert.run(row.uuid, JSON.stringify(row));
  }
  for (const path of ['spec.finding_tags', 'spec.finding_categories']) {
    database.exec(`INSERT INTO lists SELECT item.value, findings.id
      FROM findings, json_each(doc, '$.${path}') AS item ORDER BY 1, 2`);
  }
  for (const [name, parts] of Object.entries(INDEXES)) {
    database.exec(`CREATE INDEX ${name} ON findings (${parts})`);
  }
  database.exec('ANALYZE');
}

export function jsonbPeer(path, findings) {
  const database = new Database(path);
  database.exec('PRAGMA journal_mode = WAL; PRAGMA cache_size = -500000');
  database.transaction(fill)(database, findings);
  database.pragma('wal_checkpoint(TRUNCATE)');
  let regex;
  database.function('matches', (text) => Number(text !== null && regex.test(text)));

  function query(sql, values, answer) {
    const statement = database.prepare(sql).raw();
    return { run: (l) => statement.all(...values(l)), answer };
  }
  const count = (sql, values) => query(`SELECT count(*) FROM ${sql}`, values, ([[n]]) => n);
  const groups = (sql, values, entry = (row) => row) =>
    query(sql, values, (rows) => Object.fromEntries(rows.map(entry)));

  /** Objects are parsed, as Trommel's are. */
  function page(sql, values, answer = ([{ uuid }]) => uuid) {
    const { run } = query(sql, values);
    return {
      run: (l) => run(l).map(([json, ...rest]) => [JSON.parse(json), ...rest]),
      answer: (rows) => rows.map(answer),
    };
  }

  const levelCounts = LEVELS.map(
    (level) => `(SELECT count(*) FROM findings INDEXED BY by_project_and_level
      WHERE ${PROJECT} = +page.uuid AND ${LEVEL} = '${level}')`,
  );
  const peer = [
    count(
      `findings INDEXED BY by_level CROSS JOIN lists USING (id) WHERE ${LEVEL} = ? AND value = ?`,
      (l) => [l.level, l.tag],
    ),
    count(
      `findings INDEXED BY by_facts WHERE ${TYPE} = 'CONTEXT_TYPE_MAIN' AND (
        (${LEVEL} = ? AND ${ECOSYSTEM} IN (?, ?)) OR ${SCORE} >= ?
        OR id IN (SELECT id FROM lists WHERE value = ?))`,
      (l) => [l.level, ...l.ecosystems, l.score, l.category],
    ),
    count(`findings WHERE ${TIME} >= ? AND ${TIME} < ?`, (l) => [l.from, l.to]),
    count(`findings INDEXED BY by_description WHERE matches(${DESCRIPTION})`, (l) => {
      regex = new RegExp(l.pattern, 'i');
      return [];
    }),
    page(`SELECT json(doc) FROM findings WHERE ${PROJECT} = ? ORDER BY uuid LIMIT 100`, (l) => [
      l.project,
    ]),
    page(
      `SELECT json(doc) FROM findings WHERE ${LEVEL} = ? AND ${TYPE} = 'CONTEXT_TYPE_MAIN'
        ORDER BY ${TIME} DESC LIMIT 100`,
      (l) => [l.level],
    ),
    groups(
      `SELECT ${LEVEL}, count(*) FROM findings INDEXED BY by_level_and_run WHERE ${RUN} IS NOT ? GROUP BY 1`,
      (l) => [l.skippedRun],
    ),
    groups(
      `SELECT ${PROJECT}, ${LEVEL}, count(*), count(DISTINCT ${PACKAGE})
        FROM findings INDEXED BY by_project_and_level WHERE ${RUN} IS NOT ? GROUP BY 1, 2`,
      (l) => [l.skippedRun],
      ([project, level, ...counts]) => [`${project} ${level}`, counts],
    ),
    groups(
      `SELECT ${WEEK}, count(*) FROM findings INDEXED BY by_week WHERE ${TIME} >= ? GROUP BY 1`,
      (l) => [l.since],
    ),
    page(
      `SELECT json(object), ${levelCounts}
        FROM (SELECT uuid, doc AS object FROM projects ORDER BY uuid LIMIT 100 OFFSET ?) AS page`,
      (l) => [l.firstProject],
      ([{ uuid }, ...counts]) => [uuid, ...counts],
    ),
  ];
  return { peer, close: () => database.close() };
}
