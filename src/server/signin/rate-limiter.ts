import { Failures, type FailureLimit } from '../auth/failures.js';
import type { Engine } from '../../engine/api.js';

/** Spends one of a key's turns and gives 0, or gives the seconds until it has turns again. */
export type RateLimiter = (key: string | undefined) => number;

export function rateLimiter(engine: Engine, limit: FailureLimit): RateLimiter {
  const uses = new Failures(limit, () => engine.now());
  return (key) => {
    const seconds = uses.retryAfter(key);
    if (seconds === 0) uses.count(key);
    return seconds;
  };
}
