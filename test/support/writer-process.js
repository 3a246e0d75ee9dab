// One of several writers: node writer-process.js TYPE PLACE OPTIONS race|updateMany
import { setTimeout as sleep } from 'node:timers/promises';
import { createEngine, filter } from 'trommel';

const [type, place, options, job] = process.argv.slice(2);
const storage = (await import(`trommel/${type}`))[type](place, JSON.parse(options));
const unique = [['spec.email'], ['spec.board', 'spec.number']];
const engine = await createEngine({ storage, kinds: [{ kind: 'Ticket', unique }] });
const acme = engine.namespace('acme');
const ticket = (spec) => ({ meta: { name: 'ticket' }, spec });

/** Gives whether a write was stored, or refused for this reason. */
const stored = (write, reason) =>
  write.then(
    () => true,
    (error) => (error.reason === reason ? false : Promise.reject(error)),
  );

async function increment() {
  const { uuid, meta, spec } = await acme.get('Ticket', 'counter');
  const seen = meta.update_time
    ? filter`meta.update_time == ${meta.update_time}`
    : 'meta.update_time not exists';
  const update = acme.update('Ticket', { uuid, spec: { n: spec.n + 1 } }, { if: seen });
  if (!(await stored(update, 'CONDITION_FAILED'))) await increment();
}

if (job === 'race') {
  await acme.create('Ticket', ticket({ ready: true }));
  while ((await acme.list('Ticket', { filter: 'spec.ready exists' })).list.objects.length < 2)
    await sleep(2);
  let created = 0;
  for (let number = 0; number < 30; number++) {
    created += Number(
      await stored(acme.create('Ticket', ticket({ email: `e${number}` })), 'ALREADY_EXISTS'),
    );
    await acme.upsert('Ticket', ticket({ board: 1, number }), { on: unique[1] });
    await increment();
  }
  console.log(created);
} else {
  for (let round = 1; round <= 100; round++) {
    await acme.updateMany('Ticket', {
      filter: 'spec.n exists',
      set: { 'spec.a': round },
      add: { 'spec.b': [round] },
    });
  }
}
await engine.close();
