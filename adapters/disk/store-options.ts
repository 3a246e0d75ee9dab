import { accessSync, constants } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { wrongOption } from '../../src/errors.js';
import { checkOptions, FLAG, type OptionRules } from '../../src/options.js';
import { shown } from '../../src/wording.js';

export interface StoreOptions {
  /** `false` makes a missing store an error. The default is to make it. */
  readonly create?: boolean | undefined;
  /**
   * Refuses writes, saves no columns and makes no store. A store without write permission is always
   * read-only.
   */
  readonly readOnly?: boolean | undefined;
  /** `false` acknowledges a write before it is on the disk: it outlives the process, but not a power cut. */
  readonly flush?: boolean | undefined;
}

export interface DiskSettings {
  /** Absolute, so that a later change of directory does not move the store. */
  readonly path: string;
  readonly create: boolean;
  readonly readOnly: boolean;
  readonly flush: boolean;
}

function checkedPath(given: string | URL): string {
  const path = given instanceof URL && given.protocol === 'file:' ? fileURLToPath(given) : given;
  if (typeof path !== 'string' || path.trim() === '' || path.includes('\0')) {
    throw wrongOption('path', `A store needs a path, not ${shown(path)}.`);
  }
  if (path === ':memory:')
    throw wrongOption('path', 'For a store in memory, use memory() from trommel/memory.');
  return resolve(path);
}

export const STORE_RULES: OptionRules<StoreOptions> = { create: FLAG, readOnly: FLAG, flush: FLAG };

export function resolveSettings<Options extends StoreOptions>(
  path: string | URL,
  options: Options,
  rules: OptionRules<Options>,
): DiskSettings {
  checkOptions(options, rules);
  const { create = true, readOnly = false, flush = true } = options;
  return { path: checkedPath(path), create: create && !readOnly, readOnly, flush };
}

export function mayWrite(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
