import { surveyFields, type FieldSummary, type FieldSurvey } from '../explain/survey.js';
import type { Json, JsonObject } from '../value/json.js';
import { counted, figure } from '../wording.js';
import type { AskFlags } from './list.js';
import { percentage } from './output/figures.js';
import { outputTypeOf, printObject, printRows } from './output/print.js';
import { note, write } from './output/streams.js';
import { withSource } from './source.js';

function cellsOf({ path, types, set, distinct, top, exact }: FieldSummary, rows: number) {
  const more = exact ? '' : '+';
  const commonest = top.map(({ value, count }) => {
    const text = value === '' ? '""' : String(value);
    return count > 1 ? `${text} (${figure(count)}${more})` : text;
  });
  return new Map<string, Json>([
    ['path', path],
    ['type', types[0] === 'list' && types[1] ? `list of ${types.slice(1).join(', ')}` : types],
    ['set', percentage(set, rows)],
    ['values', distinct > 0 ? figure(distinct) + more : null],
    ['commonest', commonest.join(', ')],
  ]);
}

async function printSurvey({ rows, fields }: FieldSurvey): Promise<void> {
  const { printTable } = await import('./output/table.js');
  // The paths below a plain object show that it is there.
  const shown = fields.filter(
    ({ path, types }, index) =>
      types.join() !== 'object' || !fields[index + 1]?.path.startsWith(`${path}.`),
  );
  await write(`${counted(rows, 'row')}\n`);
  if (shown.length === 0) return;
  await write('\n');
  await printTable(
    shown.map((field) => cellsOf(field, rows)),
    { named: true, figures: ['set', 'values'] },
  );
}

export async function run(
  paths: string[],
  flags: AskFlags & { top: number; filter?: string },
): Promise<void> {
  await withSource(paths, flags, async (source) => {
    const batches = source.batches({ filter: flags.filter });
    const survey = await surveyFields(batches, { top: flags.top });
    const type = outputTypeOf(flags);
    if (type === 'table') await printSurvey(survey);
    else if (type === 'json' || type === 'yaml') await printObject(survey, flags);
    else await printRows([survey.fields as unknown as JsonObject[]], flags);
    if (survey.truncated) note('warning: The rows have too many paths to list them all.');
  });
}
