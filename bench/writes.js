// What a write costs on a small table and on a large one, with the workload's columns built.
import { createEngine } from 'trommel';
import { findings } from 'trommel/testing';
import { agree, median, progress, table, targets, timed, times } from './harness.js';
import { LEVELS, LITERALS, loadWorkload, NAMESPACE, QUERIES } from './workload.js';

const SMALL = 10_000;
const WRITES_A_ROUND = 200;

async function prepare(size) {
  progress(`loading ${size.toLocaleString('en')} findings and building their columns`);
  const engine = await createEngine();
  const acme = await loadWorkload(engine, findings(size));
  for (const query of QUERIES) await acme.query(query.spec(LITERALS[0]));
  const page = await acme.list('Finding', { page_size: 500, mask: 'uuid' });
  const uuids = page.list.objects.map(({ uuid }) => uuid);
  return { size, engine, acme, uuids, costs: { create: [], update: [] } };
}

/**
 * Columns may take writes in only when they are next read, so a round ends with a query that names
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

async function round({ acme, uuids, costs }, bodies, number) {
  const writes = {
    create: (body) => acme.create('Finding', body),
    update: (body, i) => {
      const spec = { ...body.spec, level: LEVELS[(number + i) % 4] };
      const uuid = uuids[(number * WRITES_A_ROUND + i) % uuids.length];
      return acme.update('Finding', { uuid, spec }, { update_mask: 'spec' });
    },
  };
  for (const [name, write] of Object.entries(writes)) {
    const { ms } = await timed(async () => {
      for (const [i, body] of bodies.entries()) await write(body, i);
      await acme.query(REFRESH);
    });
    const alone = await timed(() => acme.query(REFRESH));
    costs[name].push(((ms - alone.ms) * 1000) / bodies.length);
  }
}

export default async function writes({ rows, quick }) {
  const rounds = quick ? 9 : 30;
  // The target is set for a million rows, five times the other suites' size.
  const sides = [await prepare(SMALL), await prepare(quick ? rows : rows * 5)];
  const bodies = [...findings(rounds * WRITES_A_ROUND, 2)].map((finding) => ({
    ...finding,
    tenant_meta: { namespace: NAMESPACE },
  }));
  // The sides take turns, so that both meet the same heap and the same noise.
  for (let number = 0; number < rounds; number++) {
    const some = bodies.slice(number * WRITES_A_ROUND, (number + 1) * WRITES_A_ROUND);
    for (const side of sides) await round(side, some, number);
  }
  for (const { size, acme, engine } of sides) {
    const { count_response } = await acme.list('Finding', { traverse: true, count: true });
    agree('The count after the writes', count_response.count, size + bodies.length);
    await engine.close();
  }

  const results = ['create', 'update'].map((name) => {
    const [small, large] = sides.map(({ costs }) => median(costs[name].slice(rounds / 3)));
    return { name, small, large, ratio: large / small };
  });
  const [small, large] = sides.map(({ size }) => `${size.toLocaleString('en')} rows`);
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
