// What an application that embeds the engine pays: `fromRows` over plain objects, beside mingo.
import { fromRows } from 'trommel';
import { agree, geomean, progress, settle, table, targets, timed, times } from './harness.js';
import { mingoPeer } from './peers.js';
import { ratios, run } from './warm.js';
import { LITERALS, parsedFindings, QUERIES } from './workload.js';

/** The last query joins two kinds, which an array cannot. */
const LISTS = QUERIES.slice(0, -1);

const sideOf = (rows) =>
  LISTS.map(({ spec, answer }) => ({ run: (l) => rows.list(spec(l).list_parameters), answer }));

/** Each query as the first, with `fromRows` itself inside the time. */
async function firstQueries(findings, expected) {
  progress('first queries');
  const firsts = [];
  for (const [i, { name, answer }] of LISTS.entries()) {
    await settle();
    const { ms, result } = await timed(() => sideOf(fromRows(findings))[i].run(LITERALS[0]));
    agree(`The first query ${name}`, answer(result), expected[i][0]);
    firsts.push(ms);
  }
  return firsts;
}

async function plainArrays(count, literals) {
  // In uuid order, which is the order of mingo's unsorted page.
  const findings = [...parsedFindings(count)].sort((a, b) => (a.uuid < b.uuid ? -1 : 1));
  const expected = [];
  const mingo = await run('mingo', mingoPeer(findings).slice(0, -1), literals, expected);
  const firsts = await firstQueries(findings, expected);
  const side = sideOf(fromRows(findings));
  for (const query of side) for (const l of literals) await query.run(l);
  const warm = await run('fromRows', side, literals, expected);
  table(
    `Milliseconds, on an array of ${count.toLocaleString('en')} findings`,
    ['Query', 'fromRows', 'first query', 'mingo', 'Warm, against mingo'],
    LISTS.map(({ name }, i) => [name, warm[i], firsts[i], mingo[i], times(mingo[i] / warm[i])]),
  );
  return [
    { name: 'fromRows warm, against mingo', value: geomean(ratios(mingo, warm)), atLeast: 300 },
    { name: 'Its first query, against mingo', value: geomean(ratios(mingo, firsts)), atLeast: 1 },
  ];
}

export default async function ({ rows, quick }) {
  targets(await plainArrays(rows, quick ? LITERALS.slice(0, 2) : LITERALS));
}
