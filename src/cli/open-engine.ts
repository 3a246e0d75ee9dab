import type { Engine } from '../engine/api.js';
import { createEngine } from '../index.js';
import { readKinds } from './documents.js';
import type { FileFlags } from './file-flags.js';
import { storeAt, type OpenOptions } from './open-store.js';

export async function openEngineAt(
  url: string,
  { kinds, now }: Pick<FileFlags, 'kinds' | 'now'>,
  options: OpenOptions,
): Promise<Engine> {
  const [definitions, storage] = await Promise.all([readKinds(kinds), storeAt(url, options)]);
  return createEngine({ storage, kinds: definitions, ...(now && { now: () => now }) });
}
