import type { Path } from '../value/path.js';
import { someReached, type Reached } from '../value/reach.js';
import { DAY_MS, FIRST_MS, LAST_MS, type Instant } from '../value/time.js';
import type { Condition, Filter } from './tree.js';
import { valueTest, type ValueTest } from './value-test.js';

/** Decides one row, which may be any JSON. */
export type Predicate = (row: unknown) => boolean;

type Holds = ValueTest['holds'];
type Keyed = Record<string, unknown>;

/** A slice of the filter's text is several times slower to compare or look up than a property name. */
const interned = (text: string): string => Object.keys({ [text]: 0 })[0]!;

/** Whether the first `depth` keys of a path, which are known to lead somewhere, are own properties. */
function owns(row: unknown, keys: Path, depth: number): boolean {
  for (let i = 0; i < depth; row = (row as Keyed)[keys[i++]!]) {
    if (!Object.hasOwn(row as Keyed, keys[i]!)) return false;
  }
  return true;
}

/** `someReached`, except that it asks who owns a property only once a value holds, which most do not. */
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
      typeof value === 'object'
        ? someReached(value, keys, holds, depth)
        : depth === keys.length && value !== undefined && holds(value as Reached);
    return found && owns(row, keys, depth);
  };
}

function conditionPredicate(condition: Condition, now: Instant): Predicate {
  const { holds, negated, candidates } = valueTest(condition, now);
  const [text] = candidates?.length === 1 ? candidates : [];
  const only = typeof text === 'string' ? interned(text) : undefined;
  const reaches = reaching(condition.path, only === undefined ? holds : (value) => value === only);
  return negated ? (row) => !reaches(row) : reaches;
}

/**
 * A quick test that every row must pass to meet a comparison with a time. Reading a time is slow, but
 * no zone moves one by a whole day, so text that starts days off on the wrong side cannot hold.
 */
function roughly(filter: Filter, now: Instant): Predicate[] {
  const time =
    filter.kind === 'compare' && /[<>]/.test(filter.operator) && valueTest(filter, now).time;
  if (!time) return [];
  const bound = time.ms + (time.later ? -2 : 3) * DAY_MS;
  if (!(bound >= FIRST_MS && bound <= LAST_MS)) return [];
  const day = interned(new Date(bound).toISOString().slice(0, 10));
  const holds: Holds = time.later
    ? (value) => typeof value === 'string' && value >= day
    : (value) => typeof value === 'string' && value < day;
  return [reaching(filter.path, holds)];
}

function joined(parts: readonly Predicate[], decisive: boolean): Predicate {
  if (parts.length === 1) return parts[0]!;
  return (row) => {
    for (let i = 0; i < parts.length; i++) if (parts[i]!(row) === decisive) return decisive;
    return !decisive;
  };
}

/** The row predicate of a parsed filter: closures, so that it needs no code generation. */
export function predicateOf(filter: Filter, now: Instant): Predicate {
  if (filter.kind === 'not') {
    const inner = predicateOf(filter.operand, now);
    return (row) => !inner(row);
  }
  if (!('operands' in filter)) return conditionPredicate(filter, now);
  const parts = filter.operands.map((operand) => predicateOf(operand, now));
  if (filter.kind === 'or') return joined(parts, true);
  // A range is narrow, though each of its ends lets many rows through.
  const ends = filter.operands.flatMap((operand) => roughly(operand, now));
  return joined(ends.length > 1 ? [...ends, ...parts] : parts, false);
}
