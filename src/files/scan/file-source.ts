import { availableParallelism } from 'node:os';
import type { Pace } from '../../pace.js';
import type { ResultCollector } from '../../executors/stream/result-collector.js';
import type { Selection } from '../../executors/stream/pass.js';
import type { RowSource } from '../../executors/stream/source.js';
import type { JsonObject } from '../../value/json.js';
import { blocksOf, totalSize, type ReadSettings } from './blocks.js';
import { PassLog, type LogOptions } from './pass-log.js';
import { Scanner, type ScanSettings } from './scanner.js';
import type { ScanWorker } from './workers.js';

/** Rows that follow one another in a file and have one kind. */
export interface FileRows {
  readonly file: string;
  /** Absent where neither the rows, their response, the file's name nor the options give one. */
  readonly kind: string | undefined;
  readonly rows: JsonObject[];
}

export interface SourceOptions extends ReadSettings, ScanSettings, LogOptions {
  readonly workers: number | undefined;
}

/** A worker takes about as long to start as this many bytes take to scan. */
const BYTES_PER_WORKER = 64 * 1024 * 1024;
/** The cost of a byte that the pre-filter rules out, relative to one that is scanned. */
const RULED_OUT_COST = 0.1;
/** The main thread, which reads and splits, cannot keep more busy. */
const MOST_WORKERS = 6;

/** The rows of files, for the stream executor. */
export class FileSource implements RowSource {
  readonly byUuid = false;
  readonly readsAll: boolean;

  constructor(readonly options: SourceOptions) {
    this.readsAll = options.strict;
  }

  /** Without a selection: every row, whole. */
  async *batches(
    selection: Selection | undefined,
    pace: Pace,
  ): AsyncGenerator<FileRows & { positions: number[] }> {
    const log = new PassLog(this.options);
    let runs: (FileRows & { positions: number[] })[] = [];
    let file = '';
    const scanner = new Scanner(this.options, selection, (row, position, whole, kind) => {
      if (runs.length === 0 || runs.at(-1)!.kind !== kind)
        runs.push({ file, kind, rows: [], positions: [] });
      const run = runs.at(-1)!;
      run.rows.push(whole?.() ?? row);
      run.positions.push(position);
    });
    for await (const block of blocksOf(this.options, scanner.paths, pace)) {
      file = block.file;
      log.add(scanner.scan(block));
      log.settle();
      yield* runs;
      runs = [];
    }
    log.end(selection?.kind);
  }

  /** The main thread reads and splits, hands blocks to workers whose queues have room, and scans the rest. */
  async gather(collector: ResultCollector, pace: Pace): Promise<void> {
    const { options } = this;
    const log = new PassLog(options);
    const scanner = new Scanner(options, collector.pass, (row, position, whole) => {
      collector.add(row, position, whole);
    });
    const workers: ScanWorker[] = [];
    const size = totalSize(options.inputs) ?? 0;
    let bytes = 0;
    let cost = 0;
    try {
      await this.#startWorkers(workers, 0, collector, log);
      for await (const block of blocksOf(options, scanner.paths, pace)) {
        if ('rows' in block) log.add(scanner.scan(block));
        else if (!workers.some((worker) => worker.offer(block))) {
          const report = scanner.scan(block);
          log.add(report);
          bytes += block.bytes.length;
          cost += block.bytes.length - report.ruledOut * (1 - RULED_OUT_COST);
          // The size of a pipe, or of what a gzip file holds, shows only as it is read.
          const expected = Math.max(size - block.offset, block.offset > size ? block.offset : 0);
          await this.#startWorkers(workers, (expected * cost) / (bytes || 1), collector, log);
        }
        if (log.failed) break;
      }
      for (const part of await Promise.all(workers.map((worker) => worker.finish()))) {
        if (part) collector.merge(part);
      }
      log.end(collector.pass.kind);
    } finally {
      await Promise.all(workers.map((worker) => worker.stop()));
    }
  }

  /** Starts as many workers as were asked for, or as `size` bytes of scanning pay for. */
  async #startWorkers(
    workers: ScanWorker[],
    size: number,
    { pass }: ResultCollector,
    log: PassLog,
  ): Promise<void> {
    const { names, usualKind, anyKind, rowPath, strict, skipInvalid, warn } = this.options;
    const asked = this.options.workers;
    const worthwhile = Math.min(Math.floor(size / BYTES_PER_WORKER), MOST_WORKERS);
    // In a short run, reading and compiling keep a core busy too.
    const reserved = worthwhile < MOST_WORKERS ? 2 : 1;
    const count = asked ?? (worthwhile && Math.min(worthwhile, availableParallelism() - reserved));
    if (workers.length >= count) return;
    const { ScanWorker } = await import('./workers.js');
    const settings = { names, usualKind, anyKind, rowPath, strict, skipInvalid };
    while (workers.length < count) {
      workers.push(new ScanWorker({ settings, pass }, (report) => log.add(report)));
    }
    for (const worker of asked ? workers : []) {
      await worker.started;
      if (worker.startFailure)
        warn(`A worker thread did not start: ${worker.startFailure.message}`);
    }
  }
}
