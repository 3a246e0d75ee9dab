// What the driver's errors mean.
import { MongoError, MongoNetworkError, MongoServerSelectionError } from 'mongodb';
import { Code, storeFailed, TrommelError } from '../../src/errors.js';
import { codeOf, damaged } from '../../src/storage/store-errors.js';

/** MongoDB's error codes, by what they mean here. */
const CODES = {
  /** A host is down, stopping or not the primary, or a write reached no majority. */
  unreachable: [6, 7, 64, 70, 89, 91, 133, 189, 202, 262, 9001, 10107, 11600, 11602, 13435, 13436],
  refused: [13, 18],
  duplicateKey: [11000],
  collectionExists: [48],
  /** A stage outgrew its memory, or a result one document. */
  stageTooLarge: [146, 292, 10334, 16389, 17419],
  batchTooLarge: [257, 290, 388],
  /** A read has outlived its snapshot, or left its cursor idle too long. */
  expired: [43, 239, 286],
  /** The snapshot is older than all that is known of a collection's shards. */
  noShardHistory: [250],
  /** Another process is changing the same collection's set-up. */
  busy: [46, 117, 13388],
  diskFull: [14031],
};

/** The driver passes on a socket's own error, unwrapped, when it comes during a write. */
const SOCKET_CODES: readonly unknown[] = [
  'EPIPE',
  'ECONNRESET',
  'ECONNABORTED',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ERR_SOCKET_CLOSED',
];

function isNetworkFailure(cause: unknown): boolean {
  return (
    cause instanceof MongoNetworkError ||
    cause instanceof MongoServerSelectionError ||
    SOCKET_CODES.includes(codeOf(cause))
  );
}

export function isFailure(error: unknown, what: keyof typeof CODES): boolean {
  const cause = error instanceof TrommelError ? error.cause : error;
  if (what === 'unreachable' && isNetworkFailure(cause)) return true;
  return cause instanceof MongoError && CODES[what].includes(codeOf(cause) as number);
}

/** Whether a transaction failed only because it met another one, or a change in the cluster. */
export function isWorthRetrying(error: unknown): boolean {
  const cause = error instanceof TrommelError ? error.cause : error;
  if (!(cause instanceof MongoError) || isFailure(cause, 'unreachable')) return false;
  return cause.hasErrorLabel('TransientTransactionError') || isFailure(cause, 'duplicateKey');
}

export function unreachable(cause: unknown): TrommelError {
  const message = 'The database, or one of its shards, cannot be reached. Try again.';
  return new TrommelError(Code.UNAVAILABLE, 'STORE_UNREACHABLE', message, { cause });
}

export function batchTooLarge(cause: unknown): TrommelError {
  const message =
    'The batch is too large for one MongoDB transaction. Write fewer objects at once.';
  return new TrommelError(Code.RESOURCE_EXHAUSTED, 'BATCH_TOO_LARGE', message, { cause });
}

/** A failure of the driver or the database, as callers see it. Its `cause` has the details. */
export function failureOf(cause: unknown): TrommelError {
  if (cause instanceof TrommelError) return cause;
  if (isFailure(cause, 'unreachable')) return unreachable(cause);
  const failure = (code: Code, reason: string, message: string): TrommelError =>
    new TrommelError(code, reason, message, { cause });
  if (cause instanceof SyntaxError) return damaged(cause.message, cause);
  if (isFailure(cause, 'refused')) {
    const message = "MongoDB refused the store's user: check its password and its roles.";
    return failure(Code.FAILED_PRECONDITION, 'STORE_REFUSED', message);
  }
  if (isFailure(cause, 'batchTooLarge')) return batchTooLarge(cause);
  if (isFailure(cause, 'diskFull')) {
    return failure(Code.RESOURCE_EXHAUSTED, 'STORE_FULL', 'There is no room left for the store.');
  }
  if (isFailure(cause, 'expired') || isFailure(cause, 'noShardHistory')) {
    const message =
      'The read took longer than MongoDB keeps a snapshot. Narrow it, or raise the server ' +
      'parameter minSnapshotHistoryWindowInSeconds.';
    return failure(Code.ABORTED, 'SNAPSHOT_TOO_OLD', message);
  }
  return storeFailed(cause);
}
