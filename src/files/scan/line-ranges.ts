// Plain JSON Lines on disk need no reader between the file and the scanner: each thread claims a
// range of bytes, reads it itself, and scans the lines that start there. This is optimistic. At the
// first line that is not a whole value in UTF-8, all threads give up, and the files are read in order.
import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { Byte } from '../../json/bytes.js';
import type { Pace } from '../../pace.js';
import { unreadable } from '../failures.js';
import type { Input } from '../inputs/input.js';
import { blocksOf, type BlockOrigin, type JsonBlock, type ReadSettings } from './blocks.js';
import type { ScanReport } from './scan-report.js';
import type { Scanner } from './scanner.js';

/** Small enough to stay in a core's own cache from the read to the scan. */
const RANGE = 256 * 1024;
/** Read past a range at first, for the end of its last line. */
const OVERRUN = 8 * 1024;
/** A longer line is probably a list or a response, which the splitter streams. */
const LONGEST_LINE = 2 * 1024 * 1024;
/** Enough of a file's start to tell that a reader has left it as it is. */
const HEAD = 1024;

const enum Shared {
  NEXT_RANGE,
  GIVEN_UP,
}

interface LineFile extends Omit<BlockOrigin, 'isFirst'> {
  readonly size: number;
  /** The numbers of its ranges, counted through all the files. */
  readonly firstRange: number;
  readonly endRange: number;
}

/** One pass, as data that can cross to a worker thread. */
export interface LineJob {
  readonly files: readonly LineFile[];
  readonly totalBytes: number;
  /** Counters in shared memory. */
  readonly shared: Int32Array;
}

/** A file may have grown since it was opened. */
function sizeOf(file: string): number {
  try {
    return statSync(file).size;
  } catch (error) {
    throw unreadable(file, error);
  }
}

export const hasGivenUp = ({ shared }: LineJob): boolean =>
  Atomics.load(shared, Shared.GIVEN_UP) === 1;

/** Reads the lines that start in a range of one file. */
class RangeReader {
  #buffer = Buffer.allocUnsafeSlow(RANGE + OVERRUN);
  #open: { file: string; descriptor: number } | undefined;

  /** `start` is their position in the file. Nothing, if the last of them is too long. */
  read(file: LineFile, range: number): { bytes: Buffer; start: number } | undefined {
    // The byte before the range tells whether a line starts with it.
    const from = Math.max(0, (range - file.firstRange) * RANGE - 1);
    const last = (range - file.firstRange + 1) * RANGE - 1 - from;
    for (let length = RANGE + OVERRUN; length < RANGE + 2 * LONGEST_LINE; length *= 2) {
      const bytes = this.fill(file.file, from, length);
      const first = range === file.firstRange ? 0 : bytes.indexOf(Byte.NEWLINE) + 1 || Infinity;
      if (first > last) return { bytes: bytes.subarray(0, 0), start: from };
      const end = bytes.indexOf(Byte.NEWLINE, last) + 1 || (bytes.length < length && bytes.length);
      if (end !== false) return { bytes: bytes.subarray(first, end), start: from + first };
    }
    return undefined;
  }

  close(): void {
    if (this.#open) closeSync(this.#open.descriptor);
    this.#open = undefined;
  }

  fill(file: string, from: number, length: number): Buffer {
    if (this.#buffer.length < length) this.#buffer = Buffer.allocUnsafeSlow(length);
    try {
      if (this.#open?.file !== file) this.close();
      const { descriptor } = (this.#open ??= { file, descriptor: openSync(file, 'r') });
      let filled = 0;
      for (let read = 1; read > 0 && filled < length; filled += read) {
        read = readSync(descriptor, this.#buffer, filled, length - filled, from + filled);
      }
      return this.#buffer.subarray(0, filled);
    } catch (error) {
      throw unreadable(file, error);
    }
  }
}

/** An input whose first rows come without a whole chunk being split. */
const inPieces = (input: Input): Input => ({
  ...input,
  open: (signal) => input.open(signal),
  async *read(signal) {
    for await (const chunk of input.read(signal)) {
      for (let at = 0; at < chunk.length; at += OVERRUN) yield chunk.subarray(at, at + OVERRUN);
    }
  },
});

/** The first block of a file, if its reader gives the file's own bytes as JSON. */
async function plainStart(
  settings: ReadSettings,
  input: Input,
  pace: Pace,
): Promise<JsonBlock | undefined> {
  const reader = new RangeReader();
  const head = reader.fill(input.name, 0, HEAD);
  reader.close();
  if (head[0] !== Byte.OPEN_OBJECT) return undefined;
  const alone = { ...settings, inputs: [inPieces(input)], onProgress: undefined };
  for await (const block of blocksOf(alone, [], pace)) {
    if ('rows' in block || 'isPlain' in block) break;
    const length = Math.min(HEAD, block.bytes.length);
    return head.compare(block.bytes, 0, length, 0, length) === 0 ? block : undefined;
  }
  return undefined;
}

/** Nothing, unless the inputs are large files on disk that all start as JSON Lines. */
export async function lineJobOf(settings: ReadSettings, pace: Pace): Promise<LineJob | undefined> {
  const { inputs } = settings;
  if (!inputs.every(({ isFile }) => isFile)) return undefined;
  const sizes = inputs.map(({ name }) => sizeOf(name));
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  if (totalBytes <= inputs.length * RANGE) return undefined;
  const files: LineFile[] = [];
  let offset = 0;
  for (const [i, size] of sizes.entries()) {
    const block = await plainStart(settings, inputs[i]!, pace);
    if (!block) return undefined;
    const firstRange = files.at(-1)?.endRange ?? 0;
    const endRange = firstRange + Math.ceil(size / RANGE);
    files.push({ file: block.file, kind: block.kind, offset, size, firstRange, endRange });
    offset += size;
  }
  return { files, totalBytes, shared: new Int32Array(new SharedArrayBuffer(8)) };
}

/** A range that has been scanned. `bytes` is where it ends, counted through all the files. */
export interface ScannedRange {
  readonly file: string;
  readonly bytes: number;
  readonly report: ScanReport;
}

/** Claims and scans ranges, until none is left or some thread has given up. */
export function* scanRanges(job: LineJob, scanner: Scanner): Generator<ScannedRange> {
  const { files, shared } = job;
  const reader = new RangeReader();
  try {
    for (let index = 0; !hasGivenUp(job);) {
      const range = Atomics.add(shared, Shared.NEXT_RANGE, 1);
      while (index < files.length && range >= files[index]!.endRange) index++;
      if (index === files.length) return;
      const { file, kind, offset, size, firstRange } = files[index]!;
      const isFirst = range === firstRange;
      const lines = reader.read(files[index]!, range);
      const report =
        lines &&
        isUtf8(lines.bytes) &&
        scanner.scanLines(lines.bytes, { file, kind, isFirst, offset: offset + lines.start });
      if (!report || report.broken > 0) Atomics.store(shared, Shared.GIVEN_UP, 1);
      else yield { file, bytes: offset + Math.min(size, (range - firstRange + 1) * RANGE), report };
    }
  } finally {
    reader.close();
  }
}
