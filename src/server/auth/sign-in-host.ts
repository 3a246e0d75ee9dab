// The seam between the HTTP binding and browser sign-in, which is loaded only when configured.
import type { Engine } from '../../engine/api.js';
import type { Failures } from './failures.js';
import type { Log, SignInAttempt } from './logs.js';
import type { Person } from './person.js';
import type { Admissions } from './policies.js';
import type { IssuedToken } from './tokens.js';

/** The server's services that browser sign-in uses. */
export interface SignInHost {
  readonly engine: Engine;
  /** Shared with key sign-in: `check` an address before an attempt, and `count` a failed one. */
  readonly failures: Pick<Failures, 'check' | 'count' | 'retryAfter'>;
  /** The server's own log. */
  readonly log: Log;
  /** A token that lasts until the provider's session ends, and at most 24 hours. */
  issueToken(person: Person, sessionEnds?: Date): Promise<IssuedToken>;
  /** The tenants in which the policies give the person rights now. */
  admissionsOf(person: Person): Promise<Admissions>;
  /** Writes the AuthenticationLogs of an attempt. It does not count a failure. */
  recordSignIn(attempt: SignInAttempt): Promise<void>;
}

/**
 * Gets every request under `/v1/auth/` but `api-key`. `path` starts at `/v1`, wherever the handler is
 * mounted, and goes to the request log, so secrets belong in the query string or the body. A thrown
 * `TrommelError` becomes the API's error body. Giving nothing means that the route is not served:
 * 501 for a sign-in method, and 404 for any other path.
 */
export type SignInRoutes = (
  request: Request,
  context: { readonly path: string; readonly remoteAddress: string | undefined },
) => Promise<Response | undefined>;
