import type { Instant } from '../value/time.js';
import { isPathCondition, type Filter } from './tree.js';
import { valueTest, type RangeTest } from './value-test.js';

const opposite =
  (test: RangeTest): RangeTest =>
  (least, most) => {
    const verdict = test(least, most);
    return verdict === undefined ? undefined : !verdict;
  };

/** Decides the filter inside an `any` for a whole range of numbers, where its conditions agree on them. */
export function rangeTestOf(filter: Filter, now: Instant): RangeTest {
  if (filter.kind === 'not') return opposite(rangeTestOf(filter.operand, now));
  if ('operands' in filter) {
    const parts = filter.operands.map((operand) => rangeTestOf(operand, now));
    const decisive = filter.kind === 'or';
    return (least, most) => {
      const verdicts = parts.map((part) => part(least, most));
      if (verdicts.includes(decisive)) return decisive;
      return verdicts.includes(undefined) ? undefined : !decisive;
    };
  }
  if (!isPathCondition(filter) || filter.path.length > 0) return () => undefined;
  const { ofNumbers = () => undefined, negated } = valueTest(filter, now);
  return negated ? opposite(ofNumbers) : ofNumbers;
}
