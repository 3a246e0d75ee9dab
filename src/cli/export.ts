import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Records } from '../storage/store.js';
import { compareText } from '../value/text.js';
import { readCatalogue } from './documents.js';
import { rowsByKind } from './output/figures.js';
import { jsonLines } from './output/print.js';
import { startProgress } from './output/progress.js';
import { note, write } from './output/streams.js';
import { collectionsOf, inOneState, withStore } from './whole-store.js';

const BATCH = 500;

/** A scan comes in any order. Sorting makes the exports of equal stores equal, byte for byte. */
async function sortedKeys(records: Records, kind: string): Promise<string[]> {
  const keys: string[] = [];
  for await (const batch of records.scan(kind)) for (const { key } of batch) keys.push(key);
  return keys.sort(compareText);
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
  const keys = await sortedKeys(records, kind);
  async function* texts(): AsyncGenerator<string> {
    for (let at = 0; at < keys.length; at += BATCH) {
      const batch = await records.get(kind, keys.slice(at, at + BATCH));
      yield jsonLines(batch.map((record) => record!.value));
      progress(kind, at / keys.length);
    }
  }
  await replaceFile(path, texts());
  return keys.length;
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
