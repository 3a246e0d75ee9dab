// Answers in each output type. Tables, CSV and YAML load on first use.
import type { Group } from '../../aggregate/group-response.js';
import type { ListResponse } from '../../plan/response.js';
import type { JsonObject } from '../../value/json.js';
import { counted, figure } from '../../wording.js';
import type { OutputType } from '../list-flags.js';
import { flattener, mapBatches, type OutputBatches, type Cells } from './flatten.js';
import { groupCells } from './group-rows.js';
import { note, write } from './streams.js';

/** A command's options can be passed unchanged. */
export interface PrintOptions {
  readonly outputType?: OutputType | undefined;
  /** The mask, which orders a table's columns. */
  readonly fieldMask?: string | undefined;
  /** The page size, if the user chose it. */
  readonly pageSize?: number | undefined;
}

export function outputTypeOf({ outputType }: PrintOptions): OutputType {
  return outputType ?? (process.stdout.isTTY ? 'table' : 'json');
}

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

/** Writes the text of one list response that holds every batch. */
async function printEnvelope(
  batches: OutputBatches<JsonObject>,
  type: 'json' | 'yaml',
): Promise<void> {
  const serialise = await serialiser(type);
  const textOf = (objects: readonly JsonObject[]) => serialise({ list: { objects, response: {} } });
  const [head, between, tail] = ENVELOPES[type];
  let started = false;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    await write((started ? between : head) + textOf(batch).slice(head.length, -tail.length));
    started = true;
  }
  await write(started ? tail : textOf([]));
}

/** Prints any number of objects as one list, holding only a batch at a time. */
export async function printRows(
  batches: OutputBatches<JsonObject>,
  options: PrintOptions,
): Promise<void> {
  const type = outputTypeOf(options);
  if (type === 'jsonl') {
    for await (const batch of batches) await write(jsonLines(batch));
  } else if (type === 'csv') {
    await (await import('./csv.js')).printCsv(mapBatches(batches, flattener()));
  } else if (type === 'table') {
    await (await import('./object-table.js')).printObjectTable(batches, options.fieldMask);
  } else await printEnvelope(batches, type);
}

async function printFlat(rows: readonly Cells[], type: 'jsonl' | 'csv'): Promise<void> {
  if (type === 'csv') await (await import('./csv.js')).printCsv([rows]);
  else await write(jsonLines(rows.map((cells) => Object.fromEntries(cells))));
}

async function printGroups(
  groups: Record<string, Group>,
  type: 'jsonl' | 'csv' | 'table',
): Promise<void> {
  if (type === 'table') return (await import('./object-table.js')).printGroupTable(groups);
  const rows = Object.entries(groups).map(([key, group]) => groupCells(key, group));
  await printFlat(rows, type);
}

/** Prints the API's response. The flat output types show its objects, else its groups, else its count. */
export async function printResponse(response: ListResponse, options: PrintOptions): Promise<void> {
  const type = outputTypeOf(options);
  if (type === 'json' || type === 'yaml') return write((await serialiser(type))(response));
  const { list, count_response: total, group_response: grouped } = response;
  if (grouped) {
    await printGroups(grouped.groups, type);
    if (total) note(`${counted(total.count, 'row')} in all.`);
  } else if (total) {
    if (type === 'table') await write(`${figure(total.count)}\n`);
    else await printFlat([new Map([['count', total.count]])], type);
  } else {
    await printRows([list?.objects ?? []], options);
    // These formats cannot show the cursor, so a capped page could be mistaken for the whole result.
    const next = list?.response.next_page_token;
    if (next && list.objects.length < (options.pageSize || Infinity)) {
      note(`More rows follow the first ${figure(next)}. Add --list-all, or --page-token ${next}.`);
    }
  }
}

/** Prints one object, or any other JSON document. */
export async function printObject(object: object, options: PrintOptions): Promise<void> {
  const type = outputTypeOf(options);
  if (type === 'json' || type === 'yaml') return write((await serialiser(type))(object));
  if (type !== 'table') return printRows([[object as JsonObject]], options);
  await (await import('./object-table.js')).printPaths(object as JsonObject);
}
