import type { Allowance } from '../../../aggregate/allowance.js';
import type { Work } from '../../../pace.js';
import { cursorGone } from '../../../plan/executor.js';
import type { GroupedAnswer } from '../../../plan/grouped-answer.js';
import { groupingOf, type Plan, type ReferencePlan } from '../../../plan/plan.js';
import { keeping, semiJoinOf, semiJoinTest } from '../../../plan/semi-join.js';
import { cursorPosition } from '../../../plan/top-rows.js';
import { copy, type JsonObject, type Scalar } from '../../../value/json.js';
import { ScalarMap, ScalarSet } from '../../../value/scalar-map.js';
import { nth, size, type Bits } from '../data/bits.js';
import { UUID } from '../data/column-spec.js';
import { copyOf, returnScratch } from '../../../arrays/scratch.js';
import { RowLists } from '../indexes/row-lists.js';
import type { TableSnapshot } from '../tables/table-snapshot.js';
import { grouper } from './groups.js';
import { Children, keysIn } from './join.js';
import { costOf, keepRowsWith, applyFilter, applyTest } from './apply-filter.js';
import { pageOf, type PageRows } from './page.js';
import type { Program } from './program.js';
import { RowOrder } from './row-order.js';
import { rowSetOfBits, rowSetOfRows, type RowSet } from './row-set.js';
import { fromSpec, oneOf, toSpec } from './steps.js';

/** An answer whose page is still row numbers. */
export interface RowAnswer extends GroupedAnswer {
  count?: number;
  page?: PageRows;
}

type Answerer = (selection: RowSet) => Work<RowAnswer>;

/** Works out a program's answers from its columns alone. */
export class Evaluation {
  constructor(
    readonly program: Program,
    readonly tableOf: (plan: Plan) => TableSnapshot,
    readonly allowance: Allowance,
  ) {}

  *answer(plan: Plan): Work<RowAnswer> {
    const bits = yield* this.#matching(plan);
    const selection = rowSetOfBits(bits);
    const answer = yield* (yield* this.#answerer(plan, selection.size))(selection);
    returnScratch(bits);
    return answer;
  }

  *answerEach(
    reference: ReferencePlan,
    parents: readonly (readonly Scalar[])[],
  ): Work<RowAnswer[]> {
    const { plan } = reference;
    const table = this.tableOf(plan);
    const column = table.column(toSpec(reference));
    const bits = copyOf(table.live);
    if (costOf(table, this.program.stepOf(plan)) >= 1) {
      yield* keepRowsWith(column, new ScalarSet(parents.flat()).values, bits);
    }
    const lists = column.index(RowLists);
    yield* lists.update();
    const children = new Children(lists, yield* this.#matching(plan, bits));
    const answerer = yield* this.#answerer(plan, table.rows);

    // Many parents may share one key, such as a level; its children are then visited once.
    const known = new ScalarMap<() => RowAnswer>();
    const answers: RowAnswer[] = [];
    for (const keys of parents) {
      const again = keys.length === 1 ? known.get(keys[0]!) : undefined;
      if (again) answers.push(again());
      else {
        const spent = this.allowance.meter();
        const rows = keys.length === 1 ? children.of(keys[0]!) : yield* children.ofAny(keys);
        const answer = yield* answerer(rowSetOfRows(rows));
        if (keys.length === 1) known.set(keys[0]!, repeater(answer, spent()));
        answers.push(answer);
      }
      yield;
    }
    returnScratch(bits);
    return answers;
  }

  /** Leaves in `bits` the rows that pass a plan's filter and `keep`. */
  *#matching(plan: Plan, bits: Bits = copyOf(this.tableOf(plan).live)): Work<Bits> {
    const table = this.tableOf(plan);
    yield* applyFilter(table, this.program.stepOf(plan), bits);
    for (const reference of keeping(plan)) {
      const children = this.tableOf(reference.plan).column(toSpec(reference));
      const keys = yield* keysIn(children, yield* this.#matching(reference.plan));
      const test = semiJoinTest(semiJoinOf(reference, keys));
      yield* applyTest(table.column(fromSpec(reference)), test, bits);
    }
    return bits;
  }

  /** Prepares what every answer to a plan shares. `count` is about how many rows they will cover. */
  *#answerer(plan: Plan, count: number): Work<Answerer> {
    const { allowance } = this;
    const { page, now } = plan;
    const grouping = groupingOf(plan);
    const table = this.tableOf(plan);
    const order = page && (yield* RowOrder.of(table, page.sort, now, count));
    const follows = page && (yield* startOf(table, plan, order!));
    const groupsOf = grouping && grouper(table, grouping, now, allowance);
    return function* (selection) {
      const answer: RowAnswer = plan.count ? { count: selection.size } : {};
      if (groupsOf) Object.assign(answer, yield* groupsOf(selection));
      if (page) {
        answer.page = yield* pageOf(selection, order!, page, follows);
        allowance.spend('responseItems', answer.page.rows.length);
      }
      return answer;
    };
  }
}

/** Says whether a row comes after the start of a page that has a `page_id` or a cursor. */
function* startOf(
  table: TableSnapshot,
  plan: Plan,
  order: RowOrder,
): Work<((row: number) => boolean) | undefined> {
  const { after, sort } = plan.page!;
  if (after === undefined) return undefined;
  const keys = sort.length === 0 ? [] : cursorPosition(plan.page!)?.keys;
  if (keys) return (row) => order.compareTo(row, keys, after) > 0;
  const start = yield* rowWithUuid(table, after);
  return (row) => order.compare(row, start) > 0;
}

function* rowWithUuid(table: TableSnapshot, uuid: string): Work<number> {
  const bits = table.live.slice();
  yield* applyFilter(table, oneOf(UUID, [uuid]), bits);
  if (size(bits) === 0) throw cursorGone(uuid);
  return nth(bits, 0);
}

/** Gives an answer again, for another parent, at the same cost to the response's allowance. */
function repeater(answer: RowAnswer, spendAgain: () => void): () => RowAnswer {
  return () => {
    spendAgain();
    return answer.page ? answer : (copy(answer as unknown as JsonObject) as RowAnswer);
  };
}
