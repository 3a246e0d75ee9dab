import { basename } from 'node:path';
import { TrommelError } from '../errors.js';
import {
  diffFiles,
  openFiles,
  type FileInput,
  type Files,
  type FilesOptions,
} from '../files/index.js';
import { counted } from '../wording.js';
import { readCatalogue } from './documents.js';
import { KINDS_ADVICE, usage } from './failure.js';
import { joinsOf, type FileFlags } from './file-flags.js';
import { startProgress } from './output/progress.js';
import { note, printable } from './output/streams.js';

export interface InputOptions {
  readonly signal?: AbortSignal | undefined;
  /** `false` if the files are read only once, so that a pipe needs no copy. */
  readonly spool?: boolean;
  readonly maxPageSize?: number | undefined;
  /** What progress says after the file's name. */
  readonly status?: () => string;
  readonly onProgress?: FilesOptions['onProgress'];
}

const SBOM_ADVICE =
  'trommel import, sbom, vex and notices read an SBOM that is named itself, not by its folder.';
const LIKE_A_STORE = /^(sqlite|lmdb):|\.(db|sqlite3?)$/;

/** Adds to an error the flag that would avoid it, which the library cannot know. */
function withAdvice(error: unknown, paths: readonly FileInput[], { resource }: FileFlags): unknown {
  if (!(error instanceof TrommelError)) return error;
  if (error.reason === 'INVALID_ROW') error.message += '\n--skip-invalid goes on past broken rows.';
  if (error.reason === 'UNKNOWN_KIND') {
    error.message += `\n${resource === undefined ? '-r gives rows a kind. ' : ''}${KINDS_ADVICE}`;
    if (/bom|spdx|cdx/i.test(error.message.split(': ')[0]!)) error.message += `\n${SBOM_ADVICE}`;
  }
  if (
    error.reason.includes('FILE') &&
    paths.some((path) => typeof path === 'string' && LIKE_A_STORE.test(path))
  ) {
    error.message += '\nA store goes after --db.';
  }
  return error;
}

/** The options that flags spell and that are plain data. */
export const readingOf = (flags: FileFlags): FilesOptions => ({
  kind: flags.resource,
  namespace: flags.namespace,
  rowPath: flags.rowPath,
  carry: flags.carry,
  join: joinsOf(flags),
  columnTypes: flags.as,
  headerLine: flags.headerLine,
  format: flags.inputType,
  skipInvalid: flags.skipInvalid,
  strict: flags.strict,
});

/** Opens the files of a command for `work`, showing progress, warnings and how many rows were skipped. */
export async function withFiles<T>(
  paths: readonly FileInput[],
  flags: FileFlags,
  { signal, spool, maxPageSize, status, onProgress }: InputOptions,
  work: (files: Files) => Promise<T>,
): Promise<T> {
  if (paths.length === 0) throw usage('Name a file, a folder, or - for standard input.');
  const { now, diff } = flags;
  const progress = startProgress();
  const options: FilesOptions = {
    ...readingOf(flags),
    kinds: await readCatalogue(flags.kinds),
    now: now && (() => now),
    signal,
    spool,
    maxPageSize,
    onWarning: (message) => note(`warning: ${message}`),
    onProgress({ file, bytes, totalBytes }) {
      onProgress?.({ file, bytes, totalBytes });
      const text = `${printable(basename(file))}, ${status?.() ?? `${Math.round(bytes / 1e6)} MB read`}`;
      progress(text, totalBytes ? bytes / totalBytes : undefined);
    },
  };
  const files = await (diff
    ? diffFiles(diff.old, paths, { ...options, key: diff.key, ignore: diff.ignore })
    : openFiles(paths, options));
  try {
    const result = await work(files);
    if (files.skipped > 0) note(`Skipped ${counted(files.skipped, 'broken row')}.`);
    return result;
  } catch (error) {
    throw withAdvice(error, paths, flags);
  } finally {
    await files.close();
  }
}
