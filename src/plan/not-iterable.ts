import { invalid, type TrommelError } from '../errors.js';

/** The refusal of a parameter that `iterate` cannot answer. */
export function notIterable(field: string): TrommelError {
  const message = 'iterate gives objects. Use list for a count or a grouping.';
  return invalid('INVALID_PARAMETER', message, { field });
}
