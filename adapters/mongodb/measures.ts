// What MongoDB does for a measure, before the engine's accumulator finishes it.
import type { Document } from 'mongodb';
import type { SumState } from '../../src/aggregate/accumulators/sum.js';
import { MEASURES, type Measure, type MeasureName } from '../../src/aggregate/measures.js';
import { entryOf, type Entry } from '../../src/aggregate/vector.js';
import { asArray, firstOf } from './fields.js';
import { valueOf } from './form.js';
import { wholeValue } from './group-keys.js';
import { NotPushable } from './placements.js';

/**
 * The field that carries a group's identity. No form has it: projected onto a field that holds a list,
 * the identity would be set in each element.
 */
export const GROUP = '_g';

/** What one result adds to its group: a value met `count` times, or an accumulator's own state. */
export type Contribution = { entry: Entry; count: number } | { state: unknown };

export interface MeasurePass {
  /** The expression for the values that a document gives, as one value or an array. */
  readonly values: unknown;
  /** From documents of a `GROUP` and one `value` to results whose `_id.group` is that group. */
  readonly stages: readonly Document[];
  read(result: Document): Contribution;
}

const group = `$${GROUP}`;

/** Any measure: MongoDB counts how often each group has each value. */
function byValue({ name, path }: Measure): MeasurePass {
  const { view } = MEASURES[name];
  if (view === 'elements')
    throw new NotPushable('MongoDB does not keep how many maps a path reaches.');
  const distinct = view === 'distinct';
  return {
    values: wholeValue(path),
    stages: [{ $group: { _id: { group, value: '$value' }, count: { $sum: 1 } } }],
    read({ _id, count }) {
      const value = valueOf(_id.value)!;
      return distinct ? { entry: entryOf(value), count: 1 } : { entry: value as Entry, count };
    },
  };
}

function numbersAt({ path }: Measure): Document {
  const numbers = { input: asArray(firstOf(path, 'scalars')), cond: { $isNumber: '$$this' } };
  return { $concatArrays: [{ $filter: numbers }, asArray(firstOf(path, 'numbers'))] };
}

/** Integers up to this size are summed in 64 bits, which takes two thousand million to overflow. */
const SMALL = 2 ** 32;

/** MongoDB rounds as it sums fractions, so it sums only small integers, and counts the other numbers. */
function summed(measure: Measure): MeasurePass {
  const small = {
    $and: [{ $lte: [{ $abs: '$value' }, SMALL] }, { $eq: [{ $trunc: '$value' }, '$value'] }],
  };
  const sums = {
    _id: { group, value: { $cond: ['$small', null, '$value'] } },
    count: { $sum: 1 },
    sum: { $sum: { $toLong: { $cond: ['$small', '$value', 0] } } },
  };
  return {
    values: numbersAt(measure),
    stages: [{ $set: { small } }, { $group: sums }],
    read({ _id, count, sum }) {
      if (_id.value !== null) return { entry: Number(String(_id.value)), count };
      const whole = BigInt(String(sum));
      const remainder = { parts: [Number(whole - BigInt(Number(whole)))] };
      const state: SumState = { counts: [count], sums: [Number(whole)], remainders: [remainder] };
      return { state };
    },
  };
}

const extreme =
  (operator: '$min' | '$max') =>
  (measure: Measure): MeasurePass => ({
    values: numbersAt(measure),
    stages: [{ $group: { _id: { group }, value: { [operator]: '$value' } } }],
    read: ({ value }) => ({ entry: Number(String(value)), count: 1 }),
  });

/** The measures for which MongoDB can do more than `byValue`. */
const SHORTCUTS: Partial<Record<MeasureName, (measure: Measure) => MeasurePass>> = {
  sum: summed,
  avg: summed,
  minNumber: extreme('$min'),
  maxNumber: extreme('$max'),
  uuids: (measure) => ({
    ...byValue(measure),
    stages: [{ $project: { _id: { group, value: '$value' }, count: { $literal: 1 } } }],
  }),
};

export const passFor = (measure: Measure): MeasurePass =>
  (SHORTCUTS[measure.name] ?? byValue)(measure);
