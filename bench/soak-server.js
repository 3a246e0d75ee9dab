// The soak suite's server. It says where it listens, and answers each message with its use of resources.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEngine } from 'trommel';
import { createHandler, createKey, createServer } from 'trommel/http';
import { loadWorkload, NAMESPACE, parsedFindings } from './workload.js';

const LOG_MS = 5000;

const [type, path, rows] = process.argv.slice(2);
const engine = await createEngine({ storage: (await import(`trommel/${type}`))[type](path) });
await loadWorkload(engine, parsedFindings(Number(rows)));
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
  await sleep(1000);
  const filter = `meta.create_time < date(${new Date(Date.now() - LOG_MS).toISOString()})`;
  const old = { filter, mask: 'uuid', page_size: 500 };
  const { list } = await engine.everywhere().list('AuditLog', old);
  await engine.transaction(async ({ system }) => {
    for (const { uuid } of list.objects) await system.delete('AuditLog', uuid);
  });
}
