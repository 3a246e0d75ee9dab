import type { Write } from '../../src/storage/store.js';
import { BitmapEdits } from './live-versions.js';
import { removeDeadChunks } from './saved-columns.js';
import { escaped, REGISTRY, type TableWriter } from './tables.js';

/** The log keeps the removals among this many of the latest writes. */
const REMEMBERED = 100_000;

class BatchWriter {
  #commit: number;
  readonly #before: number;
  readonly #forgotten: number;
  readonly #collections = new Map<string, BitmapEdits>();
  #registry: BitmapEdits | undefined;
  #changed = false;
  #logged = false;

  constructor(private readonly writer: TableWriter) {
    ({ commit: this.#commit, forgotten: this.#forgotten } = writer.head());
    this.#before = this.#commit;
  }

  /** Conditions come first, so a refused batch leaves nothing to undo. */
  apply(batch: readonly Write[]): boolean {
    if (!batch.every((write) => this.#allowed(write))) return false;
    for (const write of batch) {
      const { collection, key } = write;
      const edits = this.#existing(collection);
      const json = write.json ?? (write.value && JSON.stringify(write.value));
      if (json) this.#put(edits ?? this.#register(collection), escaped(key), json);
      else if (edits) this.#delete(edits, escaped(key));
    }
    return true;
  }

  finish(): void {
    if (!this.#changed) return;
    this.#registry?.save();
    for (const edits of this.#collections.values()) edits.save();
    removeDeadChunks(this.writer, this.#before, this.#commit);
    const dropped = this.#logged ? this.writer.forget(this.#commit - REMEMBERED) : undefined;
    this.writer.setHead({ commit: this.#commit, forgotten: dropped ?? this.#forgotten });
  }

  #allowed({ collection, key, expect }: Write): boolean {
    if (expect === undefined) return true;
    const edits = this.#existing(collection);
    return expect === ((edits && this.writer.find(edits.collection, escaped(key))) ?? 'absent');
  }

  #existing(name: string): BitmapEdits | undefined {
    const known = this.#collections.get(name);
    if (known) return known;
    const collection = this.writer.find(REGISTRY, escaped(name));
    return collection === undefined ? undefined : this.#edit(name, collection);
  }

  #register(name: string): BitmapEdits {
    this.#put((this.#registry ??= new BitmapEdits(this.writer, REGISTRY)), escaped(name), '{}');
    return this.#edit(name, this.#commit);
  }

  #edit(name: string, collection: number): BitmapEdits {
    const edits = new BitmapEdits(this.writer, collection);
    this.#collections.set(name, edits);
    return edits;
  }

  // Inserting first saves a look-up for each new key, which is most of a bulk load.
  #put(edits: BitmapEdits, key: string, json: string): void {
    const version = this.#commit + 1;
    if (!this.writer.insert(edits.collection, key, version, json)) {
      this.#delete(edits, key);
      this.writer.insert(edits.collection, key, version, json);
    }
    edits.mark(version, true);
    this.#commit = version;
    this.#changed = true;
  }

  #delete(edits: BitmapEdits, key: string): void {
    const version = this.writer.find(edits.collection, key);
    if (version === undefined) return;
    this.writer.remove(edits.collection, key, version);
    this.writer.logRemoval(++this.#commit, edits.collection, version);
    edits.mark(version, false);
    this.#changed = this.#logged = true;
  }
}

/** Applies batches in order. Says of each whether its conditions held. */
export function applyBatches(
  writer: TableWriter,
  batches: readonly (readonly Write[])[],
): boolean[] {
  const transaction = new BatchWriter(writer);
  const stored = batches.map((batch) => transaction.apply(batch));
  transaction.finish();
  return stored;
}
