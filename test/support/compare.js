import fc from 'fast-check';
import { createEngine } from 'trommel';
import { expect } from 'vitest';
import * as any from './arbitraries.js';
import { expectNaiveAnswer } from './expect-naive.js';
import { runs as runsOf } from './runs.js';

const kind = fc.constantFrom('Finding', ...any.KINDS);
const stepWith = (query) =>
  fc.oneof(
    { weight: 12, arbitrary: fc.record({ query, namespace: any.namespace }) },
    { weight: 1, arbitrary: fc.record({ kind, load: any.objects }) },
    { weight: 2, arbitrary: fc.record({ kind, load: fc.tuple(any.object) }) },
    { weight: 2, arbitrary: fc.record({ kind, remove: any.uuid }) },
    { weight: 1, arbitrary: fc.constant({ reopen: true }) },
  );

/** Copies of the first Findings under new uuids. Most get a text and a time of their own. */
function filler(findings, count) {
  if (findings.length === 0) return [];
  const words = ['a', 'ab', 'Level_HIGH', 'npm://a@', '\u212a', '2024-01', 'a\nb'];
  return Array.from({ length: count }, (_, i) => {
    const original = findings[i % findings.length];
    const n = (i * 7919) % 100_003;
    const t = new Date(Date.UTC(2023, 11, 1) + n * 200_000).toISOString();
    const own = i % 5 > 0 && { spec: { ...original.spec, b: `${words[i % 7]}${n}`, t } };
    return { ...original, uuid: `h${n}`, ...own };
  });
}

async function play(data, steps, { storage, reopen, limits, extraRows = 0 }) {
  const open = async (store) =>
    createEngine({ storage: await store, limits, now: () => new Date(any.NOW) });
  const model = Object.fromEntries(any.KINDS.map((name) => [name, new Map()]));
  let engine = await open(storage?.());
  const load = async (name, rows) => {
    expect(await engine.load(name, rows)).toBe(rows.length);
    for (const row of rows) model[name].set(row.uuid, row);
  };
  const ask = ({ query, namespace }) => {
    const present = Object.fromEntries(any.KINDS.map((name) => [name, [...model[name].values()]]));
    return expectNaiveAnswer(engine.namespace(namespace).query(query), query, {
      data: present,
      namespace,
      now: any.NOW,
    });
  };
  try {
    for (const name of any.KINDS) await load(name, data[name]);
    await load('Finding', filler(data.Finding, extraRows));
    for (const { kind: name, ...action } of steps) {
      const doomed = model[name]?.get(action.remove);
      if (action.query) await ask(action);
      else if (action.load) await load(name, action.load);
      else if (doomed) {
        await engine.namespace(doomed.tenant_meta.namespace).delete(name, doomed.uuid);
        model[name].delete(doomed.uuid);
      } else if (action.reopen && reopen) {
        await engine.close();
        engine = await open(reopen());
      }
    }
    // Asked again, the first queries meet whatever they left cached, after all the writes.
    for (const action of steps.filter(({ query }) => query).slice(0, 5)) await ask(action);
  } finally {
    await engine.close();
  }
}

/**
 * Checks random queries against the naive evaluation, between random loads, replacements and deletes.
 *
 * - `storage()` gives a new, empty store for each run; without it the store is in memory.
 * - `reopen()`, if given, opens the latest of them again, and is called at random.
 * - `specs` gives the queries.
 * - `limits` go to the engine; `extraRows` adds that many Findings, up to 100,000.
 * - A run has up to 40 steps. `shrink: false` reports a failure as found, for a slow store.
 */
export function compareWithNaive({
  runs = 20,
  shrink = true,
  specs = any.querySpec,
  ...options
} = {}) {
  const steps = fc.array(stepWith(specs), { maxLength: 40, size: 'max' });
  const property = fc.asyncProperty(any.data, steps, (data, actions) =>
    play(data, actions, options),
  );
  return fc.assert(property, { ...runsOf(runs), endOnFailure: !shrink });
}
