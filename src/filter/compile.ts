import { readClock } from '../value/clock.js';
import { instantOf } from '../value/time.js';
import { checkFilterOptions, parseFilter, type ParseOptions } from './parse.js';
import { predicateOf, type Predicate } from './predicate.js';
import type { Filter } from './tree.js';

export interface CompileOptions extends ParseOptions {
  /** What `now()` means. It is read once, when the filter is compiled. */
  readonly now?: (() => Date) | Date | undefined;
}

const KINDS: Record<Filter['kind'], true> = {
  and: true,
  or: true,
  not: true,
  compare: true,
  member: true,
  matches: true,
  exists: true,
  computed: true,
  field: true,
  any: true,
};

/** A test of any JSON value, from a filter's text or from the tree that `parseFilter` gave. */
export function compileFilter(filter: string | Filter, options?: CompileOptions): Predicate {
  checkFilterOptions(options);
  const isTree = Object.hasOwn(KINDS, (filter as Filter | undefined)?.kind ?? '');
  const tree = isTree ? (filter as Filter) : parseFilter(filter as string, options);
  return predicateOf(tree, instantOf(readClock(options?.now)));
}
