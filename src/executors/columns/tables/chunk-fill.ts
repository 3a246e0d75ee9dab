import type { Pace } from '../../../pace.js';
import { CHUNK_VERSIONS, FEWEST_ROWS } from '../../../storage/chunk-ranges.js';
import type { Chunks } from '../../../storage/store.js';
import { has } from '../data/bits.js';
import { ChunkReader, encodeChunk } from './chunk.js';
import type { ColumnCache, Slot } from './column-cache.js';
import { RowFill } from './row-fill.js';
import type { Fill, TableSnapshot } from './table-snapshot.js';

/** Chunks are saved together once they are this large, so that one commit serves many. */
const BYTES_A_SAVE = 4 << 20;
/** Ranges, before one with rows, whose chunks are removed when it is saved. */
const MOST_REMOVED = 1024;
/** Callers can invent paths without end, so only this many with no values are saved by an engine. */
const MOST_EMPTY = 64;

const emptySaved = new WeakMap<ColumnCache, Set<string>>();

/** Where a table's chunks are, and the version of each of its rows. */
export interface ChunkHome {
  readonly chunks: Chunks;
  readonly storeId: string;
  readonly collection: string;
  /** A scope's columns are saved apart from all others. */
  readonly scopeKey: string;
  readonly versions: readonly number[];
}

/** The rows, from `start` up to `end`, whose versions lie in one chunk's range. */
interface Range {
  readonly index: number;
  readonly start: number;
  readonly end: number;
}

/** One pass that fills columns from their chunks, reads objects for the rest, and saves those. */
class ChunkFill {
  readonly #unsaved = new Map<Slot, Map<number, Uint8Array | null>>();
  #unsavedBytes = 0;
  readonly #rows: RowFill;

  constructor(
    readonly home: ChunkHome,
    readonly tableSnapshot: TableSnapshot,
    readonly slots: readonly Slot[],
    readonly pace: Pace,
  ) {
    this.#rows = new RowFill(tableSnapshot, slots, pace);
  }

  async run(): Promise<void> {
    let row = this.slots.reduce((least, slot) => Math.min(least, slot.column.rows), Infinity);
    if (this.tableSnapshot.rows - row < FEWEST_ROWS)
      return this.#rows.upTo(this.tableSnapshot.rows);
    try {
      while (row < this.tableSnapshot.rows) {
        const range = this.#rangeOf(row);
        await this.#fill(range);
        if (this.#unsavedBytes > BYTES_A_SAVE) await this.#save(false);
        row = range.end;
      }
    } finally {
      await this.#save(true);
    }
  }

  #indexOf(row: number): number {
    return Math.floor(this.home.versions[row]! / CHUNK_VERSIONS);
  }

  #rangeOf(row: number): Range {
    const index = this.#indexOf(row);
    let start = row;
    let end = row;
    while (start > 0 && this.#indexOf(start - 1) === index) start--;
    while (end < this.tableSnapshot.rows && this.#indexOf(end) === index) end++;
    return { index, start, end };
  }

  #nameOf({ column }: Slot): string {
    return this.home.scopeKey + column.spec.key;
  }

  #purpose(slot: Slot, { index }: Range): string {
    return JSON.stringify([this.home.storeId, this.home.collection, this.#nameOf(slot), index]);
  }

  async #fill(range: Range): Promise<void> {
    const outdated: Slot[] = [];
    for (const slot of this.slots) {
      if (range.end - slot.column.rows < FEWEST_ROWS) continue;
      const earlier = slot.column.rows - range.start;
      const gone = (await this.#appendChunk(slot, range)) - earlier;
      const lacking = range.end - slot.column.rows;
      if (lacking >= FEWEST_ROWS || gone > range.end - range.start) outdated.push(slot);
      slot.column = slot.column.reviewed();
      await this.pace.rest();
    }
    await this.#rows.upTo(range.end);
    for (const slot of outdated) {
      this.#seal(slot, range);
      await this.pace.rest();
    }
  }

  /** Appends rows for as long as the chunk has them. Gives how many of its rows were skipped. */
  async #appendChunk(slot: Slot, range: Range): Promise<number> {
    const { chunks, collection, versions } = this.home;
    const { column } = slot;
    let reader: ChunkReader | undefined;
    try {
      const bytes = await chunks.get(collection, this.#nameOf(slot), range.index);
      reader = bytes && ChunkReader.open(bytes, this.#purpose(slot, range));
    } catch {
      // The objects are the truth, and give the same column.
    }
    if (!reader) return 0;
    this.tableSnapshot.cache.stats.chunksRead++;
    const { live } = this.tableSnapshot;
    for (let before = -1; column.rows > before && column.rows < range.end;) {
      before = column.rows;
      if (has(live, before)) reader.appendTo(column, versions, live, range.end);
      else column.appendUnused();
    }
    return reader.skipped;
  }

  #seal(slot: Slot, range: Range): void {
    const rows = this.tableSnapshot.liveRows(range.start, range.end);
    const chunk = encodeChunk(slot.column, rows, this.home.versions, this.#purpose(slot, range));
    if (!chunk) return;
    const unsaved = this.#unsaved.get(slot) ?? new Map<number, Uint8Array | null>();
    this.#unsaved.set(slot, unsaved.set(range.index, chunk));
    this.#unsavedBytes += chunk.length;
    const previous = range.start > 0 ? this.#indexOf(range.start - 1) : -1;
    const first = Math.max(previous + 1, range.index - MOST_REMOVED);
    for (let index = first; index < range.index; index++) unsaved.set(index, null);
  }

  #mayBeSaved(slot: Slot, last: boolean): boolean {
    if (slot.column.empty < slot.column.rows) return true;
    const saved = emptySaved.get(this.tableSnapshot.cache) ?? new Set();
    emptySaved.set(this.tableSnapshot.cache, saved);
    if (last && saved.size < MOST_EMPTY) saved.add(this.#nameOf(slot));
    return saved.has(this.#nameOf(slot));
  }

  async #save(last: boolean): Promise<void> {
    for (const [slot, chunks] of this.#unsaved) {
      if (!this.#mayBeSaved(slot, last)) continue;
      this.#unsaved.delete(slot);
      try {
        await this.home.chunks.put(this.home.collection, this.#nameOf(slot), chunks);
        this.tableSnapshot.cache.stats.chunksSaved += [...chunks.values()].filter(Boolean).length;
      } catch {
        // The next process builds them again.
      }
    }
    this.#unsavedBytes = 0;
  }
}

export function chunkFill(home: ChunkHome): Fill {
  return (tableSnapshot, slots, pace) => new ChunkFill(home, tableSnapshot, slots, pace).run();
}
