// The optional parts that keep objects on disk: snapshots and chunks.
import { deepStrictEqual as same, ok } from 'node:assert';
import type { Snapshot, Store } from '../storage/store.js';
import { all, contents, numbered, one, put, remove, type Checks } from './check.js';

const ascending = (versions: ArrayLike<number>): number[] =>
  Array.from(versions).sort((a, b) => a - b);

/** A check for stores that have snapshots. Those that it takes are released after it. */
function withSnapshots(
  check: (store: Store, take: () => Promise<Snapshot>) => Promise<void>,
): Checks[string] {
  return async (store) => {
    if (!store.snapshot) return { lacks: 'snapshot' };
    const taken: Snapshot[] = [];
    try {
      await check(store, async () => {
        const snapshot = await store.snapshot!();
        taken.push(snapshot);
        return snapshot;
      });
    } finally {
      for (const snapshot of taken) snapshot.release();
    }
  };
}

export const snapshotChecks: Checks = {
  'a snapshot, if offered, keeps its state': withSnapshots(async (store, take) => {
    const empty = await take();
    await store.commit([put('a', { n: 1 }), put('b', { n: 1 })]);
    const first = await take();
    await store.commit([put('a', { n: 2 }), remove('b'), put('c', { n: 2 })]);
    const second = await take();
    same(await contents(second), { a: { n: 2 }, c: { n: 2 } });
    same(await contents(first), { a: { n: 1 }, b: { n: 1 } });
    same((await one(first, 'b'))?.value, { n: 1 });
    same(await first.read('Thing', await first.versions('Thing')), [{ n: 1 }, { n: 1 }]);
    same(await contents(empty), {});
    same((await empty.versions('Thing')).length, 0);
    same([empty.id, first.id], [second.id, second.id]);
  }),

  'releasing a snapshot leaves the others whole': withSnapshots(async (store, take) => {
    await store.commit([put('a', { n: 1 })]);
    const many = await Promise.all(Array.from({ length: 200 }, take));
    (await store.snapshot!()).release();
    await store.commit([put('a', { n: 2 })]);
    for (const snapshot of many) same((await one(snapshot, 'a'))?.value, { n: 1 });
  }),

  'with snapshots, versions and the commit number only rise': withSnapshots(async (store, take) => {
    let last = (await take()).commit;
    for (const write of [
      put('a', {}),
      put('a', {}, { collection: 'B' }),
      put('a', {}),
      remove('a'),
    ]) {
      await store.commit([write]);
      const { commit } = await take();
      ok(commit > last, 'a write left the commit number as it was');
      const version = (await one(store, 'a', write.collection))?.version ?? commit;
      ok(version > last && version <= commit, `version ${version} is not in (${last}, ${commit}]`);
      last = commit;
    }
  }),

  'a snapshot lists versions and reads by them': withSnapshots(async (store, take) => {
    const writes = numbered(9000);
    await store.commit([...writes, put('x', {}, { collection: 'Other' })]);
    const thinned = writes.filter((_, n) => n > 3000 && n % 7 === 0);
    await store.commit(thinned.map(({ key }, n) => (n % 2 ? remove(key) : put(key, { again: n }))));
    const snapshot = await take();
    const values = new Map((await all(store)).map(({ version, value }) => [version, value]));
    const versions = Array.from(await snapshot.versions('Thing'));
    same(versions, ascending([...values.keys()]));
    const scattered = versions.filter((_, n) => n % 97 === 0).reverse();
    const shuffled = [0, 2, 1, 3].map((n) => versions[n]!);
    for (const wanted of [
      [],
      versions.slice(0, 1000),
      versions.slice(-3000),
      scattered,
      shuffled,
    ]) {
      const expected = wanted.map((version) => values.get(version));
      same(await snapshot.read('Thing', wanted), expected);
      same(await snapshot.read('Thing', Float64Array.from(wanted)), expected);
      const parsed = (texts: string[]): unknown[] => texts.map((text): unknown => JSON.parse(text));
      if (snapshot.readJson) same(parsed(await snapshot.readJson('Thing', wanted)), expected);
      if (snapshot.keys) {
        const records = await snapshot.get('Thing', await snapshot.keys('Thing', wanted));
        const found = records.map((record) => record?.version);
        same(found, wanted);
      }
      const inOrder = ascending([...wanted]);
      const lines = wanted.length > 0 && (await snapshot.lines?.('Thing', inOrder));
      if (!lines) continue;
      const given = parsed(new TextDecoder().decode(lines).trimEnd().split('\n'));
      const first = inOrder.slice(0, given.length).map((version) => values.get(version));
      same(given, first);
    }
  }),

  'changes lead from an old snapshot to a new one': withSnapshots(async (store, take) => {
    const history = [await take()];
    for (const batch of [
      [put('a', {}), put('b', {}), put('a', {}, { collection: 'Other' })],
      [put('a', {}), put('c', {})],
      [remove('b'), remove('a', { collection: 'Other' })],
      [remove('c'), put('b', {})],
    ]) {
      await store.commit(batch);
      history.push(await take());
    }
    for (const [index, old] of history.entries()) {
      const before = Array.from(await old.versions('Thing'));
      for (const later of history.slice(index)) {
        const changes = await later.changes('Thing', old.commit);
        if (!changes) continue;
        const after = Array.from(await later.versions('Thing'));
        same(
          Array.from(changes.added),
          after.filter((version) => version > old.commit),
        );
        const removed = ascending(changes.removed);
        const gone = before.filter((version) => !after.includes(version));
        same(
          removed.filter((version) => version <= old.commit),
          gone,
        );
        ok(!removed.some((version) => after.includes(version)), 'a live version is called removed');
      }
    }
  }),

  async 'chunks, if offered, come back as saved or not at all'({ chunks }) {
    if (!chunks) return { lacks: 'chunks' };
    const places: [string, string, number][] = [
      ['Thing', 'a', 0],
      ['Thing', 'a', 1],
      ['Thing', 'a1', 0],
      ['Thin', 'ga', 0],
      ['Thing', `${'a'.repeat(3000)}\0\ud800`, 70_000],
    ];
    same(await chunks.get('Thing', 'a', 0), undefined);
    // A view into a larger buffer, as a typed array's bytes often are.
    const bytesOf = (n: number): Uint8Array =>
      Uint8Array.from({ length: 9 + 20_000 * n }, (_, at) => at + n).subarray(3);
    for (const [n, [collection, column, index]] of places.entries()) {
      await chunks.put(collection, column, new Map([[index, bytesOf(n)]]));
    }
    const found = await Promise.all(places.map(async (place) => chunks.get(...place)));
    found.forEach((bytes, n) => bytes && same(Uint8Array.from(bytes), bytesOf(n)));
  },
};
