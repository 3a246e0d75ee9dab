import type { Catalogue } from '../../kinds/kind.js';
import type { Pace } from '../../pace.js';
import type { Path } from '../../value/path.js';
import { unreadable } from '../failures.js';
import type { FileContext } from '../formats/format.js';
import type { JsonSegment, RowSegment, Segment } from '../formats/segment.js';
import type { Input } from '../inputs/input.js';
import { kindOfFile, type KindNames } from '../kind-names.js';
import type { FileProgress } from '../options.js';

export interface ReadSettings {
  readonly inputs: readonly Input[];
  readonly read: (
    input: Input,
    context: FileContext,
    signal?: AbortSignal,
  ) => AsyncIterable<Segment>;
  readonly kinds: Catalogue;
  readonly names: KindNames;
  readonly usualKind: string | undefined;
  /** Gives a kind to a file whose own name has none. */
  readonly folderKind?: (file: string) => string | undefined;
  readonly warn: (message: string) => void;
  readonly onProgress?: ((progress: FileProgress) => void) | undefined;
}

export interface BlockOrigin {
  readonly file: string;
  /** The kind that the file's name gives. */
  readonly kind: string | undefined;
  /** Its first position, counted through all the files. Positions put rows in file order. */
  readonly offset: number;
  /** Whether it holds its file's first value. */
  readonly isFirst: boolean;
}

/** Only these are sent to worker threads: copying parsed rows costs more than scanning them. */
export type JsonBlock = JsonSegment & BlockOrigin;
/** A segment with where it came from: the unit of work of a scan. */
export type Block = JsonBlock | (RowSegment & BlockOrigin);

export function totalSize(inputs: readonly Input[]): number | undefined {
  const total = inputs.reduce((sum, { size }) => sum + (size ?? NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}

/**
 * One pass over the files, in order. A block is valid only until the next one is requested. With
 * `paths`, a reader may leave all others out of its rows.
 */
export async function* blocksOf(
  settings: ReadSettings,
  paths: readonly Path[] | undefined,
  pace: Pace,
): AsyncGenerator<Block> {
  const { inputs, read, kinds, names, usualKind, warn, onProgress } = settings;
  const totalBytes = totalSize(inputs);
  let bytes = 0;
  let offset = 0;
  const withProgress = (input: Input): Input => ({
    name: input.name,
    size: input.size,
    open: (signal) => input.open(signal),
    async *read(signal) {
      for await (const chunk of input.read(signal)) {
        await pace.rest();
        onProgress?.({ file: input.name, bytes: (bytes += chunk.length), totalBytes });
        yield chunk;
      }
    },
  });
  for (const input of inputs) {
    const file = input.name;
    const kind = kindOfFile(names, file) ?? settings.folderKind?.(file);
    const context = { file, kind: kind ?? usualKind, kinds, paths, selector: input.selector, warn };
    let isFirst = true;
    try {
      for await (const segment of read(withProgress(input), context, pace.signal)) {
        const isParsed = 'rows' in segment;
        if (isParsed ? segment.rows.length > 0 : segment.spans.some(({ marks }) => marks.length)) {
          yield { ...segment, file, kind, offset, isFirst };
          isFirst = false;
        }
        offset += isParsed ? segment.length : segment.bytes.length;
        await pace.rest();
      }
    } catch (error) {
      throw unreadable(file, error);
    }
  }
}
