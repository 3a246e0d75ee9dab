// What only a cluster shows: several servers, lost shards, and work that runs in another process.
import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';
import { Code } from 'trommel';
import { createHandler, createServer } from 'trommel/http';
import { findings, projects } from 'trommel/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startCluster } from './cluster.js';
import { describeOn, openEngine, openStore } from './support.js';

const ADMIN = {
  key: 'admin-key-for-the-tests',
  secret: 'a-secret-that-only-these-tests-use',
  namespace: 'acme',
};
const PROMPT = { unavailableAfterMs: 2000 };
const EVENTUALLY = { timeout: 60_000, interval: 100 };
const unavailable = { code: Code.UNAVAILABLE };

const count = async (engine, kind = 'Project', filter) =>
  (await engine.everywhere().list(kind, { count: true, filter })).count_response.count;

/** An HTTP server on loopback, as a function that sends it a request. */
async function serve(engine) {
  const server = createServer(await createHandler(engine, { adminKey: ADMIN, log: () => {} }));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return async (method, path, token, body) => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}/v1/${path}`, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  };
}

const signIn = async (send, { key, secret } = ADMIN) =>
  (await send('POST', 'auth/api-key', undefined, { key, secret })).token;

describeOn(
  'a cluster of two shards and two routers',
  () => startCluster({ routers: 2 }),
  (servers) => {
    const throughEachRouter = (database) =>
      Promise.all(servers.urls.map((url) => openEngine(url(database))));

    function clientOf(url) {
      const client = new MongoClient(url);
      onTestFinished(() => client.close());
      return client;
    }

    async function lose(shard) {
      onTestFinished(() => (shard.running ? undefined : shard.restart()));
      await shard.kill();
    }

    test("two servers share tokens and see each other's writes", async () => {
      const [one, other] = await Promise.all((await throughEachRouter('servers')).map(serve));
      const token = await signIn(one);
      for (let n = 1; n <= 10; n++) {
        const [writer, reader] = n % 2 ? [one, other] : [other, one];
        const { uuid } = await writer('POST', 'namespaces/acme/projects', token, {
          meta: { name: `p${n}` },
          spec: {},
        });
        const counted = await reader(
          'GET',
          'namespaces/acme/projects?list_parameters.count=true',
          token,
        );
        expect(counted).toMatchObject({ status: 200, count_response: { count: n } });
        expect(await reader('GET', `namespaces/acme/projects/${uuid}`, token)).toMatchObject({
          uuid,
        });
      }

      const expiration_time = new Date(Date.now() + 45 * 86_400_000).toISOString();
      const spec = { permissions: { roles: ['SYSTEM_ROLE_READ_ONLY'] }, expiration_time };
      const key = await one('POST', 'namespaces/acme/api-keys', token, {
        meta: { name: 'reader' },
        spec,
      });
      const second = await signIn(other, key.spec);
      expect((await one('GET', 'namespaces/acme/projects', second)).status).toBe(200);
      await other('DELETE', `namespaces/acme/api-keys/${key.uuid}`, token);
      expect((await one('GET', 'namespaces/acme/projects', second)).status).toBe(401);
    });

    test('a query sees a write just made through another router', async () => {
      const [writer, reader] = await Promise.all(
        servers.urls.map((url) => openStore(url('routers'))),
      );
      for (let n = 1; n <= 30; n++) {
        await writer.commit([{ collection: 'Thing', key: `k${n}`, value: {} }]);
        expect(await reader.consistent((records) => records.get('Thing', [`k${n}`]))).toMatchObject(
          [{ key: `k${n}` }],
        );
      }
    });

    test('concurrent updates through two routers all survive', async () => {
      const handles = (await throughEachRouter('updates')).map((engine) =>
        engine.namespace('acme'),
      );
      const { uuid } = await handles[0].create('Project', { meta: { name: 'p' }, spec: {} });
      const spec = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`f${n}`, n]));
      await Promise.all(
        Object.keys(spec).map((field, n) =>
          handles[n % 2].update('Project', { uuid, spec }, { update_mask: `spec.${field}` }),
        ),
      );
      expect((await handles[1].get('Project', uuid)).spec).toEqual(spec);
    });

    test('a query and its references see one state, while batches commit on both shards', async () => {
      const [writer, reader] = await throughEachRouter('state');
      const write = (round) =>
        writer.load(
          'Project',
          Array.from({ length: 20 }, (_, n) => ({ uuid: `u${n}`, round })),
        );
      await write(0);
      let writing = true;
      const writes = (async () => {
        for (let round = 1; writing; round++) await write(round);
      })();
      const query_spec = { kind: 'Project', list_parameters: { count: true } };
      const rounds = new Set();
      try {
        while (rounds.size < 15) {
          const references = [{ connect_from: 'round', connect_to: 'round', query_spec }];
          const { objects } = (await reader.everywhere().query({ kind: 'Project', references }))
            .list;
          expect(objects.map(({ meta }) => meta.references.Project.count_response.count)).toEqual(
            Array(20).fill(20),
          );
          rounds.add(objects[0].round);
        }
      } finally {
        writing = false;
        await writes;
      }
    });

    test('a collection made after a snapshot is empty in it', async () => {
      const store = await openStore(servers.freshUrl());
      const seen = await store.consistent(async (records) => {
        await store.commit([{ collection: 'Late', key: 'k', value: {} }]);
        return records.get('Late', ['k']);
      });
      expect(seen).toEqual([undefined]);
    });

    test('objects spread over the shards, and queries read few of them', async () => {
      const indexes = { Finding: ['meta.create_time'] };
      const engine = await openEngine(servers.url('work'), { indexes });
      const rows = [...findings(3000)];
      await engine.load('Project', projects());
      await engine.load('Finding', [
        ...rows,
        { uuid: 'alone', tenant_meta: { namespace: 'small' } },
      ]);
      const shards = servers.shards.map(({ address }) =>
        clientOf(`mongodb://${address}/work?directConnection=true`).db(),
      );
      for (const shard of shards)
        expect(await shard.collection('trommel.Finding').countDocuments()).toBeGreaterThan(1200);

      async function work(ask) {
        const totals = async () => {
          const all = await Promise.all(shards.map((shard) => shard.command({ serverStatus: 1 })));
          const sum = (read) => all.reduce((total, { metrics }) => total + read(metrics), 0);
          return [sum((m) => m.queryExecutor.scannedObjects), sum((m) => m.document.returned)];
        };
        await ask();
        const before = await totals();
        await ask();
        const [read, sent] = (await totals()).map((total, i) => total - before[i]);
        return { read, sent };
      }
      const list =
        (parameters, namespace = 'acme') =>
        () =>
          engine.namespace(namespace).list('Finding', { traverse: true, ...parameters });
      const { uuid, meta, spec } = rows[1500];
      for (const indexed of [
        list({ page_size: 10 }),
        list({}, 'small'),
        list({ filter: `uuid == "${uuid}"` }),
        list({ filter: `spec.project_uuid == "${spec.project_uuid}"` }),
        list({ filter: `meta.parent_uuid == "${meta.parent_uuid}"` }),
        list({ filter: `meta.create_time > date(2025-12-28)`, count: true }),
      ]) {
        expect((await work(indexed)).read).toBeLessThan(300);
      }
      const counted = (level) => ({
        connect_to: 'spec.project_uuid',
        query_spec: {
          kind: 'Finding',
          return_as: level,
          list_parameters: { count: true, filter: `spec.level == FINDING_LEVEL_${level}` },
        },
      });
      const joined = (levels) => () =>
        engine.namespace('acme').query({
          kind: 'Project',
          list_parameters: { traverse: true },
          references: levels.map(counted),
        });
      const [one, three] = [
        await work(joined(['HIGH'])),
        await work(joined(['HIGH', 'MEDIUM', 'LOW'])),
      ];
      expect(three.read).toBeLessThan(1.5 * one.read);
      for (const scan of [
        list({ sort: { path: 'spec.level' }, page_size: 10 }),
        list({ group: { aggregation_paths: 'spec.level', unique_count_paths: 'spec.ecosystem' } }),
        list({
          group_by_time: {
            aggregation_paths: 'meta.create_time',
            interval: 'GROUP_BY_TIME_INTERVAL_MONTH',
          },
        }),
        list({ filter: 'meta.description matches "Overflow.*archive"', count: true }),
      ]) {
        const { read, sent } = await work(scan);
        expect(read).toBeGreaterThanOrEqual(3000);
        expect(sent).toBeLessThan(300);
      }
    });

    test.each([
      ['an abort', undefined, Code.CANCELLED],
      ['a timeout', new DOMException('', 'TimeoutError'), Code.DEADLINE_EXCEEDED],
    ])('%s ends the work in the database', async (_, reason, code) => {
      const database = `slow${code}`;
      const engine = await openEngine(servers.url(database));
      const list = Array.from({ length: 60 }, (_, n) => n);
      await engine.load(
        'Project',
        Array.from({ length: 3000 }, () => ({ list })),
      );
      const running = async () => {
        const command = { currentOp: 1, active: true, ns: `${database}.trommel.Project` };
        return (await Promise.all(servers.shards.map((shard) => shard.command(command)))).flatMap(
          ({ inprog }) => inprog,
        );
      };
      const controller = new AbortController();
      const group = { aggregation_paths: 'list,list,list', unwind: true };
      const answer = engine.everywhere().list('Project', { group }, { signal: controller.signal });
      await vi.waitFor(
        async () => expect((await running()).some((op) => op.secs_running >= 1)).toBe(true),
        EVENTUALLY,
      );
      controller.abort(reason);
      await expect(answer).rejects.toMatchObject({ code });
      await vi.waitFor(async () => expect(await running()).toEqual([]), {
        timeout: 5000,
        interval: 100,
      });
      expect(await count(engine)).toBe(3000);
    });

    test('a shard killed under writes loses none, and no answer is partial', async () => {
      const engine = await openEngine(servers.freshUrl(), PROMPT);
      const acme = engine.namespace('acme');
      const acknowledged = [];
      const failures = [];
      let going = true;
      let batches = 0;
      async function repeat(step) {
        while (going) await step().catch((error) => sleep(50, failures.push(error)));
      }
      const write = (size) => async () => {
        const body = { meta: { name: `${size} ${batches++}` }, spec: {} };
        acknowledged.push(...(await acme.createMany('Project', Array(size).fill(body))));
      };
      async function read() {
        const due = acknowledged.map(({ uuid }) => uuid);
        const group = { aggregation_paths: 'meta.name', show_aggregation_uuids: true };
        const groups = Object.entries(
          (await acme.list('Project', { group })).group_response.groups,
        );
        const seen = new Set(groups.flatMap(([, { aggregation_uuids }]) => aggregation_uuids));
        expect(due.filter((uuid) => !seen.has(uuid))).toEqual([]);
        const size = (key) => parseInt(JSON.parse(key)[0].value);
        expect(
          groups.filter(([key, { aggregation_count }]) => aggregation_count.count !== size(key)),
        ).toEqual([]);
      }
      const more = () => {
        const enough = acknowledged.length + 100;
        return vi.waitFor(() => expect(acknowledged.length).toBeGreaterThan(enough), EVENTUALLY);
      };

      const loops = [write(1), write(6), write(6), read].map(repeat);
      try {
        await more();
        await lose(servers.shards[1]);
        await expect(count(engine)).rejects.toMatchObject(unavailable);
        await servers.shards[1].restart();
        await more();
      } finally {
        going = false;
        await Promise.all(loops);
      }
      await vi.waitFor(read, EVENTUALLY);
      expect(failures.length).toBeGreaterThan(0);
      expect(failures.filter(({ code }) => code !== Code.UNAVAILABLE)).toEqual([]);
    });

    test('a lost shard gives 503 before the router gives up, and the server recovers', async () => {
      const engine = await openEngine(servers.freshUrl(), PROMPT);
      await engine.load('Project', projects().slice(0, 50));
      const send = await serve(engine);
      const token = await signIn(send);
      const list = () =>
        send(
          'GET',
          'namespaces/acme/projects?list_parameters.count=true&list_parameters.traverse=true',
          token,
        );
      await lose(servers.shards[0]);
      expect(await list()).toMatchObject({ status: 503, code: Code.UNAVAILABLE });
      const error = await count(engine).catch((error) => error);
      expect(error.cause.message).toBe('No answer in 2000 ms.');
      await servers.shards[0].restart();
      await vi.waitFor(
        async () => expect(await list()).toMatchObject({ count_response: { count: 50 } }),
        EVENTUALLY,
      );
    });
  },
);
