import { valueOfEntry, type Entry } from '../../aggregate/vector.js';
import { columnSpec } from '../../executors/columns/data/column-spec.js';
import { pathsRead, type Selection } from '../../executors/stream/pass.js';
import type { ResultCollector } from '../../executors/stream/result-collector.js';
import {
  vectorFiltersOf,
  without,
  type VectorFilters,
} from '../../executors/stream/vector-filter.js';
import { derivedReader } from '../../executors/stream/derived-reader.js';
import type { OpenVector, VectorReader } from '../../executors/stream/vector-reader.js';
import { Shredder, type ShredInput } from '../../json/shredder.js';
import { HEAD_PATHS } from '../../json/text-rows.js';
import { countUp } from '../../arrays/count-up.js';
import type { JsonObject } from '../../value/json.js';
import type { Path } from '../../value/path.js';
import { RESPONSE_PATHS } from '../formats/envelope.js';

const KIND: Path = ['meta', 'kind'];
/** A row that has one of these may hold other rows, so it is parsed. */
const STOPS = [...RESPONSE_PATHS, ['meta', 'references']];

/** What the shredder has made of some values. All of it stays valid while others are shredded. */
export interface Shredded {
  readonly extents: Uint32Array;
  /** The values that are left to be parsed. */
  readonly unsure: Int32Array;
  readonly irregular: ReadonlySet<number>;
  /** The selected rows that the collector has not taken as vectors. */
  readonly selected: Int32Array;
  /** For each of those, the paths that the pass reads or shows. */
  readonly parts: JsonObject[];
}

const kindIn = (entry: Entry): string | undefined => {
  const kind = valueOfEntry(entry);
  return typeof kind === 'string' && kind !== '' ? kind : undefined;
};

/** Selects the ordinary rows of a block on their codes, and counts or groups them where it can. */
export class BlockShredder {
  readonly #shredder: Shredder;
  readonly #filters: VectorFilters;
  readonly #readKinds: VectorReader | undefined;
  readonly #collect: ((rows: Int32Array) => void) | undefined;

  /** `byKind` says that only the rows of some kind are wanted, and `loads` that they will be stored. */
  constructor(
    selection: Selection,
    byKind: boolean,
    collector: ResultCollector | undefined,
    loads: boolean,
  ) {
    const inputs: (ShredInput & { key: string })[] = [];
    const open: OpenVector = (spec, dictionary) => {
      if (spec.derived) return derivedReader(spec, dictionary, open);
      // Readers of one input share what has been decoded of it.
      const known = inputs.findIndex(
        (input) => input.key === spec.key && input.dictionary === dictionary,
      );
      const index = known >= 0 ? known : inputs.push({ ...spec, dictionary }) - 1;
      return (rows) => this.#shredder.vector(index, rows);
    };
    this.#readKinds = byKind ? open(columnSpec('whole', KIND)) : undefined;
    this.#filters = vectorFiltersOf(selection, open);
    this.#collect = collector?.vectorAdder(open);
    const shown = this.#collect ? [] : [...pathsRead(selection), ...(selection.shown ?? []), KIND];
    this.#shredder = new Shredder(inputs, STOPS, loads ? [...shown, ...HEAD_PATHS] : shown, loads);
  }

  /** Without `extents` each line is a value. `isWanted` is told the kind that a row names, if any. */
  shred(
    bytes: Uint8Array,
    extents: Uint32Array | undefined,
    parsesFirst: boolean,
    isWanted: (kind: string | undefined) => boolean,
  ): Shredded {
    const shredder = this.#shredder;
    shredder.shred(bytes, extents);
    const addsFirst = parsesFirst && shredder.rowCount > 0 && shredder.unsure[0] !== 0;
    let unsure = addsFirst ? Int32Array.from([0, ...shredder.unsure]) : shredder.unsure;
    const ofKind = this.#ofKind(without(countUp(shredder.rowCount), unsure), isWanted);
    // The watch keeps its examples whole, so they are parsed.
    const examples = this.#filters.watch(ofKind);
    if (examples.length > 0) unsure = Int32Array.from([...unsure, ...examples]).sort();
    const rows = this.#filters.select(without(ofKind, examples));
    if (rows.length > 0) this.#collect?.(rows);
    const selected = this.#collect ? rows.subarray(0, 0) : rows;
    const { extents: found, irregular } = shredder;
    return { extents: found, unsure, irregular, selected, parts: shredder.partsOf(selected) };
  }

  #ofKind(rows: Int32Array, isWanted: (kind: string | undefined) => boolean): Int32Array {
    if (!this.#readKinds) return rows;
    const { values, codes } = this.#readKinds(rows);
    let last = -1;
    let wanted = false;
    return rows.filter((_, i) => {
      if (codes[i] !== last) wanted = isWanted(kindIn(values[(last = codes[i]!)]));
      return wanted;
    });
  }
}
