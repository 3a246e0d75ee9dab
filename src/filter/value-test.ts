import { parseDuration } from '../value/duration.js';
import type { Scalar } from '../value/json.js';
import { compareToDecimal, isNumberText, parseDecimal, type Decimal } from '../value/number.js';
import { isPresent, type Reached } from '../value/values-at.js';
import { compareText } from '../value/text.js';
import { compareToInstant, timeMs, timeNs, type Instant } from '../value/time.js';
import { compareVersions, parseVersion, versionIdentity, type Version } from '../value/version.js';
import { constantOf } from './expression/arithmetic.js';
import { instantOfLiteral } from './expression/evaluate.js';
import { givesVersions } from './expression/functions.js';
import { compileRegex, type Regex } from './regex.js';
import {
  hasArithmetic,
  literalsOf,
  type Comparison,
  type Condition,
  type Expression,
  type Literal,
  type PathCondition,
} from './tree.js';

/** Everything that a literal can stand for. */
export interface Operand {
  /** Absent for `date()` and `now()`, which never compare as text. */
  readonly text?: string | undefined;
  readonly boolean?: boolean | undefined;
  readonly number?: Decimal | undefined;
  readonly instant?: Instant | undefined;
}

export type Ordering = Exclude<Comparison, '==' | '!='>;

/**
 * A condition, ready to decide one reached value. The row predicate and the executor both call
 * `holds`; the other members let an executor skip values for which the answer is already known.
 */
export interface ValueTest {
  readonly holds: (value: Reached) => boolean;
  /** The condition is met when no reached value holds, instead of some. */
  readonly negated: boolean;
  /** If present, no value outside this list holds. */
  readonly candidates?: readonly Scalar[] | undefined;
  /** If present, a time after `ms` holds if `later`, and a time before it if not. Ties need `holds`. */
  readonly time?: { readonly ms: number; readonly later: boolean } | undefined;
  readonly regex?: Regex;
  /** If present: whether the numbers from `least` to `most` hold, or nothing where they may differ. */
  readonly ofNumbers?: RangeTest | undefined;
}

export type RangeTest = (least: number, most: number) => boolean | undefined;

/** Reads a literal of a parsed filter. `now` is the request's one reading of the clock. */
export function operandOf({ kind, text }: Literal, now: Instant): Operand {
  const instant = instantOfLiteral({ kind, text }, now);
  if (kind === 'date' || kind === 'now') return { instant };
  if (kind === 'quoted') return { text, instant };
  const boolean = /^(?:true|false)$/i.test(text) ? text.length === 4 : undefined;
  return { text, instant, boolean, number: parseDecimal(text) };
}

/** Orders a stored value against an operand. NaN where the two have no order. */
function order(value: Reached, { text, number, instant }: Operand): number {
  if (typeof value === 'number') return number ? compareToDecimal(value, number) : NaN;
  if (typeof value !== 'string') return NaN;
  if (number) return isNumberText(value) ? compareToDecimal(value, number) : NaN;
  const apart = instant ? compareToInstant(value, instant) : NaN;
  return Number.isNaN(apart) && text !== undefined ? compareText(value, text) : apart;
}

/** Whether each operator holds for the sign of a comparison. None does for NaN. */
export const ORDERINGS: Record<Ordering, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

function orderTest(operator: Ordering, operand: Operand): ValueTest {
  const accepts = ORDERINGS[operator];
  const time = operand.instant && { ms: operand.instant.ms, later: operator.startsWith('>') };
  const holds = (value: Reached): boolean => accepts(order(value, operand));
  const ofNumbers: RangeTest = (least, most) =>
    holds(least) === holds(most) ? holds(least) : undefined;
  return { holds, negated: false, time, ofNumbers };
}

/** The stored values that equal an operand. An instant also has other spellings. */
export function equalValues({ text, boolean, number }: Operand): Scalar[] {
  const values: Scalar[] = text === undefined ? [] : [text];
  if (boolean !== undefined) values.push(boolean);
  if (number) {
    const digits = String(number.whole);
    const forms = [number.value, ...(digits === '0' ? ['0', '-0'] : [digits])];
    values.push(...forms.filter((form) => order(form, { number }) === 0));
  }
  return values;
}

/** One look-up decides a value, however long the list. */
function equalityTest(operands: readonly Operand[], negated: boolean): ValueTest {
  const values = new Set<Reached>(operands.flatMap(equalValues));
  const instants = operands.flatMap(({ instant }) => (instant ? [instant] : []));
  if (instants.length === 0) {
    const candidates = [...values] as Scalar[];
    const [only] = candidates;
    const holds: ValueTest['holds'] =
      candidates.length === 1 ? (value) => value === only : (value) => values.has(value);
    const ofNumbers: RangeTest = (least, most) =>
      candidates.some((value) => typeof value === 'number' && value >= least && value <= most)
        ? undefined
        : false;
    return { holds, negated, candidates, ofNumbers };
  }
  const milliseconds = new Set(instants.map(({ ms }) => ms));
  const exact = new Set(instants.map(({ ms, ns }) => `${ms} ${ns}`));
  const holds = (value: Reached): boolean => {
    const ms = typeof value === 'string' ? timeMs(value) : NaN;
    if (Number.isNaN(ms)) return values.has(value);
    return milliseconds.has(ms) && exact.has(`${ms} ${timeNs(value as string)}`);
  };
  return { holds, negated };
}

/** What a condition of a parsed filter means. The MongoDB adapter restates what it pushes down. */
export function valueTest(condition: PathCondition, now: Instant): ValueTest {
  switch (condition.kind) {
    case 'exists':
      return { holds: isPresent, negated: condition.negated, ofNumbers: () => true };
    case 'matches': {
      const regex = compileRegex(condition.pattern);
      const holds = (value: Reached): boolean => typeof value === 'string' && regex.test(value);
      return { holds, negated: false, regex };
    }
    case 'member': {
      const operands = condition.values.map((literal) => operandOf(literal, now));
      return equalityTest(operands, condition.negated);
    }
    case 'compare': {
      const { operator } = condition;
      const operand = operandOf(condition.value, now);
      if (operator !== '==' && operator !== '!=') return orderTest(operator, operand);
      return equalityTest([operand], operator === '!=');
    }
  }
}

/** A comparison of versions, all of which the parser or the function `version` has checked. */
function versionTest(test: PathCondition & { kind: 'compare' | 'member' }): ValueTest {
  const read = (value: Reached): Version => parseVersion(value as string)!;
  if (test.kind === 'compare' && test.operator !== '==' && test.operator !== '!=') {
    const [accepts, other] = [ORDERINGS[test.operator], read(test.value.text)];
    return { holds: (value) => accepts(compareVersions(read(value), other)), negated: false };
  }
  const others = new Set(literalsOf(test).map(({ text }) => versionIdentity(read(text))));
  const negated = test.kind === 'member' ? test.negated : test.operator === '!=';
  return { holds: (value) => others.has(versionIdentity(read(value))), negated };
}

function seconds(literal: Literal): Literal {
  const isDuration = literal.kind === 'bare' && parseDuration(literal.text) !== undefined;
  return isDuration ? { kind: 'bare', text: String(constantOf(literal.text)) } : literal;
}

/** A test as it applies to an expression: against the result of arithmetic, a bare duration is its seconds. */
export function testOn(expression: Expression, test: PathCondition): PathCondition {
  if (!hasArithmetic(expression)) return test;
  if (test.kind === 'compare') return { ...test, value: seconds(test.value) };
  return test.kind === 'member' ? { ...test, values: test.values.map(seconds) } : test;
}

/** What a condition on an expression means for each value that the expression reaches. */
export function computedTest(
  { expression, test }: Condition & { kind: 'computed' },
  now: Instant,
): ValueTest {
  if (test.kind !== 'compare' && test.kind !== 'member') return valueTest(test, now);
  return givesVersions(expression) ? versionTest(test) : valueTest(testOn(expression, test), now);
}
