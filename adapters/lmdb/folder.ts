// LMDB writes a lock file into any folder that it opens, and trusts the data file that it maps. So a
// file of our own says what the folder is, and is checked first.
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkFormat, notAStore, storeNotFound } from '../../src/storage/store-errors.js';
import type { DiskSettings } from '../disk/store-options.js';
import { FORMAT } from '../disk/tables.js';

const MARKER = 'trommel.json';

/** What a fresh volume, a file manager or an unfinished `mark` leaves in an empty folder. */
const isClutter = (name: string): boolean =>
  ['lost+found', '.DS_Store', '.gitkeep', '.keep'].includes(name) || name.startsWith(`.${MARKER}.`);

/** Renamed into place, so that a process making the same store never reads half of it. */
function mark(path: string): void {
  mkdirSync(path, { recursive: true });
  const draft = join(path, `.${MARKER}.${crypto.randomUUID()}`);
  writeFileSync(draft, `${JSON.stringify({ store: 'lmdb', format: FORMAT })}\n`, { flush: true });
  renameSync(draft, join(path, MARKER));
}

function formatOf(path: string): unknown {
  const text = readFileSync(join(path, MARKER), 'utf8');
  try {
    const { store, format } = JSON.parse(text) as Record<string, unknown>;
    return store === 'lmdb' ? format : undefined;
  } catch {
    return undefined;
  }
}

/** Makes sure that the folder is a store of a known format, marking a new one if that is allowed. */
export function checkFolder({ path, create }: DiskSettings): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && !found.isDirectory()) {
    throw notAStore(path, 'it is a file, and an LMDB store is a folder');
  }
  const names = found ? readdirSync(path).filter((name) => !isClutter(name)) : [];
  if (names.includes(MARKER)) checkFormat(path, formatOf(path), FORMAT);
  else if (names.length > 0) throw notAStore(path, `it holds other files, and no ${MARKER}`);
  else if (create) mark(path);
  else throw storeNotFound(path);
}
