import { valuesInRow, type Dictionary, type Entry } from '../../aggregate/vector.js';
import { grown } from '../../arrays/grow.js';
import { evaluatorOver, perValue } from '../../filter/expression/evaluate.js';
import type { Json } from '../../value/json.js';
import { VectorBuilder, type ShreddedVector } from '../../json/vector-builder.js';
import type { ColumnSpec } from '../columns/data/column-spec.js';
import type { OpenVector, VectorReader } from './vector-reader.js';

function idsByEntry(
  { values, codes }: ShreddedVector,
  known: Uint32Array,
  idOf: (entry: Entry) => number,
  ids: Uint32Array,
): void {
  for (let row = 0; row < ids.length; row++) {
    ids[row] = known[codes[row]!] ||= idOf(values[codes[row]!]);
  }
}

/** Reads an expression from the vectors of its paths. One of a single value is evaluated once for each entry. */
export function derivedReader(
  { view, mask, expression, derived }: ColumnSpec,
  dictionary: Dictionary | undefined,
  open: OpenVector,
): VectorReader {
  const { now, sources } = derived!;
  const readers = sources.map((source) => open(source));
  const builder = new VectorBuilder({ view, mask, path: [], dictionary });
  let vectors: ShreddedVector[] = [];
  let next = 0;
  const evaluate = evaluatorOver<number>(expression!, now, () => {
    const source = next++;
    return (row) => valuesInRow(vectors[source]!, sources[source]!.view, row);
  });
  const newId = (row: number): number => {
    const values = evaluate(row);
    return builder.add((values.length === 1 ? values[0] : values) as Json, 0);
  };
  const apply = sources[0]?.view === 'reached' ? perValue(expression!) : undefined;
  const idOfEntry = (entry: Entry): number =>
    builder.add((entry === undefined ? null : (apply!(entry) ?? null)) as Json, 0);
  /** The entries of the only source, and the id of each that has been evaluated. */
  let entries: readonly Entry[] | undefined;
  let known = new Uint32Array(0);
  return (rows) => {
    vectors = readers.map((read) => read(rows));
    const only = vectors.length === 1 && !vectors[0]!.offsets ? vectors[0] : undefined;
    if (!only || only.values !== entries) {
      builder.clear();
      known.fill(0);
    }
    entries = only?.values;
    known = grown(known, entries?.length ?? 0);
    const ids = new Uint32Array(rows.length);
    if (only && apply) idsByEntry(only, known, idOfEntry, ids);
    else {
      for (let row = 0; row < ids.length; row++) {
        ids[row] = only ? (known[only.codes[row]!] ||= newId(row)) : newId(row);
      }
    }
    return builder.vectorOf(ids);
  };
}
