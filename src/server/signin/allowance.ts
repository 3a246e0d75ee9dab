import { Failures, type FailureLimit } from '../auth/failures.js';
import type { Engine } from '../../engine/api.js';

/** Spends one of a key's turns and gives 0, or gives the seconds until it has turns again. */
export type Allowance = (key: string | undefined) => number;

export function allowance(engine: Engine, limit: FailureLimit): Allowance {
  const turns = new Failures(limit, () => engine.now());
  return (key) => {
    const seconds = turns.retryAfter(key);
    if (seconds === 0) turns.count(key);
    return seconds;
  };
}
