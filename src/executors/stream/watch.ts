// A pass can find examples on the side, such as a row with a value that its filter cannot read.
import { predicateOf } from '../../filter/predicate.js';
import type { Filter } from '../../filter/tree.js';
import { inScope, type Scope } from '../../plan/scope.js';
import type { JsonObject } from '../../value/json.js';
import type { Instant } from '../../value/time.js';

/** Asks for one row that is in a scope and passes a filter, whether or not the pass selects it. */
export interface Search {
  readonly scope: Scope | undefined;
  readonly filter: Filter;
}

/** Plain data: a worker thread fills in a copy, whose `found` is merged back. */
export interface Watch {
  readonly searches: readonly Search[];
  /** The row that has ended each search, by the search's index. */
  readonly found: Map<number, JsonObject>;
}

/** Gives the function that shows a row to the searches that are still open. */
export function watcherOf({ searches, found }: Watch, now: Instant): (row: JsonObject) => void {
  const tests = searches.map(({ filter }) => predicateOf(filter, now));
  return (row) => {
    for (let i = 0; i < tests.length; i++) {
      if (!found.has(i) && tests[i]!(row) && inScope(searches[i]!.scope, row)) found.set(i, row);
    }
  };
}
