import type { Selection } from '../../executors/stream/pass.js';
import type { RowSource } from '../../executors/stream/source.js';
import type { Pace } from '../../pace.js';
import { readInput } from '../formats/read-input.js';
import type { Input } from '../inputs/input.js';
import { parseCarry, parseRowPath, printRowPath } from '../nested/row-path.js';
import type { FilesOptions } from '../options.js';
import {
  FileSource,
  type FileRows,
  type LoadRows,
  type SourceOptions,
} from '../scan/file-source.js';
import type { Warnings } from '../warnings.js';

export type FileBatch = FileRows & { readonly positions: readonly number[] };

/** Rows that say which file they are from. Without a selection it gives every row, whole. */
export interface FileRowSource extends RowSource {
  batches(selection: Selection | undefined, pace: Pace): AsyncIterable<FileBatch>;
  /** Only where rows are as the files have them: every row, for a load, as text where it can be. */
  rowsToLoad?(pace: Pace): AsyncIterable<LoadRows>;
}

/** How one call tells the kinds of rows. */
export type KindRules = Pick<
  SourceOptions,
  'kinds' | 'names' | 'usualKind' | 'anyKind' | 'folderKind'
>;

export type SourceFactory = (rules: KindRules) => FileRowSource;

/** The rows of some inputs, read as the options say. */
export function fileRows(
  inputs: readonly Input[],
  options: FilesOptions,
  warnings: Warnings,
  isJoined: boolean,
  onSkipped: (count: number) => void,
): SourceFactory {
  const { format, strict = false, skipInvalid = false, workers, onProgress } = options;
  const { columnTypes = {}, headerLine } = options;
  const rowPath = options.rowPath ? parseRowPath(options.rowPath, 'rowPath') : [];
  const carry = parseCarry(options.carry ?? '');
  for (const { name } of inputs) warnings.addFile(name);
  for (const { name, from } of carry) {
    if (typeof from === 'string') continue;
    warnings.expect('carry', name, `--carry found nothing at ${printRowPath(from)} for any row.`);
  }
  const members = new Set(inputs.filter(({ isMember }) => isMember).map(({ name }) => name));
  const settings = { inputs, strict, skipInvalid, workers, onProgress, onSkipped };
  return (rules) => {
    const source = (selection: Selection | undefined): FileSource =>
      new FileSource({
        ...settings,
        ...rules,
        warn: warnings.warn,
        read: (input, { file, kind, kinds, paths, selector, warn }, signal) => {
          // Spelled out, since spreading objects into it took as long as reading a small file.
          const context = {
            file,
            kind,
            kinds,
            paths,
            selector,
            warn,
            isMember: members.has(file),
            isJoined,
            format,
            rowPath,
            carry,
            columnTypes,
            headerLine,
            warnings,
            selection: strict ? undefined : selection,
          };
          return readInput(input, context, signal);
        },
      });
    return {
      byUuid: false,
      readsAll: strict,
      batches: (selection, pace) => source(selection).batches(selection, pace),
      rowsToLoad: (pace) => source(undefined).rowsToLoad(pace),
      gather: (pass, pace) => source(pass).gather(pass, pace),
    };
  };
}
