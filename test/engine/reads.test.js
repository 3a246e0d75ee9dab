import { createEngine } from 'trommel';
import { sqlite } from 'trommel/sqlite';
import { expect, test } from 'vitest';
import { all, refusal, row, setUp, uuidsOf } from './support.js';

async function withRows(options) {
  const parts = await setUp(options);
  const rows = Array.from({ length: 1200 }, (_, n) => ({ spec: { n, odd: n % 2 === 1 } }));
  await parts.engine.load('Finding', rows, { namespace: 'acme' });
  return parts;
}

test('iterate gives every page, sorted and masked, while the caller writes', async () => {
  const { acme } = await withRows();
  const parameters = { filter: 'spec.odd == true', sort: { path: 'spec.n desc' }, mask: 'spec.n' };
  const seen = [];
  for await (const { uuid, ...rest } of acme.iterate('Finding', parameters)) {
    seen.push(rest);
    await acme.delete('Finding', uuid);
  }
  expect(seen).toEqual(Array.from({ length: 600 }, (_, i) => ({ spec: { n: 1199 - 2 * i } })));
  expect(await all(acme, 'Finding')).toHaveLength(600);
});

test.each([{ count: true }, { group: { aggregation_paths: 'uuid' } }])(
  'iterate refuses %j',
  async (given) => {
    const { acme } = await setUp();
    expect((await refusal(all(acme, 'Finding', given))).message).toContain('Use list');
  },
);

test('every read honours its signal', async () => {
  const { acme } = await withRows();
  const controller = new AbortController();
  const options = { signal: controller.signal };
  const iterator = acme.iterate('Finding', {}, options);
  const { uuid } = (await iterator.next()).value;
  controller.abort();
  for (const call of [
    () => iterator.next(),
    () => acme.list('Finding', {}, options),
    () => acme.query({ kind: 'Finding' }, options),
    () => acme.get('Finding', uuid, options),
    () => acme.explain('Finding', {}, options),
  ]) {
    expect(await refusal(call())).toMatchObject({ code: 1 });
  }
});

test.each([
  [{ caller: { name: 'n', source: 's', reach: [] } }, 'caller'],
  [{ msak: 'uuid' }, 'msak'],
  [{ signal: new AbortController() }, 'signal'],
  [{ signal: 500, lenient: true }, 'signal'],
])('every read refuses the options %j', async (options, field) => {
  const { engine, acme } = await setUp();
  await engine.load('Finding', [row('f', 'acme')]);
  for (const call of [
    () => acme.list('Finding', {}, options),
    () => acme.iterate('Finding', {}, options).next(),
    () => acme.query({ kind: 'Finding' }, options),
    () => acme.get('Finding', 'f', options),
    () => acme.explain('Finding', {}, options),
  ]) {
    expect(await refusal(call())).toMatchObject({ code: 3, field });
  }
});

test('a get takes a mask, and builds no column', async () => {
  const { engine, acme } = await setUp();
  await engine.load('Finding', [row('f', 'acme', { spec: { a: 1, b: 2 } })]);
  const before = engine.stats();
  expect(await acme.get('Finding', 'f', { mask: 'spec.a' })).toEqual({ uuid: 'f', spec: { a: 1 } });
  expect(engine.stats()).toEqual(before);
  await acme.list('Finding', { filter: 'spec.a == 1' });
  expect(engine.stats()).not.toEqual(before);
});

test('only a query has an @type, in the package that the options name', async () => {
  const { acme } = await setUp({ typePackage: 'example.v2' });
  const counted = { count_response: { count: 0 } };
  expect(await acme.list('Policy', { count: true })).toEqual(counted);
  expect(await acme.query({ kind: 'Policy', list_parameters: { count: true } })).toEqual({
    '@type': 'type.googleapis.com/example.v2.ListPoliciesResponse',
    ...counted,
  });
});

test('a mistyped parameter is refused, unless the read is lenient', async () => {
  const { engine, acme } = await setUp();
  await engine.load('Finding', [row('f', 'acme')]);
  expect((await refusal(acme.list('Finding', { fitler: 'a' }))).message).toContain('"filter"');
  const { list } = await acme.list('Finding', { fitler: 'a' }, { lenient: true });
  expect(uuidsOf(list.objects)).toEqual(['f']);
});

test('explain says what traverse would find, within the caller’s reach', async () => {
  const { engine, acme } = await setUp();
  await engine.load('Finding', [row('f', 'acme.web')]);
  const caller = { name: 'n', source: 's', reach: [{ namespace: 'acme' }] };
  const hints = async (handle) => JSON.stringify((await handle.explain('Finding')).hints);
  expect(await hints(acme)).toContain('traverse');
  expect(await hints(engine.namespace('acme', { caller }))).not.toContain('traverse');
});

test.each([
  [{ store: {} }, 'There is no option "store"'],
  [[], 'The options must be an object'],
  ['findings.db', 'The options must be an object'],
  [{ builtInKinds: 'no' }, 'builtInKinds must be true or false'],
  [{ typePackage: 1 }, 'typePackage must be text'],
  [{ limits: 5 }, 'limits must be an object'],
  [{ storage: 'findings.db' }, 'storage must be a store'],
  [{ storage: sqlite }, 'storage must be a store'],
  [{ now: new Date() }, 'now must be a function'],
  [{ limits: { group: 1 } }, 'Did you mean "groups"?'],
  [{ kinds: {} }, 'kinds must be a list'],
])('createEngine refuses %j', async (options, message) => {
  expect(await refusal(createEngine(options))).toMatchObject({
    reason: 'INVALID_OPTION',
    message: expect.stringContaining(message),
  });
});

test.each([Date.now, () => new Date(NaN)])(
  'a clock that gives no real Date is refused',
  async (now) => {
    const { acme } = await setUp({ now });
    expect(await refusal(acme.list('Finding'))).toMatchObject({ reason: 'INVALID_OPTION' });
  },
);
