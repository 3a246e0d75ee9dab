import { invalid, TrommelError } from '../errors.js';

/** The reasons of errors caused by the command line, rather than by the data or the machine. */
const WRONG_CALLS = new Set([
  'USAGE',
  'FILTER_SYNTAX',
  'EXPRESSION_SYNTAX',
  'DUPLICATE_COLUMN',
  'INVALID_REGEX',
  'INVALID_PATH',
  'INVALID_PARAMETER',
  'INVALID_OPTION',
  'INVALID_NAMESPACE',
  'UNKNOWN_PARAMETER',
  'UNKNOWN_KIND',
  'DUPLICATE_REFERENCE',
]);

/** A usage error, which exits with status 2. */
export function usage(message: string): TrommelError {
  return invalid('USAGE', message);
}

export const KINDS_ADVICE =
  '--kinds FILE defines kinds of your own. The file can be as short as {"kind": "Order"}.';

export function exitStatusOf(error: unknown): 1 | 2 {
  return error instanceof TrommelError && WRONG_CALLS.has(error.reason) ? 2 : 1;
}

/** What to tell the user. Only a bug in Trommel shows its stack. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const expected = error instanceof TrommelError || 'syscall' in error;
  return expected ? error.message : (error.stack ?? error.message);
}
