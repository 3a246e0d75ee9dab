import fc from 'fast-check';
import { createEngine } from 'trommel';
import { sqlite } from 'trommel/sqlite';
import { expect, test } from 'vitest';
import { answer, output, SAMPLE, scratch, trommel } from '../cli/run.js';
import { KINDS, things } from './awkward.js';
import { startReplicaSet } from './cluster.js';
import { describeOn, indexedFields, openStore, USUAL_INDEXES } from './support.js';

const file = scratch();

/** Each object as text, so that the order of its keys counts. */
async function textsIn(store) {
  const texts = new Map();
  for (const collection of await store.collections()) {
    for await (const batch of store.scan(collection)) {
      for (const { key, value } of batch) texts.set(`${collection} ${key}`, JSON.stringify(value));
    }
  }
  return texts;
}

async function textsInFile(path) {
  const store = sqlite(path, { readOnly: true });
  await store.open();
  return textsIn(store).finally(() => store.close());
}

describeOn('trommel copy', startReplicaSet, (servers) => {
  test('SQLite into MongoDB and back keeps every record and every answer', async () => {
    const [source, url, back] = [file('source.db'), servers.freshUrl(), file('back.db')];
    await output(['import', '--db', source, ...SAMPLE]);
    const engine = await createEngine({ storage: sqlite(source), kinds: KINDS });
    // More than one batch of a cursor, beside the keys and values that MongoDB reads meaning into.
    const many = Array.from({ length: 2500 }, (_, n) => ({ uuid: `u${n}`, n }));
    await engine.load('Thing', [...many, ...fc.sample(things(false), 1)[0]], { namespace: 'n' });
    await engine.transaction(async (own) => own.private.put('notes', 'k', { secret: 'hush' }));
    await engine.close();
    const original = await textsInFile(source);
    expect(original.size).toBeGreaterThan(2857);
    expect([...original.values()]).toContain('{"secret":"hush"}');

    const copied = `Copied ${original.size.toLocaleString('en-US')} records.\n`;
    expect(await output(['copy', source, url])).toBe(copied);
    expect(await textsIn(await openStore(url))).toEqual(original);
    for (const kind of ['Finding', 'Thing'])
      expect(await indexedFields(url, kind)).toEqual(USUAL_INDEXES);
    expect(await output(['copy', url, back])).toBe(copied);
    expect(await textsInFile(back)).toEqual(original);

    const query = ['-r', 'Finding', '-f', 'spec.level exists', '--sort-path', 'meta.create_time'];
    const expected = await answer(['list', '--db', source, ...query]);
    expect(expected.list.objects).not.toEqual([]);
    for (const db of [url, back]) {
      expect(await answer(['list', '--db', db, ...query])).toEqual(expected);
    }
    expect(await trommel(['copy', source, url])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('already holds data'),
    });
  });
});
