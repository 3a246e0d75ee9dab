import { InvalidArgumentError, Option, type Command } from 'commander';
import { INTERVALS, OPERATORS } from '../aggregate/grouping.js';
import type { ListParameters } from '../plan/request.js';
import { parseDuration } from '../value/duration.js';
import { parseTime } from '../value/time.js';
import { usage } from './failure.js';

const OUTPUT_TYPES = ['json', 'jsonl', 'yaml', 'csv', 'table'] as const;
export type OutputType = (typeof OUTPUT_TYPES)[number];

/** What `addListFlags` puts in a command's options, beside the flags that are list parameters. */
export interface ListFlags {
  readonly resource?: string;
  readonly namespace?: string;
  readonly listAll?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
  readonly outputType?: OutputType;
}

/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 0 or more.');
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
function enumOf(prefix: string, words: Readonly<Record<string, string>>) {
  return (text: string): string => {
    const word = text.toUpperCase().replace(prefix, '').toLowerCase();
    if (word === 'unspecified') return `${prefix}UNSPECIFIED`;
    if (Object.hasOwn(words, word)) return prefix + words[word]!.toUpperCase();
    throw new InvalidArgumentError(`Give one of ${Object.keys(words).join(', ')}.`);
  };
}

const order = enumOf('SORT_ENTRY_ORDER_', {
  ascending: 'asc',
  descending: 'desc',
  asc: 'asc',
  desc: 'desc',
});
const interval = enumOf(
  'GROUP_BY_TIME_INTERVAL_',
  Object.fromEntries(INTERVALS.map((name) => [name, name])),
);

// A repeated flag adds to the earlier one: dropping a filter would silently widen the answer.
const paths = (text: string, earlier?: string): string => (earlier ? `${earlier},${text}` : text);
const filters = (text: string, earlier?: string): string =>
  String(earlier ?? '').trim() && text.trim()
    ? `(${earlier}) and (${text})`
    : (earlier ?? '') + text;

type Reading = ((text: string, earlier?: string) => unknown) | readonly string[];
type Row = readonly [parameter: string, flag: string, help: string, reading?: Reading];

// prettier-ignore
const PARAMETERS: Readonly<Record<string, readonly Row[]>> = {
  'Rows:': [
    ['filter', '-f, --filter <filter>', 'keep the rows that match; repeat it to require several', filters],
    ['traverse', '--traverse', 'include the namespaces below -n'],
    ['ci_run_uuid', '--pr-uuid <id>', 'keep the rows of one pull-request scan'],
    ['mask', '--field-mask <paths>', 'show only these paths', paths],
    ['count', '--count', 'count the rows instead of listing them'],
    ['sort.path', '--sort-path <paths>', 'sort by these paths, each with an optional asc or desc', paths],
    ['sort.order', '--sort-order <order>', 'ascending or descending', order],
    ['page_size', '--page-size <n>', 'rows on a page, 500 at most', wholeNumber],
    ['page_token', '--page-token <n>', 'skip this many rows', wholeNumber],
    ['page_id', '--page-id <uuid>', 'start after this row'],
  ],
  'Groups:': [
    ['group.aggregation_paths', '--group-aggregation-paths <paths>', 'group by these paths', paths],
    ['group.unwind', '--group-unwind', 'group by each element of a list'],
    ['group.limit', '--group-limit <n>', 'keep the largest groups', wholeNumber],
    ['group.show_aggregation_uuids', '--group-show-aggregation-uuids', "list each group's uuids"],
    ['group.unique_count_paths', '--group-unique-count-paths <paths>', 'count distinct values', paths],
    ['group.unique_value_paths', '--group-unique-value-paths <paths>', 'list distinct values', paths],
    ['group.aggregation_value_field', '--group-aggregation-value-field <path>', 'total these numbers'],
    ['group.aggregation_operator', '--group-aggregation-operator <op>', 'how to total them', OPERATORS],
  ],
  'Time buckets:': [
    ['group_by_time.aggregation_paths', '--group-by-time-aggregation-paths <paths>', 'bucket by these times', paths],
    ['group_by_time.interval', '--group-by-time-interval <interval>', INTERVALS.join(', '), interval],
    ['group_by_time.group_size', '--group-by-time-group-size <n>', 'intervals in a bucket', wholeNumber],
    ['group_by_time.start_time', '--group-by-time-start-time <time>', 'the first time counted'],
    ['group_by_time.end_time', '--group-by-time-end-time <time>', 'the last; the default is now'],
    ['group_by_time.mode', '--group-by-time-mode <mode>', 'sum is cumulative', ['count', 'sum']],
    ['group_by_time.show_aggregation_uuids', '--group-by-time-show-aggregation-uuids', "list each bucket's uuids"],
    ['group_by_time.aggregation_value_field', '--group-by-time-aggregation-value-field <path>', 'total these numbers'],
    ['group_by_time.aggregation_operator', '--group-by-time-aggregation-operator <op>', 'how to total them', OPERATORS],
  ],
};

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

export const nowOption = (): Option =>
  new Option('--now <time>', 'what now() means, for an old export').argParser(moment);

export const outputOption = (types: readonly OutputType[] = OUTPUT_TYPES): Option =>
  new Option('-o, --output-type <type>', 'table on a terminal, else json').choices(types);

/** The flags of a list, wherever it runs. `--now` is apart, since a server has its own clock. */
export function addListFlags(command: Command): Command {
  command.addOption(resourceOption()).addOption(namespaceOption());
  command.addOption(outputOption()).addOption(timeoutOption());
  for (const [heading, rows] of Object.entries(PARAMETERS)) {
    for (const [, flag, help, reading] of rows) {
      const option = new Option(flag, help).helpGroup(heading);
      if (typeof reading === 'function') option.argParser(reading as (text: string) => unknown);
      else if (reading) option.choices(reading);
      command.addOption(option);
    }
  }
  return command.addOption(new Option('--list-all', 'list every page').helpGroup('Rows:'));
}

/** The API ignores these without their paths, which at a prompt is only ever a slip. */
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
export function listParameters(flags: object, saved: ListParameters = {}): ListParameters {
  const parameters: Record<string, unknown> = { ...saved };
  const changed: Record<string, unknown> = {};
  for (const [parameter, flag] of Object.values(PARAMETERS).flat()) {
    const value = (flags as Record<string, unknown>)[new Option(flag).attributeName()];
    if (value === undefined) continue;
    const [name, member] = parameter.split('.') as [string, string?];
    if (member) parameters[name] = { ...(parameters[name] as object), [member]: value };
    else
      parameters[name] = name === 'filter' ? filters(value as string, saved.filter ?? '') : value;
    changed[name] = parameters[name];
  }
  requirePaths(changed, parameters);
  return parameters;
}

/** Whether the answer is rows, rather than a count or groups. */
export function listsRows({ count, group, group_by_time: byTime }: ListParameters): boolean {
  return !count && !group?.aggregation_paths && !byTime?.aggregation_paths;
}

export function timeoutSignal({ timeout }: Pick<ListFlags, 'timeout'>): AbortSignal | undefined {
  return timeout === undefined ? undefined : AbortSignal.timeout(timeout);
}
