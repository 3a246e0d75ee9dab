// The soak suite's server. It says where it listens, and answers each message with its use of resources.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEngine } from 'trommel';
import { createHandler, createKey, createServer } from 'trommel/http';
import { findings } from 'trommel/testing';
import { loadWorkload, NAMESPACE } from './workload.js';

const LOG_MS = 5000;
const AGEING = 50_000;

const [type, path, rows] = process.argv.slice(2);
const engine = await createEngine({ storage: (await import(`trommel/${type}`))[type](path) });
const texts = Array.from(findings(Number(rows)), (finding) => JSON.stringify(finding));
await loadWorkload(engine, texts);
// A new store has full pages and no record of removals, so it would grow for some 25,000 writes.
for (let replaced = 0; replaced < AGEING;) {
  const some = texts.filter(() => Math.random() < 0.2);
  await engine.load('Finding', some);
  replaced += some.length;
}
const server = createServer(await createHandler(engine, { stallSeconds: 5 }));
await once(server.listen(0, '127.0.0.1'), 'listening');

process.on('disconnect', () => process.exit());
process.on('message', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  process.send({ live: heapUsed + external, cpuMs: (user + system) / 1000 });
});
const key = await createKey(engine, { namespace: NAMESPACE });
process.send({ url: `http://127.0.0.1:${server.address().port}`, key });

// Each write leaves an AuditLog, and the shortest retention that the server offers is a day.
for (;;) {
  const filter = `meta.create_time < date(${new Date(Date.now() - LOG_MS).toISOString()})`;
  const old = { filter, mask: 'uuid', page_size: 500 };
  const { list } = await engine.everywhere().list('AuditLog', old);
  await engine.transaction(async ({ system }) => {
    for (const { uuid } of list.objects) await system.delete('AuditLog', uuid);
  });
  if (list.objects.length < old.page_size) await sleep(1000);
}
