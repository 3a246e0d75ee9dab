// What the driver's errors mean.
import {
  MongoBulkWriteError,
  MongoError,
  MongoNetworkError,
  MongoServerError,
  MongoServerSelectionError,
} from 'mongodb';
import { Code, storeFailed, textOfError, TrommelError } from '../../src/errors.js';
import { codeOf, damaged } from '../../src/storage/store-errors.js';

/** MongoDB's error codes, by what they mean here. */
const CODES = {
  /** A host is down, stopping or not the primary. */
  unreachable: [6, 7, 70, 89, 91, 133, 189, 202, 262, 9001, 10107, 11600, 11602, 13435, 13436],
  noMajority: [64],
  timeLimit: [50],
  /** Atlas gives 8000 for a wrong password and a missing role, and also for a full cluster. */
  refused: [13, 18, 8000],
  duplicateKey: [11000],
  /** A write met another, or a full cache. Inside a bulk write it carries no label to say so. */
  conflict: [112, 365],
  collectionExists: [48],
  /** A stage outgrew its memory, or a result one document. */
  stageTooLarge: [146, 292, 10334, 16389, 17419],
  batchTooLarge: [257, 290, 388],
  /** A read has outlived its snapshot, or left its cursor idle too long. */
  expired: [43, 239, 286],
  /** The snapshot is older than all that is known of a collection's shards. */
  noShardHistory: [250],
  /** The snapshot falls inside a change of a collection's shards. */
  midSharding: [246],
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

export class CursorLost extends Error {
  override readonly message = 'The server that held the cursor is gone.';
}

function isNetworkFailure(cause: unknown): boolean {
  return (
    cause instanceof CursorLost ||
    cause instanceof MongoNetworkError ||
    cause instanceof MongoServerSelectionError ||
    SOCKET_CODES.includes(codeOf(cause))
  );
}

/**
 * What first went wrong. A bulk write wraps the network's errors, and in a transaction it goes on after
 * a failed write, to report only that the transaction is gone.
 */
function rootOf(error: unknown): unknown {
  const cause = error instanceof TrommelError ? error.cause : error;
  if (!(cause instanceof MongoBulkWriteError)) return cause;
  const [first] = cause.result.getWriteErrors();
  if (first && first.code !== cause.code) {
    return new MongoServerError({ code: first.code, message: first.errmsg ?? '' });
  }
  return cause.errorResponse instanceof Error ? cause.errorResponse : cause;
}

export function isFailure(error: unknown, what: keyof typeof CODES): boolean {
  const cause = rootOf(error);
  if (what === 'unreachable' && isNetworkFailure(cause)) return true;
  return cause instanceof MongoError && CODES[what].includes(codeOf(cause) as number);
}

/** Whether a transaction failed only because it met another one, or a change in the cluster. */
export function isWorthRetrying(error: unknown): boolean {
  const cause = rootOf(error);
  if (!(cause instanceof MongoError)) return false;
  if (isFailure(cause, 'unreachable') || isFailure(cause, 'batchTooLarge')) return false;
  if (isFailure(cause, 'conflict') || isFailure(cause, 'duplicateKey')) return true;
  return cause.hasErrorLabel('TransientTransactionError');
}

/** Whether a transaction was undone to make room in the cache, which MongoDB calls a conflict. */
export function wasEvicted(error: unknown): boolean {
  return /oldest pinned transaction/i.test(textOfError(rootOf(error)));
}

export function noMajority(cause: unknown): TrommelError {
  const message =
    'A majority of the replica set did not confirm the write in time (option majorityTimeoutMs). ' +
    'It may still be stored.';
  return new TrommelError(Code.UNAVAILABLE, 'STORE_UNREACHABLE', message, { cause });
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
export function failureOf(error: unknown): TrommelError {
  if (error instanceof TrommelError) return error;
  const cause = rootOf(error);
  if (isFailure(cause, 'unreachable')) return unreachable(cause);
  if (isFailure(cause, 'noMajority')) return noMajority(cause);
  const failure = (code: Code, reason: string, message: string): TrommelError =>
    new TrommelError(code, reason, message, { cause });
  if (cause instanceof SyntaxError) return damaged(cause.message, cause);
  const refused = isFailure(cause, 'refused');
  if (isFailure(cause, 'diskFull') || (refused && /space quota/.test(textOfError(cause)))) {
    return failure(Code.RESOURCE_EXHAUSTED, 'STORE_FULL', 'There is no room left for the store.');
  }
  if (refused) {
    const message =
      "MongoDB refused the store's user: check its password, its roles and the URL's authSource.";
    return failure(Code.FAILED_PRECONDITION, 'STORE_REFUSED', message);
  }
  if (isFailure(cause, 'batchTooLarge')) return batchTooLarge(cause);
  if (isFailure(cause, 'expired') || isFailure(cause, 'noShardHistory')) {
    const message =
      'The read took longer than MongoDB keeps a snapshot. Narrow it, or raise the server ' +
      'parameter minSnapshotHistoryWindowInSeconds.';
    return failure(Code.ABORTED, 'SNAPSHOT_TOO_OLD', message);
  }
  return storeFailed(cause);
}
