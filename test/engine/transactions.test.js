import { describe, expect, test, vi } from 'vitest';
import { all, body, contents, hooked, refusal, setUp } from './support.js';

test('stores writes across kinds and namespaces in one commit, and sees its own', async () => {
  const { engine, acme, storage } = await setUp({ storage: hooked() });
  storage.beforeCommit = vi.fn();
  const project = await engine.transaction(async (transaction) => {
    const here = transaction.namespace('acme');
    const [{ uuid }, dropped] = await here.createMany('Project', [body(), body()]);
    await transaction.namespace('acme.web').create('Finding', body());
    await here.update('Project', { uuid, spec: { n: 1 } });
    await here.delete('Project', dropped.uuid);
    transaction.private.put('notes', 'a', { n: 1 });
    expect(await transaction.private.get('notes', 'a')).toEqual({ n: 1 });
    expect(await all(acme, 'Project')).toEqual([]);
    return here.get('Project', uuid);
  });
  expect(project.spec).toEqual({ n: 1 });
  expect(await all(acme, 'Project')).toEqual([project]);
  expect(storage.beforeCommit).toHaveBeenCalledOnce();
});

test('stores nothing if its work throws, or its commit fails', async () => {
  const { engine, storage } = await setUp({ storage: hooked() });
  const own = new RangeError('Changed my mind');
  const write = (transaction) => transaction.namespace('acme').create('Project', body());
  const throwing = engine.transaction((t) => write(t).then(() => Promise.reject(own)));
  expect(await refusal(throwing)).toBe(own);
  storage.beforeCommit = () => Promise.reject(new Error('Disk full'));
  expect(await refusal(engine.transaction(write))).toMatchObject({ name: 'TrommelError' });
  expect(contents(storage)).toEqual({});
});

test('a failed call that is caught leaves nothing behind', async () => {
  const { engine, storage } = await setUp();
  await engine.transaction(async (transaction) => {
    await refusal(transaction.namespace('acme').createMany('Project', [body(), {}]));
    transaction.private.put('notes', 'a', {});
  });
  expect(contents(storage)).toEqual({ _notes: { a: {} } });
});

test('calls take effect in the order made, awaited or not', async () => {
  const { engine, acme } = await setUp();
  const { uuid } = await acme.create('Vuln', body());
  const kept = await engine.transaction(async (transaction) => {
    for (const key of 'abc') {
      const spec = { [key]: 1, last: key };
      transaction
        .namespace('acme')
        .update('Vuln', { uuid, spec }, { update_mask: `spec.${key},spec.last` });
    }
    return transaction;
  });
  expect((await acme.get('Vuln', uuid)).spec).toEqual({ a: 1, b: 1, c: 1, last: 'c' });
  expect(() => kept.private.put('notes', 'a', {})).toThrow('has ended');
  const late = kept.namespace('acme').create('Vuln', body());
  expect(await refusal(late)).toMatchObject({ reason: 'TRANSACTION_ENDED' });
});

describe.each([
  ['writes', (transaction) => transaction.private.put('notes', 'other', {})],
  ['only reads', () => {}],
  ['throws', (_, seen) => expect(seen).toEqual({ n: 1 })],
])('work that %s', (_, then) => {
  test.each([[undefined], [{ n: 0 }]])(
    'runs again if %j, which it read, has changed',
    async (old) => {
      const { engine } = await setUp();
      const put = (value) => engine.transaction(async (t) => t.private.put('notes', 'a', value));
      if (old) await put(old);
      const seen = [];
      await engine.transaction(async (transaction) => {
        if (seen.push(await transaction.private.get('notes', 'a')) === 1) await put({ n: 1 });
        then(transaction, seen.at(-1));
      });
      expect(seen).toEqual([old, { n: 1 }]);
      expect(await engine.private.get('notes', 'a')).toEqual({ n: 1 });
    },
  );
});

test('work that waits for an outside update of what it read is not stuck', async () => {
  const { engine, acme } = await setUp();
  const { uuid } = await acme.create('Vuln', body());
  const seen = await engine.transaction(async (transaction) => {
    const { spec } = await transaction.namespace('acme').get('Vuln', uuid);
    if (!spec.done) await acme.update('Vuln', { uuid, spec: { done: true } });
    return spec;
  });
  expect(seen).toEqual({ done: true });
});

test('a write whose conditions never hold gives up', async ({ onTestFinished }) => {
  const { engine } = await setUp({ storage: { ...hooked(), commit: () => false } });
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const failing = refusal(engine.transaction(async (t) => t.private.put('notes', 'a', {})));
  await vi.advanceTimersByTimeAsync(30_000);
  expect(await failing).toMatchObject({ code: 10, reason: 'WRITE_CONFLICT' });
});

describe('private records', () => {
  test('are copied, listed and deleted, apart from the kind of the same name', async () => {
    const { engine } = await setUp();
    const value = { list: [] };
    await engine.transaction(async (transaction) => {
      for (const key of 'ab') transaction.private.put('Project', key, value);
      value.list.push('spoilt');
      transaction.private.delete('Project', 'b');
    });
    (await engine.private.get('Project', 'a')).list.push('spoilt');
    const entries = [];
    for await (const entry of engine.private.entries('Project')) entries.push(entry);
    expect(entries).toEqual([['a', { list: [] }]]);
    expect(await all(engine.everywhere(), 'Project')).toEqual([]);
  });

  test.each([
    ['', 'a'],
    ['notes', ''],
    ['.namespaces', 'acme'],
    ['_.namespaces', 'acme'],
  ])('%j and %j name none', async (collection, key) => {
    const { engine } = await setUp();
    expect(await refusal(engine.private.get(collection, key))).toMatchObject({
      reason: 'INVALID_KEY',
    });
  });
});

test("only the system gets past a kind's operations", async () => {
  const { engine, acme } = await setUp();
  const log = await engine.transaction(({ system }) => system.create('AuditLog', 'acme', body()));
  for (const call of [
    () => acme.create('AuditLog', body()),
    () => acme.update('AuditLog', log),
    () => acme.delete('AuditLog', log.uuid),
  ]) {
    expect(await refusal(call())).toMatchObject({ code: 12 });
  }
  expect(await engine.system.get('AuditLog', log.uuid)).toEqual(log);
  await engine.transaction(({ system }) => system.delete('AuditLog', log.uuid));
  expect(await engine.system.get('AuditLog', log.uuid)).toBeUndefined();
});

test('close finishes the writes that have begun, and refuses anything new', async () => {
  const { engine, acme, storage } = await setUp();
  const creating = acme.create('Project', body());
  await Promise.all([engine.close(), engine.close()]);
  expect(Object.keys(contents(storage).Project)).toEqual([(await creating).uuid]);
  for (const call of [
    () => acme.list('Project'),
    () => acme.get('Project', 'a'),
    () => acme.create('Project', body()),
    () => engine.load('Project', [{}]),
  ]) {
    expect(await refusal(call())).toMatchObject({ code: 9, reason: 'CLOSED' });
  }
});
