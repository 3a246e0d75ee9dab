import { byBucket } from '../../arrays/by-bucket.js';
import { grown } from '../../arrays/grow.js';
import { returnScratch, takeScratch } from '../../arrays/scratch.js';
import { atOnce, STEP, type Work } from '../../pace.js';
import type { Accumulator, GroupedValues, Results } from '../accumulator.js';
import { valueOfEntry, type Dictionary, type Entry } from '../vector.js';

/** Pairs that may pile up, beyond twice the distinct ones, before repeats are dropped. */
const SLACK = 1 << 20;

/** For each code, the last group that met it. Stamps are never reused, so nothing need be cleared. */
let stamps = new Float64Array(0);
let lastStamp = 0;

/** Copies the codes from `from` up to `to`, each once and without 0, to `into` at `at`. Gives the end. */
function copyDistinct(
  codes: Int32Array,
  from: number,
  to: number,
  into: Int32Array,
  at: number,
): number {
  const seen = stamps;
  const stamp = (seen[0] = ++lastStamp);
  for (let i = from; i < to; i++) {
    const code = codes[i]!;
    if (seen[code] === stamp) continue;
    seen[code] = stamp;
    into[at++] = code;
  }
  return at;
}

interface DistinctState {
  readonly values: readonly Entry[];
  readonly codes: Int32Array;
  /** Where each group starts in `codes`, then the end. */
  readonly starts: Int32Array;
}

/**
 * Finds each group's distinct values, and gives their count or their list. Pairs of a group and a code
 * are only appended; sorting them by group then finds the repeats in two straight passes, where a hash
 * set would miss the cache.
 */
export class Distinct implements Accumulator<DistinctState> {
  held = 0;
  #groupCount = 0;
  #groups: Int32Array;
  #codes: Int32Array;
  #length = 0;
  /** While groups are few: for each code, a bit for each group that is known to have it. */
  #masks = new Int32Array(0);
  /** The entries of the state that is being merged, and their codes here once they are known. */
  #merged: { values: readonly Entry[]; codes: Int32Array } | undefined;

  constructor(
    readonly gives: 'count' | 'list',
    readonly dictionary: Dictionary,
    expectedRows: number,
  ) {
    this.#groups = takeScratch(Math.min(expectedRows, SLACK));
    this.#codes = takeScratch(Math.min(expectedRows, SLACK));
  }

  resize(groupCount: number): void {
    this.#groupCount = groupCount;
  }

  add({ entries, groups }: GroupedValues): void {
    this.#makeRoom(entries.length);
    const { length } = this.dictionary.values;
    // The masks pay for their memory once a fair share of the values have been met.
    if (this.#groupCount <= 32 && (this.#masks.length > 0 || 16 * this.#length > length)) {
      if (length > this.#masks.length) this.#masks = grown(this.#masks, length);
      return this.#addNew(entries, groups);
    }
    this.#groups.set(groups, this.#length);
    this.#codes.set(entries, this.#length);
    this.#length += entries.length;
  }

  /** Writes every pair, but moves on only past a new one, so that there is no branch to mispredict. */
  #addNew(entries: Int32Array, groups: Int32Array): void {
    const masks = this.#masks;
    const [keptGroups, keptCodes] = [this.#groups, this.#codes];
    let length = this.#length;
    for (let i = 0; i < entries.length; i++) {
      const code = (keptCodes[length] = entries[i]!);
      const group = (keptGroups[length] = groups[i]!);
      length += (~masks[code]! >>> group) & 1;
      masks[code]! |= 1 << group;
    }
    this.#length = length;
  }

  state(): DistinctState {
    const starts = atOnce(this.#dropRepeats());
    return { values: this.dictionary.values, codes: this.#codes.slice(0, this.#length), starts };
  }

  merge({ values, codes, starts }: DistinctState, from: number, into: number): void {
    this.#makeRoom(starts[from + 1]! - starts[from]!);
    if (this.#merged?.values !== values)
      this.#merged = { values, codes: new Int32Array(values.length) };
    const own = this.#merged.codes;
    for (let i = starts[from]!; i < starts[from + 1]!; i++) {
      this.#groups[this.#length] = into;
      this.#codes[this.#length++] = own[codes[i]!] ||= this.dictionary.codeOf(values[codes[i]!]);
    }
  }

  *finish(): Work<Results> {
    const starts = yield* this.#dropRepeats();
    const codes = this.#codes;
    returnScratch(this.#groups);
    if (this.gives === 'count') {
      returnScratch(codes);
      return (group) => starts[group + 1]! - starts[group]!;
    }
    const { values } = this.dictionary;
    return (group) =>
      Array.from(codes.subarray(starts[group], starts[group + 1]), (code) =>
        valueOfEntry(values[code]),
      );
  }

  /** Leaves the distinct pairs in the order of their groups. Gives where each group starts. */
  *#dropRepeats(): Work<Int32Array> {
    const sorted = takeScratch(this.#length);
    const codes = this.#codes.subarray(0, this.#length);
    const { starts } = yield* byBucket(codes, this.#groups, this.#groupCount, sorted);
    stamps = grown(stamps, this.dictionary.values.length);
    let kept = 0;
    for (let group = 0, pause = 32 * STEP; group < this.#groupCount; group++) {
      const [from, to] = [starts[group]!, starts[group + 1]!];
      starts[group] = kept;
      const end = copyDistinct(sorted, from, to, codes, kept);
      while (kept < end) this.#groups[kept++] = group;
      if (to > pause) yield void (pause = to + 32 * STEP);
    }
    returnScratch(sorted);
    starts[this.#groupCount] = this.#length = this.held = kept;
    return starts;
  }

  #makeRoom(more: number): void {
    if (this.#length + more <= this.#codes.length) return;
    if (this.#length >= 2 * this.held + SLACK) atOnce(this.#dropRepeats());
    const room = this.#length * 2 + more;
    if (room <= this.#codes.length) return;
    const longer = (array: Int32Array): Int32Array => {
      const copy = takeScratch(room);
      copy.set(array.subarray(0, this.#length));
      return copy;
    };
    [this.#groups, this.#codes] = [longer(this.#groups), longer(this.#codes)];
  }
}
