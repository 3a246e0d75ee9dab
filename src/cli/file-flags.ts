import { Option, type Command } from 'commander';
import { FORMATS, type FileFormat } from '../files/options.js';
import type { ListFlags } from './list-flags.js';

/** The options that say how to read files. A command may have only some of them. */
export interface FileFlags extends Pick<ListFlags, 'resource' | 'namespace'> {
  readonly rowPath?: string | undefined;
  readonly inputType?: FileFormat | undefined;
  readonly skipInvalid?: boolean | undefined;
  readonly strict?: boolean | undefined;
  /** A file of kind definitions. */
  readonly kinds?: string | undefined;
  readonly now?: Date | undefined;
}

export const kindsOption = (): Option =>
  new Option('--kinds <file>', 'definitions of your own kinds, in JSON or YAML');

export function addFileFlags(command: Command): Command {
  const options = [
    new Option('--row-path <path>', 'where the row is, if each one is wrapped'),
    new Option('--input-type <type>', 'what the files hold, if the guess is wrong').choices(
      FORMATS,
    ),
    new Option('--skip-invalid', 'count broken rows and go on'),
    new Option('--strict', 'parse every row whole, even those that the answer does not need'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Files:'));
  return command;
}
