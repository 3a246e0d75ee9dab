import { availableParallelism } from 'node:os';
import type { Pass } from '../../executors/stream/pass.js';
import type { ResultCollector } from '../../executors/stream/result-collector.js';
import type { JsonBlock } from './blocks.js';
import type { LineJob } from './line-ranges.js';
import type { ScanReport } from './scan-report.js';
import type { ScanSettings } from './scanner.js';
import type { ScanWorker } from './workers.js';

export interface PoolOptions extends ScanSettings {
  readonly workers: number | undefined;
  readonly warn: (message: string) => void;
}

/** The worker threads of one pass. */
export class WorkerPool {
  readonly #workers: ScanWorker[] = [];

  constructor(
    readonly options: PoolOptions,
    readonly pass: Pass,
    readonly onReport: (report: ScanReport) => void,
    readonly job?: LineJob,
  ) {}

  /** Starts as many workers as were asked for, or else as are `worthwhile` and have a core. */
  async grow(worthwhile: number): Promise<void> {
    const { names, usualKind, anyKind, strict, skipInvalid, warn } = this.options;
    const asked = this.options.workers;
    const count = asked ?? Math.min(Math.floor(worthwhile), availableParallelism() - 1);
    if (this.#workers.length >= count) return;
    const { ScanWorker } = await import('./workers.js');
    const settings = { names, usualKind, anyKind, strict, skipInvalid };
    while (this.#workers.length < count) {
      this.#workers.push(new ScanWorker({ settings, pass: this.pass }, this.onReport, this.job));
    }
    for (const worker of asked ? this.#workers : []) {
      await worker.started;
      if (worker.startFailure)
        warn(`A worker thread did not start: ${worker.startFailure.message}`);
    }
  }

  /** Whether some worker had room for a copy of the block. */
  offer(block: JsonBlock): boolean {
    return this.#workers.some((worker) => worker.offer(block));
  }

  /** Merges each worker's result as it arrives. */
  async mergeInto(collector: ResultCollector): Promise<void> {
    const merge = async (worker: ScanWorker): Promise<void> => {
      const part = await worker.finish();
      if (part) collector.merge(part);
    };
    await Promise.all(this.#workers.map(merge));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.stop()));
  }
}
