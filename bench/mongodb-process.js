// node mongodb-process.js URL [ROWS]: loads that many rows, or else runs the ten queries, in a process of
// its own with Node's default heap. Prints how long it took and the most memory that it ever held.
import { createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { figure, progress, timed } from './harness.js';
import { LITERALS, loadWorkload, NAMESPACE, parsedFindings, QUERIES } from './workload.js';

const [url, rows] = process.argv.slice(2);

function* announced() {
  let count = 0;
  for (const finding of parsedFindings(Number(rows))) {
    yield finding;
    if (++count % 100_000 === 0) progress(`${figure(count)} findings`);
  }
}

async function ask(namespace) {
  for (const query of QUERIES) await namespace.query(query.spec(LITERALS.at(-1)));
}

const engine = await createEngine({ storage: mongodb(url, { unavailableAfterMs: 60_000 }) });
const { ms } = await timed(() =>
  rows ? loadWorkload(engine, announced()) : ask(engine.namespace(NAMESPACE)),
);
await engine.close();
console.log(JSON.stringify({ ms, peakMb: (process.resourceUsage().maxRSS * 1024) / 1e6 }));
