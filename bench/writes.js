// What a write costs on a small table and on a large one, with the workload's columns built.
import { createEngine } from 'trommel';
import { findings } from 'trommel/testing';
import { agree, progress, race, settle, table, targets, times } from './harness.js';
import { LEVELS, LITERALS, loadWorkload, NAMESPACE, QUERIES } from './workload.js';

const SMALL = 10_000;
const WRITES_A_TURN = 200;

async function prepare(size) {
  progress(`loading ${size.toLocaleString('en')} findings and building their columns`);
  const engine = await createEngine();
  const acme = await loadWorkload(engine, findings(size));
  for (const query of QUERIES) await acme.query(query.spec(LITERALS[0]));
  const page = await acme.list('Finding', { page_size: 500, mask: 'uuid' });
  const uuids = page.list.objects.map(({ uuid }) => uuid);
  return { size, engine, acme, uuids, created: 0, updated: 0 };
}

/**
 * Columns may take writes in only when they are next read, so a turn ends with a query that names
 * every column of the workload. What the same query costs with no writes before it is taken off.
 */
const REFRESH = {
  kind: 'Finding',
  list_parameters: {
    filter: [
      'spec.project_uuid == none',
      ...QUERIES.slice(0, 6).map(({ filter }) => `(${filter(LITERALS[0])})`),
      'context.id exists and spec.target_dependency_package_name exists',
    ].join(' and '),
    count: true,
  },
};

const WRITES = {
  create: (side, body) => (side.created++, side.acme.create('Finding', body)),
  update(side, body) {
    const { acme, uuids } = side;
    const number = side.updated++;
    // Each object gets another level than it got the time before.
    const level = LEVELS[(number + Math.floor(number / uuids.length)) % 4];
    const object = { uuid: uuids[number % uuids.length], spec: { ...body.spec, level } };
    return acme.update('Finding', object, { update_mask: 'spec' });
  },
};

/** Microseconds a write, on each table. */
async function costsOf(write, tables, bodies, budgetMs) {
  const turn = (side, some) => async () => {
    for (const body of some) await write(side, body);
    await side.acme.query(REFRESH);
  };
  const sides = tables.flatMap((side) => [turn(side, bodies), turn(side, [])]);
  const ms = (await race([0], sides, budgetMs)).map((record) => record.ms);
  return tables.map((_, i) => ((ms[2 * i] - ms[2 * i + 1]) * 1000) / bodies.length);
}

export default async function writes({ rows, quick }) {
  // The target is set for a million rows, five times the other suites' size.
  const tables = [await prepare(SMALL), await prepare(quick ? rows : rows * 5)];
  const bodies = [...findings(WRITES_A_TURN, 2)].map((finding) => ({
    ...finding,
    tenant_meta: { namespace: NAMESPACE },
  }));
  await settle();
  const results = [];
  // Creates come last and are brief, since they make the small table larger.
  for (const name of ['update', 'create']) {
    const [small, large] = await costsOf(WRITES[name], tables, bodies, quick ? 500 : 1500);
    results.push({ name, small, large, ratio: large / small });
  }
  for (const { size, created, acme, engine } of tables) {
    const { count_response } = await acme.list('Finding', { traverse: true, count: true });
    agree('The count after the writes', count_response.count, size + created);
    await engine.close();
  }

  const [small, large] = tables.map(({ size }) => `${size.toLocaleString('en')} rows`);
  table(
    'Microseconds a write, in memory, with upkeep of columns',
    ['', small, large, 'Ratio'],
    results.map((result) => [result.name, result.small, result.large, times(result.ratio)]),
  );
  targets(
    results.map(({ name, ratio }) => ({
      name: `${name}: ${large} against ${small}`,
      value: ratio,
      atMost: 2,
    })),
  );
}
