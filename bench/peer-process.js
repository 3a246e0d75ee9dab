// node peer-process.js DuckDB|ClickHouse SQL: runs one query, and prints its rows as JSON.
const [peer, sql] = process.argv.slice(2);
const ask =
  peer === 'DuckDB'
    ? (await (await import('./duckdb-session.js')).openDuckDB()).ask
    : (await import('./clickhouse/session.js')).askClickHouse;
const plain = (_key, value) => (typeof value === 'bigint' ? Number(value) : value);
console.log(JSON.stringify(await ask(sql), plain));
