import { existsSync, realpathSync } from 'node:fs';
import { Code, TrommelError } from '../errors.js';
import { createCatalogue } from '../kinds/catalogue.js';
import { declareJoinKeys } from '../kinds/join-keys.js';
import { BATCH_BYTES, commitInParts } from '../storage/batches.js';
import type { Records, Store, StoredRecord, Write } from '../storage/store.js';
import { counted } from '../wording.js';
import { messageOf, usage } from './failure.js';
import { parseStoreUrl } from './open-store.js';
import { startProgress } from './output/progress.js';
import { printable, write } from './output/streams.js';
import { collectionsOf, inOneState, requireEmpty, withStore } from './whole-store.js';

function realLocation(url: string): string {
  const { type, location } = parseStoreUrl(url);
  return type !== 'mongodb' && existsSync(location) ? realpathSync(location) : location;
}

/** Records as the writes of one commit or more. A store scans by count, however large they are. */
function* batchesOf(
  collection: string,
  records: readonly StoredRecord[],
  { takesJson }: Store,
): Generator<Write[]> {
  let writes: Write[] = [];
  let bytes = 0;
  for (const { key, value } of records) {
    const json = JSON.stringify(value);
    writes.push(takesJson ? { collection, key, value, json } : { collection, key, value });
    if ((bytes += json.length) < BATCH_BYTES) continue;
    yield writes;
    [writes, bytes] = [[], 0];
  }
  if (writes.length > 0) yield writes;
}

/** Copies records only. Saved columns are a cache, which the target builds again when asked. */
async function copyRecords(source: Records, target: Store): Promise<number> {
  const progress = startProgress();
  let copied = 0;
  try {
    for (const collection of await collectionsOf(source)) {
      const commit = async (writes: readonly Write[]): Promise<void> => {
        await target.commit(writes);
        copied += writes.length;
        progress(`${printable(collection)}, ${counted(copied, 'record')} copied`);
      };
      for await (const records of source.scan(collection)) {
        for (const batch of batchesOf(collection, records, target))
          await commitInParts(batch, commit);
      }
    }
    return copied;
  } catch (cause) {
    const message = `${messageOf(cause)} The target holds an incomplete copy: remove it before trying again.`;
    throw new TrommelError(Code.ABORTED, 'COPY_INTERRUPTED', message, { cause });
  }
}

export async function run(from: string, to: string): Promise<void> {
  if (realLocation(from) === realLocation(to))
    throw usage('The source and the target are the same store.');
  const copied = await withStore(from, { readOnly: true }, (source) =>
    withStore(to, {}, async (target) => {
      await requireEmpty(target, 'The target');
      declareJoinKeys(target, createCatalogue());
      return inOneState(source, (records) => copyRecords(records, target));
    }),
  );
  await write(`Copied ${counted(copied, 'record')}.\n`);
}
