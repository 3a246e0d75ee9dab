// What the server takes on at once, and what it does with clients that ask too much or stall.
import { once } from 'node:events';
import { connect } from 'node:net';
import { gunzipSync } from 'node:zlib';
import { createServer } from 'trommel/http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Admission, Ticket } from '../../src/server/http/admission.js';
import { Budget } from '../../src/server/http/budget.js';
import { successReply } from '../../src/server/http/reply.js';
import { SERVER_LIMITS } from '../../src/server/http/server-limits.js';
import { Pace } from '../../src/pace.js';
import { at, bodyOf, keyBody, listing, queryOf, READER, reasonOf, startApi } from './api.js';

const MiB = 1024 * 1024;
const PAGE = at('acme', 'projects');
const turn = () => new Promise(setImmediate);
const { signal } = new AbortController();

/** An API whose page of projects has `count` MiB. */
async function withPage(count, options) {
  const api = await startApi(options);
  const text = 'x'.repeat(MiB);
  const rows = Array.from({ length: count }, (_, i) => ({
    uuid: `p${i}`,
    meta: { name: `${i}`, parent_uuid: 'same' },
    spec: { text },
  }));
  await api.engine.load('Project', rows, { namespace: 'acme' });
  const admin = await api.as('acme');
  const headers = { authorization: `Bearer ${admin.token}` };
  const open = (method) => api.handler(new Request(`http://localhost${PAGE}`, { method, headers }));
  return { api, admin, open };
}

async function listen(handler, options) {
  const server = createServer(handler, options);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  const dial = (text) => {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    onTestFinished(() => void socket.destroy());
    socket.write(text);
    return socket;
  };
  return { server, dial, url: `http://127.0.0.1:${port}` };
}

describe('a budget', () => {
  test('callers take turns, and one who fills the queue leaves room for others', async () => {
    const budget = new Budget(1, 3, 60);
    const first = budget.tryTake(1);
    const order = [];
    const waits = ['a', 'a', 'a', 'a', 'b'].map((caller) =>
      budget.take(1, caller, signal).then(
        (share) => (order.push(caller), share.shrink(0)),
        ({ reason }) => order.push(reason),
      ),
    );
    await turn();
    first.shrink(0);
    await Promise.all(waits);
    expect(order).toEqual(['SERVER_BUSY', 'a', 'b', 'a', 'a']);
  });

  test('a waiter that leaves makes way for a smaller one', async () => {
    const budget = new Budget(4, 9, 60);
    budget.tryTake(3);
    const leaving = new AbortController();
    const large = budget.take(2, 'a', leaving.signal);
    const small = budget.take(1, 'b', signal);
    leaving.abort();
    await expect(large).rejects.toMatchObject({ reason: 'CANCELLED' });
    await small;
    expect(budget.tryTake(1)).toBeUndefined();
  });
});

describe('heavy reads', () => {
  test('only so many get far at once, whatever their work is, and all finish', async () => {
    const admission = new Admission({ ...SERVER_LIMITS, heavyReads: 2 });
    let [far, most] = [0, 0];
    const read = async () => {
      const [ticket, { signal }] = [new Ticket(admission), new AbortController()];
      await ticket.read(signal, false, async () => {
        const pace = Object.defineProperty(new Pace(signal), 'due', { value: true });
        for (let slice = 0; slice < 20; slice++) {
          await pace.rest();
          if (slice === 10) most = Math.max(most, ++far);
        }
        far--;
      });
      ticket.end();
    };
    await Promise.all(Array.from({ length: 50 }, read));
    expect([far, most]).toEqual([0, 2]);
  });

  test('wait their turn while cheap requests pass; past the queue, 503', async () => {
    const { api, admin, open } = await withPage(9, { heavyReads: 1, queueLength: 1 });
    const unread = await open();
    const others = [admin.get(PAGE), admin.get(PAGE)];
    const refused = await Promise.race(others);
    expect([...reasonOf(refused), refused.headers.get('retry-after')]).toEqual([
      503,
      'SERVER_BUSY',
      '2',
    ]);
    for (const path of ['/healthz', `${PAGE}/p1`, PAGE + listing({ mask: 'meta.name' })]) {
      expect((await admin.get(path)).status).toBe(200);
    }
    await unread.body.cancel();
    const served = (await Promise.all(others)).find(({ status }) => status === 200);
    expect(served.body.list.objects).toHaveLength(9);
    expect(api.logged.filter(({ event }) => event === 'error')).toEqual([]);
  });

  test('a small write to a large object is one too, and is stored once, in its turn', async () => {
    const { api, admin, open } = await withPage(9, { heavyReads: 1, queueLength: 1 });
    const large = { uuid: 'large', meta: { name: 'a' }, spec: { text: 'x'.repeat(5 * MiB) } };
    await api.engine.load('Project', [large], { namespace: 'acme' });
    const tag = (uuid) => admin.patch(PAGE, { uuid, meta: { tags: ['t'] } });
    const unread = await open();
    const writes = [tag('large'), tag('large')];
    expect(reasonOf(await Promise.race(writes))).toEqual([503, 'SERVER_BUSY']);
    expect(reasonOf(await admin.delete(`${PAGE}/large`))).toEqual([503, 'SERVER_BUSY']);
    expect((await tag('p1')).status).toBe(200);
    await unread.body.cancel();
    expect((await Promise.all(writes)).map(({ status }) => status).sort()).toEqual([200, 503]);
    const { list } = await api.engine.everywhere().list('AuditLog');
    expect(list.objects.filter((log) => JSON.stringify(log).includes('"large"'))).toHaveLength(1);
  });

  test('a get of a large object waits before the object is encoded', async () => {
    const { api, admin, open } = await withPage(9, { heavyReads: 1, queueSeconds: 0.05 });
    const large = { uuid: 'large', spec: { text: 'x'.repeat(5 * MiB) } };
    await api.engine.load('Project', [large], { namespace: 'acme' });
    const unread = await open();
    const stringify = vi.spyOn(JSON, 'stringify');
    onTestFinished(() => stringify.mockRestore());
    expect(reasonOf(await admin.get(`${PAGE}/large`))).toEqual([503, 'SERVER_BUSY']);
    expect(stringify.mock.calls.filter(([value]) => value?.uuid === 'large')).toEqual([]);
    await unread.body.cancel();
  });

  test('a wait ends at queueSeconds or at Request-Timeout, and HEAD holds nothing', async () => {
    const { admin, open } = await withPage(9, { heavyReads: 1, queueSeconds: 0.05 });
    await open('HEAD');
    const unread = await open();
    expect(reasonOf(await admin.get(PAGE))).toEqual([503, 'SERVER_BUSY']);
    expect((await admin.get(PAGE, { 'request-timeout': '0.001' })).status).toBe(504);
    await unread.body.cancel();
    expect((await admin.get(PAGE)).status).toBe(200);
  });
});

describe('responses', () => {
  test('one past maxResponseBytes is refused, each copy of a shared child counted', async () => {
    const { admin } = await withPage(3, { maxResponseBytes: 4 * MiB });
    expect((await admin.get(PAGE)).status).toBe(200);
    const siblings = { connect_from: 'meta.parent_uuid', query_spec: { kind: 'Project' } };
    const query = queryOf({ kind: 'Project', references: [siblings] });
    const response = await admin.post(at('acme', 'queries'), query, { 'accept-encoding': 'gzip' });
    expect(reasonOf(response)).toEqual([400, 'RESPONSE_TOO_LARGE']);
  });

  test.each([
    [{ group: { aggregation_paths: 'uuid,spec.text' } }],
    [{ group: { aggregation_paths: 'uuid', unique_value_paths: 'spec.text' } }],
    [{ summary: { by: 'uuid, spec.text' } }],
    [{ select: 'lower(spec.text) as text' }],
  ])('the engine stops gathering %j at the limit', async (parameters) => {
    const { api } = await withPage(3);
    const ticket = new Ticket(new Admission({ ...SERVER_LIMITS, maxResponseBytes: 2 * MiB }));
    const { signal } = new AbortController();
    const list = () => api.engine.namespace('acme').list('Project', parameters, { signal });
    await expect(ticket.read(signal, false, list)).rejects.toThrow('maxResponseBytes');
  });

  test('the limit never fails a write that was stored', async () => {
    const admin = await (await startApi({ maxResponseBytes: 10 })).as('acme');
    expect((await admin.post(PAGE, bodyOf({}))).status).toBe(200);
  });

  test('a large one is encoded only as it is read', async () => {
    let made = 0;
    const body = function* () {
      for (made = 0; made < 40; made++) yield 'x'.repeat(MiB / 4);
    };
    const reply = await successReply(body, new Request('http://localhost'));
    expect(reply.headers['content-length']).toBe(String(10 * MiB));
    const chunks = reply.body[Symbol.asyncIterator]();
    for (let i = 0; i < 3; i++) await chunks.next();
    await turn();
    expect(made).toBe(2);
  });

  test('a large one arrives whole, plain or compressed, by either way out', async () => {
    const { api, admin } = await withPage(9);
    const { bytes } = await admin.get(PAGE);
    const zipped = await admin.get(PAGE, { 'accept-encoding': 'gzip' });
    expect(gunzipSync(zipped.bytes).equals(bytes)).toBe(true);
    const { url } = await listen(api.handler);
    for (const encoding of ['identity', 'br']) {
      const headers = { authorization: `Bearer ${admin.token}`, 'accept-encoding': encoding };
      const response = await fetch(url + PAGE, { headers });
      expect(bytes.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
    }
  });

  test('a Response that nobody reads fails, and gives up its turn', async () => {
    const { open } = await withPage(9, { heavyReads: 1, stallSeconds: 0.05 });
    const unread = await open();
    expect((await open()).status).toBe(200);
    await expect(unread.text()).rejects.toThrow('stopped reading');
  });

  test('a socket that is not read is closed, and gives up its turn', async () => {
    const { api, admin, open } = await withPage(24, { heavyReads: 1, stallSeconds: 0.1 });
    const { server, dial } = await listen(api.handler);
    dial(`GET ${PAGE} HTTP/1.1\r\nAuthorization: Bearer ${admin.token}\r\n\r\n`).pause();
    const [socket] = await once(server, 'connection');
    await once(socket, 'close');
    expect(socket.bytesWritten).toBeLessThan(20 * MiB);
    expect((await open('HEAD')).status).toBe(200);
  });
});

describe('bodies', () => {
  const values = (count) =>
    `{"meta":{"name":"a,[\\"{"},"spec":{"a":[${Array(count - 5).fill('{ }')}]}}`;

  test('values are counted before anything is parsed', async () => {
    const admin = await (await startApi({ maxBodyValues: 50, maxQueryValues: 20 })).as('acme');
    expect((await admin.post(PAGE, values(50))).status).toBe(200);
    expect((await admin.post(PAGE, `${values(51)}!`)).body.message).toContain('maxBodyValues');
    const { body } = await admin.post(at('acme', 'queries'), `${values(21)}!`);
    expect(body.message).toContain('maxQueryValues');
  });

  test('the members of a very wide object count for more', async () => {
    const admin = await (await startApi({ maxBodyValues: 1104 })).as('acme');
    const wide = (length) => {
      const spec = Object.fromEntries(Array.from({ length }, (_, i) => [`k${i}`, ':']));
      return admin.post(PAGE, { meta: { name: 'n' }, spec });
    };
    expect([(await wide(1010)).status, (await wide(1011)).status]).toEqual([200, 400]);
  });

  test('so do members whose keys no earlier object has in that order', async () => {
    const admin = await (await startApi({ maxBodyValues: 10_000 })).as('acme');
    const post = (keyOf) => {
      const list = Array.from({ length: 3000 }, (_, i) => ({ [keyOf(i)]: 1 }));
      return admin.post(PAGE, { meta: { name: 'n' }, spec: { list } });
    };
    const [alike, distinct] = [await post((i) => `k${i % 100}`), await post((i) => `k${i}`)];
    expect([alike.status, distinct.status]).toEqual([200, 400]);
  });

  test('and so do objects, once there are very many', async () => {
    const admin = await (await startApi({ maxBodyValues: 60_000 })).as('acme');
    const [few, many] = [
      await admin.post(PAGE, values(50_000)),
      await admin.post(PAGE, values(52_000)),
    ];
    expect([few.status, many.status]).toEqual([200, 400]);
  });

  test('a batch has at most maxBatchSize objects', async () => {
    const api = await startApi({ maxBatchSize: 2 });
    const admin = await api.as('acme');
    const batch = (length) => {
      const notifications = Array.from({ length }, () =>
        bodyOf(api.engine.kinds.get('Notification')),
      );
      return admin.post(at('acme', 'batch/notifications'), { spec: { notifications } });
    };
    expect((await batch(2)).status).toBe(200);
    expect(reasonOf(await batch(3))).toEqual([400, 'LIMIT_EXCEEDED']);
  });

  test('an API key is no place to store data', async () => {
    const reader = await (await startApi()).as('acme', READER);
    const key = (size) => ({ ...keyBody([READER]), notes: 'x'.repeat(size) });
    expect((await reader.post(at('acme', 'api-keys'), key(60_000))).status).toBe(200);
    expect((await reader.post(at('acme', 'api-keys'), key(70_000))).status).toBe(413);
  });

  test('large ones take turns, small ones pass, and one that stalls gets 408', async () => {
    const api = await startApi({ heavyReads: 1, queueLength: 0, stallSeconds: 0.5 });
    const admin = await api.as('acme');
    const large = JSON.stringify(bodyOf({})).padEnd(MiB);
    let stalled;
    await new Promise((pull) => {
      const start = (stream) => stream.enqueue(Buffer.from(large));
      stalled = admin.post(PAGE, new ReadableStream({ start, pull }));
    });
    await turn();
    const [second, small] = await Promise.all([large, bodyOf({})].map((b) => admin.post(PAGE, b)));
    expect([reasonOf(second), small.status]).toEqual([[503, 'SERVER_BUSY'], 200]);
    expect(reasonOf(await stalled)).toEqual([408, 'BODY_STALLED']);
    expect((await admin.post(PAGE, large)).status).toBe(200);
  });
});

describe('connections', () => {
  test('stay open longer than a load balancer keeps them', async () => {
    const { url } = await listen((await startApi()).handler);
    expect((await fetch(`${url}/healthz`)).headers.get('keep-alive')).toBe('timeout=75');
  });

  const padding = `X-Padding: ${'x'.repeat(100_000)}\r\n`;
  test.each([
    ['head', `GET /healthz HTTP/1.1\r\n${padding}`],
    ['body', `POST /v1/auth/api-key HTTP/1.1\r\n${padding}Content-Length: 9\r\n\r\n{`],
  ])('the largest with an unfinished %s are closed once they hold too much', async (_, text) => {
    const { dial } = await listen((await startApi()).handler, { maxPendingHeadBytes: 250_000 });
    const finished = dial(`GET /healthz HTTP/1.1\r\n${padding}${padding}\r\n`);
    await once(finished, 'data');
    const small = dial('GET /healthz HTTP/1.1\r\n');
    const large = Array.from({ length: 5 }, () => dial(text).resume());
    await vi.waitFor(() => expect(large.filter(({ closed }) => closed)).toHaveLength(3), 5000);
    small.write('\r\n');
    expect(String(await once(small, 'data'))).toContain('200 OK');
    expect(finished.closed).toBe(false);
  });
});
