import { firstWhere } from '../../../arrays/first-where.js';
import { grown } from '../../../arrays/grow.js';
import { Pace, type Work } from '../../../pace.js';
import { NO_CLOCK, ruleKeyOf } from '../../../plan/scope.js';
import { addRange, batchesOf, intersect, size } from '../data/bits.js';
import type { ColumnSpec } from '../data/column-spec.js';
import { applyFilter } from '../query/apply-filter.js';
import { filterStep, scopeStep, specsOfStep, type Step } from '../query/steps.js';
import type { ColumnCache, Holding } from './column-cache.js';
import type { TableNeeds } from './source.js';
import { TableSnapshot, type RowStore } from './table-snapshot.js';
import { Table } from './table.js';

/** How to read a table's rows. `scopeKey` is empty for the table of the whole collection. */
export type RowStoreOf<Row> = (rows: readonly Row[], scopeKey: string) => RowStore;

/** One narrowing of a table. `key` names the rows that are left. */
interface Level {
  readonly key: string;
  step(): Step;
}

/** Namespaces come first, so that a caller's rule meets no value from outside them. */
function levelsOf({ scope, scopeKey }: TableNeeds): Level[] {
  if (!scope) return [];
  const { only } = scope;
  const step = (): Step => scopeStep(scope);
  if (!only) return [{ key: scopeKey, step }];
  return [
    { key: scopeKey.slice(0, -ruleKeyOf(only).length), step },
    { key: scopeKey, step: () => filterStep(only, NO_CLOCK) },
  ];
}

/** The rows that pass a step, as a table of their own that follows the whole one. */
class ScopeTable<Row> implements Holding {
  readonly tables: Collection<Row>;
  /** The whole table's columns that `step` reads. */
  readonly placing: readonly ColumnSpec[];
  /** How many of the whole table's rows it has seen. */
  seen = 0;
  /** How many of the whole table's removals it has seen. */
  #removals = 0;
  /** Each row's number in the whole table, ascending. */
  #origins = new Int32Array(0);

  constructor(
    key: string,
    readonly step: Step,
    whole: Table<Row>,
    readonly forget: () => void,
  ) {
    this.tables = new Collection(whole.cache, whole.sharesText, key);
    this.placing = specsOfStep(step);
    this.#removals = whole.removals.length;
  }

  get table(): Table<Row> {
    return this.tables.table;
  }

  get bytes(): number {
    return this.#origins.byteLength + this.table.rows.length * 8;
  }

  drop(): void {
    this.tables.discard();
    this.forget();
  }

  /** Takes the rows in scope among those that the whole table has gained. */
  *takeRows(whole: Table<Row>, state: TableSnapshot): Work<void> {
    const bits = new Int32Array(state.live.length);
    addRange(bits, this.seen, state.rows);
    intersect(bits, state.live);
    yield* applyFilter(state, this.step, bits);
    const first = this.table.rows.length;
    const added = new Array<Row>(size(bits));
    this.#origins = grown(this.#origins, first + added.length);
    let count = 0;
    for (const rows of batchesOf(bits)) {
      this.#origins.set(rows, first + count);
      for (let i = 0; i < rows.length; i++) added[count++] = whole.rows[rows[i]!]!;
      yield;
    }
    if (added.length > 0) this.table.change(added, []);
    this.table.sharesText = whole.sharesText;
    this.seen = state.rows;
  }

  takeRemovals({ removals }: Table<Row>): void {
    const { length } = this.table.rows;
    const removed: number[] = [];
    while (this.#removals < removals.length) {
      const origin = removals[this.#removals++]!;
      const row = firstWhere(0, length, (at) => this.#origins[at]! >= origin);
      if (row < length && this.#origins[row] === origin) removed.push(row);
    }
    if (removed.length > 0) this.table.change([], removed);
  }

  *compact(): Work<void> {
    const origins = this.#origins.subarray(0, this.table.rows.length);
    const moved = yield* this.tables.compact();
    this.#origins = origins.filter((_, row) => moved[row]! < moved[row + 1]!);
  }

  /** Prepares for the compaction of the whole table, whose rows move as `moved` says. */
  *follow(whole: Table<Row>, moved: Int32Array): Work<void> {
    this.takeRemovals(whole);
    if (this.table.removals.length > 0) yield* this.compact();
    this.#origins = this.#origins.map((origin) => moved[origin]!);
    this.seen = moved[this.seen]!;
    this.#removals = 0;
  }
}

/**
 * The table of a collection, and one for each scope that is being queried. A query reads only its
 * scope's table, so its columns hold no other value, and cost in proportion to the scope's rows.
 * Changes, compactions and snapshots must come one at a time.
 */
export class Collection<Row> {
  table: Table<Row>;
  readonly #scopes = new Map<string, ScopeTable<Row>>();

  constructor(
    cache: ColumnCache,
    sharesText: boolean,
    readonly key = '',
  ) {
    this.table = new Table(cache, sharesText);
  }

  /** The present state of the rows in a scope. Its columns may still be filling. */
  async snapshot(
    needs: TableNeeds,
    storeOf: RowStoreOf<Row>,
    pace: Pace,
    [level, ...inner] = levelsOf(needs),
  ): Promise<TableSnapshot> {
    const whole = this.table;
    if (!level)
      return new TableSnapshot(whole, needs.columns.values(), storeOf(whole.rows, this.key), pace);
    const { key } = level;
    const isKept = (): boolean => this.#scopes.get(key) === scoped;
    const scoped: ScopeTable<Row> =
      this.#scopes.get(key) ??
      new ScopeTable(key, level.step(), whole, () => isKept() && this.#scopes.delete(key));
    const { placing } = scoped;
    if (scoped.seen < whole.rows.length) {
      const state = new TableSnapshot(
        whole,
        placing,
        storeOf(whole.rows, this.key),
        pace,
        'objectsPlaced',
      );
      try {
        await state.ready;
        await pace.run(scoped.takeRows(whole, state));
      } finally {
        state.release();
      }
    } else whole.keep(placing);
    scoped.takeRemovals(whole);
    // Later queries depend on this work, so no signal ends it.
    if (scoped.table.wasteful) await new Pace().run(scoped.compact());
    this.#scopes.set(key, scoped);
    const used = (): void => void (isKept() && whole.cache.usedScope(scoped));
    try {
      const state = await scoped.tables.snapshot(needs, storeOf, pace, inner);
      state.onRelease.push(used);
      return state;
    } catch (error) {
      used();
      throw error;
    }
  }

  /** Drops the dead rows of every table. Gives each row's new number. */
  *compact(): Work<Int32Array> {
    const moved = this.table.moves();
    for (const scoped of [...this.#scopes.values()]) yield yield* scoped.follow(this.table, moved);
    this.table = yield* this.table.compact();
    if (this.key === '') this.table.cache.stats.compactions++;
    return moved;
  }

  discard(): void {
    this.table.cache.drop([...this.#scopes.values()]);
    this.table.discard();
  }
}
