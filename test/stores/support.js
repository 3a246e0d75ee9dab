import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createEngine } from 'trommel';
import { lmdb } from 'trommel/lmdb';
import { sqlite } from 'trommel/sqlite';
import { afterAll, onTestFinished } from 'vitest';

export const DISK_STORES = [
  ['sqlite', sqlite],
  ['lmdb', lmdb],
];

const root = mkdtempSync(join(tmpdir(), 'trommel-stores-'));
chmodSync(root, 0o755);
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A path that does not exist yet, alone in its folder. */
export const freshPath = () => join(mkdtempSync(join(root, 'case-')), 'the.store');

export const put = (key, value, more) => ({ collection: 'Thing', key, value, ...more });

/** Opens a store until the end of the test. */
export async function opened(store) {
  await store.open();
  onTestFinished(() => store.close());
  return store;
}

export async function engineOn(storage) {
  const engine = await createEngine({ storage, now: () => new Date('2026-01-01T00:00:00Z') });
  onTestFinished(() => engine.close());
  return engine;
}

export async function contents(records, collection = 'Thing') {
  const entries = [];
  for await (const batch of records.scan(collection)) {
    entries.push(...batch.map(({ key, value }) => [key, value]));
  }
  return Object.fromEntries(entries);
}

/** A digest of each file in and below a folder, by path. */
export function filesIn(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  const digest = (name) =>
    createHash('sha1')
      .update(readFileSync(join(folder, name)))
      .digest('hex');
  return Object.fromEntries(files.map((name) => [name, digest(name)]));
}

const PROGRAM = fileURLToPath(new URL('other-process.js', import.meta.url));

/** Starts other-process.js on a store. `through` is a command that runs it, such as `strace`. */
export function otherProcess(type, path, { options = {}, through = [] } = {}) {
  const [command, ...rest] = [
    ...through,
    process.execPath,
    PROGRAM,
    type,
    path,
    JSON.stringify(options),
  ];
  const child = spawn(command, rest, { stdio: 'pipe' });
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const exited = once(child, 'close');
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (...call) => child.stdin.write(`${JSON.stringify(call)}\n`);

  async function next() {
    const { done, value } = await lines.next();
    if (done) throw new Error(`The process ended: ${await exited} ${errors}`);
    return JSON.parse(value);
  }

  return {
    send,
    next,
    ask: (...call) => (send(...call), next()),
    /** Gives the exit status. */
    end: async () => (child.stdin.end(), (await exited)[0]),
    /** Gives what it had printed and was not yet read. */
    async kill() {
      child.kill('SIGKILL');
      const unread = [];
      for await (const line of lines) unread.push(JSON.parse(line));
      await exited;
      return unread;
    },
  };
}
