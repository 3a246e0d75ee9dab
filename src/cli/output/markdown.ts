import type { Cells, OutputBatches } from './flatten.js';
import { Spool } from '../../files/spool.js';
import { write } from './streams.js';
import { cellText } from './cell-text.js';
import { widthOf } from './text-width.js';

/** What could start markup or end a cell. An underscore inside a word cannot, nor can a lone `&`. */
const MARKUP = /[\\`*[\]<|~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
/** A longer cell is not cut, but the others are not padded to it. */
const WIDEST = 60;

const escaped = (text: string): string => text.replace(MARKUP, '\\$&');

export interface MarkdownOptions {
  /** The first columns, which are shown even if there is no row. */
  readonly header?: readonly string[] | undefined;
  /** Columns of numbers that are already written as text. */
  readonly figures?: readonly string[];
}

/** A GitHub-flavoured table with every column of every row. The rows wait in a spool, as for CSV. */
export async function printMarkdown(
  batches: OutputBatches<Cells>,
  { header = [], figures = [] }: MarkdownOptions = {},
): Promise<void> {
  const columns = new Map<string, { title: string; width: number; numeric: boolean }>();
  const add = (name: string): void => {
    if (columns.has(name)) return;
    const title = escaped(cellText(name));
    columns.set(name, { title, width: Math.max(3, widthOf(title)), numeric: true });
  };
  const textsOf = (cells: Cells): string[] => {
    for (const name of cells.keys()) add(name);
    return [...columns].map(([name, column]) => {
      const value = cells.get(name) ?? null;
      const text = escaped(cellText(value));
      column.width = Math.max(column.width, Math.min(WIDEST, widthOf(text)));
      column.numeric &&= value === null || typeof value === 'number' || figures.includes(name);
      return text;
    });
  };
  header.forEach(add);
  const spool = new Spool();
  try {
    for await (const batch of batches) spool.add(JSON.stringify(batch.map(textsOf)));
    const all = [...columns.values()];
    if (all.length === 0) return await write('No rows.\n');
    const lineOf = (texts: readonly string[]): string => {
      const cells = all.map(({ width, numeric }, i) => {
        const text = texts[i] ?? '';
        const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
        return numeric ? padding + text : text + padding;
      });
      return `| ${cells.join(' | ')} |\n`;
    };
    const rule = all.map(({ width, numeric }) => '-'.repeat(width - 1) + (numeric ? ':' : '-'));
    await write(lineOf(all.map(({ title }) => title)) + lineOf(rule));
    for (const text of spool) await write((JSON.parse(text) as string[][]).map(lineOf).join(''));
  } finally {
    spool.close();
  }
}
