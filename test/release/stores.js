// scripts/check-release.js runs this among the release's files, which the relative imports name.
// The release writes a store, and today's build opens it.
import { readFileSync } from 'node:fs';
import * as engine from 'trommel';
import * as http from 'trommel/http';
import { lmdb } from 'trommel/lmdb';
import { mongodb } from 'trommel/mongodb';
import { sqlite } from 'trommel/sqlite';
import { expect, test } from 'vitest';
import * as oldLmdb from '../../adapters/lmdb/index.ts';
import * as oldMongodb from '../../adapters/mongodb/index.ts';
import * as oldSqlite from '../../adapters/sqlite/index.ts';
import * as oldHttp from '../../src/http/index.ts';
import * as oldEngine from '../../src/index.ts';
import { example, rowsOf } from '../cli/run.js';
import { startReplicaSet } from '../mongodb/cluster.js';
import { describeOn, PATIENT } from '../mongodb/support.js';
import { freshPath } from '../stores/support.js';

const TODAY = { ...engine, ...http, sqlite, lmdb, mongodb };
const RELEASE = { ...oldEngine, ...oldHttp, ...oldSqlite, ...oldLmdb, ...oldMongodb };

const FINDINGS = rowsOf(example('findings.jsonl'));
const PROJECTS = rowsOf(example('projects.jsonl'));
const JOIN = JSON.parse(readFileSync(example('reachable-critical.json'), 'utf8'));
/** More than fit in one chunk of a saved column. */
const THINGS = Array.from({ length: 9000 }, (_, n) => ({
  uuid: `t${n}`,
  tenant_meta: { namespace: n % 3 ? 'acme' : 'other' },
  spec: { n, tags: [`tag${n % 7}`], text: `é😀\0 ${n % 50}` },
}));
const LISTS = [
  ['Finding', { filter: 'spec.level == FINDING_LEVEL_HIGH', sort: { path: 'meta.create_time' } }],
  ['Finding', { group: { aggregation_paths: 'spec.level' } }],
  ['Thing', { filter: 'spec.n > 8000 and spec.tags contains tag3', sort: { path: 'spec.n' } }],
  ['Thing', { group: { aggregation_paths: 'spec.text' } }],
];

const open = (build, storage) => build.createEngine({ storage, kinds: [{ kind: 'Thing' }] });

async function answersOf(engine) {
  const answers = [];
  for (const reads of [engine.everywhere(), engine.namespace('acme')]) {
    for (const [kind, list] of LISTS)
      answers.push(await reads.list(kind, { ...list, traverse: true }));
    answers.push(await reads.query(JOIN.spec?.query_spec ?? JOIN));
  }
  return answers;
}

/** Every record as text, so that the order of its keys counts. */
async function recordsIn(store) {
  await store.open();
  const records = {};
  for (const collection of await store.collections()) {
    for await (const batch of store.scan(collection)) {
      for (const { key, version, value } of batch) {
        records[`${collection} ${key}`] = `${version} ${JSON.stringify(value)}`;
      }
    }
  }
  await store.close();
  return records;
}

async function tokenFrom(handler, { key, secret }) {
  const request = { method: 'POST', body: JSON.stringify({ key, secret }) };
  const response = await handler(new Request('http://localhost/v1/auth/api-key', request));
  return (await response.json()).token;
}

async function opensWhole(storeOf) {
  const old = await open(RELEASE, storeOf(RELEASE));
  await old.load('Finding', FINDINGS);
  await old.load('Project', PROJECTS);
  await old.load('Thing', THINGS);
  // The columns that these save are out of date after the writes below.
  await answersOf(old);
  await old.namespace('acme').delete('Thing', 't8999');
  await old.namespace('acme').update('Thing', { uuid: 't1', spec: { n: 8500, tags: ['tag3'] } });
  await old.namespace('acme').create('Thing', { meta: { name: 'made' }, spec: { n: 0 } });
  await old.transaction((own) => own.private.put('notes', 'k', { secret: 'hush' }));
  const key = await RELEASE.createKey(old, { namespace: 'acme', roles: ['SYSTEM_ROLE_ADMIN'] });
  const token = await tokenFrom(await RELEASE.createHandler(old, { log() {} }), key);
  const answers = await answersOf(old);
  await old.close();
  const records = await recordsIn(storeOf(RELEASE));
  expect(Object.keys(records).length).toBeGreaterThan(THINGS.length + FINDINGS.length);

  expect(await recordsIn(storeOf(TODAY))).toEqual(records);
  const fresh = await open(TODAY, storeOf(TODAY));
  expect(await answersOf(fresh)).toEqual(answers);
  const handler = await TODAY.createHandler(fresh, { log() {} });
  for (const bearer of [token, await tokenFrom(handler, key)]) {
    const headers = { authorization: `Bearer ${bearer}` };
    const url = 'http://localhost/v1/namespaces/acme/things/t2';
    expect(await (await handler(new Request(url, { headers }))).json()).toMatchObject(THINGS[2]);
  }
  await fresh.namespace('acme').delete('Thing', 't1');
  const counted = await fresh.everywhere().list('Thing', { filter: 'spec.n >= 0', count: true });
  expect(counted.count_response.count).toBe(THINGS.length - 1);
  await fresh.close();
}

test.for(['sqlite', 'lmdb'])('a %s store of the release opens whole', (type) => {
  const path = freshPath();
  return opensWhole((build) => build[type](path));
});

test('an LMDB folder that the release has open in this process is busy, not damaged', async () => {
  const path = freshPath();
  const old = await open(RELEASE, RELEASE.lmdb(path));
  await expect(open(TODAY, lmdb(path))).rejects.toMatchObject({ reason: 'STORE_BUSY' });
  await old.close();
  await (await open(TODAY, lmdb(path))).close();
});

describeOn('MongoDB', startReplicaSet, (servers) => {
  test('a store of the release opens whole', () => {
    const url = servers.freshUrl();
    return opensWhole((build) => build.mongodb(url, PATIENT));
  });
});
