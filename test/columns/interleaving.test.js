// Queries, writes, aborts, evictions and store failures meet at the executor's yields. A seeded clock
// decides when a slice is over, so that work pauses often, however fast the machine is.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { memory } from 'trommel/memory';
import { sqlite } from 'trommel/sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/engine/database.js';
import { resolveLimits } from '../../src/limits.js';
import { planQuery } from '../../src/plan/plan-query.js';
import { respond } from '../../src/plan/respond.js';

/** Past 8,192 rows, a mostly-distinct column drops its dictionary. */
const ROWS = 8800;
const OWNERS = 150;
const READERS = 5;
/** The rows that each commit touches. Together they force a compaction. */
const BATCHES = [1, 3, 90, 1, 700, 2, 40, 1300, 1, 5, 2000, 1, 300, 1500, 2, 80, 1, 600, 3, 1];
const SEED = Number(process.env.SEED ?? 1);
const WORDS = ['alpha', 'Beta', 'gamma', 'delta', 'omega'];

function seeded(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const timeOf = (minute) => new Date(1.7e12 + minute * 60_000).toISOString();
const uuidOf = (i) => `r${String((i * 7919) % 10_007).padStart(5, '0')}`;
const compare = (a, b) => (a < b ? -1 : Number(a > b));

async function turns(count) {
  for (let i = 0; i < count; i++) await turn();
}

/** A row that tells which commit wrote it. Later commits bring values that no column has seen. */
const rowOf = (uuid, commit, random) => ({
  uuid,
  commit,
  level: WORDS[random(5)] + (random(50) === 0 ? commit : ''),
  owner: `o${random(OWNERS + commit)}`,
  time: timeOf(random(200_000 + commit * 5000)),
  text: `${WORDS[random(5)]} ${random(1e6)} ${WORDS[random(5)]}`,
  tags: WORDS.filter(() => random(3) === 0),
});

const list = (parameters, references) => ({ kind: 'Row', list_parameters: parameters, references });
const objectsOf = (response) => response.list.objects;
const countsOf = (response) =>
  Object.fromEntries(
    Object.entries(response.group_response.groups).map(([key, group]) => [
      JSON.parse(key)[0].value ?? JSON.parse(key),
      group.aggregation_count.count,
    ]),
  );

function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

const counting = (filter, passes) => ({
  spec: list({ filter, count: true }),
  read: (response) => response.count_response.count,
  expected: ({ rows }) => rows.filter(passes).length,
});

/** Each makes a query, a way to read its response, and what a state should give. */
const QUERIES = {
  'value bits'(random) {
    const word = WORDS[random(5)];
    const passes = (row) => row.level !== word && row.tags.includes(word);
    return counting(`level != ${word} and tags contains ${word}`, passes);
  },
  'time order'(random) {
    const [from, to] = [timeOf(random(100_000)), timeOf(100_000 + random(150_000))];
    return counting(`time >= ${from} and time < ${to}`, (row) => row.time >= from && row.time < to);
  },
  trigrams(random) {
    const pattern = `${WORDS[random(5)].toUpperCase()} ${1 + random(9)}`;
    const regex = new RegExp(pattern, 'i');
    return counting(`text matches "(?i)${pattern}"`, (row) => regex.test(row.text));
  },
  'row lists'(random) {
    const owners = range(3, () => `o${random(OWNERS + 10)}`);
    return counting(`owner in [${owners}]`, (row) => owners.includes(row.owner));
  },
  'uuid order'(random) {
    const after = uuidOf(random(ROWS));
    return {
      spec: list({ page_id: after, page_size: 300 }),
      read: objectsOf,
      expected: ({ rows }) => rows.filter((row) => row.uuid > after).slice(0, 300),
    };
  },
  'sorted page'(random) {
    const [path, offset] = [['time', 'owner'][random(2)], random(200)];
    return {
      spec: list({ sort: { path: `${path} desc` }, page_token: offset, page_size: 50 }),
      read: objectsOf,
      expected: ({ rows }) =>
        rows.toSorted((a, b) => compare(b[path], a[path])).slice(offset, offset + 50),
    };
  },
  groups(random) {
    const path = ['commit', 'level', 'owner'][random(3)];
    return {
      spec: list({ group: { aggregation_paths: path } }),
      read: countsOf,
      expected: ({ rows }) => tally(rows.map((row) => row[path])),
    };
  },
  buckets: () => ({
    spec: list({ group_by_time: { aggregation_paths: 'time' } }),
    read: countsOf,
    expected: ({ rows }) => tally(rows.map((row) => `${row.time.slice(0, 10)}T00:00:00Z`)),
  }),
  // Every commit also rewrites the one Head, so a join across two states finds the wrong children.
  join(random) {
    const children = list({ count: true });
    return {
      spec: {
        kind: 'Head',
        list_parameters: { filter: ['', 'uuid == head'][random(2)] },
        references: [{ connect_from: 'commit', connect_to: 'commit', query_spec: children }],
      },
      read: (response) =>
        objectsOf(response).map(({ commit, meta }) => [
          commit,
          meta.references.Row.count_response.count,
        ]),
      expected: ({ rows, commit }) => [
        [commit, rows.filter((row) => row.commit === commit).length],
      ],
    };
  },
};

/** Only the three required methods. Each takes some turns, and now and then one fails. */
function minimalStore(random) {
  const inner = memory();
  let scans = 0;
  let commits = 0;
  return {
    async get(collection, keys) {
      await turns(random(4));
      return inner.get(collection, keys);
    },
    async *scan(collection) {
      const fails = collection === 'Row' && scans++ === 0;
      const keys = [...inner.scan(collection)].flat().map(({ key }) => key);
      for (let at = 0; at < keys.length; at += 1000) {
        await turns(random(3));
        if (fails && at > 0) throw new Error('The connection was lost.');
        yield inner.get(collection, keys.slice(at, at + 1000)).filter(Boolean);
      }
    },
    async commit(writes) {
      await turns(random(4));
      inner.commit(writes);
      await turns(random(4));
      if (++commits === 6) throw new Error('The reply was lost.');
      return true;
    },
  };
}

function sqliteStore() {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return sqlite(join(folder, 'rows.db'));
}

/** Counts the snapshots that a store has given out and not had back. */
function countSnapshots(store) {
  const held = { count: 0 };
  const take = store.snapshot?.bind(store);
  if (!take) return held;
  store.snapshot = async () => {
    const snapshot = await take();
    const release = snapshot.release.bind(snapshot);
    held.count++;
    snapshot.release = () => (held.count--, release());
    return snapshot;
  };
  return held;
}

test.each([
  ['memory', memory, {}, []],
  ['memory, with room for few columns', memory, { columnBytes: 400_000 }, []],
  ['SQLite', sqliteStore, {}, []],
  ['SQLite, with room for few columns', sqliteStore, { columnBytes: 1_200_000 }, []],
  ['an asynchronous store that fails', minimalStore, {}, ['STORE_FAILED']],
])('on %s, each answer is that of one state', async (_, makeStore, changes, failures) => {
  const random = seeded(SEED);
  let clock = 0;
  const now = performance.now;
  performance.now = () => (clock += random(4));
  onTestFinished(() => void (performance.now = now));

  const limits = resolveLimits(changes);
  const store = makeStore === minimalStore ? makeStore(random) : makeStore();
  const snapshots = countSnapshots(store);
  const database = await openDatabase(store, limits);
  onTestFinished(() => database.close());
  const context = {
    limits,
    now: { ms: 1.8e12, ns: 0 },
    kind: (kind) => ({ kind, listType: 'List', listPaths: [], orders: {} }),
    scope: () => undefined,
  };

  const model = new Map();
  const states = [];
  const refusals = new Set();
  const answered = new Set();
  let settled = 0;
  let overlaps = 0;
  let running = true;

  async function write(uuids) {
    const commit = states.length;
    const writes = [...new Set(uuids)].map((key) => {
      const value = commit > 0 && random(8) === 0 ? null : rowOf(key, commit, random);
      if (value) model.set(key, value);
      else model.delete(key);
      return { collection: 'Row', key, value };
    });
    writes.push({ collection: 'Head', key: 'head', value: { uuid: 'head', commit } });
    states.push({ commit, rows: [...model.keys()].sort().map((key) => model.get(key)) });
    await database.commit(writes).catch((error) => refusals.add(error.reason ?? error));
    settled = commit;
  }

  async function ask(name, mayAbort) {
    const { spec, read, expected } = QUERIES[name](random);
    const controller = new AbortController();
    if (mayAbort) void turns(random(12)).then(() => controller.abort());
    const first = settled;
    const options = { limits, signal: controller.signal };
    const response = await respond(planQuery(spec, context), database.executor, options).catch(
      (error) => {
        // One query's abort must not end another.
        if (!mayAbort && error.reason === 'CANCELLED') throw error;
        refusals.add(error.reason ?? error);
      },
    );
    if (!response) return;
    const answer = read(response);
    const possible = states.slice(first);
    const state = possible.find((state) => isDeepStrictEqual(answer, expected(state)));
    if (!state) expect(answer, JSON.stringify(spec)).toEqual(expected(possible[0]));
    if (possible.length > 1) overlaps++;
    answered.add(name);
  }

  const names = Object.keys(QUERIES);
  let asked = 0;
  async function reader() {
    while (running) {
      await ask(names[random(names.length)], random(4) === 0);
      asked++;
      await turn();
    }
  }

  async function writer() {
    for (const size of BATCHES) {
      // Several readers are always part of the way through when a commit comes.
      for (const goal = asked + READERS; running && asked < goal;) await turn();
      await write(range(size, () => uuidOf(random(ROWS + 1000))));
    }
  }

  await write(range(ROWS, uuidOf));
  const tasks = [writer(), ...range(READERS, reader)];
  await Promise.allSettled(tasks.map((task) => task.finally(() => (running = false))));
  await Promise.all(tasks);
  for (const name of names) await ask(name, false);

  expect(refusals).toEqual(new Set(['CANCELLED', ...failures]));
  expect(answered).toEqual(new Set(names));
  expect(overlaps).toBeGreaterThan(BATCHES.length);
  expect(snapshots.count).toBe(0);
  const stats = database.stats();
  expect(stats.compactions).toBeGreaterThan(0);
  expect(stats.columnBytes).toBeLessThanOrEqual(limits.columnBytes);
  if (changes.columnBytes) expect(stats.columnsBuilt).toBeGreaterThan(20);
});
