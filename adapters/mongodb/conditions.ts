// One condition of a filter as a MongoDB query over the form.
import type { Document } from 'mongodb';
import { compileRegex } from '../../src/filter/regex.js';
import type { PathCondition } from '../../src/filter/tree.js';
import {
  equalValues,
  operandOf,
  type Operand,
  type Ordering,
} from '../../src/filter/value-test.js';
import type { Scalar } from '../../src/value/json.js';
import type { Decimal } from '../../src/value/number.js';
import type { Path } from '../../src/value/path.js';
import type { Instant } from '../../src/value/time.js';
import { fieldOf } from './fields.js';
import { anyOf, pcreOf } from './pcre.js';
import { decimal, storedScalar, storedText, timeKey } from './scalars.js';

export const ALL: Document = {};
export const NONE: Document = { _id: { $in: [] } };

export function allOf(queries: readonly Document[]): Document {
  const narrowing = queries.filter((query) => query !== ALL);
  return narrowing.length > 1 ? { $and: narrowing } : (narrowing[0] ?? ALL);
}

export function someOf(queries: readonly Document[]): Document {
  if (queries.includes(ALL)) return ALL;
  return queries.length > 1 ? { $or: queries } : (queries[0] ?? NONE);
}

export function not(query: Document): Document {
  return { $nor: [query] };
}

/** Holds where a path reaches one of `values`. */
export function reaches(path: Path, values: Iterable<Scalar>): Document {
  return { [fieldOf(path)]: { $in: Array.from(values, storedScalar) } };
}

function equality(path: Path, operands: readonly Operand[]): Document {
  const values = new Set(operands.flatMap(equalValues));
  const times = operands.flatMap(({ instant }) => (instant ? [timeKey(instant)] : []));
  return someOf([
    ...(values.size > 0 ? [reaches(path, values)] : []),
    ...(times.length > 0 ? [{ [fieldOf(path, 'times')]: { $in: times } }] : []),
  ]);
}

const OPERATORS = { '<': '$lt', '<=': '$lte', '>': '$gt', '>=': '$gte' } as const;
const PAST_INTEGER_TEXTS = 10n ** 21n;

/** The test that decides an integer against a number, which may have a fraction or be huge. */
function integerBound(operator: Ordering, { whole, rest }: Decimal): Document {
  const huge = whole > PAST_INTEGER_TEXTS || whole < -PAST_INTEGER_TEXTS;
  const within = huge ? (whole < 0n ? -1n : 1n) * PAST_INTEGER_TEXTS : whole;
  // No integer tells one fraction from another, so a half stands for them all.
  return { [OPERATORS[operator]]: decimal(within * 10n + BigInt(rest * 5), -1) };
}

/** Holds where one value of a field, or one element, passes every part of a test. */
function oneValue(field: string, test: Document): Document[] {
  return [{ [field]: { $elemMatch: test } }, { [field]: { ...test, $not: { $type: 'array' } } }];
}

/** Doubles meet the number's nearest double, and integer texts meet its digits. */
function numberOrdering(path: Path, operator: Ordering, number: Decimal): Document {
  const { value, whole, rest, long } = number;
  const exactly = integerBound(operator, number);
  const bound = long ? exactly : { [OPERATORS[operator]]: value };
  const texts = fieldOf(path, 'numbers');
  // The two differ for an integer only where the number was rounded to one.
  const rounded = !long && Number.isInteger(value) && (rest !== 0 || BigInt(value) !== whole);
  if (!rounded) return someOf([{ [fieldOf(path)]: bound }, { [texts]: bound }]);
  return someOf([
    { [fieldOf(path)]: bound },
    ...oneValue(texts, { ...bound, $type: ['double', 'int'] }),
    ...oneValue(texts, { ...exactly, $type: 'decimal' }),
  ]);
}

function ordering(path: Path, operator: Ordering, { text, number, instant }: Operand): Document {
  if (number) return numberOrdering(path, operator, number);
  const against = (value: unknown): Document => ({ [OPERATORS[operator]]: value });
  const asText = text === undefined ? undefined : against(storedText(text));
  if (!instant) return { [fieldOf(path)]: asText };
  const times = fieldOf(path, 'times');
  const asTime = { [times]: against(timeKey(instant)) };
  if (!asText) return asTime;
  const notATime = [{ [times]: { $exists: false } }, { [fieldOf(path, 'untimed')]: asText }];
  return someOf([asTime, { [fieldOf(path)]: asText, $or: notATime }]);
}

/** The query that holds just where a condition does, if there is one. */
export function queryOf(condition: PathCondition, now: Instant): Document | undefined {
  const { path } = condition;
  switch (condition.kind) {
    case 'exists': {
      const present = someOf([
        { [fieldOf(path)]: { $type: ['string', 'number', 'bool'] } },
        { [fieldOf(path, 'members')]: { $exists: true } },
      ]);
      return condition.negated ? not(present) : present;
    }
    case 'matches': {
      const pcre = pcreOf(condition.pattern);
      return pcre && { [fieldOf(path)]: pcre };
    }
    case 'member': {
      const operands = condition.values.map((literal) => operandOf(literal, now));
      return condition.negated ? not(equality(path, operands)) : equality(path, operands);
    }
    case 'compare': {
      const { operator } = condition;
      const operand = operandOf(condition.value, now);
      if (operator === '==') return equality(path, [operand]);
      return operator === '!=' ? not(equality(path, [operand])) : ordering(path, operator, operand);
    }
  }
}

/** A query that holds at least wherever a pattern matches. */
export function mayMatch(path: Path, pattern: string): Document {
  const searches = compileRegex(pattern).required.flatMap((literals) => anyOf(literals) ?? []);
  const field = fieldOf(path);
  return allOf([{ $type: 'string' }, ...searches].map((test) => ({ [field]: test })));
}
