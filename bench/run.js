// npm run bench -- [suite…] [--rows N] [--quick] [--store sqlite|lmdb]
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const SUITES = [
  'memory',
  'findings',
  'events',
  'writes',
  'rules',
  'embedding',
  'stores',
  'first-answer',
  'http',
  'health',
  'files',
  'event-files',
  'formats',
  'explorer',
  'documents',
  'package',
  'mongodb',
];
/** These take long, and run only when named. */
const ALL_SUITES = [...SUITES, 'soak'];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rows: { type: 'string', default: '200000' },
    quick: { type: 'boolean', default: false },
    store: { type: 'string' },
  },
});
const rows = Number(values.rows.replace(/[,_]/g, ''));
const suites = positionals.length > 0 ? positionals : SUITES;
const unknown = suites.find((name) => !ALL_SUITES.includes(name));
if (unknown !== undefined || !Number.isInteger(rows) || rows < 1000) {
  console.error(`Usage: npm run bench -- [${ALL_SUITES.join('|')}]… [--rows N] [--quick]`);
  console.error(unknown ? `There is no suite "${unknown}".` : '--rows is 1000 or more.');
  process.exit(2);
}
const { store } = values;
if (store !== undefined && (suites.join() !== 'soak' || !['sqlite', 'lmdb'].includes(store))) {
  console.error('--store is sqlite or lmdb, and is only for the suite soak.');
  process.exit(2);
}

if (suites.length === 1 && globalThis.gc) {
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`\n# ${suites[0]}: Node ${process.version}, ${machine}`);
  const { default: suite } = await import(`./${suites[0]}.js`);
  await suite({ rows, quick: values.quick, store });
} else {
  // A process each, so that no suite inherits another's heap or compiled code.
  const node = [...process.execArgv, '--expose-gc', '--max-old-space-size=12288'];
  const flags = ['--rows', String(rows), ...(values.quick ? ['--quick'] : [])];
  if (store) flags.push('--store', store);
  for (const name of suites) {
    const args = [...node, fileURLToPath(import.meta.url), name, ...flags];
    if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}
