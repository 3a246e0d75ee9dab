// How long /healthz takes beside the heaviest requests that the limits allow, under a 512 MB heap.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { agree, progress, table, targets, timed } from './harness.js';
import { messageOf } from './soak-clients.js';
import { NAMESPACE, scratchFolder } from './workload.js';

const many = (length, make) => Array.from({ length }, (_, n) => make(n));
const named = (spec) => ({ meta: { name: 'n' }, spec });
const query = (kind, list_parameters, references) => ({
  spec: { query_spec: { kind, list_parameters, references } },
});
const group = { aggregation_paths: 'meta.description', show_aggregation_uuids: true };
const context = { type: 'CONTEXT_TYPE_MAIN', id: 'default' };

const UPDATE = {
  method: 'PATCH',
  route: 'repositories',
  body: (n) => ({ object: { uuid: `Repository-${n}`, meta: { tags: ['seen'] } } }),
};

/** Each is a POST unless it says otherwise, sent `times` at once. Clients that `stall` read nothing for three seconds, and leave. */
const CASES = {
  '24 groupings by description, with uuids': {
    body: () => query('Finding', { traverse: true, group }),
    times: 24,
  },
  'A join of 10 GB, refused': {
    body: () =>
      query('Project', { page_size: 500 }, [
        {
          connect_from: 'meta.parent_uuid',
          connect_to: 'meta.parent_uuid',
          query_spec: { kind: 'Project' },
        },
      ]),
    status: 400,
  },
  'Ten clients that do not read 100 MB': {
    body: () => query('Project', { page_size: 500 }),
    times: 10,
    stall: true,
  },
  'A masked page of 40 objects of 15 MB': {
    body: () => query('Repository', { mask: 'meta.name' }),
  },
  'A small update of one of those': UPDATE,
  '40 gets of those at once, not read': {
    method: 'GET',
    route: 'repositories/Repository-0',
    body: () => undefined,
    times: 40,
    stall: true,
  },
  '40 such updates at once, not read': { ...UPDATE, times: 40, stall: true },
  'A slow regex on 50 kB': {
    body: () => query('Metric', { filter: `spec.text matches "a${'.{1000}'.repeat(4)}[^ab]"` }),
  },
  'A query of 33 MB, refused': { body: () => ({ spec: Array(11e6).fill({}) }), status: 400 },
  'A batch of 10,000 notifications': {
    route: 'batch/notifications',
    body: () => ({ spec: { notifications: many(10_000, () => ({ ...named({}), context })) } }),
  },
  'An updateMany of those': {
    route: 'notifications:updateMany',
    body: () => ({ filter: 'uuid exists', set: { 'meta.tags': ['seen'] } }),
  },
  'A body of 86,000 small objects': {
    route: 'projects',
    body: () => named({ list: many(86_000, (n) => ({ n })) }),
  },
  'A body of 499,000 numbers': {
    route: 'projects',
    body: () => named({ list: many(499_000, (n) => n / 7) }),
  },
  'An SBOM of 25,000 components': {
    route: 'sbom-imports',
    body: () => {
      const components = many(25_000, (n) => ({ type: 'library', name: `c${n}`, version: '1' }));
      const bom = { bomFormat: 'CycloneDX', specVersion: '1.5', components };
      return named({ cyclone_dx: JSON.stringify(bom) });
    },
  },
};

async function send(url, { body, method = body ? 'POST' : 'GET', status = 200, stall } = {}) {
  const sent = request(url, { method }).end(body);
  const [response] = await once(sent, 'response');
  agree(`The status of ${url}`, response.statusCode, status);
  await (stall ? sleep(3000).then(() => sent.destroy()) : finished(response.resume()));
}

/** The longest that a check takes while a case runs. */
async function slowestCheck(url, { route = 'queries', times = 1, body, ...expected }) {
  const requests = many(times, (n) => ({
    ...expected,
    body: Buffer.from(JSON.stringify(body(n)) ?? ''),
  }));
  const check = async () => (await timed(() => send(`${url}/healthz`))).ms;
  let [slowest, running] = [await check(), true];
  const all = requests.map((each) => send(`${url}/v1/namespaces/${NAMESPACE}/${route}`, each));
  const checking = async () => {
    while (running) slowest = Math.max(slowest, await sleep(10).then(check));
  };
  await Promise.all([Promise.all(all).finally(() => (running = false)), checking()]);
  return Math.max(slowest, await check());
}

export default async function suite({ rows }) {
  const server = fork(
    new URL('./health-server.js', import.meta.url),
    [join(scratchFolder(), 'store.db'), String(Math.min(rows, 50_000))],
    { execArgv: ['--max-old-space-size=512'] },
  );
  const results = [];
  try {
    const { url } = await messageOf(server, 'The server');
    for (const [name, each] of Object.entries(CASES)) {
      progress(name);
      const ms = await slowestCheck(url, each);
      server.send('usage');
      results.push([name, ms, (await messageOf(server, 'The server')).cpuMs]);
    }
  } finally {
    server.kill('SIGKILL');
  }
  table('The slowest /healthz', ['Beside', 'ms', "The server's CPU ms"], results);
  const slowest = (name, some) => {
    return { name, value: Math.max(...some.map(([, ms]) => ms)), atMost: 500, unit: ' ms' };
  };
  const single = results.filter(([name]) => !CASES[name].times);
  targets([slowest('Beside any one request', single), slowest('Beside many at once', results)]);
}
