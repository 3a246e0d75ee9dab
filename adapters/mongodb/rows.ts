// The rows for whatever MongoDB cannot answer exactly. It selects what it can; the stream executor does the rest.
import type { Document } from 'mongodb';
import { indexesPassing } from '../../src/filter/pausable.js';
import type { Pace } from '../../src/pace.js';
import { selectorOf, type Selection } from '../../src/executors/stream/pass.js';
import { ResultCollector } from '../../src/executors/stream/result-collector.js';
import type { RowSource } from '../../src/executors/stream/source.js';
import type { JsonObject } from '../../src/value/json.js';
import type { Path } from '../../src/value/path.js';
import type { ScalarSet } from '../../src/value/scalar-map.js';
import { OBJECT, objectOf } from './documents.js';
import { firstOf } from './fields.js';
import type { Pushdown } from './pushdown.js';
import { originalScalar } from './scalars.js';
import type { Session } from './session.js';

/** Adds to `keys` the distinct scalars that the documents of a query reach at a path. */
export async function addKeys(
  session: Session,
  kind: string,
  query: Document,
  path: Path,
  keys: ScalarSet,
): Promise<void> {
  const pipeline = [
    { $match: query },
    { $replaceWith: { key: firstOf(path, 'scalars') } },
    { $unwind: '$key' },
    { $group: { _id: '$key' } },
  ];
  for await (const batch of session.batches(kind, pipeline)) {
    for (const { _id } of batch) if (_id !== null) keys.add(originalScalar(_id));
  }
}

export function rowsOf(
  session: Session,
  pushdown: (selection: Selection) => Promise<Pushdown>,
): RowSource {
  async function* read(
    kind: string,
    query: Document,
    ordered: boolean,
    pace: Pace,
  ): AsyncGenerator<JsonObject[]> {
    const order = ordered ? [{ $sort: { _id: 1 } }] : [];
    for await (const batch of session.batches(kind, [
      { $match: query },
      ...order,
      { $project: OBJECT },
    ])) {
      yield batch.map(objectOf);
      await pace.rest();
    }
  }

  return {
    byUuid: true,

    async *batches(selection, pace) {
      const { query } = await pushdown(selection);
      for await (const rows of read(selection.kind, query, true, pace)) yield { rows };
    },

    async gather(pass, pace) {
      const collector = new ResultCollector(pass);
      const { query, inexactReason } = await pushdown(pass);
      if (pass.keysAt && !inexactReason) {
        await addKeys(session, pass.kind, query, pass.keysAt, collector.keys);
        return collector;
      }
      const selects = selectorOf(pass);
      let position = 0;
      for await (const rows of read(pass.kind, query, pass.page?.sort.length === 0, pace)) {
        const passing = await pace.run(indexesPassing(0, rows.length, 1, (i) => selects(rows[i]!)));
        const selected = passing.map((i) => rows[i]!);
        await pace.run(collector.addAll(selected, () => position++));
      }
      return collector;
    },
  };
}
