// A second process for the tests. It reads calls, one JSON list a line, and prints each result.
import { readFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { createEngine } from 'trommel';

const require = createRequire(import.meta.url);
const [type, path, options] = process.argv.slice(2);
const storage = (await import(`trommel/${type}`))[type](path, JSON.parse(options));
let engine;

const print = (value) => writeSync(1, `${JSON.stringify(value ?? null)}\n`);
const put = (key, value, more) => ({ collection: 'Thing', key, value, ...more });
const acme = async () => (engine ??= await createEngine({ storage })).namespace('acme');
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

const calls = {
  open: () => storage.open(),
  commit: (writes) => storage.commit(writes),
  engine: async (method, ...rest) => (await acme())[method](...rest),
  load: async (rows) => (await acme()) && engine.load('Finding', rows, { namespace: 'acme' }),
  holdSnapshot: () => storage.snapshot().commit,
  stats: () => engine.stats(),

  together: (count) =>
    Promise.all(Array.from({ length: count }, (_, n) => storage.commit([put(`k${n}`, {})]))),

  /** Says how each of some concurrent commits, of objects of these sizes, ended. */
  sized: (sizes) =>
    Promise.all(
      sizes.map((size) =>
        storage.commit([put(`s${size}`, { text: 'x'.repeat(size) })]).catch(({ name }) => name),
      ),
    ),

  async exitWhileWriting(turns) {
    void storage.commit([put('a', {})]);
    for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
    sleep(20);
    process.exit(7);
  },

  async increment(times) {
    for (let done = 0; done < times;) {
      const [record] = storage.get('Thing', ['total']);
      const value = { n: (record?.value.n ?? 0) + 1 };
      if (await storage.commit([put('total', value, { expect: record?.version ?? 'absent' })]))
        done++;
    }
  },

  /** Each round rewrites 200 records, in two collections, and prints its number once stored. */
  async writeForEver(round) {
    for (; ; round++) {
      const value = { round, text: 'x'.repeat(500 + (round % 7) * 300) };
      const write = (_, n) => put(`k${n}`, value, { collection: n % 2 ? 'Thing' : 'Other' });
      await storage.commit(Array.from({ length: 200 }, write));
      print(round);
    }
  },

  /** Holds the write lock, as a slow writer would, until a file says so. */
  holdLock(signal) {
    const hold = () => {
      print('locked');
      while (readFileSync(signal, 'utf8') !== 'release') sleep(5);
    };
    if (type === 'lmdb') {
      require('lmdb').open({ path, noSubdir: false, overlappingSync: false }).transactionSync(hold);
    } else new (require('better-sqlite3'))(path).transaction(hold).immediate();
  },

  /** Permissions do not bind root. The native libraries are loaded while they are sure to be readable. */
  dropPrivileges() {
    if (type === 'lmdb') require('lmdb');
    else new (require('better-sqlite3'))(':memory:').close();
    if (process.getuid?.() === 0) process.setuid(65534);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...rest] = JSON.parse(line);
  try {
    print(await calls[name](...rest));
  } catch ({ name, reason, message, stored }) {
    print({ name, reason, message, stored });
  }
}
await (engine ?? storage).close();
