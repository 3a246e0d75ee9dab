import { InvalidArgumentError, Option, type Command } from 'commander';
import { LIST } from '../plan/list-parameters.js';
import { flatParameters, withParameter, type Flag, type FlatParameter } from '../plan/parameter.js';
import type { ListParameters } from '../plan/request.js';
import { parseDuration } from '../value/duration.js';
import { parseTime } from '../value/time.js';
import { usage } from './failure.js';

const OUTPUT_TYPES = ['json', 'jsonl', 'yaml', 'csv', 'table', 'markdown'] as const;
export type OutputType = (typeof OUTPUT_TYPES)[number] | 'html';

/** What `addListFlags` puts in a command's options, beside the flags that are list parameters. */
export interface ListFlags {
  readonly resource?: string;
  readonly namespace?: string;
  readonly listAll?: boolean;
  readonly sort?: string;
  readonly limit?: number;
  readonly pivot?: string;
  /** In milliseconds. */
  readonly timeout?: number;
  readonly outputType?: OutputType;
  readonly csvBom?: boolean;
}

/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 0 or more.');
}

function rowCount(text: string): number {
  if (/^0*[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 1 or more.');
}

function milliseconds(text: string): number {
  const nanoseconds = parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ?? 0n;
  if (nanoseconds > 0n) return Math.min(Math.ceil(Number(nanoseconds) / 1e6), LONGEST_MS);
  throw new InvalidArgumentError('Give a duration such as 20s or 5m.');
}

function moment(text: string): Date {
  const instant = parseTime(text);
  if (instant) return new Date(instant.ms);
  throw new InvalidArgumentError('Give a real time such as 2024-01-31 or 2024-01-31T12:00:00Z.');
}

/** Reads an enum value from its full name, or from its last word in either case. */
function enumOf({ prefix, words }: NonNullable<Flag['short']>) {
  return (text: string): string => {
    const word = text.toUpperCase().replace(prefix, '').toLowerCase();
    if (word === 'unspecified') return `${prefix}UNSPECIFIED`;
    if (Object.hasOwn(words, word)) return prefix + words[word]!.toUpperCase();
    throw new InvalidArgumentError(`Give one of ${Object.keys(words).join(', ')}.`);
  };
}

// A repeated flag adds to the earlier one: dropping a filter would silently widen the answer.
export const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];
export const commas = (text: string, earlier?: string): string =>
  earlier ? `${earlier},${text}` : text;
const filters = (text: string, earlier?: string): string =>
  String(earlier ?? '').trim() && text.trim()
    ? `(${earlier}) and (${text})`
    : (earlier ?? '') + text;

const QUESTION_HEADING = 'The question:';
const ROWS_HEADING = 'Rows and pages:';

/** The flags that lead the help, in this order. */
const SHORT_FLAGS = 'filter select by measure having sort limit pivot count total'.split(' ');

type FlagParameter = FlatParameter & { readonly flag: Flag };

const ALL_PARAMETERS = flatParameters(LIST, ROWS_HEADING);

const headingRank = ({ heading }: FlatParameter): number =>
  ALL_PARAMETERS.findIndex((other) => other.heading === heading);

/** The list parameters that have a flag, in the order of the help. */
const FLAG_PARAMETERS = ALL_PARAMETERS.filter(
  (parameter): parameter is FlagParameter => parameter.flag !== undefined,
).sort((a, b) => headingRank(a) - headingRank(b) || Number(!a.flag.first) - Number(!b.flag.first));

function optionOf({ type, choices, heading, flag }: FlagParameter): Option {
  const option = new Option(flag.usage, flag.help).helpGroup(heading!);
  if (flag.short) return option.argParser(enumOf(flag.short));
  if (choices) return option.choices(choices);
  switch (type) {
    case 'integer':
      return option.argParser(wholeNumber);
    case 'commas':
      return option.argParser<string | undefined>(commas);
    case 'filter':
      return option.argParser<string | undefined>(filters);
    case 'string':
    case 'boolean':
      return option;
  }
}

export const filterOption = (): Option =>
  new Option('-f, --filter <filter>', 'look only at the rows that match').argParser<
    string | undefined
  >(filters);

export const resourceOption = (): Option =>
  new Option('-r, --resource <kind>', 'the kind, such as Finding');

export const namespaceOption = (help = 'the namespace to look in'): Option =>
  new Option('-n, --namespace <namespace>', help);

export const timeoutOption = (): Option =>
  new Option('-t, --timeout <duration>', 'give up after this long, such as 20s').argParser(
    milliseconds,
  );

export const nowOption = (help = 'what now() means, for an old export'): Option =>
  new Option('--now <time>', help).argParser(moment);

export const outputOption = (types: readonly OutputType[] = OUTPUT_TYPES): Option =>
  new Option('-o, --output-type <type>', 'table on a terminal, else json').choices(types);

/** The flags that apply to a summary if there is one, else to the rows. */
const shapingOptions = (): Option[] => [
  new Option('--sort <columns>', 'sort the summary, else the rows, such as "score desc, name"')
    .argParser<string | undefined>(commas)
    .conflicts('sortPath'),
  new Option('--limit <n>', 'keep the first n rows').argParser(rowCount),
  new Option('--pivot <column>', 'spread one column of --by across a table or CSV'),
];

/**
 * The flags of a list, wherever it runs, with a command's `own` after the short ones. `--now` is
 * among those, since a server has its own clock.
 */
export function addListFlags(command: Command, ...own: Option[]): Command {
  const listAll = new Option('--list-all', 'list every page').helpGroup(ROWS_HEADING);
  const options = [...FLAG_PARAMETERS.map(optionOf), ...shapingOptions(), listAll];
  const short = SHORT_FLAGS.map((name) => options.find((option) => option.name() === name)!);
  for (const option of short) option.helpGroup(QUESTION_HEADING);
  const mark = new Option('--csv-bom', 'write CSV that Excel opens as UTF-8');
  const general = [
    outputOption(),
    mark,
    resourceOption(),
    namespaceOption(),
    timeoutOption(),
    ...own,
  ];
  for (const option of new Set([...short, ...general, ...options])) command.addOption(option);
  return command;
}

/** The API ignores these parameters without their paths. On a command line that is a mistake. */
function requirePaths(
  { sort, group, group_by_time: byTime }: ListParameters,
  all: ListParameters,
): void {
  if (sort && sort.path === undefined) throw usage('--sort-order needs --sort-path.');
  if (byTime && byTime.aggregation_paths === undefined) {
    throw usage('Time buckets need --group-by-time-aggregation-paths, such as meta.create_time.');
  }
  if (group && !all.group_by_time && group.aggregation_paths === undefined) {
    throw usage('Groups need --group-aggregation-paths, such as spec.level.');
  }
}

/**
 * The list parameters that a command's options spell, nested as in a Query body. A flag replaces
 * the same parameter in `saved`, except that both filters must hold.
 */
export function listParameters(flags: ListFlags, saved: ListParameters = {}): ListParameters {
  let parameters: Record<string, unknown> = { ...saved };
  const changed: Record<string, unknown> = {};
  for (const { type, orList, path, flag } of FLAG_PARAMETERS) {
    const value = (flags as Record<string, unknown>)[new Option(flag.usage).attributeName()];
    if (value === undefined) continue;
    parameters = withParameter(parameters, path, (earlier) => {
      if (orList && Array.isArray(earlier)) return [...earlier, value];
      return type === 'filter' ? filters(value as string, earlier as string | undefined) : value;
    });
    changed[path[0]!] = parameters[path[0]!];
  }
  const { sort, limit } = flags;
  if (parameters.summary) {
    if (sort !== undefined) parameters = withParameter(parameters, ['summary', 'sort'], () => sort);
    if (limit) parameters = withParameter(parameters, ['summary', 'limit'], () => limit);
    delete changed.sort;
  } else {
    // A saved order belongs to the saved paths.
    const order = 'sortOrder' in flags && (parameters as ListParameters).sort?.order;
    if (sort !== undefined)
      changed.sort = parameters.sort = { path: sort, ...(order && { order }) };
    if (limit) parameters.page_size = limit;
  }
  requirePaths(changed, parameters);
  return parameters;
}

/** Whether the answer is rows, rather than a count, groups or a summary. */
export function listsRows({
  count,
  summary,
  group,
  group_by_time: byTime,
}: ListParameters): boolean {
  return !count && !summary && !group?.aggregation_paths && !byTime?.aggregation_paths;
}

export function timeoutSignal({ timeout }: Pick<ListFlags, 'timeout'>): AbortSignal | undefined {
  return timeout === undefined ? undefined : AbortSignal.timeout(timeout);
}
