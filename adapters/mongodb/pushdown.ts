// Scope, filter and joins as one MongoDB query.
import { BSON, type Document } from 'mongodb';
import {
  EVERYTHING,
  isPathCondition,
  type Filter,
  type PathCondition,
} from '../../src/filter/tree.js';
import { valueTest } from '../../src/filter/value-test.js';
import type { Scope } from '../../src/plan/scope.js';
import type { SemiJoin } from '../../src/plan/semi-join.js';
import type { Path } from '../../src/value/path.js';
import type { Instant } from '../../src/value/time.js';
import { shown } from '../../src/wording.js';
import { ALL, allOf, mayMatch, not, queryOf, reaches, someOf } from './conditions.js';
import { bytesOf, KEY_BYTES } from './documents.js';
import { fieldOf, PROPAGATES } from './fields.js';
import { COMPUTED } from './placements.js';
import { storedScalar } from './scalars.js';

/** A query that holds for every match of something. */
export interface Pushdown {
  readonly query: Document;
  /** Why it may hold for other objects too. Absent where it is exact. */
  readonly inexactReason?: string | undefined;
}

/** MongoDB refuses a query nested 100 deep, where each level of a filter counts twice. */
const DEEPEST_FILTER = 40;
const FILTER_BYTES = 6_000_000;

const everything = (inexactReason: string): Pushdown => ({ query: ALL, inexactReason });

function combined(parts: readonly Pushdown[], combine: typeof allOf): Pushdown {
  const query = combine(parts.map((part) => part.query));
  return { query, inexactReason: parts.find((part) => part.inexactReason)?.inexactReason };
}

export function together(...parts: Pushdown[]): Pushdown {
  return combined(parts, allOf);
}

/** A filter that an object passes whenever one of its elements at `path` passes `inner`. */
function neededBy(inner: Filter, path: Path): Filter {
  if (inner.kind === 'and' || inner.kind === 'or') {
    return { ...inner, operands: inner.operands.map((operand) => neededBy(operand, path)) };
  }
  if (inner.kind === 'not' || !isPathCondition(inner)) return EVERYTHING;
  const negative =
    'negated' in inner ? inner.negated : inner.kind === 'compare' && inner.operator === '!=';
  return negative ? EVERYTHING : { ...inner, path: [...path, ...inner.path] };
}

/** Negation moves down to the conditions, since only there can it keep a query from being too narrow. */
function pushDown(filter: Filter, now: Instant, negated: boolean, depth: number): Pushdown {
  switch (filter.kind) {
    case 'not':
      return pushDown(filter.operand, now, !negated, depth);
    case 'and':
    case 'or': {
      if (depth >= DEEPEST_FILTER) return everything('The filter nests too deep for MongoDB.');
      const parts = filter.operands.map((operand) => pushDown(operand, now, negated, depth + 1));
      return combined(parts, (filter.kind === 'and') === negated ? someOf : allOf);
    }
    case 'compare':
    case 'member':
    case 'exists':
    case 'matches': {
      const query = queryOf(filter, now);
      if (query) return { query: negated ? not(query) : query };
      const { path, pattern } = filter as Filter & { kind: 'matches' };
      const inexactReason = `MongoDB cannot be relied on to match ${shown(pattern)} exactly and in linear time.`;
      return { query: negated ? ALL : mayMatch(path, pattern), inexactReason };
    }
    case 'any': {
      const inexactReason =
        'MongoDB keeps what a path reaches, but not in which element of a list.';
      const needed =
        !filter.expression && filter.negated === negated && neededBy(filter.filter, filter.path);
      return { query: needed ? pushDown(needed, now, false, depth + 1).query : ALL, inexactReason };
    }
    case 'computed':
    case 'field':
      return everything(COMPUTED);
  }
}

export function byFilter(filter: Filter, now: Instant): Pushdown {
  const pushdown = pushDown(filter, now, false, 0);
  if (BSON.calculateObjectSize(pushdown.query) <= FILTER_BYTES) return pushdown;
  return everything('The filter is too large for one MongoDB command.');
}

/** `field` is the copy of the namespace to test. */
export function byScope({ ranges, inherited }: Scope, field: string): Pushdown {
  const below = ranges
    .filter(({ descendants }) => descendants)
    .map(({ namespace }) => ({ [field]: { $gte: `${namespace}.`, $lt: `${namespace}/` } }));
  const own = { [field]: { $in: ranges.map(({ namespace }) => namespace) } };
  const above = inherited.length > 0 ? [{ [field]: { $in: inherited }, [PROPAGATES]: true }] : [];
  return { query: someOf([...below, own, ...above]) };
}

export function byJoins(joins: readonly SemiJoin[]): Pushdown {
  let room = 2 * KEY_BYTES;
  const parts = joins.map(({ path, keys, matched }): Pushdown => {
    const bytes = bytesOf(keys);
    if (bytes > room) return everything('A reference has too many keys for one MongoDB command.');
    room -= bytes;
    return { query: matched ? reaches(path, keys) : not(reaches(path, keys)) };
  });
  return together(...parts);
}

/** An expression searches its list from the start, for each document. */
const MOST_CANDIDATES = 32;

/** A filter of short equalities as an aggregation expression, and nothing for any other filter. */
export function expressionOf(filter: Filter, now: Instant, depth = 0): Document | undefined {
  switch (filter.kind) {
    case 'not':
    case 'and':
    case 'or': {
      if (depth === DEEPEST_FILTER) return undefined;
      const operands = filter.kind === 'not' ? [filter.operand] : filter.operands;
      const parts = operands.map((operand) => expressionOf(operand, now, depth + 1));
      return parts.includes(undefined) ? undefined : { [`$${filter.kind}`]: parts };
    }
    case 'compare':
    case 'member':
      return equalityExpression(filter, now);
    case 'matches':
    case 'exists':
    case 'computed':
    case 'field':
    case 'any':
      return undefined;
  }
}

function equalityExpression(filter: PathCondition, now: Instant): Document | undefined {
  const { candidates, negated } = valueTest(filter, now);
  if (!candidates || candidates.length > MOST_CANDIDATES) return undefined;
  const field = `$${fieldOf(filter.path)}`;
  const values = { $literal: candidates.map(storedScalar) };
  const inList = { $gt: [{ $size: { $setIntersection: [field, values] } }, 0] };
  const found = { $cond: [{ $isArray: [field] }, inList, { $in: [field, values] }] };
  return negated ? { $not: [found] } : found;
}
