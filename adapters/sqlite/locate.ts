// What can be told of a store's file before SQLite opens it.
import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { cutShort, notAStore, storeNotFound } from '../../src/storage/store-errors.js';
import type { DiskSettings } from '../disk/store-options.js';
import { hasLog } from './readers.js';

const MAGIC = 'SQLite format 3\0';
const SMALLEST_PAGE = 512;

/** The real path of the file, which is made, empty, if that is allowed. */
export function locate({ path, create }: DiskSettings): string {
  if (!statSync(path, { throwIfNoEntry: false })) {
    if (!create) throw storeNotFound(path);
    mkdirSync(dirname(path), { recursive: true });
    closeSync(openSync(path, 'a', 0o644));
    return realpathSync(path);
  }
  const real = realpathSync(path);
  // A new store gets its first page before its log, so the log is looked for first.
  const logged = hasLog(real);
  const found = statSync(real);
  if (found.isDirectory()) throw notAStore(path, 'it is a folder, and a SQLite store is a file');
  if (!found.isFile()) throw notAStore(path, 'it is not a plain file');
  // SQLite takes some files that are shorter than a page for empty databases, and deletes their logs.
  if (found.size === 0) {
    if (logged || !create) throw cutShort(path);
  } else if (found.size < SMALLEST_PAGE) {
    const start = readFileSync(real, 'latin1').slice(0, MAGIC.length);
    throw MAGIC.startsWith(start) ? cutShort(path) : notAStore(path, 'it is not a SQLite file');
  }
  return real;
}

export const hasJournal = (path: string): boolean => existsSync(`${path}-journal`);

/** The file's size, unless a log or a journal may hold the rest of it. */
export const sizeAtRest = (path: string): number | undefined =>
  hasLog(path) || hasJournal(path) ? undefined : statSync(path).size;
