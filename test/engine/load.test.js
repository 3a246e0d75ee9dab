import { Code, TrommelError } from 'trommel';
import { describe, expect, test } from 'vitest';
import { all, contents, hooked, refusal, row, setUp, uuidsOf } from './support.js';

function* numbered(count) {
  for (let n = 0; n < count; n++) yield { n };
}
const stored = (engine) => all(engine.everywhere(), 'Finding');
const count = async (engine) =>
  (await engine.everywhere().list('Finding', { count: true })).count_response.count;

test('keeps rows as they are, valid or not, and adds only a uuid and a namespace', async () => {
  const { engine } = await setUp();
  const whole = row('0', 'other', { meta: { create_time: 'long ago', references: { A: {} } } });
  const rows = [whole, { spec: 7 }, { uuid: null, tenant_meta: { more: 1 } }, { uuid: '' }];
  expect(await engine.load('Finding', rows, { namespace: 'acme' })).toBe(4);
  await engine.load('Finding', [{}]);
  const uuid = expect.stringMatching(/^[0-9a-f]{24}$/);
  expect(await stored(engine)).toEqual([
    whole,
    row(uuid, 'acme', { spec: 7 }),
    { uuid, tenant_meta: { namespace: 'acme', more: 1 } },
    row(uuid, 'acme'),
    row(uuid, 'default'),
  ]);
});

test('the last row with a uuid replaces the others of its kind', async () => {
  const { engine } = await setUp();
  await engine.load('Project', [row('a', 'acme')]);
  await engine.load('Finding', [row('a', 'acme', { old: true })]);
  await engine.load('Finding', [row('a', 'one'), row('a', 'two')]);
  expect(await stored(engine)).toEqual([row('a', 'two')]);
  expect(uuidsOf(await all(engine.everywhere(), 'Project'))).toEqual(['a']);
});

test('takes JSON text, and keeps long integers exact', async () => {
  const { engine } = await setUp();
  await engine.load('Finding', ['\ufeff{"uuid":"a","id":9007199254740993,"n":[1.5,-0]}\r']);
  expect(await stored(engine)).toEqual([
    row('a', 'default', { id: '9007199254740993', n: [1.5, 0] }),
  ]);
});

test('copies each row as it is pulled', async () => {
  const { engine } = await setUp();
  const reused = { spec: { n: 0 } };
  async function* rows() {
    for (; reused.spec.n < 3; reused.spec.n++) yield reused;
  }
  await engine.load('Finding', rows());
  expect((await stored(engine)).map(({ spec }) => spec.n)).toEqual([0, 1, 2]);
});

test('streams, in batches bounded by rows and by bytes, with no read for each row', async () => {
  const storage = hooked();
  const { get } = storage;
  let reads = 0;
  storage.get = (collection, keys) => ((reads += keys.length), get(collection, keys));
  const { engine } = await setUp({ storage });
  let pulled = 0;
  function* rows(length, text) {
    for (pulled = 1; pulled <= length; pulled++) yield { text };
  }
  for (const [length, text] of [
    [20_000, ''],
    [80, 'x'.repeat(1 << 19)],
  ]) {
    const progress = [];
    const onProgress = (done) => progress.push([done, Math.min(pulled, length)]);
    await engine.load('Finding', rows(length, text), { onProgress });
    expect(progress.length).toBeGreaterThan(2);
    for (const [done, seen] of progress) expect(seen - done).toBeLessThanOrEqual(progress[0][0]);
  }
  expect(reads).toBeLessThan(50);
});

describe('a failure says which row, and how many were stored', () => {
  const cyclic = {};
  cyclic.self = cyclic;

  test.each([
    [null, 'INVALID_OBJECT'],
    [[], 'INVALID_OBJECT'],
    [cyclic, 'INVALID_OBJECT'],
    [{ n: NaN }, 'INVALID_OBJECT'],
    ['{"n":1e999}', 'INVALID_OBJECT'],
    ['[1]', 'INVALID_OBJECT'],
    ['{"n":', 'INVALID_JSON'],
    [{ uuid: 7 }, 'INVALID_KEY'],
    [{ tenant_meta: 'acme' }, 'INVALID_OBJECT'],
    [row('a', 'a..b'), 'INVALID_NAMESPACE'],
    [row('a', 7), 'INVALID_NAMESPACE'],
    [row('a', 'a.'.repeat(600) + 'a'), 'INVALID_NAMESPACE'],
  ])('bad row %#', async (bad, reason) => {
    const { engine, storage } = await setUp();
    const error = await refusal(engine.load('Finding', [{}, bad]));
    expect(error).toMatchObject({ code: 3, reason, row: 2, stored: 0 });
    expect(error.message).toMatch(/^Row 2: .* 0 rows were stored\.$/);
    expect(contents(storage)).toEqual({});
  });

  test.each([
    [new Error('Disk gone'), 'LOAD_INTERRUPTED'],
    [new TrommelError(Code.INVALID_ARGUMENT, 'BAD_LINE', 'Line 9 is broken.'), 'BAD_LINE'],
  ])('a source that throws %s', async (cause, reason) => {
    const { engine } = await setUp();
    function* rows() {
      yield* numbered(9000);
      throw cause;
    }
    const error = await refusal(engine.load('Finding', rows()));
    expect(error).toMatchObject({ reason, cause, row: 9001, stored: await count(engine) });
    expect(error.stored).toBeGreaterThan(0);
  });

  test('a commit that fails', async () => {
    const { engine, storage } = await setUp({ storage: hooked() });
    const onProgress = () => (storage.beforeCommit = () => Promise.reject(new Error('Disk full')));
    const error = await refusal(engine.load('Finding', numbered(9000), { onProgress }));
    expect(error.stored).toBe(await count(engine));
    expect(error.message).toContain(`Rows ${error.stored + 1} to ${2 * error.stored}:`);
  });

  test('a batch that the store finds too large is split, down to one row', async () => {
    const { engine, storage } = await setUp({ storage: hooked() });
    const commit = storage.commit.bind(storage);
    storage.commit = async (writes) => {
      if (writes.length <= 100 && !writes.some(({ key }) => key === 'huge')) return commit(writes);
      throw new TrommelError(8, 'BATCH_TOO_LARGE', 'Too large.');
    };
    const error = await refusal(engine.load('Finding', [...numbered(3000), { uuid: 'huge' }, {}]));
    expect(error).toMatchObject({ reason: 'BATCH_TOO_LARGE', row: 3001, stored: 3000 });
    expect(await count(engine)).toBe(3000);
  });

  test('a timer can abort an endless source, which is then closed', async () => {
    const { engine } = await setUp();
    const rows = numbered(Infinity);
    const error = await refusal(engine.load('Finding', rows, { signal: AbortSignal.timeout(20) }));
    expect(error).toMatchObject({ code: 4, stored: await count(engine) });
    expect(rows.next().done).toBe(true);
  });
});

describe.each([
  ['objects', (object) => object],
  ['texts', JSON.stringify],
])('limits on %s', (_, as) => {
  const nested = (depth) => (depth === 1 ? {} : { a: nested(depth - 1) });

  test('depth', async () => {
    const { engine } = await setUp();
    await engine.load('Finding', [as(nested(100))]);
    expect((await refusal(engine.load('Finding', [as(nested(101))]))).message).toContain(
      'objectDepth',
    );
  });

  test.each(['語', '\u0001', 'a'])('bytes of %j', async (character) => {
    const object = row('a', 'acme', { text: character.repeat(100), n: -1.2345678901234567e-100 });
    const bytes = Buffer.byteLength(JSON.stringify(object));
    const loadWithin = async (objectBytes) =>
      (await setUp({ limits: { objectBytes } })).engine.load('Finding', [as(object)]);
    expect(await loadWithin(bytes)).toBe(1);
    expect((await refusal(loadWithin(bytes - 1))).message).toContain('objectBytes');
  });
});

test.each([
  [['Findings', []], 'Did you mean "Finding"?'],
  [['Finding', {}], 'rows must be'],
  [['Finding', '{}'], 'rows must be'],
  [['Finding', [], { namespace: 'a b' }], 'is not a namespace'],
  [['Finding', [], { namspace: 'acme' }], 'Did you mean "namespace"?'],
  [['Finding', [{}], { onProgress: 5 }], 'onProgress must be a function'],
  [['Finding', [{}], { signal: 500 }], 'signal must be an AbortSignal'],
])('load(…%j) is refused', async (given, message) => {
  const { engine } = await setUp();
  expect((await refusal(engine.load(...given))).message).toContain(message);
});
