import { someReached } from '../value/reach.js';
import type { Instant } from '../value/time.js';
import type { Filter } from './tree.js';
import { valueTest } from './value-test.js';

/** Decides one row, which may be any JSON. */
export type Predicate = (row: unknown) => boolean;

/** The row predicate of a parsed filter: closures, so that it needs no code generation. */
export function predicateOf(filter: Filter, now: Instant): Predicate {
  if (filter.kind === 'not') {
    const inner = predicateOf(filter.operand, now);
    return (row) => !inner(row);
  }
  if ('operands' in filter) {
    const parts = filter.operands.map((operand) => predicateOf(operand, now));
    const decisive = filter.kind === 'or';
    return (row) => {
      for (const part of parts) if (part(row) === decisive) return decisive;
      return !decisive;
    };
  }
  const { path } = filter;
  const { holds, negated } = valueTest(filter, now);
  return (row) => someReached(row, path, holds) !== negated;
}
