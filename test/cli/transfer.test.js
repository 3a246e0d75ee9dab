import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createEngine } from 'trommel';
import { lmdb } from 'trommel/lmdb';
import { sqlite } from 'trommel/sqlite';
import { beforeAll, expect, test } from 'vitest';
import { inOneState } from '../../src/cli/whole-store.js';
import { answer, jsonLines, output, rowsOf, SAMPLE, scratch, trommel } from './run.js';

const file = scratch();
const SOURCE = file('source.db');
const byUuid = (rows) => rows.toSorted((a, b) => (a.uuid < b.uuid ? -1 : 1));
const textsIn = (folder) =>
  readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);

async function recordsOf(store) {
  await store.open();
  const records = {};
  for (const collection of await store.collections()) {
    for await (const batch of store.scan(collection)) {
      for (const { key, value } of batch) records[`${collection} ${key}`] = value;
    }
  }
  await store.close();
  return records;
}

beforeAll(async () => {
  expect(await output(['import', '--db', SOURCE, ...SAMPLE])).toBe(
    'Imported 357 rows (307 Finding, 14 Project, 36 ScanResult).\n',
  );
  const engine = await createEngine({ storage: sqlite(SOURCE) });
  await engine.transaction(async (transaction) =>
    transaction.private.put('notes', 'k', { secret: 'hush' }),
  );
  await engine.close();
});

test('export then import gives the same objects, and no private record', async () => {
  await output(['export', '--db', SOURCE, file('first')]);
  expect(rowsOf(file('first/findings.jsonl'))).toEqual(rowsOf(SAMPLE[0]));
  expect(rowsOf(file('first/projects.jsonl'))).toEqual(byUuid(rowsOf(SAMPLE[1])));
  expect(JSON.stringify(textsIn(file('first')))).not.toContain('hush');
  await output(['import', '--db', `lmdb:${file('again')}`, file('first')]);
  await output(['export', '--db', `lmdb:${file('again')}`, file('second')]);
  expect(textsIn(file('second'))).toEqual(textsIn(file('first')));
});

test('import leaves out what grants access, and places rows that name no namespace', async () => {
  const rows = [{ uuid: 'k', meta: { kind: 'APIKey' } }, { uuid: 'p' }];
  const args = ['--db', file('keys.db'), '-r', 'Project', '-n', 'acme'];
  const { stdout, stderr } = await trommel(['import', ...args, '-'], { input: jsonLines(rows) });
  expect([stdout, stderr]).toEqual([
    'Imported 1 row (1 Project).\n',
    expect.stringContaining('Left out 1 APIKey'),
  ]);
  expect((await answer(['list', ...args])).list.objects).toEqual([
    { uuid: 'p', tenant_meta: { namespace: 'acme' } },
  ]);
});

test('--kinds brings kinds of your own, with their sort orders', async () => {
  const kinds = file('kinds.json', '[{"kind": "Ticket", "orders": {"size": ["S", "M", "L"]}}]');
  const tickets = file('tickets.jsonl', jsonLines(['L', 'S', 'M'].map((size) => ({ size }))));
  const store = ['--db', file('tickets.db'), '--kinds', kinds];
  await output(['import', ...store, tickets]);
  const { list } = await answer(['list', ...store, '-r', 'Ticket', '--sort-path', 'size']);
  expect(list.objects.map(({ size }) => size)).toEqual(['S', 'M', 'L']);
});

test('copy takes every record, private ones too, and never overwrites', async () => {
  const target = `lmdb:${file('copy')}`;
  await output(['copy', SOURCE, target]);
  const copied = await recordsOf(lmdb(file('copy')));
  expect(copied).toEqual(await recordsOf(sqlite(SOURCE)));
  expect(Object.values(copied)).toContainEqual({ secret: 'hush' });
  expect(await trommel(['copy', SOURCE, target])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already holds data'),
  });
});

test('copy refuses a target that is the source under another name', async () => {
  symlinkSync(SOURCE, file('alias.db'));
  expect(await trommel(['copy', SOURCE, `sqlite:${file('alias.db')}`])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('same store'),
  });
});

test('a whole read does not see what is committed meanwhile', async () => {
  const store = sqlite(file('busy.db'));
  const put = (value) => store.commit([{ collection: 'A', key: 'k', value }]);
  await store.open();
  await put({ n: 1 });
  const [record] = await inOneState(store, async (records) => {
    await put({ n: 2 });
    return records.get('A', ['k']);
  });
  await store.close();
  expect(record.value).toEqual({ n: 1 });
});

test.for([
  ['import', '--db', file('made'), file('typo.jsonl')],
  ['export', '--db', file('typo.db'), file('made')],
  ['copy', file('typo.db'), file('made')],
])('%s of a mistyped source makes nothing', async (args) => {
  expect(await trommel(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('typo') });
  expect(readdirSync(file('')).filter((name) => name.startsWith('typo'))).toEqual([]);
  expect(existsSync(file('made'))).toBe(false);
});
