// The health suite's server. It answers each message with the most CPU time between two checks since the last.
import { once } from 'node:events';
import { createEngine } from 'trommel';
import { createHandler, createServer } from 'trommel/http';
import { sqlite } from 'trommel/sqlite';
import { findings } from 'trommel/testing';
import { NAMESPACE } from './workload.js';

const [path, rows] = process.argv.slice(2);
const engine = await createEngine({ storage: sqlite(path, { flush: false }) });

function* texts(objects) {
  for (const object of objects) yield JSON.stringify(object);
}

function loadLarge(kind, count, bytes) {
  const spec = { text: 'a'.repeat(bytes) };
  const meta = { name: 'large', parent_uuid: 'same' };
  const objects = Array.from({ length: count }, (_, n) => ({ uuid: `${kind}-${n}`, meta, spec }));
  return engine.load(kind, texts(objects), { namespace: NAMESPACE });
}

await engine.load('Finding', texts(findings(Number(rows))));
await loadLarge('Project', 500, 200_000);
await loadLarge('Repository', 40, 15_000_000);
await loadLarge('Metric', 1, 50_000);

let [last, longest] = [undefined, 0];
function log({ event, path, error }) {
  if (event === 'error') console.error(error);
  if (path !== '/healthz') return;
  const { user, system } = process.cpuUsage();
  longest = Math.max(longest, user + system - (last ?? Infinity));
  last = user + system;
}

const grants = [{ namespace: NAMESPACE, roles: ['SYSTEM_ROLE_ADMIN'], propagate: true }];
const authenticate = () => ({ name: 'bench', source: 'bench', grants });
// A slow machine must not turn the wait of heavy reads into refusals.
const server = createServer(await createHandler(engine, { authenticate, log, queueSeconds: 900 }));
await once(server.listen(0, '127.0.0.1'), 'listening');

process.on('disconnect', () => process.exit());
process.on('message', () => {
  process.send({ cpuMs: longest / 1000 });
  [last, longest] = [undefined, 0];
});
process.send({ url: `http://127.0.0.1:${server.address().port}` });
