import { expect } from 'vitest';
import { isMap, jsonOf } from './naive-values.js';
import { naiveQuery } from './naive.js';

/** Text that is equal for equal responses. Only groups have an order among their keys. */
function canonical(response) {
  const ordered = (key, value) => {
    if (value === undefined) return 'undefined';
    return key === 'groups' && isMap(value) ? Object.entries(value) : value;
  };
  return jsonOf(JSON.parse(JSON.stringify(response, ordered)));
}

const hasSortedCursor = ({ list_parameters: given, references = [] }) =>
  Boolean(given?.page_id && given.sort?.path) ||
  references.some(({ query_spec }) => hasSortedCursor(query_spec));

async function outcomeOf(work) {
  try {
    return await work();
  } catch (error) {
    if (error.code !== 9) throw error;
    return { code: 9 };
  }
}

/** Expects a query response, or a promise of one, to be what `naiveQuery(spec, world)` gives. */
export async function expectNaiveAnswer(response, spec, world) {
  const actual = await outcomeOf(() => response);
  const expected = await outcomeOf(() => naiveQuery(spec, world));
  // A reference that runs for no parent may or may not notice that its cursor is gone.
  if (actual.code && spec.references?.some(({ query_spec }) => hasSortedCursor(query_spec))) return;
  const [found, wanted] = [canonical(actual), canonical(expected)];
  if (found === wanted) return;
  const readable = (text) => JSON.stringify(JSON.parse(text), null, 1);
  expect(readable(found), `${JSON.stringify(spec)} in ${world.namespace}`).toBe(readable(wanted));
}
