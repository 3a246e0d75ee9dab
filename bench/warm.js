// Warm times of the ten queries, on a peer or on the memory store.
import { createEngine } from 'trommel';
import { agree, measure, progress, settle } from './harness.js';
import { loadWorkload, QUERIES } from './workload.js';

export const ratios = (slower, faster) => slower.map((ms, i) => ms / faster[i]);

/** The heap and the typed arrays, once garbage is gone; freeing an array's memory takes a moment. */
async function memoryInUse() {
  for (let i = 0; i < 3; i++)
    await new Promise((resolve) => setTimeout(resolve, 50, globalThis.gc()));
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

async function measureSettled(literals, work) {
  await settle();
  return measure(literals, work);
}

/** Each query's time on one side. Its answers must be `expected`, or become it. */
export async function run(name, side, literals, expected, time = measureSettled) {
  progress(name);
  const medians = [];
  for (const [i, query] of side.entries()) {
    const { ms, results } = await time(literals, query.run);
    const answers = results.map(query.answer);
    expected[i] ??= answers;
    agree(`${name}, query ${QUERIES[i].name},`, answers, expected[i].slice(0, literals.length));
    medians.push(ms);
  }
  return medians;
}

/** Trommel's warm times, once every index that the literals call for is built. */
export async function warm(findings, literals, expected) {
  const engine = await createEngine();
  const acme = await loadWorkload(engine, findings);
  const side = QUERIES.map(({ spec, answer }) => ({ run: (l) => acme.query(spec(l)), answer }));
  await engine.everywhere().list('Finding', { count: true });
  const withoutColumns = await memoryInUse();
  for (const query of side) for (const l of literals) await query.run(l);
  const columnBytes = (await memoryInUse()) - withoutColumns;
  const ms = await run(`Trommel, ${findings.length} rows`, side, literals, expected);
  return { ms, engine, columnBytes };
}
