import { evaluatorOf } from '../../filter/expression/evaluate.js';
import { searchesText } from '../../filter/expression/functions.js';
import { rehearsed } from '../../filter/pausable.js';
import type { Work } from '../../pace.js';
import { inputsOf } from '../../plan/inputs.js';
import type { AggregatorState } from '../../aggregate/aggregator.js';
import { Allowance } from '../../aggregate/allowance.js';
import type { Page } from '../../plan/plan.js';
import {
  addToTop,
  belongsInTop,
  isAfter,
  orderOf,
  sortPositioner,
  type Order,
  type SortPosition,
  type TopRows,
} from '../../plan/top-rows.js';
import type { JsonObject, Scalar } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { ScalarMap, ScalarSet } from '../../value/scalar-map.js';
import { joinKeys } from '../../value/values-at.js';
import type { Pass } from './pass.js';
import { RowGrouper } from './row-grouper.js';
import type { OpenVector } from './vector-reader.js';
import type { Watch } from './watch.js';

const ROWS_BETWEEN_PAUSES = 8;

/** A row, or its JSON, so that only the rows that are shown need be parsed. */
export type HeldRow = JsonObject | string;

export const rowOf = (row: HeldRow): JsonObject =>
  typeof row === 'string' ? (parseJson(row) as JsonObject) : row;

/** The count and the page of one partition: a list, or the children of one parent. */
export interface PartialResult {
  count: number;
  /** How many of them come before the page's cursor, or are it. */
  passed: number;
  readonly top: TopRows<HeldRow> | undefined;
}

/** The results from some of a pass's rows, as data that can cross from a worker thread. */
export interface Collected {
  readonly partitions: Map<number, PartialResult>;
  readonly keys: readonly Scalar[];
  readonly groups: AggregatorState | undefined;
  readonly found: Watch['found'] | undefined;
}

/** Takes the selected rows of a pass, in any order, and holds only what the answer needs. */
export class ResultCollector {
  /** The keys that the pass's `keysAt` has reached. */
  readonly keys = new ScalarSet();
  readonly grouper: RowGrouper | undefined;
  readonly #partitions = new Map<number, PartialResult>();
  readonly #allowance: Allowance;
  readonly #order: Order;
  readonly #owners: ScalarMap<readonly number[]>;
  readonly #positionOf: (row: JsonObject, position: number) => SortPosition;

  constructor(readonly pass: Pass) {
    // An allowance of its own stops a pass early; the response spends the request's.
    this.#allowance = new Allowance(pass.limits);
    this.grouper = pass.grouping && new RowGrouper(pass.grouping, pass.now, this.#allowance);
    this.#owners = new ScalarMap(pass.parents?.byKey);
    this.#order = orderOf(pass.page?.sort ?? []);
    this.#positionOf = sortPositioner(pass.page?.sort ?? [], pass.now);
  }

  /** `row` needs only the paths that the pass reads, if `whole` gives the row that a page shows. */
  add(row: JsonObject, position: number, whole?: () => HeldRow): void {
    const { keysAt, parents } = this.pass;
    if (keysAt) for (const key of joinKeys(row, keysAt)) this.keys.add(key);
    else if (!parents) this.#addTo(0, row, position, whole);
    else {
      const owners = joinKeys(row, parents.path).map((key) => this.#owners.get(key) ?? []);
      const distinct = owners.length === 1 ? owners[0]! : new Set(owners.flat());
      for (const partition of distinct) this.#addTo(partition, row, position, whole);
    }
  }

  /** Adds some rows, with pauses between them and within their long searches. */
  *addAll(rows: readonly JsonObject[], positionOf: (index: number) => number): Work<void> {
    const { grouping, page, now } = this.pass;
    const searching = inputsOf({ grouping, page }).filter((input) =>
      searchesText(input.expression),
    );
    const readers = searching.map((input) => evaluatorOf(input, now));
    for (const [i, row] of rows.entries()) {
      const add = (): void => this.add(row, positionOf(i));
      if (readers.length === 0) add();
      else yield* rehearsed(() => readers.forEach((read) => read(row)), add);
      if (readers.length > 0 || i % ROWS_BETWEEN_PAUSES === 0) yield;
    }
  }

  /** A way to add shredded rows by their numbers, for a pass that only counts or groups them. */
  vectorAdder(open: OpenVector): ((rows: Int32Array) => void) | undefined {
    const { page, keysAt, parents } = this.pass;
    if (page || keysAt || parents) return undefined;
    const group = this.grouper?.vectorAdder(open);
    return (rows) => {
      this.resultOf(0).count += rows.length;
      group?.(rows);
    };
  }

  get collected(): Collected {
    return {
      partitions: this.#partitions,
      keys: this.keys.values,
      groups: this.grouper?.flush().state(),
      found: this.pass.watch?.found,
    };
  }

  merge({ partitions, keys, groups, found }: Collected): void {
    for (const [search, row] of found ?? []) this.pass.watch!.found.set(search, row);
    if (groups) this.grouper!.flush().merge(groups);
    for (const key of keys) this.keys.add(key);
    for (const [partition, added] of partitions) {
      const result = this.resultOf(partition);
      result.count += added.count;
      result.passed += added.passed;
      for (const row of added.top?.rows ?? []) result.top!.rows.push(row);
    }
  }

  resultOf(partition: number): PartialResult {
    let result = this.#partitions.get(partition);
    if (!result) {
      const top = this.pass.page && { rows: [], bar: undefined };
      result = { count: 0, passed: 0, top };
      this.#partitions.set(partition, result);
    }
    return result;
  }

  #addTo(partition: number, row: JsonObject, position: number, whole?: () => HeldRow): void {
    const result = this.resultOf(partition);
    result.count++;
    this.grouper?.add(row, partition);
    const { page } = this.pass;
    if (!page) return;
    const place = this.#positionOf(row, position);
    if (this.#isCandidate(result, place, page)) {
      const placed = { keys: place.keys, uuid: place.uuid, position, row: whole?.() ?? row };
      addToTop(result.top!, placed, page.offset + page.size, this.#order);
    }
  }

  #isCandidate(result: PartialResult, place: SortPosition, { offset, size }: Page): boolean {
    const { after } = this.pass;
    if (after && !isAfter(place, after, this.#order)) {
      result.passed++;
      return false;
    }
    const rank = result.count - result.passed - offset;
    if (rank > 0 && rank <= size) this.#allowance.spend('responseItems', 1);
    return belongsInTop(result.top!, place, this.#order);
  }
}
