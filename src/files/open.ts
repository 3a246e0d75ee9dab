import { invalid } from '../errors.js';
import { checkOptions } from '../options.js';
import { shown } from '../wording.js';
import { OpenFiles, type Files } from './files.js';
import { findInputs, STANDARD_INPUT } from './inputs/find-inputs.js';
import type { Input } from './inputs/input.js';
import {
  DIFF_OPTIONS,
  FILES_OPTIONS,
  type DiffOptions,
  type FileInput,
  type FilesOptions,
} from './options.js';
import { Planner } from './planner.js';
import { fileRows, type SourceFactory } from './sources/file-rows.js';
import { Warnings } from './warnings.js';

type FileInputs = FileInput | readonly FileInput[];

/** Collects the inputs of one `Files`: those that it lists or compares, and those that it joins. */
class Opening {
  readonly warnings: Warnings;
  readonly #planner: Planner;
  readonly #inputs: Input[][] = [];
  /** The most broken rows of one pass, for each list of inputs. */
  readonly #skipped: number[] = [];

  constructor(readonly options: FilesOptions) {
    this.#planner = new Planner(options);
    this.warnings = new Warnings(options.onWarning);
    for (const name of Object.keys(options.columnTypes ?? {})) {
      const message = `--as: No CSV file or sheet that was read has a column ${shown(name)}.`;
      this.warnings.expect('columnTypes', name, message);
    }
    if (options.headerLine)
      this.warnings.expect('headerLine', '', '--header-line: No CSV file or sheet was read.');
  }

  async source(files: FileInputs, ofJoin?: FilesOptions): Promise<SourceFactory> {
    const options = ofJoin ?? this.options;
    const inputs = await findInputs([files].flat(), options.spool ?? true, this.warnings.warn);
    const index = this.#inputs.push(inputs) - 1;
    if (this.#inputs.flat().filter(({ name }) => name === STANDARD_INPUT).length > 1) {
      throw invalid('INVALID_OPTION', 'Standard input ("-") can be named only once.');
    }
    this.#skipped.push(0);
    return fileRows(inputs, options, this.warnings, ofJoin !== undefined, (count) => {
      this.#skipped[index] = Math.max(this.#skipped[index]!, count);
    });
  }

  async finish(source: SourceFactory, plainSource = source): Promise<Files> {
    const { join = [], skipInvalid, strict, columnTypes, onProgress } = this.options;
    const { warnings } = this;
    if (join.length > 0) {
      const { Join, withJoins } = await import('./sources/join.js');
      const joins = [];
      for (const each of join) {
        const joined = await this.source(each.file, {
          skipInvalid,
          strict,
          columnTypes,
          onProgress,
        });
        joins.push(new Join(each, joined, warnings));
      }
      source = withJoins(source, joins);
    }
    const skipped = (): number => this.#skipped.reduce((sum, count) => sum + count, 0);
    return new OpenFiles(this.#planner, {
      source,
      plainSource,
      inputs: this.#inputs.flat(),
      warnings,
      skipped,
    });
  }
}

/** Opens files and folders for querying. It fails if one is missing, and reads no row yet. */
export async function openFiles(
  files: FileInput | readonly FileInput[],
  options: FilesOptions = {},
): Promise<Files> {
  checkOptions(options, FILES_OPTIONS);
  const opening = new Opening(options);
  return opening.finish(await opening.source(files));
}

/** Opens two exports for querying the rows that differ between them. */
export async function diffFiles(
  oldFiles: FileInput | readonly FileInput[],
  newFiles: FileInput | readonly FileInput[],
  options: DiffOptions = {},
): Promise<Files> {
  checkOptions(options, DIFF_OPTIONS);
  const { diffRows } = await import('./sources/diff.js');
  const opening = new Opening(options);
  const [old, fresh] = [await opening.source(oldFiles), await opening.source(newFiles)];
  return opening.finish(diffRows(old, fresh, options, opening.warnings), fresh);
}
