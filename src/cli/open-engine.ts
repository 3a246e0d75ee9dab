import type { Engine } from '../engine/api.js';
import { createEngine } from '../index.js';
import { readKinds } from './documents.js';
import type { FileFlags } from './file-flags.js';
import { openStore, type StoreOptions } from './open-store.js';

export async function openEngine(
  url: string,
  { kinds, now }: Pick<FileFlags, 'kinds' | 'now'>,
  options: StoreOptions,
): Promise<Engine> {
  const [definitions, storage] = await Promise.all([readKinds(kinds), openStore(url, options)]);
  return createEngine({ storage, kinds: definitions, ...(now && { now: () => now }) });
}
