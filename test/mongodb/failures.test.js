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

test.each([
  ['bad auth : authentication failed', 'STORE_REFUSED'],
  ['user is not allowed to do action [find] on [trommel.trommel]', 'STORE_REFUSED'],
  ['you are over your space quota, using 513 MB of 512 MB', 'STORE_FULL'],
])("Atlas's code 8000 with %j is %s", (message, reason) => {
  expect(failureOf(new MongoServerError({ code: 8000, message })).reason).toBe(reason);
});
