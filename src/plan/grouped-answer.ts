import type { AnyGrouping } from '../aggregate/aggregation.js';
import type { Allowance } from '../aggregate/allowance.js';
import { groupResponder } from '../aggregate/group-response.js';
import type { GroupTable } from '../aggregate/group-table.js';
import { summaryResponder } from '../aggregate/summary-response.js';
import type { Work } from '../pace.js';
import type { Instant } from '../value/time.js';
import type { Answer } from './executor.js';

export type GroupedAnswer = Pick<Answer, 'groups' | 'rows'>;

/** Finishes a table's measures. Gives a function that answers for one partition, as groups or rows. */
export function* groupedAnswers(
  grouping: AnyGrouping,
  table: GroupTable,
  now: Instant,
  allowance: Allowance,
): Work<(partition: number) => Work<GroupedAnswer>> {
  if (grouping.by === 'summary') {
    const rowsOf = yield* summaryResponder(grouping, table, now, allowance);
    return function* (partition) {
      return { rows: yield* rowsOf(partition) };
    };
  }
  const groupsOf = yield* groupResponder(grouping, table, allowance);
  return function* (partition) {
    return { groups: yield* groupsOf(partition) };
  };
}
