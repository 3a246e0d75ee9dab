import { TrommelError } from '../errors.js';
import type { Explanation, Hint } from '../explain/explanation.js';
import type { ListResponse } from '../plan/response.js';
import { keyCells } from './output/group-rows.js';
import { outputTypeOf, printObject, type PrintOptions } from './output/print.js';
import { note, printable, write } from './output/streams.js';

const loadText = () => import('../explain/explanation-text.js');

export async function printExplanation(
  explanation: Explanation,
  options: PrintOptions,
): Promise<void> {
  const type = outputTypeOf(options);
  if (type !== 'table' && type !== 'markdown' && type !== 'html')
    return printObject(explanation, options);
  const text = (await loadText()).explanationText(explanation);
  if (type === 'html')
    return (await import('./output/html-page.js')).printTextPage(options.question!, text);
  // Indented lines are a code block, which nothing inside can end.
  await write(`${type === 'table' ? text : text.replace(/^(?=.)/gm, '    ')}\n`);
}

/** The key of the group whose rows have nothing at any of the paths. */
function isBlank(key: string): boolean {
  return [...keyCells(key).values()].every((value) => value === null);
}

/** Whether a response is empty. A mistyped group path gives one blank group, which also counts. */
export function isEmpty(response: ListResponse): boolean {
  const { list, count_response, group_response, summary_response } = response;
  // A summary without `by` has its one row even when nothing matches.
  const rows = summary_response?.rows;
  if (rows) return rows.length === 0 || (rows.length === 1 && rows[0]!.count === 0);
  if (group_response) return Object.keys(group_response.groups).every(isBlank);
  return (list?.objects.length ?? count_response?.count) === 0;
}

/**
 * Gives the warnings of an answer, or for an empty one all the hints, which include them. The answer
 * is out already, so running out of time here is no failure.
 */
export async function noteDoubts(
  empty: boolean,
  explain: () => Promise<Explanation>,
  warnings: () => Promise<readonly Hint[]>,
): Promise<void> {
  try {
    const lines = empty
      ? (await loadText()).hintLines(await explain()).map((line) => `hint: ${line}`)
      : (await warnings()).map(({ message }) => `warning: ${printable(message)}`);
    for (const line of new Set(lines)) note(line);
  } catch (error) {
    if (!(error instanceof TrommelError)) throw error;
    note(`The search for hints stopped: ${error.message}`);
  }
}
