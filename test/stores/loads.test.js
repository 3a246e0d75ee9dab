// A load into a store that keeps text writes each row's JSON at once, and never copies the row.
import { memory } from 'trommel/memory';
import { describe, expect, test } from 'vitest';
import { DISK_STORES, engineOn, freshPath } from './support.js';

describe.each([['memory', memory], ...DISK_STORES])('a load into %s', (_, store) => {
  const rowsOf = async (engine) => (await engine.everywhere().list('Finding')).list.objects;

  test('keeps each row as it was when taken', async () => {
    const engine = await engineOn(store(freshPath()));
    const reused = { spec: { seen: [] } };
    function* rows() {
      for (const n of [1, 2]) yield reused.spec.seen.push(n) && reused;
      reused.spec.seen.length = 0;
    }
    await engine.load('Finding', rows());
    expect((await rowsOf(engine)).map(({ spec }) => spec.seen)).toEqual([[1], [1, 2]]);
    expect(reused).toEqual({ spec: { seen: [] } });
  });

  test('changes nothing in the rows that it is given', async () => {
    const engine = await engineOn(store(freshPath()));
    const { freeze } = Object;
    const spec = freeze({ zero: -0, gone: undefined, list: freeze([-0]) });
    await engine.load('Finding', [freeze({ uuid: 'a', tenant_meta: freeze({}), spec })]);
    expect(await rowsOf(engine)).toStrictEqual([
      { uuid: 'a', tenant_meta: { namespace: 'default' }, spec: { zero: 0, list: [0] } },
    ]);
  });

  test.each([NaN, new Date(0), [undefined], 1n])('refuses %s', async (value) => {
    const engine = await engineOn(store(freshPath()));
    const refusal = { reason: 'INVALID_OBJECT', row: 1 };
    await expect(engine.load('Finding', [{ spec: { value: [value] } }])).rejects.toMatchObject(
      refusal,
    );
  });
});
