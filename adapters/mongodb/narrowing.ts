// Scope, filter and joins as one MongoDB query.
import { BSON, type Document } from 'mongodb';
import type { Filter } from '../../src/filter/tree.js';
import { valueTest } from '../../src/filter/value-test.js';
import type { Scope } from '../../src/plan/scope.js';
import type { Join } from '../../src/executors/stream/pass.js';
import type { Instant } from '../../src/value/time.js';
import { shown } from '../../src/wording.js';
import { ALL, allOf, mayMatch, not, queryOf, reaches, someOf } from './conditions.js';
import { bytesOf, KEY_BYTES } from './documents.js';
import { fieldOf, PROPAGATES } from './fields.js';
import { storedScalar } from './scalars.js';

/** A query that holds for every match of something. */
export interface Narrowing {
  readonly query: Document;
  /** Why it may hold for other objects too. Absent where it is exact. */
  readonly doubt?: string | undefined;
}

/** MongoDB refuses a query nested 100 deep, where each level of a filter counts twice. */
const DEEPEST_FILTER = 40;
const FILTER_BYTES = 6_000_000;

function combined(parts: readonly Narrowing[], combine: typeof allOf): Narrowing {
  const query = combine(parts.map((part) => part.query));
  return { query, doubt: parts.find((part) => part.doubt)?.doubt };
}

export function together(...parts: Narrowing[]): Narrowing {
  return combined(parts, allOf);
}

/** Negation moves down to the conditions, since only there can it keep a query from being too narrow. */
function narrow(filter: Filter, now: Instant, negated: boolean, depth: number): Narrowing {
  if (filter.kind === 'not') return narrow(filter.operand, now, !negated, depth);
  if ('operands' in filter) {
    if (depth === DEEPEST_FILTER)
      return { query: ALL, doubt: 'The filter nests too deep for MongoDB.' };
    const parts = filter.operands.map((operand) => narrow(operand, now, negated, depth + 1));
    return combined(parts, (filter.kind === 'and') === negated ? someOf : allOf);
  }
  const query = queryOf(filter, now);
  if (query) return { query: negated ? not(query) : query };
  const { path, pattern } = filter as Filter & { kind: 'matches' };
  const doubt = `MongoDB cannot be relied on to match ${shown(pattern)} exactly and in linear time.`;
  return { query: negated ? ALL : mayMatch(path, pattern), doubt };
}

export function byFilter(filter: Filter, now: Instant): Narrowing {
  const narrowing = narrow(filter, now, false, 0);
  if (BSON.calculateObjectSize(narrowing.query) <= FILTER_BYTES) return narrowing;
  return { query: ALL, doubt: 'The filter is too large for one MongoDB command.' };
}

/** `field` is the copy of the namespace to test. */
export function byScope({ ranges, inherited }: Scope, field: string): Narrowing {
  const below = ranges
    .filter(({ descendants }) => descendants)
    .map(({ namespace }) => ({ [field]: { $gte: `${namespace}.`, $lt: `${namespace}/` } }));
  const own = { [field]: { $in: ranges.map(({ namespace }) => namespace) } };
  const above = inherited.length > 0 ? [{ [field]: { $in: inherited }, [PROPAGATES]: true }] : [];
  return { query: someOf([...below, own, ...above]) };
}

export function byJoins(joins: readonly Join[]): Narrowing {
  let room = 2 * KEY_BYTES;
  const parts = joins.map(({ path, keys, matched }): Narrowing => {
    const bytes = bytesOf(keys);
    if (bytes > room)
      return { query: ALL, doubt: 'A reference has too many keys for one MongoDB command.' };
    room -= bytes;
    return { query: matched ? reaches(path, keys) : not(reaches(path, keys)) };
  });
  return together(...parts);
}

/** An expression searches its list from the start, for each document. */
const MOST_CANDIDATES = 32;

/** A filter of short equalities as an aggregation expression, and nothing for any other filter. */
export function expressionOf(filter: Filter, now: Instant, depth = 0): unknown {
  if (filter.kind === 'not' || 'operands' in filter) {
    const operands = filter.kind === 'not' ? [filter.operand] : filter.operands;
    if (depth === DEEPEST_FILTER) return undefined;
    const parts = operands.map((operand) => expressionOf(operand, now, depth + 1));
    return parts.includes(undefined) ? undefined : { [`$${filter.kind}`]: parts };
  }
  const { candidates, negated } = valueTest(filter, now);
  if (!candidates || candidates.length > MOST_CANDIDATES) return undefined;
  const field = `$${fieldOf(filter.path)}`;
  const values = { $literal: candidates.map(storedScalar) };
  const inList = { $gt: [{ $size: { $setIntersection: [field, values] } }, 0] };
  const found = { $cond: [{ $isArray: [field] }, inList, { $in: [field, values] }] };
  return negated ? { $not: [found] } : found;
}
