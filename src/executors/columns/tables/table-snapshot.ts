import { searchesText } from '../../../filter/expression/functions.js';
import { pausable } from '../../../filter/pausable.js';
import type { JsonText } from '../../../json/json-text.js';
import { STEP, type Pace } from '../../../pace.js';
import type { Awaitable } from '../../../storage/store.js';
import type { JsonObject } from '../../../value/json.js';
import { has, type Bits } from '../data/bits.js';
import type { ColumnSpec } from '../data/column-spec.js';
import type { Column } from '../data/column.js';
import { deriver } from '../data/derive.js';
import type { ColumnCache, Slot } from './column-cache.js';
import { RowFill, type RowReader } from './row-fill.js';
import type { Table } from './table.js';

/** How much JSON to take from a store at a time. */
export const READ_BYTES = 4 * 1024 * 1024;

/** Rows of an expression's column between looks at the clock. */
const DERIVED_STEP = 32;

/** Columns to bring up to a table snapshot's state, by the rows that they lack. */
export type Fill = (
  tableSnapshot: TableSnapshot,
  slots: readonly Slot[],
  pace: Pace,
) => Promise<void>;

/** Where a table's rows are kept. */
export interface RowStore extends RowReader {
  /** Whether `read` parses objects, rather than giving ones that are in memory anyway. */
  readonly parses: boolean;
  /** Like `read`, but leaves text unparsed. */
  readonly readText?:
    ((rows: readonly number[]) => Awaitable<(JsonObject | JsonText)[]>) | undefined;
  readonly fill?: Fill | undefined;
}

const fillFromRows: Fill = (table, slots, pace) => new RowFill(table, slots, pace).upTo(table.rows);

/** One state of one table, with the columns that one query needs. */
export class TableSnapshot {
  readonly live: Bits;
  /** Rows, the dead ones included. A column may have more. */
  readonly rows: number;
  readonly cache: ColumnCache;
  /** Settles when the columns have all the rows, or when no more will be read for them. */
  readonly ready: Promise<unknown> | undefined;
  readonly onRelease: (() => void)[] = [];
  readonly #slots = new Map<string, Slot>();

  /**
   * Make table snapshots in the order of their states. A column then takes each row from the first state that
   * has it, and a row that is dead by then is dead for every later table snapshot too.
   */
  constructor(
    table: Table<unknown>,
    specs: Iterable<ColumnSpec>,
    readonly store: RowStore,
    pace: Pace,
    /** What counts the objects that are read for its columns. */
    readonly counter: 'objectsIndexed' | 'objectsPlaced' = 'objectsIndexed',
  ) {
    this.live = table.live;
    this.rows = table.rows.length;
    this.cache = table.cache;
    // A column that lacks a few rows must not wait in one pass with a column that lacks them all.
    const near: Slot[] = [];
    const far: Slot[] = [];
    const derived: Slot[] = [];
    for (const spec of [...specs].flatMap((spec) => [...(spec.derived?.sources ?? []), spec])) {
      if (this.#slots.has(spec.key)) continue;
      const slot = table.slot(spec);
      this.#slots.set(spec.key, slot);
      const lacking = this.rows - slot.column.rows;
      if (lacking > 0) (spec.derived ? derived : lacking > STEP ? far : near).push(slot);
    }
    const passes = [near, far].filter((slots) => slots.length > 0);
    const stored = passes.map((slots) => this.#inTurn(slots, pace, store.fill ?? fillFromRows));
    const derive: Fill = (...given) => allDone(stored).then(() => fillFromColumns(...given));
    const fills = [...stored, ...derived.map((slot) => this.#inTurn([slot], pace, derive))];
    this.ready = fills.length > 0 ? allDone(fills) : undefined;
  }

  column(spec: ColumnSpec): Column {
    return this.#slots.get(spec.key)!.column;
  }

  /** The objects of live rows, or of as many of the first as make about `READ_BYTES`. */
  read(rows: readonly number[]): Awaitable<JsonObject[]> {
    return this.store.read(rows);
  }

  /** The live rows from `from` up to `to`. */
  liveRows(from: number, to: number): number[] {
    const rows: number[] = [];
    for (let row = from; row < to; row++) if (has(this.live, row)) rows.push(row);
    return rows;
  }

  release(): void {
    this.cache.used(this.#slots.values());
    for (const tell of this.onRelease) tell();
  }

  #inTurn(slots: Slot[], pace: Pace, fill: Fill): Promise<void> {
    const earlier = Promise.all(slots.map((slot) => slot.filling));
    const filled = pace.wait(earlier).then(async () => {
      const fresh = slots.filter(({ column }) => column.rows === 0);
      await fill(this, slots, pace);
      for (const { column } of fresh) column.trim();
    });
    const turn = Promise.allSettled([earlier, filled]).then(() => {
      for (const slot of slots) if (slot.filling === turn) slot.filling = undefined;
    });
    for (const slot of slots) slot.filling = turn;
    return filled;
  }
}

/** Like `Promise.all`, but fails only once nothing is left running. */
export async function allDone<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Fills the columns of expressions from those of their paths. They are never saved. */
async function fillFromColumns(
  table: TableSnapshot,
  slots: readonly Slot[],
  pace: Pace,
): Promise<void> {
  for (const slot of slots) {
    const { spec } = slot.column;
    const append = deriver(
      spec,
      spec.derived!.sources.map((source) => table.column(source)),
    );
    const appendSome = (): void => {
      do {
        if (has(table.live, slot.column.rows)) append(slot.column);
        else slot.column.appendUnused();
      } while (slot.column.rows < table.rows && slot.column.rows % DERIVED_STEP !== 0);
    };
    while (slot.column.rows < table.rows) {
      if (searchesText(spec.expression)) await pace.run(pausable(appendSome));
      else appendSome();
      slot.column = slot.column.reviewed();
      if (pace.due) await pace.rest();
    }
  }
}
