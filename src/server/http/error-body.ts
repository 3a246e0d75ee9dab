import { TOO_MANY_FAILURES } from '../auth/failures.js';
import { Code, TrommelError } from '../../errors.js';
import type { JsonObject } from '../../value/json.js';

export const ETAG_MISMATCH = 'ETAG_MISMATCH';
export const BODY_TOO_LARGE = 'BODY_TOO_LARGE';
export const BODY_STALLED = 'BODY_STALLED';
export const HEAD_TOO_LARGE = 'HEAD_TOO_LARGE';

const BY_CODE: Record<Code, number> = {
  [Code.CANCELLED]: 499,
  [Code.INVALID_ARGUMENT]: 400,
  [Code.DEADLINE_EXCEEDED]: 504,
  [Code.NOT_FOUND]: 404,
  [Code.ALREADY_EXISTS]: 409,
  [Code.PERMISSION_DENIED]: 403,
  // Clients retry a 429, and no retry makes a response smaller.
  [Code.RESOURCE_EXHAUSTED]: 400,
  [Code.FAILED_PRECONDITION]: 400,
  [Code.ABORTED]: 409,
  [Code.UNIMPLEMENTED]: 501,
  [Code.INTERNAL]: 500,
  [Code.UNAVAILABLE]: 503,
  [Code.DATA_LOSS]: 500,
  [Code.UNAUTHENTICATED]: 401,
};

const BY_REASON = new Map([
  [ETAG_MISMATCH, 412],
  [BODY_STALLED, 408],
  [BODY_TOO_LARGE, 413],
  [TOO_MANY_FAILURES, 429],
  [HEAD_TOO_LARGE, 431],
  // The state of the store is not the caller's fault, whatever code the library gives it.
  ['STORE_FULL', 503],
  ['STORE_REFUSED', 503],
  ['STORE_CLOSED', 503],
]);

export function statusOf({ code, reason }: TrommelError): number {
  return BY_REASON.get(reason) ?? BY_CODE[code];
}

/** The status with which the API answers an error, for a host's own routes. Any other failure is a 500. */
export function httpStatusOf(error: unknown): number {
  return error instanceof TrommelError ? statusOf(error) : 500;
}

/** The API's `{code, message, details}`. */
export function errorBody(error: TrommelError): JsonObject {
  const { code, reason, message, field, position, count } = error;
  const metadata = Object.entries({ field, ...position, count })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, String(value)]);
  const details: JsonObject[] = [
    {
      '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
      reason,
      domain: 'trommel',
      metadata: Object.fromEntries(metadata) as JsonObject,
    },
  ];
  const violations = error.violations ?? (field ? [{ field, description: message }] : []);
  if (violations.length > 0) {
    details.push({
      '@type': 'type.googleapis.com/google.rpc.BadRequest',
      field_violations: violations.map(({ field, description }) => ({ field, description })),
    });
  }
  return { code, message, details };
}
