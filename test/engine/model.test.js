import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../support/runs.js';
import { all, body, namespaceNames, row, setUp } from './support.js';

const place = fc.constantFrom('a', 'a.b', 'a.b.c', 'a.bc', 'z');
const field = fc.constantFrom('p', 'q');
const step = fc.record({
  action: fc.constantFrom(
    'create',
    'create',
    'load',
    'update',
    'delete',
    'addChild',
    'drop',
    'batch',
  ),
  place,
  target: fc.nat(),
  field,
  value: fc.option(fc.nat(2), { nil: undefined }),
  flag: fc.boolean(),
});

const within = (name, root) => name === root || name.startsWith(`${root}.`);
const parentOf = (name) => name.slice(0, name.lastIndexOf('.'));

/** What the engine should hold: objects by uuid, and the names of the namespaces that exist. */
class Model {
  objects = new Map();
  names = new Set();

  put(uuid, namespace, spec) {
    this.objects.set(uuid, { namespace, spec });
    this.occupy(namespace);
  }

  occupy(name) {
    this.names.add(name);
    if (name.includes('.')) this.occupy(parentOf(name));
  }
}

/** Makes one write to both, and checks that the engine refuses it exactly when it should. */
async function apply(engine, model, { action, place, target, field, value, flag }) {
  const known = [...model.objects.keys()];
  const uuid = known[target % known.length] ?? 'none';
  const stored = model.objects.get(uuid);
  const here = engine.namespace(flag && stored ? stored.namespace : place);
  const owned = stored?.namespace === here.name;
  const spec = value === undefined ? {} : { [field]: value };
  const outcome = async (promise, code) => {
    expect(
      await promise.then(
        () => 0,
        (error) => error.code ?? error,
      ),
    ).toBe(code);
    return code === 0;
  };

  if (action === 'create')
    model.put((await here.create('Vuln', body('x', spec))).uuid, here.name, spec);
  else if (action === 'batch') await outcome(here.createMany('Vuln', [body(), {}]), 3);
  else if (action === 'load') {
    await engine.load('Vuln', [row(uuid, place, { spec })]);
    model.put(uuid, place, spec);
  } else if (action === 'update') {
    const updating = here.update('Vuln', { uuid, spec }, { update_mask: `spec.${field}` });
    if (await outcome(updating, owned ? 0 : 5)) stored.spec = { ...stored.spec, [field]: value };
  } else if (action === 'delete') {
    if (await outcome(here.delete('Vuln', uuid), owned ? 0 : 5)) model.objects.delete(uuid);
  } else if (action === 'addChild') {
    const name = `${here.name}.b`;
    if (await outcome(here.create('Namespace', body('b')), model.names.has(name) ? 6 : 0))
      model.occupy(name);
  } else if (place.includes('.') && model.names.has(place)) {
    const parent = engine.namespace(parentOf(place));
    const [record] = await all(parent, 'Namespace', { filter: `spec.full_name == ${place}` });
    const held = known.filter((each) => within(model.objects.get(each).namespace, place));
    const names = [...model.names].filter((name) => within(name, place));
    const code = flag || held.length + names.length === 1 ? 0 : 9;
    if (await outcome(parent.delete('Namespace', record.uuid, { force: flag }), code)) {
      for (const each of held) model.objects.delete(each);
      for (const name of names) model.names.delete(name);
    }
  }
}

test('any run of writes leaves the engine equal to a plain model', async () => {
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 30, size: 'max' }),
    async (steps) => {
      const { engine } = await setUp();
      const model = new Model();
      for (const each of steps) {
        await apply(engine, model, each);
        const found = await all(engine.namespace('a'), 'Vuln', {
          traverse: true,
          filter: 'spec.p == 1',
        });
        const expected = [...model.objects].filter(
          ([, o]) => within(o.namespace, 'a') && o.spec.p === 1,
        );
        expect(found.map(({ uuid }) => uuid)).toEqual(expected.map(([uuid]) => uuid).sort());
      }
      const objects = await all(engine.everywhere(), 'Vuln');
      const held = objects.map(({ uuid, tenant_meta, spec }) => [uuid, { ...tenant_meta, spec }]);
      expect(Object.fromEntries(held)).toEqual(Object.fromEntries(model.objects));
      expect(await namespaceNames(engine)).toEqual([...model.names].sort());
    },
  );
  await fc.assert(property, runs(100));
});
