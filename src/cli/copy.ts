import { existsSync, realpathSync } from 'node:fs';
import { Code, TrommelError } from '../errors.js';
import { createCatalogue } from '../kinds/catalogue.js';
import { declareJoinKeys } from '../kinds/join-keys.js';
import type { Records, Store } from '../storage/store.js';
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

/** Copies records only. Saved columns are a cache, which the target builds again when asked. */
async function copyRecords(source: Records, target: Store): Promise<number> {
  const progress = startProgress();
  let copied = 0;
  try {
    for (const collection of await collectionsOf(source)) {
      for await (const batch of source.scan(collection)) {
        await target.commit(batch.map(({ key, value }) => ({ collection, key, value })));
        copied += batch.length;
        progress(`${printable(collection)}, ${counted(copied, 'record')} copied`);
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
