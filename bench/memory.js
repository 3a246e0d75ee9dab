// The ten queries on the memory store, beside mingo, sift and a hand-written loop.
import { compileFilter, createEngine } from 'trommel';
import {
  agree,
  figure,
  geomean,
  measure,
  progress,
  settle,
  table,
  targets,
  timed,
  times,
} from './harness.js';
import { loopPeer, mingoPeer, siftPeer, siftPredicates } from './peers.js';
import { ratios, run, warm } from './warm.js';
import { LITERALS, loadWorkload, parsedFindings, QUERIES } from './workload.js';

/** Each query as the first that a new engine is asked, about objects that nothing has read yet. */
async function cold(rows, expected) {
  progress('first queries');
  const firsts = [];
  for (const [i, { name, spec, answer }] of QUERIES.entries()) {
    const engine = await createEngine();
    const acme = await loadWorkload(engine, parsedFindings(rows));
    await settle();
    const { ms, result } = await timed(() => acme.query(spec(LITERALS[0])));
    agree(`The first query ${name}`, answer(result), expected[i][0]);
    firsts.push(ms);
    await engine.close();
  }
  return firsts;
}

/** Replaces one row, with another level each time, and then runs query 1: on Trommel and on mingo. */
async function afterWrites(engine, findings, literals) {
  progress('writes between queries');
  const acme = engine.namespace('acme');
  const [{ spec, answer }] = QUERIES;
  const [mingo] = mingoPeer(findings);
  let writes = 0;
  const replace = ({ level }) => {
    const at = (writes++ * 7919) % findings.length;
    return (findings[at] = { ...findings[at], spec: { ...findings[at].spec, level } });
  };
  const writeAndAsk = async (l) => {
    await engine.load('Finding', [replace(l)]);
    return acme.query(spec(l));
  };
  // The first write after a load also indexes the keys, once.
  const first = await timed(() => writeAndAsk(literals[0]));
  const ours = await measure(literals, writeAndAsk);
  agree('After the writes, Trommel', answer(ours.results.at(-1)), mingo.run(literals.at(-1)));
  const theirs = await measure(literals, (l) => replace(l) && mingo.run(l));
  return { ratio: theirs.ms / ours.ms, firstMs: first.ms };
}

/** `compileFilter` and sift as predicates of `Array.filter`, compiling included. */
async function predicates(findings, literals) {
  const side = (predicateOf) => (i) => ({
    run: (l) => findings.filter(predicateOf(i, l)),
    answer: (rows) => rows.length,
  });
  const expected = [];
  const six = [...siftPredicates.keys()];
  const ours = six.map(side((i, l) => compileFilter(QUERIES[i].filter(l))));
  const theirs = six.map(side((i, l) => siftPredicates[i](l)));
  return ratios(
    await run('sift as a predicate', theirs, literals, expected),
    await run('compileFilter', ours, literals, expected),
  );
}

export default async function ({ rows, quick }) {
  const literals = quick ? LITERALS.slice(0, 2) : LITERALS;
  const findings = [...parsedFindings(rows)];
  const expected = [];
  const peers = {
    loop: await run('hand-written loop', loopPeer(findings), literals, expected),
    mingo: await run('mingo', mingoPeer(findings), literals, expected),
    sift: await run('sift', siftPeer(findings), literals, expected),
  };

  // The smaller run goes first, so that compiled code is not counted as the larger one's columns.
  const fifth = await warm(findings.slice(0, rows / 5), literals, []);
  await fifth.engine.close();
  const { ms, engine, columnBytes } = await warm(findings, literals, expected);
  const compiled = await predicates(findings, literals);
  const writing = await afterWrites(engine, findings.slice(), literals);
  await engine.close();
  const firsts = await cold(rows, expected);

  const names = Object.keys(peers);
  const speedups = Object.fromEntries(names.map((name) => [name, ratios(peers[name], ms)]));
  const columns = (lists, show) =>
    QUERIES.map(({ name }, i) => [name, ...lists.map((list) => list[i] && show(list[i]))]);
  table(
    `Milliseconds, on ${rows.toLocaleString('en')} findings`,
    ['Query', 'Trommel', 'first query', ...names],
    columns([ms, firsts, ...Object.values(peers)], Number),
  );
  const lists = [...Object.values(speedups), compiled];
  table(
    'How many times faster Trommel is',
    ['Query', ...names, 'compileFilter ÷ sift'],
    [...columns(lists, times), ['geometric mean', ...lists.map((list) => times(geomean(list)))]],
  );
  console.log(`\nThe first write after the load, with query 1: ${figure(writing.firstMs)} ms.`);
  targets([
    { name: 'Warm, against mingo', value: geomean(speedups.mingo), atLeast: 300 },
    { name: 'Warm, against sift', value: geomean(speedups.sift), atLeast: 100 },
    { name: 'First query, against mingo', value: geomean(ratios(peers.mingo, firsts)), atLeast: 1 },
    { name: 'A write and query 1, against mingo', value: writing.ratio, atLeast: 100 },
    { name: 'compileFilter, against sift', value: geomean(compiled), atLeast: 2.5 },
    { name: 'Time for five times the rows', value: geomean(ratios(ms, fifth.ms)), atMost: 7 },
    { name: 'Columns and indexes, a row', value: columnBytes / rows, atMost: 100, unit: ' B' },
  ]);
}
