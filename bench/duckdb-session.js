import { DuckDBInstance } from '@duckdb/node-api';

/** DuckDB in memory, on every core. `ask(sql)` gives rows as lists. */
export async function openDuckDB() {
  const instance = await DuckDBInstance.create(':memory:');
  const connection = await instance.connect();
  return {
    ask: async (sql) => (await connection.runAndReadAll(sql)).getRows(),
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

/** Makes an ENUM type of the values that a query gives. */
export const enumOf = (name, values) =>
  `CREATE TYPE ${name} AS ENUM (SELECT DISTINCT v FROM (${values}) t(v) WHERE v IS NOT NULL ORDER BY v);`;
