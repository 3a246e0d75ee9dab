import { Worker } from 'node:worker_threads';
import { Code, TrommelError } from '../../errors.js';
import type { Collected } from '../../executors/stream/result-collector.js';
import type { Pass } from '../../executors/stream/pass.js';
import type { JsonBlock } from './blocks.js';
import type { LineJob } from './line-ranges.js';
import type { ScanReport } from './scan-report.js';
import type { ScanSettings } from './scanner.js';

export interface WorkerSetup {
  readonly settings: ScanSettings;
  readonly pass: Pass;
}

export type WorkerMessage =
  | { readonly ready: true }
  | { readonly reports: ScanReport[]; readonly buffer?: ArrayBuffer }
  | { readonly collected: Collected }
  | { readonly refusal: Pick<TrommelError, 'code' | 'reason' | 'message'> };

/** Blocks that may be queued for a worker: enough to stay busy while the main thread scans one itself. */
const QUEUE = 4;

/** A worker thread that scans blocks into a partial result. */
export class ScanWorker {
  /** Settles once it takes blocks, or has failed to start. */
  readonly started: Promise<void>;
  /** Why it did not start, as in a bundle without its file. The others then do its share. */
  startFailure: Error | undefined;
  readonly #worker: Worker;
  readonly #spare: ArrayBuffer[] = [];
  #ready = false;
  #held = 0;
  #used = false;
  #failure: TrommelError | undefined;
  readonly #collected: Promise<Collected | undefined>;

  /** With a `job` it claims ranges of that as soon as it has started, and takes no blocks. */
  constructor(
    assignment: WorkerSetup,
    onReport: (report: ScanReport) => void,
    readonly job?: LineJob,
  ) {
    // Flags such as --input-type, which the program may have been started with, stop a worker.
    const options = { workerData: assignment, execArgv: [] };
    this.#worker = new Worker(new URL('./scan-worker.cjs', import.meta.url), options);
    let start: () => void;
    this.started = new Promise((resolve) => (start = resolve));
    this.#collected = new Promise((resolve) => {
      this.#worker.on('message', (reply: WorkerMessage) => {
        if ('ready' in reply) {
          this.#ready = true;
          this.#used = job !== undefined;
          if (job) this.#worker.postMessage(job);
          start();
        } else if ('reports' in reply) {
          if (reply.buffer) {
            this.#held--;
            this.#spare.push(reply.buffer);
          }
          for (const report of reply.reports) onReport(report);
        } else if ('collected' in reply) resolve(reply.collected);
        else {
          const { code, reason, message } = reply.refusal;
          this.#failure ??= new TrommelError(code, reason, message);
          resolve(undefined);
        }
      });
      const fail = (cause: Error): void => {
        const message = `A worker thread failed: ${cause.message}`;
        if (!this.#ready) this.startFailure ??= cause;
        else this.#failure ??= new TrommelError(Code.INTERNAL, 'INTERNAL', message, { cause });
        start();
        resolve(undefined);
      };
      this.#worker.on('error', fail).on('messageerror', fail);
      this.#worker.on('exit', () => fail(new Error('it ended early.')));
    });
  }

  /** Takes a copy of the block, if there is room. */
  offer(block: JsonBlock): boolean {
    if (this.#failure) throw this.#failure;
    if (!this.#ready || this.#held === QUEUE) return false;
    const { length } = block.bytes;
    let buffer = this.#spare.pop();
    // Fresh memory costs a page fault every 4 KiB, so buffers come back to be used again.
    if (!buffer || buffer.byteLength < length) buffer = new ArrayBuffer(length + (length >> 3));
    const bytes = new Uint8Array(buffer, 0, length);
    bytes.set(block.bytes);
    this.#worker.postMessage({ ...block, bytes }, [buffer]);
    this.#held++;
    return (this.#used = true);
  }

  /** Its partial result, once it has scanned all its blocks. */
  async finish(): Promise<Collected | undefined> {
    if (!this.#used) return undefined;
    if (!this.job) this.#worker.postMessage(null);
    const collected = await this.#collected;
    if (this.#failure) throw this.#failure;
    return collected;
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }
}
