import type { Work } from '../pace.js';
import type { Json } from '../value/json.js';
import type { Vector } from './vector.js';

/** Values to add: for each `i`, `values[entries[i]]` goes to group `groups[i]`. An entry may be none. */
export interface GroupedValues extends Pick<Vector, 'values' | 'numbers'> {
  readonly entries: Int32Array;
  readonly groups: Int32Array;
}

/** A measure's value in each group. */
export interface Results {
  (group: number): Json;
  /** A quicker way to many values that are numbers. It writes NaN for any other. */
  numbers?: ((groups: Int32Array, into: Float64Array) => void) | undefined;
}

/** Computes one measure for all the groups of a query, which are numbered from 0. */
export interface Accumulator<State = unknown> {
  /** Makes room for this many groups, before any of them is named. */
  resize(groupCount: number): void;
  add(batch: GroupedValues): void;
  /** What has been added, as data that can cross from a worker thread. */
  state(): State;
  /** Adds group `from` of a state to group `into`. */
  merge(state: State, from: number, into: number): void;
  /** Ends the adding. A result that is a list need not be in order. */
  finish(): Work<Results>;
  /** For one that keeps values: it holds at least this many. */
  readonly held?: number;
}
