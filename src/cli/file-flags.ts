import { InvalidArgumentError, Option, type Command } from 'commander';
import { COLUMN_TYPES, type ColumnType } from '../files/formats/format.js';
import { FORMATS, type FileFormat, type JoinOptions } from '../files/options.js';
import { usage } from './failure.js';
import { collect, commas, wholeNumber, type ListFlags } from './list-flags.js';

/** The options that say how to read files. A command may have only some of them. */
export interface FileFlags extends Pick<ListFlags, 'resource' | 'namespace'> {
  readonly rowPath?: string | undefined;
  readonly carry?: string | undefined;
  readonly join?: readonly string[] | undefined;
  readonly on?: readonly string[] | undefined;
  readonly as?: Record<string, ColumnType> | undefined;
  readonly headerLine?: number | undefined;
  /** Compares the files with older ones. */
  readonly diff?: { old: string; key: string | undefined; ignore: string | undefined };
  readonly inputType?: FileFormat | undefined;
  readonly skipInvalid?: boolean | undefined;
  readonly strict?: boolean | undefined;
  /** A file of kind definitions. */
  readonly kinds?: string | undefined;
  readonly now?: Date | undefined;
}

export const kindsOption = (): Option =>
  new Option('--kinds <file>', 'definitions of your own kinds, in JSON or YAML');

/** Reads `NAME=TYPE`, or several with commas between. A name may hold commas and `=` too. */
function columnTypes(text: string, earlier = {}): Record<string, ColumnType> {
  const pair = new RegExp(`\\s*(.+?)\\s*=\\s*(${COLUMN_TYPES.join('|')})\\s*(?:,|$)`, 'gy');
  if (text === '' || text.replace(pair, '') !== '')
    throw new InvalidArgumentError(`Give NAME=${COLUMN_TYPES.join('|')}.`);
  const pairs = [...text.matchAll(pair)].map(
    ([, name, type]) => [name!, type as ColumnType] as const,
  );
  return { ...earlier, ...Object.fromEntries(pairs) };
}

/** Pairs each `--join` with its `--on`, in order. */
export function joinsOf({ join = [], on = [] }: FileFlags): JoinOptions[] {
  if (join.length !== on.length) throw usage('Each --join NAME=FILE needs one --on LEFT[=RIGHT].');
  return join.map((text, i) => {
    const [, name, file] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!name || !file)
      throw usage('--join takes NAME=FILE, such as kev=kev.json#vulnerabilities.');
    return { name, file, on: on[i]! };
  });
}

const fileOptions = (): Option[] => [
  new Option('--row-path <path>', "where the rows are in each document; * takes a map's values"),
  new Option(
    '--carry <paths>',
    'values around the rows to copy into each; also $file and $key',
  ).argParser<string | undefined>(commas),
  new Option(
    '--join <name=file>',
    'give each row the list of its matches in another file',
  ).argParser<string[] | undefined>(collect),
  new Option('--on <left=right>', 'the paths that a --join matches').argParser<
    string[] | undefined
  >(collect),
  new Option('--as <name=type>', `the type of a CSV column: ${COLUMN_TYPES.join(', ')}`).argParser<
    Record<string, ColumnType> | undefined
  >(columnTypes),
  new Option('--header-line <n>', 'the line of a CSV header, if the guess is wrong').argParser(
    wholeNumber,
  ),
  new Option('--input-type <type>', 'what the files hold, if the guess is wrong').choices(FORMATS),
  new Option('--skip-invalid', 'count broken rows and go on'),
  new Option('--strict', 'parse every row whole, even those that the answer does not need'),
];

export function addFileFlags(command: Command): Command {
  for (const option of fileOptions()) command.addOption(option.helpGroup('Files:'));
  return command;
}
