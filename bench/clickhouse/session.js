// ClickHouse in process. It is over 500 MB, so it lives in this folder and not among the project's dependencies.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';

export function installClickHouse() {
  if (existsSync(new URL('node_modules/chdb', import.meta.url))) return;
  console.error('  … installing chdb');
  const flags = ['--no-package-lock', '--no-audit', '--no-fund', '--loglevel=error'];
  const options = { cwd: new URL('.', import.meta.url), stdio: ['ignore', 2, 2] };
  if (spawnSync('npm', ['install', ...flags], options).status !== 0) {
    throw new Error('chdb could not be installed. It runs on Linux and macOS.');
  }
}

const chdb = () => createRequire(import.meta.url)('chdb');

function rowsOf(database, sql) {
  const lines = database.query(sql, 'JSONCompactEachRow').trimEnd();
  return lines ? JSON.parse(`[${lines.replaceAll('\n', ',')}]`) : [];
}

/** One query's rows, without the cost of a session. */
export const askClickHouse = (sql) => rowsOf(chdb(), sql);

/** `ask(sql)` gives rows as lists. */
export function openClickHouse() {
  installClickHouse();
  const session = new (chdb().Session)();
  return { ask: (sql) => rowsOf(session, sql), close: () => session.close() };
}
