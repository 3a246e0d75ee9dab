import { Code, storeFailed, textOfError, TrommelError } from '../errors.js';

/** The `code` of an error from Node, SQLite or LMDB. */
export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | null)?.code;

const unfit = (reason: string, message: string, cause?: unknown): TrommelError =>
  new TrommelError(Code.FAILED_PRECONDITION, reason, message, { cause });

export const storeNotFound = (path: string): TrommelError =>
  new TrommelError(Code.NOT_FOUND, 'STORE_NOT_FOUND', `There is no store at ${path}.`);

export const notAStore = (path: string, why: string): TrommelError =>
  unfit('NOT_A_STORE', `${path} is not a Trommel store: ${why}.`);

export const closed = (): TrommelError => unfit('STORE_CLOSED', 'The store is not open.');

export const released = (): TrommelError => unfit('STORE_CLOSED', 'The snapshot was released.');

export const replaced = (): TrommelError =>
  unfit('STORE_CLOSED', "Another store has taken this one's place on the disk. Open it again.");

export const readOnly = (): TrommelError => unfit('STORE_READ_ONLY', 'The store is read-only.');

export function busy(seconds: number): TrommelError {
  const message = `Another process has kept the store locked for ${seconds} seconds.`;
  return new TrommelError(Code.UNAVAILABLE, 'STORE_BUSY', message);
}

export function openInOldRelease(path: string): TrommelError {
  const message = `Trommel 0.1.0 has ${path} open in this process. Close it there first.`;
  return new TrommelError(Code.UNAVAILABLE, 'STORE_BUSY', message);
}

export function damaged(what: string, cause?: unknown): TrommelError {
  const message = `The store is damaged: ${what}.`;
  return new TrommelError(Code.DATA_LOSS, 'STORE_DAMAGED', message, { cause });
}

export const cutShort = (file: string): TrommelError =>
  damaged(`${file} is cut short. Restore it from a backup`);

/** Gives a store's format version, if it is one from 1 up to `newest`. */
export function checkFormat(path: string, format: unknown, newest: number): number {
  if (typeof format !== 'number' || format < 1) throw notAStore(path, 'it names no format');
  if (format <= newest) return format;
  const message = `${path} has store format ${format}, and this release reads up to ${newest}. Upgrade Trommel to open it.`;
  throw unfit('STORE_TOO_NEW', message);
}

/** Why a store's library did not load. Native ones can be installed and still not built. */
export function missingPackage(name: string, cause: unknown, release = name): TrommelError {
  const absent = String(codeOf(cause)).endsWith('MODULE_NOT_FOUND');
  const message = absent
    ? `This store needs the package ${name}. Install it: npm install ${release}`
    : `The package ${name} did not load: ${textOfError(cause)}`;
  return unfit('MISSING_PACKAGE', message, cause);
}

// LMDB gives the system's error numbers, and its own below zero.
const FULL = /^(SQLITE_FULL|ENOSPC|EDQUOT|EFBIG|27|28|-30792)$/;
const DAMAGED = /^(SQLITE_CORRUPT.*|SQLITE_NOTADB|-30793|-30796|-30797)$/;

/** A failure of the library or the disk, as callers see it. Only opening names the path. */
export function storeFailure(cause: unknown, path?: string): TrommelError {
  if (cause instanceof TrommelError) return cause;
  const code = String(codeOf(cause));
  const what = path ? `${textOfError(cause)} (${path})` : textOfError(cause);
  if (DAMAGED.test(code) || cause instanceof SyntaxError) return damaged(what, cause);
  if (FULL.test(code)) {
    const message = `There is no room left for the store: ${what}.`;
    return new TrommelError(Code.RESOURCE_EXHAUSTED, 'STORE_FULL', message, { cause });
  }
  return storeFailed(cause, `${what}.`);
}

/** Runs a read, so that whatever it throws is a `TrommelError`. */
export function withStoreErrors<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw storeFailure(error);
  }
}
