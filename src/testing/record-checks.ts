// The part of the contract that every store has: get, scan and commit.
import { deepStrictEqual as same, ok } from 'node:assert';
import type { JsonObject } from '../value/json.js';
import { all, contents, numbered, one, put, remove, type Checks } from './check.js';

const LONG = 'k'.repeat(5000);

/** Neighbours here are what a careless encoding would merge. */
const ODD_NAMES = [
  ...['a', 'A', 'a ', 'a\0', 'a\0b', 'a\0c', '\0', 'a\nb', 'a\\nb', 'a\\u0000', '"', "'", '%', '_'],
  ...[
    '\ud800',
    '\udc00',
    '\ufffd',
    '😀',
    '\u00e9',
    'e\u0301',
    '1',
    '01',
    '1.0',
    '$a',
    'a.b',
    'a/b',
  ],
  ...['__proto__', 'constructor', `${LONG}a`, `${LONG}b`, `${LONG}\ud800`, `${LONG}\udc00`],
  ...['€'.repeat(512), '€'.repeat(513)],
];

const ODD_VALUES: JsonObject[] = [
  {},
  JSON.parse('{"__proto__":{"a":1},"b":{"__proto__":null,"constructor":1}}') as JsonObject,
  { nul: 'a\0b', high: '\ud800', low: 'x\udc00', pair: '😀', lines: '\n\u2028' },
  { 'a\0b': 1, '\ud800': 2, '': 3, 'a.b': 4, $set: 5, _id: 6 },
  { z: 1, a: 2, m: { y: 1, b: 2 } },
  { numbers: [0, 0.1, -1.5, 2 ** 31, 2 ** 53 - 1, 1e21, 5e-324, Number.MAX_VALUE] },
  { empty: [null, [], {}, '', [[]], false], time: '2024-01-01T00:00:00.123456789+02:00' },
  { long: 'é😀x'.repeat(300_000) },
  Array.from({ length: 99 }).reduce<JsonObject>((inner) => ({ inner }), {}),
];

export const recordChecks: Checks = {
  async 'an unknown collection is empty'(store) {
    same(await store.get('Thing', ['a', 'b']), [undefined, undefined]);
    same(await store.get('Thing', []), []);
    same(await all(store), []);
  },

  async 'get gives each record at the index of its key'(store) {
    same(await store.commit([put('a', { n: 1 }), put('b', { n: 2 })]), true);
    const found = await store.get('Thing', ['b', 'missing', 'a', 'b']);
    const [a, b] = [
      ['a', { n: 1 }],
      ['b', { n: 2 }],
    ];
    same(
      found.map((record) => record && [record.key, record.value]),
      [b, undefined, a, b],
    );
  },

  async 'collections are apart'(store) {
    await store.commit([
      put('bc', { n: 1 }, { collection: 'a' }),
      put('c', { n: 2 }, { collection: 'ab' }),
    ]);
    await store.commit([
      put('c', { n: 3 }, { collection: '_a' }),
      remove('c', { collection: 'a' }),
    ]);
    same(await contents(store, 'a'), { bc: { n: 1 } });
    same(await contents(store, 'ab'), { c: { n: 2 } });
    same(await contents(store, '_a'), { c: { n: 3 } });
  },

  async 'a write replaces the whole object, and null deletes it'(store) {
    await store.commit([put('a', { old: true }), put('b', {})]);
    same(await store.commit([put('a', { new: true }), remove('b'), remove('never')]), true);
    same(await store.commit([]), true);
    same(await contents(store), { a: { new: true } });
    same(await one(store, 'b'), undefined);
  },

  async 'a key never has the same version twice'(store) {
    const seen = new Set<number>();
    for (const write of [put('a', {}), put('a', {}), remove('a'), put('a', {}), put('a', {})]) {
      await store.commit([write]);
      if (!write.value) continue;
      const { version } = (await one(store, 'a'))!;
      ok(Number.isSafeInteger(version) && version > 0, `${version} is not a positive integer`);
      ok(!seen.has(version), `version ${version} came twice`);
      seen.add(version);
      same((await all(store))[0]?.version, version);
    }
  },

  async 'a write may expect its key to be absent'(store) {
    same(await store.commit([put('a', { n: 1 }, { expect: 'absent' })]), true);
    same(await store.commit([put('a', { n: 2 }, { expect: 'absent' })]), false);
    same(await store.commit([remove('a', { expect: 'absent' })]), false);
    same(await store.commit([remove('b', { expect: 'absent' })]), true);
    same(await contents(store), { a: { n: 1 } });
    await store.commit([remove('a')]);
    same(await store.commit([put('a', { n: 3 }, { expect: 'absent' })]), true);
  },

  async 'a write may expect a version'(store) {
    await store.commit([put('a', { n: 1 })]);
    const stale = { expect: (await one(store, 'a'))!.version };
    same(await store.commit([put('a', { n: 2 }, stale)]), true);
    same(await store.commit([put('a', { n: 3 }, stale)]), false);
    same(await store.commit([remove('a', stale)]), false);
    same(await contents(store), { a: { n: 2 } });
    const current = { expect: (await one(store, 'a'))!.version };
    same(await store.commit([remove('a', current)]), true);
    same(await store.commit([put('a', { n: 4 }, current)]), false);
    same(await store.commit([remove('a', current)]), false);
  },

  async 'a failed condition stores nothing, in any collection'(store) {
    await store.commit([put('a', { n: 1 }), put('b', { n: 1 }), put('c', { n: 1 })]);
    const before = await store.get('Thing', ['a', 'b', 'c', 'd']);
    const others = [
      put('a', { n: 2 }),
      remove('b'),
      put('d', {}),
      put('a', {}, { collection: 'Other' }),
    ];
    const refused = put('c', { n: 2 }, { expect: 'absent' });
    same(await store.commit([...others, refused]), false);
    same(await store.commit([refused, ...others]), false);
    same(await store.get('Thing', ['a', 'b', 'c', 'd']), before);
    same(await all(store, 'Other'), []);
  },

  async 'of concurrent claims on one key, exactly one is stored'(store) {
    const claim = async (n: number): Promise<boolean> =>
      store.commit([put(`by${n}`, {}), put('claim', { n }, { expect: 'absent' })]);
    const stored = await Promise.all([0, 1, 2, 3, 4, 5].map(claim));
    same(stored.filter(Boolean).length, 1);
    const n = stored.indexOf(true);
    same(await contents(store), { [`by${n}`]: {}, claim: { n } });
  },

  async 'concurrent updates lose nothing'(store) {
    await store.commit([put('total', { n: 0 })]);
    async function increment(): Promise<void> {
      for (let attempt = 0; attempt < 100; attempt++) {
        const { version, value } = (await one(store, 'total'))!;
        const write = put('total', { n: Number(value.n) + 1 }, { expect: version });
        if (await store.commit([write])) return;
      }
    }
    await Promise.all(Array.from({ length: 8 }, increment));
    same(await contents(store), { total: { n: 8 } });
  },

  async 'a scan gives every record once'(store) {
    const writes = numbered(9000);
    await store.commit(writes);
    const found = (await all(store)).map(({ key, value }) => `${key} ${value.n}`);
    same(found.sort(), writes.map(({ key }, n) => `${key} ${n}`).sort());
  },

  async 'a scan allows commits between batches, and may be left early'(store) {
    const writes = numbered(2500);
    await store.commit(writes);
    const seen: string[] = [];
    let round = 0;
    for await (const batch of store.scan('Thing')) {
      seen.push(...batch.map(({ key }) => key));
      if (round === 10) continue;
      await store.commit([remove(`k${round}`), put(`k${round + 10}`, {}), put(`a${round++}`, {})]);
    }
    const untouched = new Set(writes.slice(20).map(({ key }) => key));
    same(seen.filter((key) => untouched.has(key)).sort(), [...untouched].sort());
    for await (const batch of store.scan('Thing')) if (batch.length > 0) break;
    same(await store.commit([put('after', {})]), true);
  },

  async 'any string is a key'(store) {
    same(
      await store.commit(ODD_NAMES.map((key, n) => put(key, { n }, { expect: 'absent' }))),
      true,
    );
    const expected = ODD_NAMES.map((key, n) => [key, { n }] as const);
    const found = await store.get('Thing', ODD_NAMES);
    same(
      found.map((record) => [record?.key, record?.value]),
      expected,
    );
    same(await contents(store), Object.fromEntries(expected));
    await store.commit(ODD_NAMES.map((key) => remove(key)));
    same(await all(store), []);
  },

  async 'any string names a collection'(store) {
    await store.commit(ODD_NAMES.map((collection, n) => put('a', { n }, { collection })));
    for (const [n, name] of ODD_NAMES.entries()) same(await contents(store, name), { a: { n } });
    if (store.collections) same([...(await store.collections())].sort(), [...ODD_NAMES].sort());
  },

  async 'any JSON object survives, with its keys in order'(store) {
    const writes = ODD_VALUES.map((value, n) => put(`k${n}`, value));
    await store.commit(writes);
    const scanned = await contents(store);
    for (const { key, value } of writes) {
      const text = JSON.stringify(value);
      for (const found of [(await one(store, key))?.value, scanned[key]]) {
        ok(JSON.stringify(found) === text, `${text.slice(0, 200)} came back changed`);
      }
    }
  },

  async 'collections, if offered, names those that hold records'(store) {
    if (!store.collections) return { lacks: 'collections' };
    same(await store.collections(), []);
    await store.commit(['A', '_b', 'C'].map((collection) => put('a', {}, { collection })));
    await store.commit([remove('a', { collection: 'C' }), remove('a', { collection: 'D' })]);
    same([...(await store.collections())].sort(), ['A', '_b']);
  },

  async 'close, if offered, finishes pending commits, and open finds them again'(store) {
    if (!store.close || !store.open) return { lacks: store.close ? 'open' : 'close' };
    await store.commit([put('a', { n: 1 })]);
    const { version } = (await one(store, 'a'))!;
    const [stored] = await Promise.all([store.commit([put('b', { n: 2 })]), store.close()]);
    same(stored, true);
    await store.open();
    same(await contents(store), { a: { n: 1 }, b: { n: 2 } });
    same(await store.commit([put('a', {}, { expect: version })]), true);
    same(await store.commit([put('a', {}, { expect: version })]), false);
  },

  async 'consistent, if offered, reads one state'(store) {
    if (!store.consistent) return { lacks: 'consistent' };
    await store.commit([put('a', { n: 1 }), put('a', { n: 1 }, { collection: 'Other' })]);
    const seen = await store.consistent(async (records) => {
      const first = await contents(records);
      await store.commit([put('a', { n: 2 }), put('a', { n: 2 }, { collection: 'Other' })]);
      return [first, await contents(records, 'Other')];
    });
    same(seen[0], seen[1]);
  },
};
