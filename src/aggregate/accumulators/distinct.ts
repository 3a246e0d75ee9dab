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

function mark(masks: Int32Array, codes: Int32Array, groups: Int32Array): void {
  for (let i = 0; i < codes.length; i++) masks[codes[i]!]! |= 1 << groups[i]!;
}

/** How many codes each of 32 groups has. It tallies whole bytes of the masks first. */
function countMarks(masks: Int32Array): Int32Array {
  const tallies = new Int32Array(1024);
  for (let code = 1; code < masks.length; code++) {
    for (let mask = masks[code]!, at = 0; mask !== 0; mask >>>= 8, at += 256) {
      tallies[at + (mask & 0xff)]!++;
    }
  }
  const counts = new Int32Array(32);
  tallies.forEach((tally, at) => {
    for (let bit = 0; tally > 0 && bit < 8; bit++) {
      if ((at >> bit) & 1) counts[8 * (at >> 8) + bit]! += tally;
    }
  });
  return counts;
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
 * set would miss the cache. While groups are few, a pair is only a bit of its code's mask.
 */
export class Distinct implements Accumulator<DistinctState> {
  held = 0;
  #groupCount = 0;
  #groups: Int32Array = new Int32Array(0);
  #codes: Int32Array = new Int32Array(0);
  #length = 0;
  /** For each code, a bit for each group that has it, in place of all the pairs. */
  #masks: Int32Array | undefined;
  /** The entries of the state that is being merged, and their codes here once they are known. */
  #merged: { values: readonly Entry[]; codes: Int32Array } | undefined;

  constructor(
    readonly gives: 'count' | 'list',
    readonly dictionary: Dictionary,
    readonly expectedRows: number,
  ) {}

  resize(groupCount: number): void {
    this.#groupCount = groupCount;
  }

  add({ entries, groups }: Pick<GroupedValues, 'entries' | 'groups'>): void {
    const { length } = this.dictionary.values;
    // The masks pay for their memory once a fair share of the values may have been met.
    const pays = this.#masks || 16 * Math.max(this.#length, this.expectedRows) > length + STEP;
    if (pays && this.#groupCount <= 32) {
      if (!this.#masks || length > this.#masks.length) {
        this.#masks = this.#masks ? grown(this.#masks, 2 * length) : new Int32Array(length);
      }
      mark(this.#masks, this.#codes.subarray(0, this.#length), this.#groups);
      this.#length = 0;
      return mark(this.#masks, entries, groups);
    }
    this.#unmask();
    this.#makeRoom(entries.length);
    this.#groups.set(groups, this.#length);
    this.#codes.set(entries, this.#length);
    this.#length += entries.length;
  }

  state(): DistinctState {
    const starts = atOnce(this.#dropRepeats());
    return { values: this.dictionary.values, codes: this.#codes.slice(0, this.#length), starts };
  }

  merge({ values, codes, starts }: DistinctState, from: number, into: number): void {
    if (this.#merged?.values !== values)
      this.#merged = { values, codes: new Int32Array(values.length) };
    const own = this.#merged.codes;
    const entries = codes.slice(starts[from], starts[from + 1]);
    for (let i = 0; i < entries.length; i++) {
      entries[i] = own[entries[i]!] ||= this.dictionary.codeOf(values[entries[i]!]);
    }
    this.add({ entries, groups: new Int32Array(entries.length).fill(into) });
  }

  *finish(): Work<Results> {
    if (this.#masks && this.gives === 'count') {
      const counts = countMarks(this.#masks);
      return (group) => counts[group] ?? 0;
    }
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
    this.#unmask();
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

  /** Turns the masks into pairs. */
  #unmask(): void {
    const masks = this.#masks;
    if (!masks) return;
    this.#masks = undefined;
    this.#makeRoom(countMarks(masks).reduce((sum, count) => sum + count));
    for (let code = 1; code < masks.length; code++) {
      for (let mask = masks[code]!; mask !== 0; mask &= mask - 1) {
        this.#groups[this.#length] = 31 - Math.clz32(mask & -mask);
        this.#codes[this.#length++] = code;
      }
    }
  }

  #makeRoom(more: number): void {
    if (this.#length + more <= this.#codes.length) return;
    if (this.#length >= 2 * this.held + SLACK) atOnce(this.#dropRepeats());
    const room = Math.max(this.#length * 2 + more, Math.min(this.expectedRows, SLACK));
    if (room <= this.#codes.length) return;
    const longer = (array: Int32Array): Int32Array => {
      const copy = takeScratch(room);
      copy.set(array.subarray(0, this.#length));
      return copy;
    };
    [this.#groups, this.#codes] = [longer(this.#groups), longer(this.#codes)];
  }
}
