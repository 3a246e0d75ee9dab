// What a row rule and a unique key cost, each beside the same work without it.
import { createEngine } from 'trommel';
import { contest, geomean, progress, settle, table, targets } from './harness.js';
import { LITERALS, loadWorkload, NAMESPACE, parsedFindings, QUERIES } from './workload.js';

/** The first six queries, with a condition as the caller's rule and as one more filter. */
async function rowRule(rows) {
  const engine = await createEngine();
  await loadWorkload(engine, parsedFindings(rows));
  const condition = ({ ecosystems }) => `spec.ecosystem != ${ecosystems[1]}`;
  const handle = (rule) => {
    const reach = [{ namespace: NAMESPACE, descendants: true, ...rule }];
    return engine.namespace(NAMESPACE, { caller: { name: 'bench', source: 'bench', reach } });
  };
  await settle();
  const results = [];
  for (const { name, spec, filter, answer } of QUERIES.filter((query) => query.filter)) {
    const filtered = (l) => {
      const { kind, list_parameters } = spec(l);
      return { kind, list_parameters: { ...list_parameters, filter: [condition(l), filter(l)] } };
    };
    const sides = {
      rule: { run: (l) => handle({ filter: condition(l) }).query(spec(l)), answer },
      filter: { run: (l) => handle({}).query(filtered(l)), answer },
    };
    const first = await contest(`${name}, for the first time`, sides, LITERALS, 0);
    // The second regex on a column builds its index.
    await contest(name, sides, LITERALS, 0);
    const warm = await contest(name, sides, LITERALS, 2000);
    results.push([name, warm.rule, warm.filter, first.rule, first.filter]);
  }
  await engine.close();
  table(
    `Milliseconds, on ${rows.toLocaleString('en')} findings`,
    ['Query', 'As a rule', 'In the filter', 'First, as a rule', 'First, in the filter'],
    results,
  );
  return geomean(results.map(([, rule, filter]) => rule / filter));
}

async function uniqueKey(rows) {
  const kinds = [{ kind: 'Keyed', unique: [['spec.email']] }, { kind: 'Plain' }];
  const engine = await createEngine({ kinds });
  const contact = (n) => ({ meta: { name: 'contact' }, spec: { email: `${n}@example.com` } });
  function* contacts() {
    for (let n = 0; n < rows; n++) yield contact(n);
  }
  progress(`Loading ${rows} contacts twice`);
  for (const { kind } of kinds) await engine.load(kind, contacts(), { namespace: NAMESPACE });
  const acme = engine.namespace(NAMESPACE);
  let next = rows;
  const side = (kind) => ({
    run: () => acme.create(kind, contact(next++)),
    answer: ({ meta }) => meta.name,
  });
  await settle();
  const { keyed, plain } = await contest(
    'create',
    { keyed: side('Keyed'), plain: side('Plain') },
    [0],
    2000,
  );
  await engine.close();
  table(
    `Milliseconds for a create, beside ${rows.toLocaleString('en')} objects`,
    ['', 'With a key', 'Without'],
    [['Memory', keyed, plain]],
  );
  return keyed / plain;
}

export default async function ({ rows, quick }) {
  targets([
    { name: 'A row rule, warm, against the same filter', value: await rowRule(rows), atMost: 1 },
    {
      name: 'A create with a unique key, against one without',
      value: await uniqueKey(quick ? rows : 5 * rows),
      atMost: 2,
    },
  ]);
}
