// Answers in each output type. Tables, CSV and YAML load on first use.
import type { Group } from '../../aggregate/group-response.js';
import type { ListResponse } from '../../plan/response.js';
import type { JsonObject } from '../../value/json.js';
import { counted, figure } from '../../wording.js';
import type { OutputType } from '../list-flags.js';
import {
  cellsLine,
  flattener,
  mapBatches,
  withSelected,
  type OutputBatches,
  type Cells,
} from './flatten.js';
import { groupCells } from './group-rows.js';
import type { Question } from './html-page.js';
import type { Layout } from './layout.js';
import { note, write } from './streams.js';

/** A command's options can be passed unchanged. */
export interface PrintOptions {
  readonly outputType?: OutputType | undefined;
  /** Starts CSV with a byte-order mark, by which Excel knows that it is UTF-8. */
  readonly csvBom?: boolean | undefined;
  /** The mask, which orders a table's columns. */
  readonly fieldMask?: string | undefined;
  /** The page size, if the user chose it. */
  readonly pageSize?: number | undefined;
  /** The columns of a summary or a selection. */
  readonly layout?: Layout | undefined;
  /** For HTML, which shows it above the answer. */
  readonly question?: Question | undefined;
}

export function outputTypeOf({ outputType, csvBom }: PrintOptions): OutputType {
  return outputType ?? (csvBom ? 'csv' : process.stdout.isTTY ? 'table' : 'json');
}

/** Whether an output type shows the API's response whole, rather than as flat rows. */
export const isDocument = (type: OutputType): type is 'json' | 'yaml' =>
  type === 'json' || type === 'yaml';

const isTable = (type: OutputType): type is 'table' | 'markdown' =>
  type === 'table' || type === 'markdown';

const tables = () => import('./object-table.js');

export const jsonLines = (rows: readonly unknown[]): string =>
  rows.map((row) => `${JSON.stringify(row)}\n`).join('');

async function serialiser(type: 'json' | 'yaml'): Promise<(value: unknown) => string> {
  if (type === 'json') return (value) => `${JSON.stringify(value, null, 2)}\n`;
  const { stringify } = await import('yaml');
  // Quoting for YAML 1.1 too keeps "no" and times as text for readers such as PyYAML.
  return (value) =>
    stringify(value, { aliasDuplicateObjects: false, lineWidth: 0, compat: 'yaml-1.1' });
}

/** What surrounds the objects of a list response, and what stands between two of them. */
const ENVELOPES = {
  json: ['{\n  "list": {\n    "objects": [\n', ',\n', '\n    ],\n    "response": {}\n  }\n}\n'],
  yaml: ['list:\n  objects:\n', '', '  response: {}\n'],
} as const;

/** Gives the number of matches, once the rows have been printed. */
type Total = () => Promise<number> | number;

/** Writes the text of one list response that holds every batch. */
async function printEnvelope(
  batches: OutputBatches<JsonObject>,
  type: 'json' | 'yaml',
  total: Total | undefined,
): Promise<void> {
  const serialise = await serialiser(type);
  const textOf = (objects: readonly JsonObject[], rest?: ListResponse) =>
    serialise({ list: { objects, response: {} }, ...rest });
  const [head, between, tail] = ENVELOPES[type];
  let started = false;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    await write((started ? between : head) + textOf(batch).slice(head.length, -tail.length));
    started = true;
  }
  const rest = total && { count_response: { count: await total() } };
  const bodyEnd = textOf([{}]).length - tail.length;
  await write(started ? textOf([{}], rest).slice(bodyEnd) : textOf([], rest));
}

async function printFlat(
  batches: OutputBatches<Cells>,
  options: PrintOptions,
  header?: readonly string[],
): Promise<void> {
  if (outputTypeOf(options) !== 'csv') {
    for await (const rows of batches) await write(rows.map(cellsLine).join(''));
    return;
  }
  const { csvText } = await import('./csv.js');
  const spool = new (await import('../../files/spool.js')).Spool();
  try {
    for await (const text of csvText(batches, spool, header, options.csvBom)) await write(text);
  } finally {
    spool.close();
  }
}

const noteTotal = (count: number): void => note(`${counted(count, 'row')} in all.`);

/** Prints any number of objects as one list, holding only a batch at a time. */
export async function printRows(
  batches: OutputBatches<JsonObject>,
  options: PrintOptions,
  total?: Total,
): Promise<void> {
  const type = outputTypeOf(options);
  const selected = options.layout?.columns;
  if (isDocument(type)) return printEnvelope(batches, type, total);
  if (type === 'table') await (await tables()).printObjectTable(batches, options);
  else if (type === 'html') await (await import('./html.js')).printRowsPage(batches, options);
  else if (type === 'markdown') await (await tables()).printObjectMarkdown(batches, selected);
  else if (type === 'jsonl' && !selected?.some((name) => /^\d+$/.test(name))) {
    for await (const batch of batches) await write(jsonLines(batch));
  } else {
    const spread =
      type === 'csv'
        ? flattener(options.fieldMask)
        : (row: JsonObject) => new Map(Object.entries(row));
    await printFlat(mapBatches(batches, withSelected(selected, spread)), options, selected);
  }
  if (total) noteTotal(await total());
}

async function printGroups(groups: Record<string, Group>, options: PrintOptions): Promise<void> {
  const type = outputTypeOf(options);
  if (isTable(type)) return (await tables()).printGroupTable(groups, type);
  await printFlat([Object.entries(groups).map(([key, group]) => groupCells(key, group))], options);
}

async function printSummary(rows: JsonObject[], options: PrintOptions): Promise<void> {
  const [type, layout] = [outputTypeOf(options), options.layout!];
  const { forCsv, sheetOf } = await import('./summary.js');
  const sheet = sheetOf(rows, layout);
  const bars = !layout.pivot && sheet.keys.length > 0;
  if (isTable(type)) return (await tables()).printSheet(sheet, type, bars);
  const flat = type === 'csv' ? forCsv(sheet) : sheet;
  await printFlat([flat.rows], options, [...flat.keys, ...flat.measures]);
}

/** The flat types cannot show the cursor, so a capped page could be mistaken for the whole result. */
function noteNextPage({ list }: ListResponse, pageSize: number | undefined): void {
  const { next_page_cursor: cursor, next_page_token: next } = list?.response ?? {};
  if (cursor) note(`More rows follow. The next page is at --page-cursor ${cursor}`);
  else if (next && list!.objects.length < (pageSize || Infinity)) {
    note(`More rows follow the first ${figure(next)}. Add --list-all, or --page-token ${next}.`);
  }
}

/**
 * Prints the API's response. The flat output types show its summary, groups or objects, with any
 * count as a note, or else the count alone.
 */
export async function printResponse(response: ListResponse, options: PrintOptions): Promise<void> {
  const type = outputTypeOf(options);
  if (isDocument(type)) return write((await serialiser(type))(response));
  const { list, count_response: total, group_response: grouped } = response;
  const summary = response.summary_response;
  if (type === 'html') await (await import('./html.js')).printResponsePage(response, options);
  else if (summary) await printSummary(summary.rows, options);
  else if (grouped) await printGroups(grouped.groups, options);
  else if (list || !total) await printRows([list?.objects ?? []], options);
  else if (isTable(type)) return write(`${figure(total.count)}\n`);
  else return printFlat([[new Map([['count', total.count]])]], options);
  if (total) noteTotal(total.count);
  noteNextPage(response, options.pageSize);
}

/** Prints one object, or any other JSON document. */
export async function printObject(object: object, options: PrintOptions): Promise<void> {
  const type = outputTypeOf(options);
  if (isDocument(type)) return write((await serialiser(type))(object));
  if (!isTable(type)) return printRows([[object as JsonObject]], options);
  await (await tables()).printPaths(object as JsonObject, type);
}
