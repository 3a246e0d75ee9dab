import { BlockWriter, type TextBlock, type TextRow } from '../../src/storage/text-row.js';

interface Use {
  /** All of a block's rows come in one commit, and share its version. */
  readonly version: number;
  /** The stored rows, by line. */
  readonly rows: (TextRow | undefined)[];
  bytes: number;
}

/** Which rows of each block are stored, so that a few of them cannot keep a large block alive. */
export class TextBlocks {
  readonly #uses = new WeakMap<TextBlock, Use>();
  readonly #changed = new Set<TextBlock>();

  versionOf(row: TextRow): number {
    return this.#uses.get(row.block)!.version;
  }

  add(row: TextRow, version: number): void {
    const { block } = row;
    let use = this.#uses.get(block);
    if (!use) {
      use = { version, rows: new Array<TextRow | undefined>(block.starts.length - 1), bytes: 0 };
      this.#uses.set(block, use);
      this.#changed.add(block);
    }
    use.rows[row.line] = row;
    use.bytes += row.end - row.start + 1;
  }

  remove(row: TextRow): void {
    const use = this.#uses.get(row.block)!;
    use.rows[row.line] = undefined;
    use.bytes -= row.end - row.start + 1;
    this.#changed.add(row.block);
  }

  /** Moves the rows out of blocks that are half unused. Queries still read the other rows there. */
  repack(): void {
    for (const block of [...this.#changed]) {
      const { version, rows, bytes } = this.#uses.get(block)!;
      if (bytes === 0 || 2 * bytes > block.bytes.length) continue;
      const writer = new BlockWriter();
      const kept = rows.filter((row) => row !== undefined);
      for (const row of kept)
        Object.assign(row, writer.write(block.bytes, row.start, row.end).endRow());
      writer.seal(block.namespace);
      for (const row of kept) this.add(row, version);
    }
    this.#changed.clear();
  }
}
