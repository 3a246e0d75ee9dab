import type { Pace } from '../../pace.js';
import { ResultCollector, rowOf } from '../../executors/stream/result-collector.js';
import type { Pass, Selection } from '../../executors/stream/pass.js';
import type { RowSource } from '../../executors/stream/source.js';
import { EVERYTHING } from '../../filter/tree.js';
import { TextRows } from '../../json/text-rows.js';
import { NO_CLOCK } from '../../plan/scope.js';
import type { JsonObject } from '../../value/json.js';
import { blocksOf, totalSize, type ReadSettings } from './blocks.js';
import { hasGivenUp, lineJobOf, scanRanges, type LineJob } from './line-ranges.js';
import { PassLog, type LogOptions } from './pass-log.js';
import type { ScanReport } from './scan-report.js';
import { Scanner, type RowCallback, type TextCallback } from './scanner.js';
import { WorkerPool, type PoolOptions } from './worker-pool.js';

/** Rows that follow one another in a file and have one kind. */
export interface FileRows {
  readonly file: string;
  /** Absent where neither the rows, their response, the file's name nor the options give one. */
  readonly kind: string | undefined;
  readonly rows: JsonObject[];
}

/** The same for a load, to which ordinary rows of JSON go as text. */
export type LoadRows = Omit<FileRows, 'rows'> & { readonly rows: JsonObject[] | TextRows };

export interface SourceOptions extends ReadSettings, PoolOptions, LogOptions {}

/** A worker takes about as long to start as this many bytes take to scan. */
const BYTES_PER_WORKER = 48 * 1024 * 1024;
/** A main thread that reads and splits for its workers cannot keep more busy. */
const MOST_FED_WORKERS = 6;

/** For a source that takes rows of any kind. */
const EVERY_ROW: Selection = {
  kind: '',
  scope: undefined,
  filter: EVERYTHING,
  now: NO_CLOCK,
  joins: [],
  shown: undefined,
};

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
    const runs: (FileRows & { positions: number[] })[] = [];
    const at = { file: '' };
    const scanner = new Scanner(this.options, selection, (row, position, whole, kind) => {
      if (runs.length === 0 || runs.at(-1)!.kind !== kind)
        runs.push({ file: at.file, kind, rows: [], positions: [] });
      const run = runs.at(-1)!;
      run.rows.push(whole ? rowOf(whole()) : row);
      run.positions.push(position);
    });
    yield* this.#scanInto(runs, at, scanner, selection?.kind, pace);
  }

  /** Every row, for a load. Text is valid until the next rows are asked for. */
  rowsToLoad(pace: Pace): AsyncGenerator<LoadRows> {
    const runs: LoadRows[] = [];
    const at = { file: '' };
    const lastOf = (kind: string | undefined): LoadRows['rows'] | undefined =>
      runs.at(-1)?.kind === kind ? runs.at(-1)?.rows : undefined;
    const take: RowCallback = (row, _position, _whole, kind) => {
      const last = lastOf(kind);
      if (Array.isArray(last)) last.push(row);
      else runs.push({ file: at.file, kind, rows: [row] });
    };
    const takeText: TextCallback = (bytes, start, end, kind, head) => {
      let rows = lastOf(kind);
      if (!(rows instanceof TextRows && rows.bytes === bytes)) {
        runs.push({ file: at.file, kind, rows: (rows = new TextRows(bytes, [])) });
      }
      rows.extents.push(start, end);
      rows.heads!.push(head);
    };
    const scanner = new Scanner(this.options, EVERY_ROW, take, undefined, takeText);
    return this.#scanInto(runs, at, scanner, undefined, pace);
  }

  /** Gives the runs that a scanner makes of each block, and keeps `at` on the block's file. */
  async *#scanInto<Run>(
    runs: Run[],
    at: { file: string },
    scanner: Scanner,
    kind: string | undefined,
    pace: Pace,
  ): AsyncGenerator<Run> {
    const log = new PassLog(this.options);
    for await (const block of blocksOf(this.options, scanner.paths, pace)) {
      at.file = block.file;
      log.add(scanner.scan(block));
      log.settle();
      yield* runs.splice(0);
    }
    log.end(kind);
  }

  async gather(pass: Pass, pace: Pace): Promise<ResultCollector> {
    const job = await lineJobOf(this.options, pace);
    return (job && (await this.#gatherLines(job, pass, pace))) ?? this.#gatherBlocks(pass, pace);
  }

  /** Every thread reads for itself. Gives nothing, and warns of nothing, unless the files suit that. */
  async #gatherLines(job: LineJob, pass: Pass, pace: Pace): Promise<ResultCollector | undefined> {
    const { options } = this;
    const collector = new ResultCollector(pass);
    const scanner = Scanner.into(collector, options);
    if (!scanner.shreds) return undefined;
    const { totalBytes } = job;
    const reports: ScanReport[] = [];
    const pool = new WorkerPool(options, pass, (report) => reports.push(report), job);
    try {
      await pool.grow(totalBytes / BYTES_PER_WORKER);
      for (const { file, bytes, report } of scanRanges(job, scanner)) {
        reports.push(report);
        options.onProgress?.({ file, bytes, totalBytes });
        if (pace.due) await pace.rest();
      }
      if (!hasGivenUp(job)) await pace.wait(pool.mergeInto(collector));
      if (hasGivenUp(job)) return undefined;
    } finally {
      await pool.stop();
    }
    const log = new PassLog(options);
    for (const report of reports) log.add(report);
    log.end(pass.kind);
    return collector;
  }

  /** The main thread reads and splits, hands blocks to workers whose queues have room, and scans the rest. */
  async #gatherBlocks(pass: Pass, pace: Pace): Promise<ResultCollector> {
    const { options } = this;
    // Lines that were taken for rows, in a file that has turned out otherwise, are no examples.
    pass.watch?.found.clear();
    const log = new PassLog(options);
    const collector = new ResultCollector(pass);
    const scanner = Scanner.into(collector, options);
    const pool = new WorkerPool(options, pass, (report) => log.add(report));
    const size = totalSize(options.inputs) ?? 0;
    try {
      await pool.grow(0);
      for await (const block of blocksOf(options, scanner.paths, pace)) {
        if ('rows' in block) log.add(scanner.scan(block));
        else if (!pool.offer(block)) {
          log.add(scanner.scan(block));
          // The size of a pipe, or of what a gzip file holds, shows only as it is read.
          const expected = Math.max(size - block.offset, block.offset > size ? block.offset : 0);
          await pool.grow(Math.min(expected / BYTES_PER_WORKER, MOST_FED_WORKERS));
        }
        if (log.failed) break;
      }
      await pool.mergeInto(collector);
    } finally {
      await pool.stop();
    }
    log.end(pass.kind);
    return collector;
  }
}
