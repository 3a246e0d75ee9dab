// JSONBench's five queries on events, as summaries and in SQL.
import { events } from 'trommel/testing';
import { sqlText, writeLines } from './workload.js';

/** A million by default. */
export const eventCount = ({ rows, quick }) => (quick ? rows : 5 * rows);

export const writeEvents = (folder, count) => writeLines(folder, 'events.jsonl', events(count));

const CREATED = 'kind == commit and commit.operation == create';
const SQL_CREATED = "kind = 'commit' AND operation = 'create'";
const FEED = ['post', 'repost', 'like'].map((name) => `app.bsky.feed.${name}`);
const POSTS = `${CREATED} and commit.collection == ${FEED[0]}`;
const SQL_POSTS = `${SQL_CREATED} AND collection = '${FEED[0]}'`;

/**
 * `sql(from, dialect)` reads a relation with the columns did, time_us, kind, operation and collection.
 * `reads` are those that it needs.
 */
export const EVENT_QUERIES = [
  {
    name: '1 events by collection',
    summary: { by: 'commit.collection', sort: 'count desc' },
    reads: ['collection'],
    sql: (from) => `SELECT collection, count(*) n FROM ${from} GROUP BY 1 ORDER BY n DESC, 1`,
  },
  {
    name: '2 with distinct users',
    filter: CREATED,
    summary: { by: 'commit.collection', measures: 'count(), distinct(did)', sort: 'count desc' },
    reads: ['did', 'kind', 'operation', 'collection'],
    sql: (from) => `SELECT collection, count(*) n, count(DISTINCT did) FROM ${from}
      WHERE ${SQL_CREATED} GROUP BY 1 ORDER BY n DESC, 1`,
  },
  {
    name: '3 by hour of day',
    filter: `${CREATED} and commit.collection in [${FEED}]`,
    summary: {
      by: 'commit.collection as event, part(time(time_us, us), hour) as hour',
      sort: 'hour, event',
    },
    reads: ['time_us', 'kind', 'operation', 'collection'],
    sql: (from, { div }) => `SELECT collection, (time_us ${div} 3600000000) % 24, count(*)
      FROM ${from} WHERE ${SQL_CREATED} AND collection IN (${FEED.map(sqlText)})
      GROUP BY 1, 2 ORDER BY 2, 1`,
  },
  {
    name: '4 three earliest posters',
    filter: POSTS,
    summary: { by: 'did', measures: 'min(time_us) as first', sort: 'first', limit: 3 },
    reads: ['did', 'time_us', 'kind', 'operation', 'collection'],
    sql: (from) => `SELECT did, min(time_us) FROM ${from} WHERE ${SQL_POSTS}
      GROUP BY 1 ORDER BY 2 LIMIT 3`,
  },
  {
    name: '5 three longest spans',
    filter: POSTS,
    summary: {
      by: 'did',
      measures: '(max(time_us) - min(time_us)) / 1000 as span',
      sort: 'span desc',
      limit: 3,
    },
    reads: ['did', 'time_us', 'kind', 'operation', 'collection'],
    sql: (from) => `SELECT did, (max(time_us) - min(time_us)) / 1000 FROM ${from}
      WHERE ${SQL_POSTS} GROUP BY 1 ORDER BY 2 DESC LIMIT 3`,
  },
];

const IN_COMMIT = ['operation', 'collection'];

/** A relation over the file that declares only some columns. */
const relation = (typeOf, source) => (file, reads) => {
  const declared = (names) => names.map((name) => `${name} ${typeOf(name)}`);
  const inner = reads.filter((name) => IN_COMMIT.includes(name));
  const outer = reads.filter((name) => !IN_COMMIT.includes(name));
  const columns = [...outer, ...inner.map((name) => `commit.${name} AS ${name}`)];
  return `(SELECT ${columns} FROM ${source(sqlText(file), declared(outer), declared(inner))})`;
};

export const DIALECTS = {
  DuckDB: {
    div: '//',
    fromFile: relation(
      (name) => (name === 'time_us' ? 'BIGINT' : 'VARCHAR'),
      (file, outer, inner) => {
        const columns = [...outer, `commit STRUCT(${inner})`].map((column) =>
          column.replace(/ (.*)/, ": '$1'"),
        );
        return `read_json(${file}, format = 'newline_delimited', columns = {${columns}})`;
      },
    ),
  },
  ClickHouse: {
    div: 'DIV',
    fromFile: relation(
      (name) => (name === 'time_us' ? 'Int64' : 'String'),
      (file, outer, inner) =>
        `file(${file}, JSONEachRow, '${[...outer, `commit Tuple(${inner})`]}')`,
    ),
  },
};

/** Rows as every side should give them. ClickHouse has an empty text where a row has no value. */
export const plainRows = (rows) =>
  rows.map((row) =>
    row.map((cell) => (typeof cell === 'bigint' ? Number(cell) : cell === '' ? null : cell)),
  );
