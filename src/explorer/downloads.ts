// The answer as a file, written by the command's own writers.
import { csvText } from '../cli/output/csv.js';
import {
  cellsLine,
  flattener,
  inBatches,
  withSelected,
  type Cells,
  type OutputBatches,
} from '../cli/output/flatten.js';
import { forCsv, sheetOf } from '../cli/output/summary.js';
import type { JsonObject } from '../value/json.js';
import type { Collection } from './api.js';
import type { Question } from './question.js';

export function save(name: string, type: string, parts: BlobPart[]): void {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(new Blob(parts, { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export type Format = 'csv' | 'jsonl';

async function textOf(
  format: Format,
  batches: OutputBatches<Cells>,
  header: readonly string[] | undefined,
): Promise<Blob[]> {
  const waiting: string[] = [];
  const spool = {
    add: (text: string) => waiting.push(text),
    [Symbol.iterator]: () => waiting.values(),
  };
  // A blob can leave the page's heap, where a list of texts cannot.
  const parts: Blob[] = [];
  if (format === 'csv')
    for await (const text of csvText(batches, spool, header)) parts.push(new Blob([text]));
  else for await (const rows of batches) parts.push(new Blob([rows.map(cellsLine).join('')]));
  return parts;
}

/** Every row of the answer. `onRows` gets how many have come so far. */
export async function answerAs(
  format: Format,
  collection: Collection,
  { parameters, layout }: Question,
  onRows: (count: number) => void,
  signal: AbortSignal,
): Promise<Blob[]> {
  if (parameters.summary) {
    const sheet = sheetOf(await collection.rows(parameters, signal), layout!);
    const { keys, measures, rows } = format === 'csv' ? forCsv(sheet) : sheet;
    return textOf(format, [rows], [...keys, ...measures]);
  }
  const spread = format === 'csv' ? flattener() : (row: JsonObject) => new Map(Object.entries(row));
  const cellsOf = withSelected(layout?.columns, spread);
  async function* batches(): AsyncGenerator<Cells[]> {
    let count = 0;
    for await (const rows of inBatches(collection.iterate(parameters, signal))) {
      onRows((count += rows.length));
      yield rows.map(cellsOf);
    }
  }
  return textOf(format, batches(), layout?.columns);
}

/** A chart of the page as a document of its own, dark on white whatever the page's theme. */
export function chartAsSvg(chart: Element): string {
  const copy = chart.cloneNode(true) as Element;
  const paper = document.createElementNS(chart.namespaceURI, 'rect');
  for (const [name, value] of Object.entries({ width: '100%', height: '100%', fill: '#fff' }))
    paper.setAttribute(name, value);
  copy.prepend(paper);
  copy.setAttribute('color', '#1c2128');
  // The serialiser writes the namespace itself.
  copy.removeAttribute('xmlns');
  return new XMLSerializer().serializeToString(copy);
}
