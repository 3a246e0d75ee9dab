// V8 hashes a text of over 16,383 characters by its length alone.
import { createEngine } from 'trommel';
import { expect, test } from 'vitest';

const long = (n, length = 16_400) => String(n).padStart(length, 'x');

async function setUp(limits) {
  const engine = await createEngine({ kinds: [{ kind: 'Row' }], limits });
  const rows = [0, 1, 2, 3, 3].map((n, i) => ({ uuid: `u${i}`, text: long(n) }));
  await engine.load('Row', rows, { namespace: 'acme' });
  return { engine, acme: engine.namespace('acme') };
}

test('summaries and joins tell long texts apart', async () => {
  const { acme } = await setUp({ longKeys: 0 });
  const { summary_response } = await acme.list('Row', { summary: { by: 'text', sort: 'text' } });
  expect(summary_response.rows.map(({ count }) => count)).toEqual([1, 1, 1, 2]);
  const query_spec = { kind: 'Row', list_parameters: { filter: 'uuid == u4', count: true } };
  const references = [{ connect_from: 'text', connect_to: 'text', keep: 'matched', query_spec }];
  const { list } = await acme.query({ kind: 'Row', references });
  expect(list.objects.map(({ uuid }) => uuid)).toEqual(['u3', 'u4']);
});

test('group shows as many long keys of one length as longKeys allows', async () => {
  const ask = async (longKeys) =>
    (await setUp({ longKeys })).acme.list('Row', { group: { aggregation_paths: 'text' } });
  expect(Object.keys((await ask(4)).group_response.groups)).toHaveLength(4);
  await expect(ask(3)).rejects.toThrow(/only a summary can show \(limit longKeys\)/);
});

test.each([(row) => row, JSON.stringify])(
  'a load takes uuids up to uuidLength: %#',
  async (form) => {
    const { engine } = await setUp();
    const load = (length) =>
      engine.load(
        'Row',
        Array.from({ length: 20 }, (_, n) => form({ uuid: long(n, length) })),
      );
    expect(await load(16_000)).toBe(20);
    await expect(load(16_001)).rejects.toThrow(/Row 1: .*limit uuidLength/);
  },
);
