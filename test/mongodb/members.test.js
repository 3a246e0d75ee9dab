// What only a replica set of several members, with access control and a small cache, shows.
import { Code, createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { sqlite } from 'trommel/sqlite';
import { Collection } from 'mongodb';
import { expect, onTestFinished, test, vi } from 'vitest';
import { output, scratch } from '../cli/run.js';
import { at, reasonOf, startApi } from '../http/api.js';
import { startThreeMembers } from './cluster.js';
import { answersOf, inMemory } from './fixture-objects.js';
import { restore } from './restore.js';
import { databaseAt, describeOn, openEngine, openStore, PATIENT } from './support.js';

const EVENTUALLY = { timeout: 60_000, interval: 50 };
/** The first is shorter than an election here. */
const FAILOVER = { unavailableAfterMs: 4000, failoverMs: 60_000 };

const file = scratch();
const put = (key, value = {}) => ({ collection: 'Thing', key, value });
const count = async (engine, kind) =>
  (await engine.everywhere().list(kind, { count: true })).count_response.count;

/** Takes the first item now, and gives a function that takes the rest and returns them all. */
async function begun(iterable) {
  const iterator = iterable[Symbol.asyncIterator]();
  const items = [(await iterator.next()).value];
  return async () => {
    for await (const item of { [Symbol.asyncIterator]: () => iterator }) items.push(item);
    return items;
  };
}

describeOn('three members with access control', startThreeMembers, (servers) => {
  let users = 0;
  const asUser = (...roles) => servers.addUser(`user${++users}`, 'readWrite', ...roles);
  const changeRoles = async (command, ...roles) => {
    const db = `user${users}`;
    await (
      await servers.primary()
    ).command({ [command]: db, roles: roles.map((role) => ({ role, db })) });
  };

  test('the user is looked for in the database that authSource names', async () => {
    const url = (await asUser()).replace('&authSource=admin', '');
    await expect(openStore(url)).rejects.toMatchObject({
      reason: 'STORE_REFUSED',
      message: expect.stringContaining('authSource'),
    });
  });

  test("a revoked role is the server's fault, and is logged", async () => {
    const api = await startApi({}, { storage: mongodb(await asUser(), PATIENT) });
    onTestFinished(() => api.engine.close());
    const admin = await api.as('acme');
    const list = () => admin.get(at('acme', 'projects'));
    const create = () => admin.post(at('acme', 'projects'), { meta: { name: 'p' }, spec: {} });
    const signIn = () => api.signIn(admin.pair);
    expect((await create()).status).toBe(200);

    await changeRoles('revokeRolesFromUser', 'readWrite');
    for (const request of [list, create, signIn]) {
      api.logged.length = 0;
      expect(reasonOf(await request())).toEqual([503, 'STORE_REFUSED']);
      const { error } = api.logged.find(({ event }) => event === 'error');
      expect(error.cause.message).toContain('not authorized');
    }
    await changeRoles('grantRolesToUser', 'read');
    expect([(await list()).status, ...reasonOf(await create())]).toEqual([
      200,
      503,
      'STORE_REFUSED',
    ]);
  });

  test('a migration needs collMod, and says so', async () => {
    const url = await restore('format-1.mongodb.jsonl', await asUser());
    await expect(openStore(url)).rejects.toMatchObject({
      reason: 'STORE_NOT_MIGRATED',
      message: expect.stringContaining('dbAdmin'),
    });
    expect(await databaseAt(url).collection('trommel').options()).toEqual({});
    await changeRoles('grantRolesToUser', 'dbAdmin');
    await openStore(url);
    await changeRoles('revokeRolesFromUser', 'dbAdmin');
    const engine = await openEngine(url);
    expect(await answersOf(engine)).toEqual(await answersOf(await inMemory()));
    expect(await engine.load('Metric', [{}, {}])).toBe(2);
  });

  test('a transaction too large for the cache is refused at once, and a copy is not', async () => {
    const text = 'x'.repeat(100_000);
    const rows = Array.from({ length: 600 }, (_, n) => ({ uuid: `u${n}`, text }));
    const url = await asUser();
    const store = await openStore(url);
    const bulkWrite = vi.spyOn(Collection.prototype, 'bulkWrite');
    onTestFinished(() => bulkWrite.mockRestore());
    await expect(store.commit(rows.map((row) => put(row.uuid, row)))).rejects.toMatchObject({
      code: Code.RESOURCE_EXHAUSTED,
      reason: 'BATCH_TOO_LARGE',
    });
    expect(bulkWrite.mock.calls.length).toBeLessThanOrEqual(6);

    const source = await createEngine({ storage: sqlite(file('large.db')) });
    await source.load('Project', rows);
    await source.close();
    await output(['copy', file('large.db'), url]);
    expect(await count(await openEngine(url), 'Project')).toBe(600);
  });

  test('with both secondaries stalled, a write and an index build give up', async () => {
    const url = await asUser();
    await (await openStore(url)).commit([put('a', { n: 1 })]);
    const primary = await servers.primary();
    const others = servers.members.filter((member) => member !== primary);
    const stall = (mode) =>
      Promise.all(
        others.map((one) => one.command({ configureFailPoint: 'stopReplProducer', mode })),
      );
    const impatient = { majorityTimeoutMs: 1500 };
    const store = await openStore(url, impatient);
    await vi.waitFor(() => store.commit([put('b')]), EVENTUALLY);

    onTestFinished(() => stall('off'));
    await stall('alwaysOn');
    const outcomes = await Promise.allSettled([
      store.commit([put('c')]),
      store.commit([put('d'), put('e')]),
      store.commit([{ ...put('a'), collection: 'New' }]),
      openStore(url, { ...impatient, indexes: { Thing: ['n'] } }),
    ]);
    for (const { reason } of outcomes) {
      expect(reason).toMatchObject({
        code: Code.UNAVAILABLE,
        message: expect.stringContaining('majorityTimeoutMs'),
      });
    }
    expect(await store.get('Thing', ['a', 'c'])).toMatchObject([{ key: 'a' }, undefined]);
    await stall('off');
    await vi.waitFor(() => store.commit([put('f')]), EVENTUALLY);
  });

  test('a write whose answer is lost is stored once, and succeeds', async () => {
    const store = await openStore(`${await asUser()}&retryWrites=false&appName=lossy`);
    await store.commit([put('a')]);
    const lose = async (command) =>
      (await servers.primary()).command({
        configureFailPoint: 'failCommand',
        mode: { times: 3 },
        data: {
          appName: 'lossy',
          failCommands: [command],
          writeConcernError: { code: 189, errmsg: 'Stepped down.' },
          errorLabels: ['RetryableWriteError'],
        },
      });
    const create = (...keys) =>
      store.commit(keys.map((key) => ({ ...put(key), expect: 'absent' })));
    // Three answers are lost, which is more than the driver's own retry makes up for.
    await lose('insert');
    expect(await create('b')).toBe(true);
    for (const [command, value] of [
      ['update', { n: 1 }],
      ['delete', null],
    ]) {
      const [{ version }] = await store.get('Thing', ['b']);
      await lose(command);
      expect(await store.commit([{ ...put('b', value), expect: version }])).toBe(true);
    }
    await lose('commitTransaction');
    expect(await create('c', 'd')).toBe(true);
  });

  test.each([
    ['steps down', (primary) => primary.command({ replSetStepDown: 20 }), () => {}],
    ['freezes', (primary) => primary.signal('SIGSTOP'), (primary) => primary.signal('SIGCONT')],
    ['is killed', (primary) => primary.kill(), () => {}],
  ])('when the primary %s, writes and walks go on, each exactly once', async (_, lose, regain) => {
    const url = await asUser();
    const [engine, store] = [await openEngine(url, FAILOVER), await openStore(url, FAILOVER)];
    const uuids = Array.from({ length: 2500 }, (_, n) => `u${1000 + n}`);
    await engine.load(
      'Metric',
      uuids.map((uuid, n) => ({ uuid, n })),
    );
    const walks = await Promise.all([
      begun(engine.everywhere().iterate('Metric')),
      begun(engine.everywhere().iterate('Metric', { sort: { path: 'n desc' } })),
    ]);
    const scan = await begun(store.scan('Metric'));
    // A walk that began again in a later state would miss it.
    await store.commit([{ collection: 'Metric', key: uuids[1250], value: null }]);

    const acme = engine.namespace('acme');
    const body = { meta: { name: 'p' }, spec: {} };
    let [created, version, going] = [0, 'absent', true];
    const writers = [
      async () => void (await acme.create('Project', body), created++),
      async () => void (await acme.createMany('Project', Array(20).fill(body)), (created += 20)),
      async () => {
        expect(await store.commit([{ ...put('a'), expect: version }])).toBe(true);
        [{ version }] = await store.get('Thing', ['a']);
      },
    ];
    for (const write of writers) await write();
    const writing = Promise.allSettled(
      writers.map(async (write) => {
        while (going) await write();
      }),
    );
    const primary = await servers.primary();
    try {
      await lose(primary);
      const [inOrder, sorted, batches] = await Promise.all([...walks, scan].map((rest) => rest()));
      expect(inOrder.map(({ uuid }) => uuid)).toEqual(uuids);
      expect(sorted.map(({ uuid }) => uuid)).toEqual(uuids.toReversed());
      const scanned = batches.flat().map(({ key }) => key);
      expect(scanned.filter((key) => key !== uuids[1250])).toEqual(uuids.toSpliced(1250, 1));
      // A store opens, and indexes are built, without the lost member.
      await openStore(url, { ...FAILOVER, indexes: { Metric: ['n'] } });
    } finally {
      going = false;
      await writing;
      regain(primary);
    }
    expect((await writing).map(({ reason }) => reason)).toEqual(Array(3).fill(undefined));
    expect(await count(engine, 'Project')).toBe(created);
  });
});
