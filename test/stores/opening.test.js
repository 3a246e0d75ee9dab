import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Database from 'better-sqlite3';
import { open as openLmdb } from 'lmdb';
import { lmdb } from 'trommel/lmdb';
import { sqlite } from 'trommel/sqlite';
import { describe, expect, test } from 'vitest';
import { contents, DISK_STORES, filesIn, freshPath, opened, put } from './support.js';

const DAMAGED = { code: 15, reason: 'STORE_DAMAGED' };

async function made(store, path = freshPath(), count = 1) {
  const first = await opened(store(path));
  await first.commit(
    Array.from({ length: count }, (_, n) => put(`k${n}`, { text: 'x'.repeat(n) })),
  );
  await first.close();
  return path;
}

describe.each(DISK_STORES)('%s', (type, store) => {
  test.each([{ create: false }, { readOnly: true }])(
    '%o refuses a missing path',
    async (options) => {
      const path = freshPath();
      await expect(store(path, options).open()).rejects.toMatchObject({
        code: 5,
        reason: 'STORE_NOT_FOUND',
        message: `There is no store at ${path}.`,
      });
      expect(existsSync(path)).toBe(false);
    },
  );

  test('nothing is made before open, which also makes missing folders', async () => {
    const path = join(freshPath(), 'a b', 'é?#.db');
    const late = store(pathToFileURL(path));
    expect(existsSync(path)).toBe(false);
    await expect(late.commit([put('a', {})])).rejects.toMatchObject({ reason: 'STORE_CLOSED' });
    await opened(late);
    expect(existsSync(path)).toBe(true);
  });

  test('an empty file or folder becomes a store', async () => {
    const path = freshPath();
    if (type === 'sqlite') writeFileSync(path, '');
    else mkdirSync(join(path, 'lost+found'), { recursive: true });
    await expect(store(path, { create: false }).open()).rejects.toThrow(path);
    expect(await contents(await opened(store(await made(store, path))))).toHaveProperty('k0');
  });

  test.each([
    [['', {}], 'needs a path'],
    [[undefined], 'needs a path'],
    [[':memory:'], 'use memory()'],
    [['x', { readonly: true }], 'Did you mean "readOnly"?'],
    [['x', { flush: 'no' }], 'flush must be true or false'],
    [['x', null], 'must be an object'],
  ])('%j is refused', (given, message) => {
    expect(() => store(...given)).toThrow(message);
  });

  test('a missing package is named', () => {
    const [elsewhere, path] = [freshPath(), freshPath()];
    cpSync(new URL('../../dist', import.meta.url), elsewhere, { recursive: true });
    writeFileSync(join(elsewhere, 'package.json'), '{"type":"module"}');
    const input = `import { ${type} as store } from './${type}.js';
      await store(${JSON.stringify(path)}).open().catch((e) => console.log(e.reason, e.message));`;
    const options = {
      input,
      cwd: elsewhere,
      env: { ...process.env, NODE_PATH: '' },
      encoding: 'utf8',
    };
    const name = { sqlite: 'better-sqlite3', lmdb: 'lmdb' }[type];
    expect(execFileSync(process.execPath, ['--input-type=module'], options)).toContain(
      `MISSING_PACKAGE This store needs the package ${name}. Install it: npm install ${name}`,
    );
    expect(existsSync(path)).toBe(false);
  });

  test('an emptied store is called damaged, where it is known to have been one', async () => {
    const path = await made(store);
    truncateSync(type === 'sqlite' ? path : join(path, 'data.mdb'));
    await expect(store(path, { create: false }).open()).rejects.toMatchObject(DAMAGED);
    if (type === 'sqlite') writeFileSync(`${path}-wal`, 'the latest commits');
    const before = filesIn(dirname(path));
    await expect(store(path).open()).rejects.toMatchObject(DAMAGED);
    expect(filesIn(dirname(path))).toEqual(before);
  });

  test('wherever a file is cut, it is refused as it opens or has lost nothing', async () => {
    const path = await made(store, freshPath(), 300);
    const writer = await opened(store(path, { flush: false }));
    // These leave free pages, so that the file has more than the pages in use.
    for (let n = 0; n < 12; n++) {
      await writer.commit([put(`k${n % 3}`, { text: 'y'.repeat(n % 2 ? 9000 * n : n) })]);
    }
    const whole = await contents(writer);
    await writer.close();
    const file = type === 'sqlite' ? path : join(path, 'data.mdb');
    const sizes = [8191, 4096, 512, 511, 100, 72, 30, 16, 15, 2, 1];
    for (let size = 8192; size < statSync(file).size; size += 8192)
      sizes.unshift(size + 8191, size);
    for (const size of sizes) {
      truncateSync(file, size);
      const cut = store(path);
      const refusal = await cut.open().catch((error) => error);
      if (refusal) expect(refusal, `at ${size}`).toMatchObject(DAMAGED);
      else expect(await contents(cut)).toEqual(whole);
      await cut.close();
    }
  });

  test('a read-only store refuses writes, beside one that makes them', async () => {
    const path = await made(store);
    const reader = await opened(store(path, { readOnly: true }));
    await expect(reader.commit([put('a', {})])).rejects.toMatchObject({
      reason: 'STORE_READ_ONLY',
    });
    await reader.chunks.put('Thing', 'a', new Map([[0, Uint8Array.of(1)]]));
    expect(reader.chunks.get('Thing', 'a', 0)).toBeUndefined();
    symlinkSync(path, `${path}.link`);
    const writer = await opened(store(`${path}.link`));
    await writer.commit([put('a', {})]);
    await writer.close();
    expect(await contents(reader)).toHaveProperty('a');
  });

  test('a store made anew at the same path has another id', async () => {
    const ids = [];
    const path = await made(store);
    for (const at of [path, path, await made(store)])
      ids.push((await opened(store(at))).snapshot().id);
    expect(ids[1]).toBe(ids[0]);
    expect(ids[2]).not.toBe(ids[0]);
  });

  test('overlapping opens and closes take turns, and end every snapshot', async () => {
    const one = await opened(store(await made(store)));
    const [snapshot, scan] = [one.snapshot(), one.scan('Thing')];
    scan.next();
    await Promise.all([one.close(), one.close(), one.open(), one.open()]);
    expect(() => snapshot.get('Thing', ['k0'])).toThrow('released');
    snapshot.release();
    scan.return();
    expect(await contents(one)).toHaveProperty('k0');
  });

  test('a copy that was cut short is called damaged', async () => {
    const path = await made(store, freshPath(), 1000);
    const file = type === 'sqlite' ? path : join(path, 'data.mdb');
    for (const size of [statSync(file).size >> 1, 9000, 200]) {
      truncateSync(file, size);
      await expect(opened(store(path)).then(contents)).rejects.toMatchObject({
        reason: 'STORE_DAMAGED',
      });
    }
  });
});

const sql = (path, text) => new Database(path).exec(text).close();

function folderWith(path, name, text) {
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, name), text);
}

/** As its program would leave it by crashing: with a log that is not yet in the file. */
function databaseWithLog(path) {
  const source = freshPath();
  const database = new Database(source).exec('PRAGMA journal_mode = WAL; CREATE TABLE t (a)');
  for (const suffix of ['', '-wal', '-shm']) cpSync(source + suffix, path + suffix);
  database.close();
}

/** `source` as a crash would leave it, half written, with the journal that undoes the change. */
function withJournal(source, path) {
  const database = new Database(source).exec(`
    PRAGMA journal_mode = DELETE; PRAGMA cache_size = 1; CREATE TABLE t (a);
    BEGIN; INSERT INTO t VALUES (zeroblob(1000000))`);
  for (const suffix of ['', '-journal']) cpSync(source + suffix, path + suffix);
  database.close();
  return path;
}

async function foreignLmdb(path) {
  const database = openLmdb({ path, noSubdir: false });
  await database.put('a', 1);
  await database.close();
}

test.each([
  ['an export', sqlite, (path) => writeFileSync(path, '{"uuid":"a"}\n'.repeat(99)), 'NOT_A_STORE'],
  ['a one-byte file', sqlite, (path) => writeFileSync(path, '\n'), 'NOT_A_STORE'],
  ['a foreign database', sqlite, (path) => sql(path, 'CREATE TABLE head (id)'), 'NOT_A_STORE'],
  [
    'a foreign WAL database',
    sqlite,
    (path) => sql(path, 'PRAGMA journal_mode = WAL; CREATE TABLE t (a)'),
    'NOT_A_STORE',
  ],
  ['a foreign database with a log', sqlite, databaseWithLog, 'NOT_A_STORE'],
  [
    'a foreign database with a journal',
    sqlite,
    (path) => withJournal(freshPath(), path),
    'NOT_A_STORE',
  ],
  ['an LMDB store', sqlite, (path) => made(lmdb, path), 'NOT_A_STORE'],
  [
    'a newer SQLite store',
    sqlite,
    async (path) => sql(await made(sqlite, path), 'PRAGMA user_version = 2'),
    'STORE_TOO_NEW',
  ],
  ['a SQLite store', lmdb, (path) => made(sqlite, path), 'NOT_A_STORE'],
  ['a folder of notes', lmdb, (path) => folderWith(path, 'notes.txt', 'mine'), 'NOT_A_STORE'],
  [
    'a folder with some other trommel.json',
    lmdb,
    (path) => folderWith(path, 'trommel.json', '{"format":1}'),
    'NOT_A_STORE',
  ],
  ['a foreign LMDB folder', lmdb, foreignLmdb, 'NOT_A_STORE'],
  [
    'a newer LMDB store',
    lmdb,
    async (path) =>
      folderWith(await made(lmdb, path), 'trommel.json', '{"store":"lmdb","format":2}'),
    'STORE_TOO_NEW',
  ],
])('%s is refused by name and left untouched', async (_, store, make, reason) => {
  const path = freshPath();
  await make(path);
  // A log's index is shared memory, which every reader rebuilds.
  const state = () => ({ ...filesIn(dirname(path)), 'the.store-shm': existsSync(`${path}-shm`) });
  const before = state();
  for (const options of [{}, { readOnly: true }]) {
    await expect(store(path, options).open()).rejects.toMatchObject({
      reason,
      message: expect.stringContaining(path),
    });
    expect(state()).toEqual(before);
  }
});

test('a backup made by VACUUM INTO opens, and shares again', async () => {
  const copy = freshPath();
  sql(await made(sqlite), `VACUUM INTO '${copy}'`);
  const store = await opened(sqlite(copy));
  const snapshot = store.snapshot();
  await store.commit([put('a', {})]);
  expect(Object.keys(await contents(snapshot))).toEqual(['k0']);
  await store.close();
  expect(readFileSync(copy)[18]).toBe(2);
});

test('a locked file is waited for without blocking the thread', async () => {
  const path = freshPath();
  const other = new Database(path).exec('CREATE TABLE t (a); BEGIN EXCLUSIVE');
  const refused = expect(sqlite(path).open()).rejects.toMatchObject({ reason: 'NOT_A_STORE' });
  // Were each attempt to block for seconds, these turns would outlast the store's patience.
  for (let turn = 0; turn < 30; turn++) await new Promise((resolve) => setTimeout(resolve, 10));
  other.close();
  await refused;
});

test('a store with a journal is recovered', async () => {
  const store = await opened(sqlite(withJournal(await made(sqlite), freshPath())));
  expect(Object.keys(await contents(store))).toEqual(['k0']);
});

test('an LMDB store whose data is something else is called damaged', async () => {
  const path = await made(lmdb);
  folderWith(path, 'data.mdb', 'x'.repeat(50_000));
  await expect(lmdb(path).open()).rejects.toMatchObject({ code: 15, reason: 'STORE_DAMAGED' });
});

test.each([
  ['data.mdb', rmSync],
  ['trommel.json', truncateSync],
])('an LMDB store that has lost %s is called damaged', async (name, lose) => {
  const path = await made(lmdb);
  lose(join(path, name));
  await expect(lmdb(path).open()).rejects.toMatchObject(DAMAGED);
});

test('an LMDB store whose making was interrupted is finished', async () => {
  const path = await made(lmdb);
  for (const name of ['.trommel.json.new', 'data.mdb']) folderWith(path, name, '');
  await expect(lmdb(path, { create: false }).open()).rejects.toThrow('There is no store');
  await made(lmdb, path);
  expect(Object.keys(filesIn(path)).sort()).toEqual(['data.mdb', 'lock.mdb', 'trommel.json']);
});

test('a sound LMDB file that ends before its last page opens', async () => {
  const path = await made(lmdb, freshPath(), 300);
  const writer = await opened(lmdb(path));
  for (let n = 0; n < 4; n++) await writer.commit([put('kept', { text: 'x'.repeat(20_000) })]);
  // One transaction takes pages at the end and frees them.
  const values = [{ text: 'x'.repeat(300_000) }, null];
  await Promise.all(values.map((value) => writer.commit([put('brief', value)])));
  const whole = await contents(writer);
  await writer.close();
  const raw = openLmdb({ path, noSubdir: false, overlappingSync: false });
  const { lastPageNumber, pageSize } = raw.getStats();
  await raw.close();
  expect(statSync(join(path, 'data.mdb')).size).toBeLessThan((lastPageNumber + 1) * pageSize);
  expect(await contents(await opened(lmdb(path)))).toEqual(whole);
});

test.each([
  ['9', 'version 13.0.3 needs Node 22.14 or later. On Node'],
  ['10', 'did not load: loaded'],
])('with Node-API %s, better-sqlite3 13 gives "%s"', (napi, message) => {
  const elsewhere = freshPath();
  cpSync(new URL('../../dist', import.meta.url), elsewhere, { recursive: true });
  writeFileSync(join(elsewhere, 'package.json'), '{"type":"module"}');
  const library = join(elsewhere, 'node_modules/better-sqlite3');
  folderWith(library, 'package.json', '{"version":"13.0.3","exports":"./lib/index.js"}');
  folderWith(join(library, 'lib'), 'index.js', 'throw new Error("loaded")');
  const input = `import { sqlite } from './sqlite.js';
    Object.defineProperty(process.versions, 'napi', { value: '${napi}' });
    await sqlite('a.db').open().catch((error) => console.log(error.message));`;
  const options = { input, cwd: elsewhere, encoding: 'utf8' };
  expect(execFileSync(process.execPath, ['--input-type=module'], options)).toContain(message);
});

test('a SQLite file that is replaced while open is never taken for the old one', async () => {
  const [path, other] = [await made(sqlite), await made(sqlite, freshPath(), 5)];
  const store = await opened(sqlite(path));
  const held = store.snapshot();
  renameSync(other, path);
  expect(() => store.snapshot()).toThrow('Open it again');
  expect(Object.keys(await contents(held))).toEqual(['k0']);
});
