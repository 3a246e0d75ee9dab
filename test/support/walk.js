import fc from 'fast-check';
import { expect } from 'vitest';
import * as any from './arbitraries.js';
import { naiveQuery } from './naive.js';
import { runs } from './runs.js';

/** Every row of a query, page by page. `between` is given the last row of each page. */
export async function walk(ask, page_size, between) {
  const seen = [];
  for (let page_cursor = 'start'; page_cursor && seen.length < 100;) {
    const { objects, response } = (await ask({ page_cursor, page_size })).list;
    seen.push(...objects);
    await between?.(objects.at(-1));
    page_cursor = response.next_page_cursor;
    if (page_cursor) expect(objects).toHaveLength(page_size);
  }
  return seen;
}

const sorted = fc.record({
  kind: fc.constant('Finding'),
  list_parameters: fc.record({ filter: fc.option(any.filter, { freq: 2 }), sort: any.sort }),
});
const walks = fc.tuple(fc.oneof(sorted, sorted, any.rankingSpec), fc.integer({ min: 1, max: 4 }));

/**
 * Checks that walking random lists by `page_cursor` yields the naive evaluation's rows, each once.
 * `open(data)` gives something with `query(spec)` over all of the data.
 */
export async function checkCursorWalks(open, count) {
  let pages = 0;
  const specs = fc.array(walks, { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(any.data, specs, async (data, all) => {
    const reads = await open(data);
    for (const [spec, size] of all) {
      const { filter, sort } = spec.list_parameters;
      const paged = (page) => ({ ...spec, list_parameters: { filter, sort, ...page } });
      const seen = await walk((page) => (pages++, reads.query(paged(page))), size);
      const { objects } = naiveQuery(paged(), { data, now: any.NOW }).list;
      const uuids = (rows) => rows.map(({ uuid }) => uuid);
      expect(uuids(seen), JSON.stringify(paged())).toEqual(uuids(objects));
    }
  });
  await fc.assert(property, { ...runs(count), endOnFailure: true });
  expect(pages).toBeGreaterThan(count * 8 * 1.5);
}
