// The groups that may be among the first few of a sort, found on doubles before any gets a sort key.
import { calculateAll, constantOf } from '../filter/expression/arithmetic.js';
import type { Expression } from '../filter/tree.js';
import { STEP, type Work } from '../pace.js';
import type { Results } from './accumulator.js';

/** Writes a number for each group, or NaN. */
export type NumberReader = (groups: Int32Array, into: Float64Array) => void;

const onlyNumber = (value: unknown): number => (typeof value === 'number' ? value : NaN);

/** Reads a formula's value where it is plain arithmetic on numbers. */
export function numberReader(formula: Expression, inputs: readonly Results[]): NumberReader {
  switch (formula.kind) {
    case 'path': {
      const read = inputs[Number(formula.path[0])]!;
      return (
        read.numbers ??
        ((groups, into) => {
          for (let i = 0; i < groups.length; i++) into[i] = onlyNumber(read(groups[i]!));
        })
      );
    }
    case 'arithmetic': {
      const [left, right] = [formula.left, formula.right].map((part) => numberReader(part, inputs));
      let others: Float64Array | undefined;
      return (groups, into) => {
        left!(groups, into);
        right!(groups, (others ??= new Float64Array(STEP)));
        calculateAll(formula.operator, into.subarray(0, groups.length), others);
      };
    }
    default: {
      const isBare = formula.kind === 'constant' && formula.value.kind === 'bare';
      const number = isBare ? onlyNumber(constantOf(formula.value.text)) : NaN;
      return (_, into) => void into.fill(number);
    }
  }
}

/** The groups whose number times `sign` is NaN, or may be among the `count` least. */
export function* shortlist(
  groups: Int32Array,
  read: NumberReader,
  sign: number,
  count: number,
): Work<number[]> {
  const kept: number[] = [];
  const numbers = new Float64Array(Math.min(STEP, groups.length));
  const least = new Float64Array(2 * count);
  let held = 0;
  let bar = Infinity;
  const sift = (some: Int32Array): void => {
    read(some, numbers);
    for (let i = 0; i < some.length; i++) {
      const number = numbers[i]! * sign;
      if (number > bar) continue;
      kept.push(some[i]!);
      if (!(number < bar)) continue;
      least[held++] = number;
      if (held === least.length) bar = least.sort()[(held = count) - 1]!;
    }
  };
  for (let at = 0; at < groups.length; at += STEP) yield sift(groups.subarray(at, at + STEP));
  return kept;
}
