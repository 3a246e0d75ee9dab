import type { Filter } from '../filter/tree.js';
import type { JsonObject } from '../value/json.js';
import type { Hint } from './explanation.js';

/** Gives some row in scope that passes a filter, if there is one. */
export type Finder = (filter: Filter) => Promise<JsonObject | undefined>;

/**
 * Looks for one way in which an answer can be wrong without being empty. It needs only example rows,
 * which a store finds with short pages, and a scan of files while it computes the answer.
 */
export interface Check {
  /** Every filter that `hint` may ask about. */
  readonly searches: readonly Filter[];
  hint(find: Finder): Promise<Hint | undefined>;
}

export const not = (operand: Filter): Filter => ({ kind: 'not', operand });

/** The hints of some checks, each once. */
export async function hintsOf(checks: readonly Check[], find: Finder): Promise<Hint[]> {
  const hints = new Map<string, Hint>();
  for (const check of checks) {
    const hint = await check.hint(find);
    if (hint) hints.set(hint.message, hint);
  }
  return [...hints.values()];
}
