// Installs and builds whatever a command needs and a clone lacks: `node scripts/set-up.js [--all]`.
// Without --all it skips the native SQLite module, which may have to be compiled.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function npm(...args) {
  const options = { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' };
  const env = { JOBS: 'max', ...process.env };
  const { status } = spawnSync('npm', args, { ...options, env });
  if (status === 0) return;
  console.error(`"npm ${args.join(' ')}" failed.`);
  process.exit(1);
}

const STAMP = 'node_modules/.trommel-lock-hash';
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== wanted) {
  console.error('Installing dependencies…');
  // `install` keeps what is right already, such as a compiled module.
  const command = existsSync('node_modules') ? ['install', '--no-save'] : ['ci'];
  npm(
    ...command,
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  );
  writeFileSync(STAMP, wanted);
}

const all = process.argv.includes('--all');
const opensSqlite = ['-e', 'new (require("better-sqlite3"))(":memory:")'];
if (all && spawnSync(process.execPath, opensSqlite).status !== 0) {
  console.error('Setting up better-sqlite3; if it must be compiled, this takes a few minutes…');
  npm('rebuild', 'better-sqlite3', '--loglevel=error');
}

npm('run', '--silent', all ? 'build' : 'build:quick');
