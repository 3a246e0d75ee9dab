import { TrommelError } from '../../src/errors.js';

/** The `TrommelError` that `work` throws. Any other outcome fails the test. */
export function refusalOf(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof TrommelError) return error;
    throw error;
  }
  throw new Error('Expected a refusal.');
}
