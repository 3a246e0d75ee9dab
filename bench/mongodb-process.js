// node mongodb-process.js URL ROWS: loads the workload and runs its queries, in a process of its own
// with Node's default heap, and prints how long loading took and the most memory that it ever held.
import { createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { figure, progress, timed } from './harness.js';
import { LITERALS, loadWorkload, parsedFindings, QUERIES } from './workload.js';

const [url, rows] = process.argv.slice(2);

function* announced() {
  let count = 0;
  for (const finding of parsedFindings(Number(rows))) {
    yield finding;
    if (++count % 100_000 === 0) progress(`${figure(count)} findings`);
  }
}

const engine = await createEngine({ storage: mongodb(url, { unavailableAfterMs: 60_000 }) });
const { ms, result: namespace } = await timed(() => loadWorkload(engine, announced()));
for (const query of QUERIES) await namespace.query(query.spec(LITERALS.at(-1)));
await engine.close();
console.log(JSON.stringify({ loadMs: ms, peakBytes: process.resourceUsage().maxRSS * 1024 }));
