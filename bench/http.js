// The HTTP API on loopback: its cost beside a bare route, its fairness, and its memory.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { createEngine } from 'trommel';
import { createHandler, createKey, createServer } from 'trommel/http';
import { findings } from 'trommel/testing';
import { agree, progress, race, table, targets } from './harness.js';
import { LITERALS, loadWorkload, NAMESPACE, QUERIES } from './workload.js';

const BASE = `/v1/namespaces/${NAMESPACE}`;
const MiB = 2 ** 20;
const PAGES_A_TURN = 1000;

async function urlOf(server) {
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** As an import gives them. */
function* textsOf(rows) {
  for (const finding of findings(rows)) yield JSON.stringify(finding);
}

async function startApi(rows, limits) {
  const engine = await createEngine({ limits });
  const acme = await loadWorkload(engine, textsOf(rows));
  const server = createServer(await createHandler(engine)).listen(0, '127.0.0.1');
  const url = await urlOf(server);
  const body = JSON.stringify(await createKey(engine, { namespace: NAMESPACE }));
  const { token } = await (await fetch(`${url}/v1/auth/api-key`, { method: 'POST', body })).json();
  const stop = () => (server.close().closeAllConnections(), engine.close());
  return { acme, target: { url, headers: { authorization: `Bearer ${token}` } }, stop };
}

/** Runs jobs at once in the generator, and ends the benchmark if any got another status. */
async function load(generator, jobs, statuses = [200]) {
  generator.send(jobs);
  const [results] = await once(generator, 'message');
  for (const result of results)
    agree('Errors and statuses', [result.errors, result.statuses], [0, statuses]);
  return results;
}

async function pages(generator, { acme, target }, seconds) {
  const filters = LITERALS.map(QUERIES[0].filter);
  const ready = await Promise.all(
    filters.map((filter) => acme.list('Finding', { filter, traverse: true })),
  );
  const app = new Hono().get('/:page', (c) => c.json(ready[c.req.param('page')]));
  const bare = serve({ fetch: app.fetch, port: 0, hostname: '127.0.0.1' });
  const path = (filter) =>
    `${BASE}/findings?list_parameters.traverse=true&list_parameters.filter=${encodeURIComponent(filter)}`;
  const sides = [
    { url: await urlOf(bare), requests: filters.map((_, page) => ({ path: `/${page}` })) },
    { ...target, requests: filters.map((filter) => ({ path: path(filter) })) },
  ];
  for (const [page, { list }] of ready.entries()) {
    for (const { url, headers, requests } of sides) {
      const answer = await (await fetch(url + requests[page].path, { headers })).json();
      agree('A page', answer.list.objects, list.objects);
    }
  }
  const turn = (job) => (amount) => load(generator, [{ ...job, connections: 10, amount }]);
  const records = await race([PAGES_A_TURN], sides.map(turn), seconds * 1000);
  bare.close();
  const [theirs, ours] = records.map(({ ms }) => (PAGES_A_TURN * 1000) / ms);
  table(
    'A filtered page of 100',
    ['', 'Requests a second'],
    [
      ['Hono, serialising ready objects', theirs],
      ['Trommel, token checked', ours],
    ],
  );
  return { name: 'A filtered page, to bare Hono', value: ours / theirs, atLeast: 1 };
}

/** Heavier than any of the ten: a regex that no index helps, and a response of many megabytes. */
const STRESSES = [
  {
    name: 'regex with no literal',
    spec: ({ score }) => ({
      kind: 'Finding',
      list_parameters: {
        traverse: true,
        count: true,
        filter: `meta.description matches "(\\w+\\s){${score * 2}}\\d"`,
      },
    }),
  },
  {
    name: '500 projects with their findings',
    spec: ({ skippedRun }) => ({
      kind: 'Project',
      list_parameters: { traverse: true, page_size: 500 },
      references: [
        {
          connect_to: 'spec.project_uuid',
          query_spec: {
            kind: 'Finding',
            list_parameters: { filter: `context.id != ${skippedRun}` },
          },
        },
      ],
    }),
  },
];

async function heaviestOf(acme) {
  const sides = QUERIES.map((query) => (literals) => acme.query(query.spec(literals)));
  const times = (await race(LITERALS, sides, 0)).map(({ ms }) => ms);
  return QUERIES[times.indexOf(Math.max(...times))];
}

async function fairness(generator, { acme, target }, seconds) {
  const { list } = await acme.list('Finding', { traverse: true });
  const gets = list.objects.map(({ uuid, tenant_meta }) => ({
    path: `/v1/namespaces/${tenant_meta.namespace}/findings/${uuid}`,
  }));
  const rows = [];
  for (const { name, spec } of [await heaviestOf(acme), ...STRESSES]) {
    const requests = LITERALS.map((literals) => ({
      method: 'POST',
      path: `${BASE}/queries`,
      body: JSON.stringify({ spec: { query_spec: spec(literals) } }),
    }));
    const repeated = { ...target, requests, connections: 1 };
    const [{ perSecond }] = await load(generator, [{ ...repeated, amount: 1 }]);
    const [heavy, light] = await load(generator, [
      { ...repeated, amount: Math.max(3, Math.ceil(seconds * perSecond)) },
      { ...target, requests: gets, connections: 4, duration: 3600 },
    ]);
    rows.push([name, 1000 / heavy.perSecond, light.perSecond, light.p99, light.max]);
  }
  const head = ['Repeated query', 'Its ms', 'Gets a second', 'Get p99 ms', 'Get max ms'];
  table('Gets beside a heavy query', head, rows);
  const worst = Math.max(...rows.map((row) => row[3]));
  return { name: 'Get p99 beside a heavy query', value: worst, atMost: 100, unit: ' ms' };
}

/** Each new path builds a column, so the data is small, and so is the budget that columns fill. */
async function memory(generator, requests) {
  const { target, stop } = await startApi(200, { columnBytes: 4 * MiB });
  const rows = [];
  for (let step = 1; step <= 10; step++) {
    await load(
      generator,
      [{ ...target, connections: 4, amount: requests / 10 }],
      [200, 400, 401, 404],
    );
    globalThis.gc();
    globalThis.gc();
    const { heapUsed, external, rss } = process.memoryUsage();
    rows.push([String((step * requests) / 10), (heapUsed + external) / MiB, rss / MiB]);
  }
  await stop();
  table('Mixed requests, all different', ['Requests', 'Live MiB', 'Resident MiB'], rows);
  // The cache of patterns is emptied when it is full, which here is about every 60,000 requests.
  const peak = (some) => Math.max(...some.map(([, live]) => live));
  const value = peak(rows.slice(5)) / peak(rows.slice(0, 5));
  return { name: "Live memory, the second half's peak to the first's", value, atMost: 1.1 };
}

export default async function suite({ rows, quick }) {
  const generator = fork(new URL('./http-load.js', import.meta.url), { execArgv: [] });
  try {
    progress('mixed requests');
    const levelled = await memory(generator, quick ? 10_000 : 140_000);
    progress(`loading ${rows} findings`);
    const api = await startApi(rows);
    const results = [
      await pages(generator, api, quick ? 5 : 15),
      await fairness(generator, api, quick ? 2 : 5),
    ];
    await api.stop();
    targets([...results, levelled]);
  } finally {
    generator.disconnect();
  }
}
