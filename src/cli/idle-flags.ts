// Flags that are accepted, but that the rest of the command line leaves without effect.
import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import { MAX_PAGE_SIZE } from '../plan/page-size.js';
import type { ListParameters } from '../plan/request.js';
import { listsRows, type ListFlags, type OutputType } from './list-flags.js';
import { isDocument } from './output/print.js';
import { note } from './output/streams.js';

const PAGING = ['--page-size', '--page-token', '--page-id', '--page-cursor', '--list-all'];
const OF_ROWS = ['--select', '--field-mask', '--sort-path', '--sort-order', ...PAGING];

const attributeOf = (flag: string): string =>
  flag.slice(2).replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** A warning for each flag of a list that can have no effect. */
export function idleFlags(
  flags: ListFlags,
  parameters: ListParameters,
  outputType: OutputType,
): string[] {
  const given: Readonly<Record<string, unknown>> = { ...flags };
  const reasons = new Map<string, string>();
  const idle = (applies: unknown, names: readonly string[], reason: string): void => {
    for (const name of applies ? names : []) {
      if (given[attributeOf(name)] !== undefined && !reasons.has(name)) reasons.set(name, reason);
    }
  };
  const { summary, count, group, group_by_time: byTime, page_size: pageSize } = parameters;
  idle(summary, OF_ROWS, 'on a summary, which takes --by, --measure, --sort and --limit');
  const grouped = !summary && (group?.aggregation_paths || byTime?.aggregation_paths);
  idle(grouped, ['--sort', '--limit'], 'on these groups. It applies to those of --by');
  idle(grouped, OF_ROWS, 'on groups');
  idle(
    !summary && count,
    [...OF_ROWS, '--sort', '--limit'],
    'on a count. --total counts and lists',
  );
  idle(count, ['--total'], 'beside --count');
  idle(flags.limit, ['--page-size', '--list-all'], 'beside --limit');
  idle(parameters.page_id, ['--page-token'], 'beside --page-id');
  idle(isDocument(outputType), ['--pivot'], `on -o ${outputType}. Use table, markdown or csv`);
  idle(outputType !== 'csv', ['--csv-bom'], `on -o ${outputType}`);
  for (const [parameter, prefix] of [
    [group, '--group'],
    [byTime, '--group-by-time'],
  ] as const) {
    const reason = `without ${prefix}-aggregation-value-field`;
    idle(!parameter?.aggregation_value_field, [`${prefix}-aggregation-operator`], reason);
  }
  const capped = listsRows(parameters) && !flags.listAll && (pageSize ?? 0) > MAX_PAGE_SIZE;
  idle(capped, ['--page-size'], `above ${MAX_PAGE_SIZE}. --limit has no cap`);
  return [...reasons].map(([name, reason]) => `${name} has no effect ${reason}.`);
}

/** Makes a command and those below it warn when a flag's value replaces a different one. */
export function warnOfReplacedValues(command: Command): void {
  for (const option of command.options) {
    let earlier: string | undefined;
    let warned = false;
    command.on(`option:${option.name()}`, (text?: string) => {
      if (earlier && text && text !== earlier && !warned) {
        // A flag that gathers its values now holds more than this one alone would give.
        const alone = option.parseArg ? option.parseArg<unknown>(text, undefined) : text;
        warned = isDeepStrictEqual(command.getOptionValue(option.attributeName()), alone);
        // The values are left out, since one may be a secret.
        if (warned) note(`warning: ${option.long} takes one value, so only the last is used.`);
      }
      earlier = text;
    });
  }
  command.commands.forEach(warnOfReplacedValues);
}
