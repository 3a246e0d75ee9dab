// node files-duckdb.js SQL: runs one query in DuckDB, and prints its two columns as a JSON object.
import { DuckDBInstance } from '@duckdb/node-api';

const connection = await (await DuckDBInstance.create(':memory:')).connect();
const rows = (await connection.runAndReadAll(process.argv[2])).getRows();
console.log(JSON.stringify(Object.fromEntries(rows.map(([key, count]) => [key, Number(count)]))));
