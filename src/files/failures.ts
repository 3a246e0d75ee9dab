import { Code, invalid, TrommelError } from '../errors.js';

/** A row that cannot be read. */
export interface BrokenRow {
  readonly file: string;
  readonly line: number;
  readonly position: number;
  readonly problem: string;
}

export const describeBrokenRow = ({ file, line, problem }: BrokenRow): string =>
  `${file}:${line}: ${problem}`;

export const brokenRowError = (fault: BrokenRow): TrommelError =>
  invalid('INVALID_ROW', describeBrokenRow(fault));

/** A file that cannot be read at all, so that skipping rows would not help. */
export const brokenFile = (file: string, problem: string, cause?: unknown): TrommelError =>
  invalid('INVALID_FILE', `${file}: ${problem}`, { cause });

/** Names the file in what the system or the decompressor threw. */
export function unreadable(file: string, cause: unknown): TrommelError {
  if (cause instanceof TrommelError) return cause;
  const { code = '', message } = cause as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') {
    const missing = `${file}: There is no such file or folder.`;
    return new TrommelError(Code.NOT_FOUND, 'FILE_NOT_FOUND', missing, { cause });
  }
  if (String(code).startsWith('Z')) {
    const compression = code === 'ZSTD' ? 'zstd' : 'gzip';
    return brokenFile(file, `The ${compression} data is damaged or cut off (${message}).`, cause);
  }
  const status = code === 'EACCES' ? Code.PERMISSION_DENIED : Code.UNAVAILABLE;
  return new TrommelError(status, 'FILE_UNREADABLE', `${file}: ${message}`, { cause });
}
