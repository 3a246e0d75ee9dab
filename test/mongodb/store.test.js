import { setTimeout as sleep } from 'node:timers/promises';
import { AggregationCursor, Collection, MongoServerError } from 'mongodb';
import { Code } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { setMeter } from '../../src/pace.js';
import { freePort, startReplicaSet, startStandalone } from './cluster.js';
import {
  databaseAt,
  describeOn,
  indexedFields,
  openEngine,
  openStore,
  USUAL_INDEXES,
} from './support.js';

const URL = 'mongodb://127.0.0.1:1/unused';
const put = (key, value) => ({ collection: 'Thing', key, value });

describe('without a server', () => {
  test.each([
    ['postgres://127.0.0.1/db', {}, 'url'],
    ['mongodb://user:p@ss@127.0.0.1/db', {}, 'url'],
    ['mongodb://127.0.0.1/a.b', {}, 'url'],
    [URL, { readonly: true }, 'readonly'],
    [URL, { create: 'no' }, 'create'],
    [URL, { unavailableAfterMs: 0 }, 'unavailableAfterMs'],
    [URL, { failoverMs: 1.5 }, 'failoverMs'],
    [URL, { majorityTimeoutMs: 0 }, 'majorityTimeoutMs'],
    [URL, { indexes: ['spec.level'] }, 'indexes'],
    [URL, { indexes: { Finding: 'spec.level' } }, 'indexes.Finding'],
    [URL, { indexes: { Finding: ['spec..level'] } }, 'indexes.Finding'],
  ])('%s with %j is refused', (url, options, field) => {
    expect(() => mongodb(url, options)).toThrow(
      expect.objectContaining({ code: Code.INVALID_ARGUMENT, field }),
    );
  });

  test('a store that is not open says so', async () => {
    await expect(mongodb(URL).get('Thing', ['a'])).rejects.toMatchObject({
      reason: 'STORE_CLOSED',
    });
  });

  test('opening fails as unavailable, and shows no password', async () => {
    const store = mongodb(`mongodb://user:hidden@127.0.0.1:${await freePort()}/db`, {
      unavailableAfterMs: 200,
    });
    const error = await store.open().catch((error) => error);
    expect(error).toMatchObject({ code: Code.UNAVAILABLE, reason: 'STORE_UNREACHABLE' });
    expect(error.message).not.toContain('hidden');
  });
});

describeOn('a standalone mongod', startStandalone, (servers) => {
  test('is refused, with the remedy', async () => {
    await expect(openStore(servers.freshUrl())).rejects.toMatchObject({
      reason: 'UNSUPPORTED_DEPLOYMENT',
      message: expect.stringContaining('--replSet'),
    });
  });
});

describeOn('a replica set', startReplicaSet, (servers) => {
  test.each([{ create: false }, { readOnly: true }])('%j makes no store', async (options) => {
    const url = servers.freshUrl();
    await expect(openStore(url, options)).rejects.toMatchObject({ reason: 'STORE_NOT_FOUND' });
    expect(await databaseAt(url).collections()).toEqual([]);
  });

  test('a read-only store reads, and refuses writes', async () => {
    const url = servers.freshUrl();
    await (await openStore(url)).commit([put('a', { n: 1 })]);
    const store = await openStore(url, { readOnly: true });
    expect(await store.get('Thing', ['a'])).toMatchObject([{ value: { n: 1 } }]);
    await expect(store.commit([put('b', {})])).rejects.toMatchObject({ reason: 'STORE_READ_ONLY' });
  });

  test('a newer format is refused', async () => {
    const url = servers.freshUrl();
    await openStore(url);
    await databaseAt(url)
      .collection('trommel')
      .updateOne({ _id: 'format' }, { $inc: { version: 1 } });
    await expect(openStore(url)).rejects.toMatchObject({ reason: 'STORE_TOO_NEW' });
  });

  test('an unknown user is refused', async () => {
    const url = servers.freshUrl().replace('//', '//nobody:wrong@');
    await expect(openStore(url)).rejects.toMatchObject({ reason: 'STORE_REFUSED' });
  });

  test('format 2 keeps this document', async () => {
    const url = servers.freshUrl();
    const value = {
      uuid: 'u',
      tenant_meta: { namespace: 'n' },
      $a: [{ b: '7' }, { b: true }],
      t: '2024-01-01',
      d: '9.80',
      z: null,
    };
    await (await openStore(url)).commit([put('u', value)]);
    const document = await databaseAt(url).collection('trommel.Thing').findOne();
    const [seven, yes] = [{ $numberDecimal: '7' }, { $numberDecimal: '-1E+400' }];
    expect(JSON.parse(JSON.stringify(document))).toEqual({
      _id: 'u',
      _f: 2,
      _n: 'n',
      _m: 'n',
      _v: expect.any(Number),
      _j: JSON.stringify(value),
      uuid: 'u',
      'tenant_meta/': { namespace: 'n' },
      '%0024a': [null],
      '%0024a/': { b: ['7', true], 'b#': [seven, yes], 'b+': [seven] },
      t: '2024-01-01',
      't@': { $numberDecimal: '6.3839664000002000000E+419' },
      d: '9.80',
      'd+': 9.8,
      'z~': 'null',
    });
  });

  test('writes wait for the journal of a majority, whatever the URL says', async () => {
    const url = servers.freshUrl();
    const database = databaseAt(url);
    const store = await openStore(
      `${url}?w=0&journal=false&readConcernLevel=local&readPreference=secondary`,
    );
    await database.command({ profile: 2 });
    await store.commit([{ ...put('a', {}), expect: 'absent' }]);
    const { command } = await database.collection('system.profile').findOne({ op: 'insert' });
    expect(command.writeConcern).toMatchObject({ w: 'majority', j: true });
    expect(await store.commit([put('a', {}), put('b', {})])).toBe(true);
    expect(await store.get('Thing', ['b'])).toMatchObject([{ key: 'b' }]);
  });

  test('an object too large for MongoDB is refused, and its batch with it', async () => {
    const store = await openStore(servers.freshUrl());
    const text = (length) => ({ text: 'x'.repeat(length) });
    await expect(
      store.commit([put('small', {}), put('large', text(8_000_000))]),
    ).rejects.toMatchObject({
      reason: 'LIMIT_EXCEEDED',
      message: expect.stringMatching(/"large" is too large for MongoDB.* 16000000/),
    });
    expect(await store.get('Thing', ['small'])).toEqual([undefined]);
    // The second has the largest form for its size: each element is kept four times.
    const largest = [text(7_999_900), { list: ['2024-01-01', ...Array(2 ** 17).fill('1')] }];
    for (const value of largest) expect(await store.commit([put('large', value)])).toBe(true);
  });

  test('a batch that outlasts its transaction is refused as too large, not tried again', async () => {
    const url = servers.freshUrl();
    const store = await openStore(url);
    const lifetime = (seconds) =>
      servers.server.command({ setParameter: 1, transactionLifetimeLimitSeconds: seconds });
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    await lifetime(1);
    onTestFinished(() => lifetime(60));
    // Reading this object takes past the shortened lifetime, and a minute by the process's clock.
    const slow = vi.fn(() => {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000);
      vi.setSystemTime(Date.now() + 60_000);
      return {};
    });
    const batch = [put('a', {}), put('b', Object.defineProperty({}, 'toJSON', { value: slow }))];
    await expect(store.commit(batch)).rejects.toMatchObject({ reason: 'BATCH_TOO_LARGE' });
    expect(slow).toHaveBeenCalledOnce();
    expect(await store.get('Thing', ['a', 'b'])).toEqual([undefined, undefined]);
  });

  test('top groups with too many uuids are refused before all are read', async () => {
    const url = servers.freshUrl();
    const engine = await openEngine(url, {}, { limits: { responseItems: 10 } });
    await engine.load(
      'Project',
      Array.from({ length: 3000 }, (_, n) => ({ uuid: `u${n}`, half: n % 2 })),
    );
    const database = databaseAt(url);
    await database.command({ profile: 2 });
    const group = { aggregation_paths: 'half', show_aggregation_uuids: true, limit: 1 };
    await expect(engine.everywhere().list('Project', { group })).rejects.toMatchObject({
      reason: 'RESPONSE_TOO_LARGE',
    });
    expect(await database.collection('system.profile').countDocuments({ op: 'getmore' })).toBe(0);
  });

  test('a page of large objects is masked a batch at a time', async () => {
    const engine = await openEngine(servers.freshUrl());
    const text = 'x'.repeat(3 * 2 ** 20);
    const named = Array.from({ length: 8 }, (_, i) => ({
      uuid: `p${i}`,
      meta: { name: `${9 - i}` },
    }));
    await engine.load(
      'Project',
      named.map((each) => ({ ...each, spec: { text } })),
    );
    const reads = vi.spyOn(AggregationCursor.prototype, 'readBufferedDocuments');
    onTestFinished(() => reads.mockRestore());

    async function list(parameters) {
      const { signal } = new AbortController();
      const [batches, held] = [new Set(), { bytes: 0 }];
      const hold = (bytes) => ((held.bytes += bytes), batches.add(reads.mock.calls.length));
      setMeter(signal, { slice() {}, hold });
      const { list } = await engine.everywhere().list('Project', parameters, { signal });
      return { objects: list.objects, small: held.bytes < 1000, batches: batches.size };
    }

    const masked = { mask: 'meta.name', page_size: 7 };
    expect(await list(masked)).toEqual({ objects: named.slice(0, 7), small: true, batches: 2 });
    expect(await list({ ...masked, sort: { path: 'meta.name' } })).toEqual({
      objects: named.slice(1).reverse(),
      small: true,
      batches: 2,
    });
    expect((await list({})).small).toBe(false);
  });

  test('a collection made after a snapshot is empty in it', async () => {
    const store = await openStore(servers.freshUrl());
    const late = await store.consistent(async (records) => {
      await store.commit([put('a', {})]);
      return records.get('Thing', ['a']);
    });
    expect(late).toEqual([undefined]);
  });

  test('a snapshot that falls inside the sharding of a new collection finds it empty', async () => {
    const store = await openStore(servers.freshUrl());
    const hasNext = vi
      .spyOn(AggregationCursor.prototype, 'hasNext')
      .mockRejectedValue(new MongoServerError({ code: 246, message: 'The uuids do not match.' }));
    onTestFinished(() => hasNext.mockRestore());
    const read = () => store.consistent((records) => records.get('Thing', ['a']));
    expect(await read()).toEqual([undefined]);
    await store.commit([put('a', {})]);
    await expect(read()).rejects.toMatchObject({ code: Code.UNAVAILABLE });
  });

  test('an object too deep for MongoDB is refused', async () => {
    const store = await openStore(servers.freshUrl());
    const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), [1]);
    expect(await store.commit([put('a', nested(150)), put('b', {})])).toBe(true);
    await expect(store.commit([put('a', nested(151))])).rejects.toMatchObject({
      reason: 'LIMIT_EXCEEDED',
    });
  });

  test('the most indexes that the option allows can be made', async () => {
    const paths = Array.from({ length: 20 }, (_, n) => `k${n}`);
    const url = servers.freshUrl();
    expect(() => mongodb(url, { indexes: { Thing: paths } })).toThrow('at most 19 paths');
    await openStore(url, { indexes: { Thing: paths.slice(1) } });
    expect(await databaseAt(url).collection('trommel.Thing').indexes()).toHaveLength(4 + 3 * 19);
  });

  test("a kind's join keys are indexed, and indexes that exist are kept", async () => {
    const url = servers.freshUrl();
    const load = async (kind, kinds) =>
      (await openEngine(url, {}, { kinds })).load(kind, [{ uuid: 'a' }]);
    await load('Finding');
    expect(await indexedFields(url, 'Finding')).toEqual(USUAL_INDEXES);
    await load('Book', [{ kind: 'Book', joinKeys: ['spec.author'] }]);
    const book = await indexedFields(url, 'Book');
    expect(book).toEqual([...USUAL_INDEXES.slice(0, 2), expect.stringContaining('author')]);
    await load('Book', [{ kind: 'Book' }]);
    expect(await indexedFields(url, 'Book')).toEqual([...book, ...USUAL_INDEXES.slice(2)]);
  });

  test('a read that outlives the store is refused', async () => {
    const store = await openStore(servers.freshUrl());
    const late = store.consistent(async (records) => {
      await store.close();
      return records.get('Thing', ['a']);
    });
    await expect(late).rejects.toMatchObject({ reason: 'STORE_CLOSED' });
  });

  function idleCursors({ client, databaseName }) {
    const $match = { type: 'idleCursor', ns: `${databaseName}.trommel.Project` };
    const stages = [{ $currentOp: { idleCursors: true } }, { $match }];
    return client.db('admin').aggregate(stages, { useBigInt64: true }).toArray();
  }

  test('a read that ends early leaves no cursor open', async () => {
    const url = servers.freshUrl();
    const engine = await openEngine(url);
    await engine.load(
      'Project',
      Array.from({ length: 3000 }, () => ({})),
    );
    const database = databaseAt(url);
    const rows = engine.everywhere().iterate('Project')[Symbol.asyncIterator]();
    await rows.next();
    expect(await idleCursors(database)).toHaveLength(1);
    await rows.return();
    await expect.poll(() => idleCursors(database), { timeout: 20_000 }).toEqual([]);
  });

  test('iterating goes on when MongoDB drops its cursor', async () => {
    const url = servers.freshUrl();
    const engine = await openEngine(url);
    const uuids = Array.from({ length: 3000 }, (_, n) => `u${n}`).sort();
    await engine.load(
      'Project',
      uuids.map((uuid) => ({ uuid })),
    );
    const database = databaseAt(url);
    const seen = [];
    for await (const { uuid } of engine.everywhere().iterate('Project')) {
      if (seen.push(uuid) > 1) continue;
      const cursors = await idleCursors(database);
      expect(cursors).toHaveLength(1);
      await database.command({
        killCursors: 'trommel.Project',
        cursors: [cursors[0].cursor.cursorId],
      });
    }
    expect(seen).toEqual(uuids);
  });

  test('with no member left, a write does not wait for an election, and is not sent later', async () => {
    const options = { unavailableAfterMs: 1000, failoverMs: 600_000 };
    const store = await openStore(servers.freshUrl(), options);
    await store.commit([put('a', { n: 1 })]);
    await servers.server.kill();
    const error = await store.commit([put('a', { n: 2 })]).catch((error) => error);
    await servers.server.restart();
    expect(error.cause.message).toBe('No answer in 1000 ms.');
    await vi.waitFor(() => store.commit([put('b', {})]), 30_000);
    expect(await store.get('Thing', ['a'])).toMatchObject([{ value: { n: 1 } }]);
  });

  test('a batch that is undone again and again for want of cache is too large', async () => {
    const store = await openStore(servers.freshUrl());
    const message = 'Transaction has the oldest pinned transaction ID';
    const bulkWrite = vi
      .spyOn(Collection.prototype, 'bulkWrite')
      .mockRejectedValue(new MongoServerError({ code: 112, message }));
    onTestFinished(() => bulkWrite.mockRestore());
    await expect(store.commit([put('a', {}), put('b', {})])).rejects.toMatchObject({
      reason: 'BATCH_TOO_LARGE',
    });
    expect(bulkWrite).toHaveBeenCalledTimes(3);
  });

  test.each([
    ['killed', (server) => server.kill(), (server) => server.restart()],
    [
      'frozen',
      (server) => sleep(500, server.signal('SIGSTOP')),
      (server) => server.signal('SIGCONT'),
    ],
  ])('a %s database is unavailable until it returns', async (_, lose, regain) => {
    const acme = (await openEngine(servers.freshUrl(), { unavailableAfterMs: 1000 })).namespace(
      'acme',
    );
    const create = () => acme.create('Project', { meta: { name: 'p' }, spec: {} });
    const { uuid } = await vi.waitFor(create, 30_000);
    const calls = () => [acme.get('Project', uuid), acme.list('Project'), create()];
    await lose(servers.server);
    const outcomes = await Promise.allSettled(calls());
    await regain(servers.server);
    expect(outcomes.map(({ reason }) => reason?.reason)).toEqual(
      Array(3).fill('STORE_UNREACHABLE'),
    );
    const [object] = await vi.waitFor(() => Promise.all(calls()), {
      timeout: 60_000,
      interval: 200,
    });
    expect(object.uuid).toBe(uuid);
  });
});
