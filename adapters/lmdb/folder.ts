// LMDB writes a lock file into any folder that it opens, and trusts the data file that it maps. So a
// file of our own says what the folder is, and is checked first.
import { mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkFormat, cutShort, notAStore, storeNotFound } from '../../src/storage/store-errors.js';
import type { DiskSettings } from '../disk/store-options.js';
import { FORMAT } from '../disk/tables.js';

const MARKER = 'trommel.json';
const MARKER_TEXT = JSON.stringify({ store: 'lmdb', format: FORMAT });

/** Present until a new store has its data file. Without it, an empty data file has lost its data. */
const UNFINISHED = `.${MARKER}.new`;

/** What a fresh volume, a file manager or an unfinished `mark` leaves in an empty folder. */
const isClutter = (name: string): boolean =>
  ['lost+found', '.DS_Store', '.gitkeep', '.keep'].includes(name) || name.startsWith(`.${MARKER}.`);

/** Renamed into place, so that a process making the same store never reads half of it. */
function mark(path: string): void {
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, UNFINISHED), '', { flush: true });
  const draft = join(path, `.${MARKER}.${crypto.randomUUID()}`);
  writeFileSync(draft, `${MARKER_TEXT}\n`, { flush: true });
  renameSync(draft, join(path, MARKER));
}

export function markFinished(path: string): void {
  rmSync(join(path, UNFINISHED), { force: true });
}

function formatOf(path: string): unknown {
  const text = readFileSync(join(path, MARKER), 'utf8');
  try {
    const { store, format } = JSON.parse(text) as Record<string, unknown>;
    return store === 'lmdb' ? format : undefined;
  } catch {
    if (MARKER_TEXT.startsWith(text)) throw cutShort(join(path, MARKER));
    return undefined;
  }
}

/**
 * Makes sure that the folder is a store of a known format, marking a new one if that is allowed. Says
 * whether the store is still being made.
 */
export function checkFolder({ path, create }: DiskSettings): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && !found.isDirectory()) {
    throw notAStore(path, 'it is a file, and an LMDB store is a folder');
  }
  const all = found ? readdirSync(path) : [];
  const names = all.filter((name) => !isClutter(name));
  if (names.includes(MARKER)) checkFormat(path, formatOf(path), FORMAT);
  else if (names.length > 0) throw notAStore(path, `it holds other files, and no ${MARKER}`);
  else if (create) mark(path);
  else throw storeNotFound(path);
  return names.length === 0 || all.includes(UNFINISHED);
}
