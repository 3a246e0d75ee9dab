// The commits of a load or a copy, which need not be atomic as a whole.
import { TrommelError } from '../errors.js';

/** A batch is full at about this much JSON. */
export const BATCH_BYTES = 8 * 1024 * 1024;

/** Commits a batch, in order. One that the store finds too large is committed in halves. */
export async function commitInParts<T>(
  batch: readonly T[],
  commit: (part: readonly T[]) => Promise<void>,
): Promise<void> {
  try {
    await commit(batch);
  } catch (error) {
    const tooLarge = error instanceof TrommelError && error.reason === 'BATCH_TOO_LARGE';
    if (!tooLarge || batch.length < 2) throw error;
    const half = batch.length >> 1;
    await commitInParts(batch.slice(0, half), commit);
    await commitInParts(batch.slice(half), commit);
  }
}
