import { invalid, TrommelError } from '../errors.js';
import { printPath } from '../value/path.js';

/** Keys and list indexes that lead to one value. */
export type FieldPath = readonly (string | number)[];

/** One wrong field. */
export interface FieldFault {
  readonly path: FieldPath;
  /** Completes a sentence that starts with the field, and never quotes its value. */
  readonly description: string;
}

/** An error holds no more than this many, so that a long wrong list cannot make a huge one. */
export const MOST_FAULTS = 1000;
const MOST_IN_MESSAGE = 25;

function printFieldPath(path: FieldPath): string {
  const step = (key: string | number, at: number): string =>
    typeof key === 'number' ? `[${key}]` : `${at > 0 ? '.' : ''}${printPath([key])}`;
  return path.map(step).join('');
}

/** The refusal of an object, naming each of its wrong fields. */
export function invalidObject(faults: readonly FieldFault[]): TrommelError {
  const violations = faults
    .slice(0, MOST_FAULTS)
    .map(({ path, description }) => ({ field: printFieldPath(path), description }));
  const parts = violations
    .slice(0, MOST_IN_MESSAGE)
    .map(({ field, description }) => `${field || 'The object'} ${description}`);
  if (faults.length > parts.length) parts.push(`and ${faults.length - parts.length} more`);
  const field = violations[0]?.field || undefined;
  return invalid('INVALID_OBJECT', `${parts.join('; ')}.`, { field, violations });
}

/** An error about one object of a batch, with the object's index before each field. */
export function inBatch(error: unknown, index: number): unknown {
  if (!(error instanceof TrommelError)) return error;
  const within = (field = ''): string => `[${index}]${field && '.'}${field}`;
  const violations = error.violations?.map((each) => ({ ...each, field: within(each.field) }));
  const details = { field: within(error.field), violations, cause: error };
  return new TrommelError(error.code, error.reason, `Object [${index}]: ${error.message}`, details);
}
