import type { Scalar } from '../value/json.js';
import { interned, type Path } from '../value/path.js';
import { someValueAt } from '../value/values-at.js';
import type { Instant } from '../value/time.js';
import { evaluatorOf } from './expression/evaluate.js';
import { fieldTest } from './field-test.js';
import { subjectOf, type Filter, type PathCondition } from './tree.js';
import { computedTest, valueTest, type ValueTest } from './value-test.js';

/** Decides one row, which may be any JSON. */
export type Predicate = (row: unknown) => boolean;

type Holds = ValueTest['holds'];
type Keyed = Record<string, unknown>;

/** Whether the first `depth` keys of a path, which are known to lead somewhere, are own properties. */
function owns(row: unknown, keys: Path, depth: number): boolean {
  for (let i = 0; i < depth; row = (row as Keyed)[keys[i++]!]) {
    if (!Object.hasOwn(row as Keyed, keys[i]!)) return false;
  }
  return true;
}

/** A faster `someValueAt`: it checks for inherited properties only after a value has passed. */
function reaching(path: Path, holds: Holds): Predicate {
  const keys = path.map(interned);
  return (row) => {
    let value = row;
    let depth = 0;
    while (
      depth < keys.length &&
      typeof value === 'object' &&
      value !== null &&
      !Array.isArray(value)
    ) {
      value = (value as Keyed)[keys[depth++]!];
    }
    const found =
      typeof value === 'string'
        ? depth === keys.length && holds(value)
        : value !== undefined && someValueAt(value, keys, holds, depth);
    return found && owns(row, keys, depth);
  };
}

/** A faster `holds` for an equality test with up to three candidates. */
function among(candidates: readonly Scalar[], holds: Holds): Holds {
  if (candidates.length === 0 || candidates.length > 3) return holds;
  const [a, b = a, c = a] = candidates.map((value) =>
    typeof value === 'string' ? interned(value) : value,
  );
  if (candidates.length === 1) return (value) => value === a;
  return (value) => value === a || value === b || value === c;
}

function conditionPredicate(condition: PathCondition, now: Instant): Predicate {
  const { holds, negated, candidates = [] } = valueTest(condition, now);
  const reaches = reaching(condition.path, among(candidates, holds));
  return negated ? (row) => !reaches(row) : reaches;
}

function joined(parts: readonly Predicate[], decisive: boolean): Predicate {
  if (parts.length === 1) return parts[0]!;
  if (parts.length <= 3 && parts.length > 0) {
    // Calls in a row are quicker than calls in a loop, and most filters are this short.
    const [a, b, c] = parts as [Predicate, Predicate, Predicate?];
    if (decisive) return c ? (row) => a(row) || b(row) || c(row) : (row) => a(row) || b(row);
    return c ? (row) => a(row) && b(row) && c(row) : (row) => a(row) && b(row);
  }
  return (row) => {
    for (let i = 0; i < parts.length; i++) if (parts[i]!(row) === decisive) return decisive;
    return !decisive;
  };
}

/** The row predicate of a parsed filter: closures, so that it needs no code generation. */
export function predicateOf(filter: Filter, now: Instant): Predicate {
  switch (filter.kind) {
    case 'not': {
      const inner = predicateOf(filter.operand, now);
      return (row) => !inner(row);
    }
    case 'and':
    case 'or': {
      const parts = filter.operands.map((operand) => predicateOf(operand, now));
      return joined(parts, filter.kind === 'or');
    }
    case 'compare':
    case 'member':
    case 'matches':
    case 'exists':
      return conditionPredicate(filter, now);
    case 'computed': {
      const [read, { holds, negated }] = [evaluatorOf(filter, now), computedTest(filter, now)];
      return (row) => read(row).some(holds) !== negated;
    }
    case 'field': {
      const [left, right] = [evaluatorOf(filter, now), evaluatorOf(subjectOf(filter.other), now)];
      const holds = fieldTest(filter);
      return (row) => holds(left(row), right(row));
    }
    case 'any': {
      const [read, passes] = [evaluatorOf(filter, now), predicateOf(filter.filter, now)];
      return (row) => read(row).some(passes) !== filter.negated;
    }
  }
}
