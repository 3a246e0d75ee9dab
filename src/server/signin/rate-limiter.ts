import { Failures, type FailureLimit } from '../auth/failures.js';
import type { Engine } from '../../engine/api.js';

/** Counts one use for a key and returns 0, or, past the limit, returns the seconds to wait. */
export type RateLimiter = (key: string | undefined) => number;

export function rateLimiter(engine: Engine, limit: FailureLimit): RateLimiter {
  const uses = new Failures(limit, () => engine.now());
  return (key) => {
    const seconds = uses.retryAfter(key);
    if (seconds === 0) uses.count(key);
    return seconds;
  };
}
