import { getHeapStatistics } from 'node:v8';

/** What one request may bring, and how much the server takes on at once. */
export interface ServerLimits {
  /** The largest body. The default is 32 MiB. */
  readonly maxBodyBytes: number;
  /** JSON values in the body of a write. The default is 500,000. */
  readonly maxBodyValues: number;
  /** JSON values in the body of a query. The default is 50,000. */
  readonly maxQueryValues: number;
  /** Objects in a batch. The default is 10,000. */
  readonly maxBatchSize: number;
  /** Components in an imported SBOM. The default is 25,000. */
  readonly maxImportComponents: number;
  /** The body that creates an API key. The default is 64 KiB. */
  readonly maxKeyBytes: number;
  /** Live API keys that one caller has made. The default is 1,000. */
  readonly maxKeysPerCaller: number;
  /** A response to a read, before compression. The default is 128 MiB. */
  readonly maxResponseBytes: number;
  /** Lists and queries that run at once, apart from the heavy ones. The default is 32. */
  readonly lightReads: number;
  /** Heavy reads that run at once. The default is one for each 256 MiB of heap, 8 at most. */
  readonly heavyReads: number;
  /** Heavy reads that may wait, and large bodies too. The default is 128. */
  readonly queueLength: number;
  /** How long a request may wait for its turn. The default is 60. */
  readonly queueSeconds: number;
  /** How long a client may take to send or to read each 256 KiB. The default is 60. */
  readonly stallSeconds: number;
}

export const MiB = 1024 * 1024;

/** A client must send or read this much within `stallSeconds`. */
export const CHUNK_BYTES = 256 * 1024;

const heapShares = Math.floor(getHeapStatistics().heap_size_limit / (256 * MiB));

export const SERVER_LIMITS: ServerLimits = {
  maxBodyBytes: 32 * MiB,
  maxBodyValues: 500_000,
  maxQueryValues: 50_000,
  maxBatchSize: 10_000,
  maxImportComponents: 25_000,
  maxKeyBytes: 64 * 1024,
  maxKeysPerCaller: 1000,
  maxResponseBytes: 128 * MiB,
  lightReads: 32,
  heavyReads: Math.max(1, Math.min(8, heapShares)),
  queueLength: 128,
  queueSeconds: 60,
  stallSeconds: 60,
};

/** A delay for `setTimeout`, which would take a longer one as 1 ms. */
export const timerMs = (seconds: number): number => Math.min(seconds * 1000, 2 ** 31 - 1);
