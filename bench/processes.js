// The sides of a query over a file, as whole processes. Each prints its rows.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Extra certificates add a tenth of a second to the start of every side. */
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

export function output(command, args) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: 'utf8', env });
  if (status !== 0) throw new Error(`${command} failed: ${error?.message ?? stderr}`);
  return stdout;
}

/** A `trommel` command under a heap of some megabytes. It gives rows as lists. */
export function trommelRows(args, heap) {
  const command = [here('../dist/cli.cjs'), ...args, '-o', 'jsonl'];
  const lines = output(process.execPath, [`--max-old-space-size=${heap}`, ...command]);
  return lines
    .trimEnd()
    .split('\n')
    .map((line) => Object.values(JSON.parse(line)));
}

export const trommelList = (file, flags) => trommelRows(['list', file, ...flags], 128);

export const peerQuery = (peer, sql) =>
  JSON.parse(output(process.execPath, [here('peer-process.js'), peer, sql]));
