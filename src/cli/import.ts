import type { Engine } from '../engine/api.js';
import type { FileFlags } from './file-flags.js';
import { loadFiles } from './load-files.js';
import { openEngineAt } from './open-engine.js';
import { rowsByKind } from './output/figures.js';
import { write } from './output/streams.js';

export async function run(paths: string[], flags: FileFlags & { db: string }): Promise<void> {
  let engine: Engine | undefined;
  const open = async (): Promise<Engine> => (engine = await openEngineAt(flags.db, flags, {}));
  const loaded = await loadFiles(open, paths, flags).finally(() => engine?.close());
  await write(`Imported ${rowsByKind(loaded)}.\n`);
}
