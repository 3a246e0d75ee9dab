import type { Limits } from '../limits.js';
import type { Filter } from './tree.js';

export interface ParseOptions {
  readonly limits?: Partial<Limits> | undefined;
}

/** Parses and checks a filter: its syntax, times, durations, patterns and size. */
export declare function parseFilter(text: string, options?: ParseOptions): Filter;
