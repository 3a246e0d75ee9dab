// The soak suite's load. Each client does one round, and gives the milliseconds to rest after it.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { findings } from 'trommel/testing';
import { agree, timed } from './harness.js';
import { LITERALS, NAMESPACE, QUERIES } from './workload.js';

const BASE = `/v1/namespaces/${NAMESPACE}`;
const SLOW_MS = 8000;
const BULK = 200;

const everyFinding = (list_parameters) => ({
  kind: 'Finding',
  list_parameters: { traverse: true, ...list_parameters },
});

const BY_DESCRIPTION = everyFinding({
  group: { aggregation_paths: 'meta.description', show_aggregation_uuids: true },
});

/** 500 projects, with a quarter of the findings as many times over. */
const projectsWithFindings = (times) => ({
  kind: 'Project',
  list_parameters: { traverse: true, page_size: 500 },
  references: Array.from({ length: times }, (_, i) => ({
    connect_to: 'spec.project_uuid',
    query_spec: { ...everyFinding(), return_as: `copy${i}` },
  })),
});

/** More than a socket's buffers hold. */
const LARGE = projectsWithFindings(8);

/** The next message of a process, which must not end first. */
export function messageOf(child, name) {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`${name} ended: ${child.signalCode ?? child.exitCode}.`));
    if (!child.connected) return fail();
    child.once('exit', fail).once('message', (message) => {
      child.off('exit', fail);
      resolve(message);
    });
  });
}

/** `pause(ms)` ends early with the run. `tally` takes the counts, and the milliseconds of each get. */
export function clients({ type, path, rows, url, token, pause, tally }) {
  const headers = { authorization: `Bearer ${token}` };
  const targets = Array.from(findings(rows), ({ uuid, tenant_meta }) => ({
    uuid,
    route: `/v1/namespaces/${tenant_meta.namespace}/findings`,
  }));
  let seed = 1;
  const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];

  /** The response's text. A refusal that says when to come back is counted, and obeyed. */
  async function call(method, route, body) {
    for (let refusals = 0; ; refusals++) {
      const signal = AbortSignal.timeout(120_000);
      const options = { method, headers, body: JSON.stringify(body), signal };
      const response = await fetch(url + route, options);
      const text = await response.text();
      if (response.ok) return text;
      const seconds = Number(response.headers.get('retry-after'));
      if (![429, 503].includes(response.status) || !(seconds > 0) || refusals === 20) {
        throw new Error(`${method} ${route} gave ${response.status}: ${text.slice(0, 400)}`);
      }
      tally.refused++;
      await pause(seconds * 1000);
    }
  }

  const query = (query_spec) => call('POST', `${BASE}/queries`, { spec: { query_spec } });

  async function get() {
    const { uuid, route } = pick(targets);
    const { ms, result } = await timed(() => call('GET', `${route}/${uuid}`));
    agree('A get', JSON.parse(result).uuid, uuid);
    tally.getMs.push(ms);
    return 60;
  }

  async function update() {
    const { uuid, route } = pick(targets);
    const object = { uuid, meta: { tags: [`soak-${tally.updates++ % 100}`] } };
    await call('PATCH', route, { object, request: { update_mask: 'meta.tags' } });
    return 40;
  }

  /** Single updates alone would replace every finding only a few times. */
  async function updateMany() {
    const { route } = pick(targets);
    const neighbours = targets.filter((target) => target.route === route);
    const uuids = [...new Set(Array.from({ length: BULK }, () => pick(neighbours).uuid))];
    const filter = `uuid in ${JSON.stringify(uuids)}`;
    const set = { 'meta.tags': [`soak-${tally.updates % 100}`] };
    const { ms, result } = await timed(() => call('POST', `${route}:updateMany`, { filter, set }));
    agree('An updateMany', JSON.parse(result).count, uuids.length);
    tally.updates += uuids.length;
    return Math.max(0, 2000 - ms);
  }

  async function createAndDelete() {
    const made = await call('POST', `${BASE}/projects`, { meta: { name: 'soak' }, spec: {} });
    await call('DELETE', `${BASE}/projects/${JSON.parse(made).uuid}`);
    tally.created++;
    return 400;
  }

  async function count() {
    const route = `${BASE}/findings?list_parameters.traverse=true&list_parameters.count=true`;
    agree('The count', JSON.parse(await call('GET', route)).count_response.count, rows);
    tally.queries++;
    return 250;
  }

  async function overlappingQueries() {
    const others = Array.from({ length: 4 }, () => pick(QUERIES).spec(pick(LITERALS)));
    const specs = [BY_DESCRIPTION, projectsWithFindings(1), ...others];
    const { ms } = await timed(() => Promise.all(specs.map(query)));
    tally.queries += specs.length;
    return Math.min(Math.max(2000, ms * 6), 15_000);
  }

  /** Asks for a large response, reads a little of it every `sipMs`, and hangs up. */
  const slowReader = (sipMs) => async () => {
    const sent = request(`${url}${BASE}/queries`, { method: 'POST', headers, agent: false });
    sent.end(JSON.stringify({ spec: { query_spec: LARGE } }));
    const [response] = await once(sent, 'response');
    // The server may cut it off.
    for (const each of [sent, response]) each.on('error', () => {});
    if (response.headers['retry-after']) tally.refused++;
    else agree("A slow client's status", response.statusCode, 200);
    const sipping = setInterval(() => response.read(), sipMs);
    await pause(SLOW_MS);
    clearInterval(sipping);
    sent.destroy();
    tally.slow++;
    return SLOW_MS;
  };

  async function unfinishedHead() {
    const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
    socket.write(`GET ${BASE}/findings?list_parameters.filter=${'a'.repeat(500_000)}`);
    await pause(SLOW_MS);
    socket.destroy();
    tally.slow++;
    return 1000;
  }

  async function killedReader() {
    const script = new URL('./soak-reader.js', import.meta.url);
    const reader = fork(script, [type, path, String(tally.killed)], { execArgv: [] });
    await messageOf(reader, 'A reader');
    await pause(1000);
    reader.kill(tally.killed++ % 2 ? 'SIGKILL' : 'SIGINT');
    await once(reader, 'exit');
    return 8000;
  }

  return [
    ...[get, get, get, get, update, update, updateMany, createAndDelete, count, overlappingQueries],
    ...[slowReader(200), slowReader(2 * SLOW_MS), unfinishedHead, killedReader],
  ];
}
