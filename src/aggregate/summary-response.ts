// `summary_response`: groups as flat rows, filtered, sorted and cut.
import { evaluatorOver } from '../filter/expression/evaluate.js';
import { searchesText } from '../filter/expression/functions.js';
import { indexesPassing } from '../filter/pausable.js';
import { predicateOf } from '../filter/predicate.js';
import { conditionsOf, pathsOf, subjectsOf } from '../filter/tree.js';
import { firstInOrder } from '../arrays/sort.js';
import { STEP, type Work } from '../pace.js';
import { put, type Json, type JsonObject } from '../value/json.js';
import type { Instant } from '../value/time.js';
import { valuesAt } from '../value/values-at.js';
import type { Results } from './accumulator.js';
import type { Allowance } from './allowance.js';
import type { GroupTable } from './group-table.js';
import { MEASURES } from './measures.js';
import { numberReader, shortlist, type NumberReader } from './shortlist.js';
import { summaryOrder, type Sorted } from './summary-order.js';
import type { Summary } from './summary.js';
import { valueOfEntry } from './vector.js';

/** Remembers a function of a group. */
function remembered<T>(find: (group: number) => T, size: number): (group: number) => T {
  const known = new Array<T | undefined>(size);
  return (group) => (known[group] === undefined ? (known[group] = find(group)) : known[group]);
}

class SummaryRows {
  /** Each column's value in a group. A list that a measure gives is not yet in order. */
  readonly #cells: Results[];
  /** The cells that search text. They are found early, where a search can pause, and remembered. */
  readonly #searched: Results[] = [];
  /** For each column that is such a list, the index of its measure. */
  readonly #lists: (number | undefined)[];
  /** Reads the first sort column where it is a number. */
  readonly #roughOrder: NumberReader | undefined;
  readonly #passes: ((group: number) => boolean) | undefined;
  readonly #compare: (a: Sorted, b: Sorted) => number;

  constructor(
    readonly summary: Summary,
    readonly table: GroupTable,
    now: Instant,
  ) {
    const { keys, columns, measures } = summary;
    const inputs: Results[] = [
      ...keys.map((_, key) => (group: number) => valueOfEntry(table.keyOf(group, key))),
      (group) => table.aggregator.counts[group]!,
      ...table.results,
    ];
    this.#cells = columns.map(({ formula }) => {
      if (formula.kind === 'path') return inputs[Number(formula.path[0])]!;
      const evaluate = evaluatorOver<number>(
        formula,
        now,
        ([index]) =>
          (group) =>
            valuesAt(inputs[Number(index)]!(group), []),
      );
      const cell: Results = (group) => cellOf(evaluate(group));
      if (!searchesText(formula)) return cell;
      this.#searched.push(remembered(cell, table.emptyGroup + 1));
      return this.#searched.at(-1)!;
    });
    this.#lists = columns.map(({ formula }) => {
      const index = formula.kind === 'path' ? Number(formula.path[0]) - keys.length - 1 : -1;
      return index >= 0 && MEASURES[measures[index]!.name].sort ? index : undefined;
    });
    const [first] = summary.sort;
    if (first && columns[first.column]!.collation !== 'version') {
      this.#roughOrder = numberReader(columns[first.column]!.formula, inputs);
    }
    this.#passes = this.#having(now);
    this.#compare = summaryOrder(summary, this.#cells);
  }

  *of(partition: number, allowance: Allowance): Work<JsonObject[]> {
    const { keys, columns, sort, limit = Infinity } = this.summary;
    const found = this.table.groupsIn(partition);
    allowance.check('groups', found.length);
    const isEmpty = keys.length === 0 && found.length === 0;
    const passing = yield* this.#passing(isEmpty ? Int32Array.of(this.table.emptyGroup) : found);
    const kept =
      this.#roughOrder && limit < passing.length / 2
        ? yield* shortlist(passing, this.#roughOrder, sort[0]!.descending ? -1 : 1, limit)
        : passing;
    const sorted = Array.from(kept, (group): Sorted => ({ group, keys: undefined }));
    const shown = yield* firstInOrder(sorted, limit, this.#compare);
    allowance.spend('groups', shown.length);
    const rows: JsonObject[] = [];
    for (const { group } of shown) {
      const row: JsonObject = {};
      for (let i = 0; i < columns.length; i++) {
        const list = this.#lists[i];
        const cell =
          list === undefined
            ? this.#cells[i]!(group)
            : yield* this.table.listOf(group, list, allowance);
        if (list === undefined && Array.isArray(cell))
          allowance.spend('responseItems', cell.length);
        put(row, columns[i]!.name, cell);
      }
      if (rows.push(allowance.hold(row)) % 64 === 0) yield;
    }
    return rows;
  }

  *#passing(groups: Int32Array): Work<Int32Array> {
    if (!this.#passes && this.#searched.length === 0) return groups;
    const passing = yield* indexesPassing(0, groups.length, STEP, (i) => {
      for (const cell of this.#searched) cell(groups[i]!);
      return this.#passes?.(groups[i]!) ?? true;
    });
    return new Int32Array(passing).map((i) => groups[i]!);
  }

  /** Tests a row that holds only the columns that `having` reads. */
  #having(now: Instant): ((group: number) => boolean) | undefined {
    const { having, columns } = this.summary;
    if (!having) return undefined;
    const passes = predicateOf(having, now);
    const names = new Set(
      conditionsOf(having)
        .flatMap(subjectsOf)
        .flatMap(pathsOf)
        .map(([name]) => name),
    );
    const read = [...columns.keys()].filter((i) => names.has(columns[i]!.name));
    return (group) => {
      const row: JsonObject = {};
      for (const i of read) put(row, columns[i]!.name, this.#cells[i]!(group));
      return passes(row);
    };
  }
}

/** Some computed values as one column of a row: `null` for none, the value for one, else a list. */
export const cellOf = (values: readonly Json[]): Json =>
  values.length > 1 ? [...values] : (values[0] ?? null);

/** Ends a table's measures, and gives a way to make the rows of any partition, as often as needed. */
export function* summaryResponder(
  summary: Summary,
  table: GroupTable,
  now: Instant,
  allowance: Allowance,
): Work<(partition: number) => Work<JsonObject[]>> {
  yield* table.finish();
  const rows = new SummaryRows(summary, table, now);
  return (partition) => rows.of(partition, allowance);
}
