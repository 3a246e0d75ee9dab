import type { Document } from 'mongodb';

/** Accumulators by the name of their result: the operator, and the expression that it takes. */
export type Accumulators = Record<string, readonly [operator: string, input: unknown]>;

/**
 * A `$group` by the expressions in `id`. Its inputs are gathered by a stage of their own, which keeps it
 * out of MongoDB's slot-based engine, where grouping by a key has measured five times slower.
 */
export function grouped(id: Document, accumulators: Accumulators = {}): Document[] {
  const inputs: Document = { ...id };
  const group: Document = {
    _id: Object.fromEntries(Object.keys(id).map((name) => [name, `$${name}`])),
  };
  for (const [name, [operator, input]] of Object.entries(accumulators)) {
    if (typeof input !== 'number') inputs[name] = input;
    group[name] = { [operator]: typeof input === 'number' ? input : `$${name}` };
  }
  return [{ $replaceWith: inputs }, { $group: group }];
}
