import type { Entry } from '../../../aggregate/vector.js';
import { timeMs } from '../../../value/time.js';
import { Doubles } from './doubles.js';

/** Each entry of a column as milliseconds, or NaN where it is not a time. */
export class Times extends Doubles {
  protected doubleOf(entry: Entry): number {
    return typeof entry === 'string' ? timeMs(entry) : NaN;
  }
}
