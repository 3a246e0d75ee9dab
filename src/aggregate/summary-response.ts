// `summary_response`: groups as flat rows, filtered, sorted and cut.
import { calculate, constantOf } from '../filter/expression/arithmetic.js';
import { evaluatorOver } from '../filter/expression/evaluate.js';
import { searchesText } from '../filter/expression/functions.js';
import { indexesPassing } from '../filter/pausable.js';
import { predicateOf } from '../filter/predicate.js';
import { conditionsOf, pathsOf, subjectsOf, type Expression } from '../filter/tree.js';
import { firstInOrder, STEP, type Work } from '../pace.js';
import { put, type Json, type JsonObject } from '../value/json.js';
import {
  compareKeys,
  compareRanked,
  extremeKey,
  ranked,
  sortKey,
  type SortKey,
} from '../value/order.js';
import type { Instant } from '../value/time.js';
import { valuesAt } from '../value/values-at.js';
import type { Results } from './accumulator.js';
import type { Allowance } from './allowance.js';
import type { GroupTable } from './group-table.js';
import { MEASURES } from './measures.js';
import type { Summary, SummaryColumn } from './summary.js';
import { valueOfEntry } from './vector.js';

/** Remembers a function of a group, for the length of one sort. */
function remembered<T>(find: (group: number) => T, size: number): (group: number) => T {
  const known = new Array<T | undefined>(size);
  return (group) => (known[group] === undefined ? (known[group] = find(group)) : known[group]);
}

/** A formula's value where it is plain arithmetic on numbers, else NaN. It makes no lists on the way. */
function numberReader(formula: Expression, inputs: readonly Results[]): (group: number) => number {
  const onlyNumber = (value: unknown): number => (typeof value === 'number' ? value : NaN);
  switch (formula.kind) {
    case 'path': {
      const read = inputs[Number(formula.path[0])]!;
      return (group) => onlyNumber(read(group));
    }
    case 'constant': {
      const number =
        formula.value.kind === 'bare' ? onlyNumber(constantOf(formula.value.text)) : NaN;
      return () => number;
    }
    case 'arithmetic': {
      const [left, right] = [
        numberReader(formula.left, inputs),
        numberReader(formula.right, inputs),
      ];
      return (group) => onlyNumber(calculate(formula.operator, left(group), right(group)));
    }
    case 'call':
      return () => NaN;
  }
}

/** Says of each number in turn whether it may be among the `count` least. NaN always may. */
function mayBeLeast(count: number): (number: number) => boolean {
  const least = new Float64Array(2 * count);
  let held = 0;
  let bar = Infinity;
  return (number) => {
    if (!(number < bar)) return !(number > bar);
    least[held++] = number;
    if (held === least.length) bar = least.sort()[(held = count) - 1]!;
    return true;
  };
}

class SummaryRows {
  /** Each column's value in a group. A list that a measure gives is not yet in order. */
  readonly #cells: Results[];
  /** The cells that search text. They are found early, where a search can pause, and remembered. */
  readonly #searched: Results[] = [];
  /** For each column that is such a list, the index of its measure. */
  readonly #lists: (number | undefined)[];
  /** A number that ascends as the first sort column does, or NaN. */
  readonly #roughOrder: (group: number) => number = () => NaN;
  readonly #passes: (group: number) => boolean;
  readonly #compare: (a: number, b: number) => number;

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
      const read = numberReader(columns[first.column]!.formula, inputs);
      this.#roughOrder = first.descending ? (group) => -read(group) : read;
    }
    this.#passes = this.#having(now);
    this.#compare = this.#order();
  }

  *of(partition: number, allowance: Allowance): Work<JsonObject[]> {
    const { keys, columns, limit = Infinity } = this.summary;
    const found = this.table.groupsIn(partition);
    allowance.check('groups', found.length);
    const all = keys.length === 0 && found.length === 0 ? [this.table.emptyGroup] : found;
    const passing = yield* indexesPassing(0, all.length, STEP, (i) => {
      for (const cell of this.#searched) cell(all[i]!);
      return this.#passes(all[i]!);
    });
    const mayShow = limit < passing.length / 2 ? mayBeLeast(limit) : undefined;
    const kept: number[] = [];
    const keep = (from: number, to: number): void => {
      for (let i = from; i < to; i++) {
        const group = all[passing[i]!]!;
        if (!mayShow || mayShow(this.#roughOrder(group))) kept.push(group);
      }
    };
    for (let at = 0; at < passing.length; at += STEP) {
      yield keep(at, Math.min(passing.length, at + STEP));
    }
    const shown = yield* firstInOrder(kept, limit, this.#compare);
    allowance.spend('groups', shown.length);
    const rows: JsonObject[] = [];
    for (const group of shown) {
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

  /** Tests a row that holds only the columns that `having` reads. */
  #having(now: Instant): (group: number) => boolean {
    const { having, columns } = this.summary;
    if (!having) return () => true;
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

  #order(): (a: number, b: number) => number {
    const { keys, columns, sort } = this.summary;
    const size = this.table.emptyGroup + 1;
    const terms = sort.map(({ column, descending }) => {
      const keyOf = remembered(
        (group) => sortKeyOf(this.#cells[column]!(group), descending, columns[column]!),
        size,
      );
      return (a: number, b: number) => compareKeys(keyOf(a), keyOf(b)) * (descending ? -1 : 1);
    });
    for (const key of keys.keys()) {
      const rankOf = remembered(
        (group) => ranked(this.#cells[key]!(group), columns[key]!.collation),
        size,
      );
      terms.push((a, b) => compareRanked(rankOf(a), rankOf(b)));
    }
    return (a, b) => {
      let order = 0;
      for (let i = 0; order === 0 && i < terms.length; i++) order = terms[i]!(a, b);
      return order;
    };
  }
}

function sortKeyOf(cell: Json, descending: boolean, { collation }: SummaryColumn): SortKey {
  if (typeof cell !== 'object') return sortKey(cell, collation);
  return extremeKey(valuesAt(cell, []), descending, collation);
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
