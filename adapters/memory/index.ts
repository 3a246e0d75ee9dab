import { holding, type HeldBatch } from '../../src/storage/held.js';
import type { Store, StoredRecord, Write } from '../../src/storage/store.js';
import { objectOf, TextRow } from '../../src/storage/text-row.js';
import { KeyMap } from './key-map.js';
import { TextBlocks } from './text-blocks.js';

const BATCH = 8192;

type Kept = StoredRecord | TextRow;

/** A store in this process's memory. It keeps objects as objects, and loaded text outside the heap. */
export function memory(): Store {
  const collections = new Map<string, KeyMap<Kept>>();
  const blocks = new TextBlocks();
  let version = 0;

  const versionOf = (kept: Kept): number =>
    kept instanceof TextRow ? blocks.versionOf(kept) : kept.version;

  const recordOf = (key: string, kept: Kept): StoredRecord =>
    kept instanceof TextRow ? { key, version: versionOf(kept), value: objectOf(kept) } : kept;

  function allowed({ collection, key, expect }: Write): boolean {
    if (expect === undefined) return true;
    const kept = collections.get(collection)?.get(key);
    return expect === (kept ? versionOf(kept) : 'absent');
  }

  function apply(write: Write): void {
    const { collection, key, text } = write;
    let records = collections.get(collection);
    if (!records) collections.set(collection, (records = new KeyMap()));
    const replaced = records.get(key);
    if (replaced instanceof TextRow) blocks.remove(replaced);
    version++;
    if (text) blocks.add(text, version);
    const kept = text ?? (write.value && { key, version, value: write.value });
    if (kept) records.set(key, kept, text !== undefined);
    else records.delete(key);
    if (records.size === 0) collections.delete(collection);
  }

  function* batchesOf(collection: string): Generator<[keys: string[], kept: Kept[]]> {
    const [keys, kept] = collections.get(collection)?.entries() ?? [[], []];
    for (let at = 0; at < keys.length; at += BATCH)
      yield [keys.slice(at, at + BATCH), kept.slice(at, at + BATCH)];
  }

  function* scanHeld(collection: string): Generator<HeldBatch> {
    for (const [keys, kept] of batchesOf(collection)) {
      yield { keys, objects: kept.map((each) => (each instanceof TextRow ? each : each.value)) };
    }
  }

  const store: Store = {
    get: (collection, keys) =>
      keys.map((key) => {
        const kept = collections.get(collection)?.get(key);
        return kept && recordOf(key, kept);
      }),

    *scan(collection) {
      for (const [keys, kept] of batchesOf(collection))
        yield kept.map((each, i) => recordOf(keys[i]!, each));
    },

    collections: () => [...collections.keys()],

    commit(writes) {
      if (!writes.every(allowed)) return false;
      writes.forEach(apply);
      blocks.repack();
      return true;
    },
  };
  return holding(store, scanHeld);
}
