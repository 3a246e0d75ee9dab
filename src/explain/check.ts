import type { Filter } from '../filter/tree.js';
import type { JsonObject } from '../value/json.js';
import type { Hint } from './explanation.js';

/** Gives some row in scope that passes a filter, if there is one. */
export type Finder = (filter: Filter) => Promise<JsonObject | undefined>;

/**
 * A way in which an answer can be wrong without being empty. It asks only for example rows, so a
 * store answers it with short pages, and a pass over files on the side.
 */
export interface Check {
  /** Every filter that `hint` may ask about. */
  readonly searches: readonly Filter[];
  hint(find: Finder): Promise<Hint | undefined>;
}

export const allOf = (...operands: Filter[]): Filter => ({ kind: 'and', operands });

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
