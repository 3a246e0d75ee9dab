// npm run bench -- [suite…] [--rows N] [--quick]
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const SUITES = ['memory', 'duckdb', 'writes', 'stores', 'http', 'files', 'package', 'mongodb'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: 'string', default: '200000' },
    quick: { type: 'boolean', default: false },
  },
});
const rows = Number(values.rows.replace(/[,_]/g, ''));
const suites = positionals.length > 0 ? positionals : SUITES;
const unknown = suites.find((name) => !SUITES.includes(name));
if (unknown !== undefined || !Number.isInteger(rows) || rows < 1000) {
  console.error(`Usage: npm run bench -- [${SUITES.join('|')}]… [--rows N] [--quick]`);
  console.error(unknown ? `There is no suite "${unknown}".` : '--rows is 1000 or more.');
  process.exit(2);
}

if (suites.length === 1 && globalThis.gc) {
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`\n# ${suites[0]}: Node ${process.version}, ${machine}`);
  const { default: suite } = await import(`./${suites[0]}.js`);
  await suite({ rows, quick: values.quick });
} else {
  // A process each, so that no suite inherits another's heap or compiled code.
  const node = [...process.execArgv, '--expose-gc', '--max-old-space-size=12288'];
  const flags = ['--rows', String(rows), ...(values.quick ? ['--quick'] : [])];
  for (const name of suites) {
    const args = [...node, fileURLToPath(import.meta.url), name, ...flags];
    if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}
