import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Records, Snapshot } from '../storage/store.js';
import { compareText } from '../value/text.js';
import { readCatalogue } from './documents.js';
import { rowsByKind } from './output/figures.js';
import { startProgress } from './output/progress.js';
import { note, write } from './output/streams.js';
import { collectionsOf, inOneState, withStore } from './whole-store.js';

const BATCH = 500;
const BATCH_BYTES = 4 * 1024 * 1024;

/** The objects of a kind, in the order of their keys. `from` gives the JSON of some, from one on. */
interface Sorted {
  readonly count: number;
  from(at: number): Promise<string[]>;
}

/** A scan comes in any order. Sorting makes two exports of a store equal, byte for byte. */
async function sortedObjects(records: Records, kind: string): Promise<Sorted> {
  const keys: string[] = [];
  for await (const batch of records.scan(kind)) for (const { key } of batch) keys.push(key);
  keys.sort(compareText);
  const from = async (at: number): Promise<string[]> =>
    (await records.get(kind, keys.slice(at, at + BATCH))).map((record) =>
      JSON.stringify(record!.value),
    );
  return { count: keys.length, from };
}

/** The same for a store that gives its text, which is passed on unparsed. */
async function sortedTexts(snapshot: Snapshot, kind: string): Promise<Sorted> {
  const versions = await snapshot.versions(kind);
  const keys = await snapshot.keys!(kind, versions);
  const order = [...keys.keys()].sort((a, b) => compareText(keys[a]!, keys[b]!));
  const from = async (at: number): Promise<string[]> =>
    snapshot.readJson!(
      kind,
      order.slice(at, at + BATCH).map((i) => versions[i]!),
      BATCH_BYTES,
    );
  return { count: keys.length, from };
}

/** An earlier file is replaced only by a whole one. */
async function replaceFile(path: string, texts: AsyncIterable<string>): Promise<void> {
  const unfinished = `${path}.${process.pid}.part`;
  try {
    await writeFile(unfinished, texts, { flush: true });
    await rename(unfinished, path);
  } finally {
    await rm(unfinished, { force: true });
  }
}

async function exportKind(records: Records, kind: string, path: string): Promise<number> {
  const progress = startProgress();
  const givesText = 'readJson' in records && 'keys' in records;
  const { count, from } = await (givesText
    ? sortedTexts(records as Snapshot, kind)
    : sortedObjects(records, kind));
  async function* texts(): AsyncGenerator<string> {
    for (let at = 0; at < count;) {
      const lines = await from(at);
      yield `${lines.join('\n')}\n`;
      progress(kind, (at += lines.length) / count);
    }
  }
  await replaceFile(path, texts());
  return count;
}

export async function run(folder: string, flags: { db: string; kinds?: string }): Promise<void> {
  const catalogue = await readCatalogue(flags.kinds);
  const fileOf = (kind: string): string =>
    join(folder, `${encodeURIComponent(catalogue.find(kind)?.path ?? kind)}.jsonl`);
  const counts: Record<string, number> = {};
  await withStore(flags.db, { readOnly: true }, (store) =>
    inOneState(store, async (records) => {
      await mkdir(folder, { recursive: true });
      for (const kind of await collectionsOf(records)) {
        if (!kind.startsWith('_')) counts[kind] = await exportKind(records, kind, fileOf(kind));
      }
    }),
  );
  for (const { kind } of catalogue) {
    if (Object.hasOwn(counts, kind) || !existsSync(fileOf(kind))) continue;
    note(`warning: ${fileOf(kind)} is not from this export: the store has no ${kind}.`);
  }
  await write(`Exported ${rowsByKind(counts)}.\n`);
}
