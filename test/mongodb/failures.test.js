import { MongoServerError } from 'mongodb';
import { Code } from 'trommel';
import { expect, test } from 'vitest';
import { failureOf, isWorthRetrying } from '../../adapters/mongodb/failures.js';

const withCode = (code) => Object.assign(new Error(code), { code });

test.each([
  'EPIPE',
  'ECONNRESET',
  'ECONNABORTED',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ERR_SOCKET_CLOSED',
])("a socket's own %s means that the database is unreachable", (code) => {
  const cause = withCode(code);
  const failure = failureOf(cause);
  expect(failure).toMatchObject({ code: Code.UNAVAILABLE, reason: 'STORE_UNREACHABLE', cause });
  expect(isWorthRetrying(failure)).toBe(false);
});

test.each([withCode('ENOENT'), new Error('no code'), new MongoServerError({ code: 2 })])(
  '%s does not',
  (cause) => {
    expect(failureOf(cause).reason).toBe('STORE_FAILED');
  },
);
