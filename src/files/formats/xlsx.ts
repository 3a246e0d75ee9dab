import { buffer } from 'node:stream/consumers';
import { zipSync } from 'fflate';
import { readSheet, SheetNotFoundError } from 'read-excel-file/node';
import { DAY_MS } from '../../value/time.js';
import { clockText, dateText, timeText } from '../../value/time-text.js';
import { figure, shown } from '../../wording.js';
import { brokenFile } from '../failures.js';
import type { RandomAccess } from '../inputs/input.js';
import { zipEntries } from '../inputs/zip.js';
import { findHeader, HEAD_RECORDS } from './csv/dialect.js';
import type { SheetRecord } from './csv/record.js';
import { Sheet } from './csv/sheet.js';
import type { ReadContext } from './format.js';
import type { Segment } from './segment.js';

/** A workbook is held in memory while it is read. */
const MOST_BYTES = 512 * 1024 * 1024;

/** Day 0 of a spreadsheet. A column that stays within a year of it holds times of day, or lengths of time. */
const DAY_ZERO = Date.UTC(1899, 11, 30);

type Cell = string | number | boolean | Date | null;

const SHEET_PART = /^xl\/worksheets\/[^/]+\.xml$/;
/** A noncharacter, which starts the text of a cell that has an error or no result. */
const MARK = '\ufdd0';
const ERROR_CELL =
  /(<(?:\w+:)?c\s[^<>]*?\bt=)["']e["']([^<>]*>(?:[^<]*<\/?(?:\w+:)?f\b[^<>]*>){0,2}\s*<(?:\w+:)?v>)/g;
/** Only a formula of text can have an empty result. */
const UNSAVED_CELL =
  /<((?:\w+:)?)c(?![^<>]*\bt=.str)\s[^<>]*?\b(r=["']\w+["'])[^<>]*>(?:[^<]*<\/?\1f\b[^<>]*>){1,2}\s*(?:<\1v\s*\/>|<\1v><\/\1v>)?\s*<\/\1c>/g;

/** A sheet's XML with those cells as marked text. The library would give them as blanks, unannounced. */
function withMarks(xml: Buffer): Buffer {
  const text = xml.toString();
  const marked = text
    .replace(UNSAVED_CELL, `<$1c $2 t="str"><$1v>${MARK}</$1v></$1c>`)
    .replace(ERROR_CELL, `$1"str"$2${MARK}`);
  return marked === text ? xml : Buffer.from(marked);
}

/** The workbook as the library should read it. It is unpacked here, since the library trusts stated sizes. */
async function repacked(
  source: RandomAccess,
  file: string,
): Promise<{ bytes: Buffer; sheets: number }> {
  const entries = await zipEntries(file, async () => ({ ...source, close: async () => {} }));
  if (!entries.some(({ path }) => /^xl\/workbook\w*\.xml$/.test(path))) {
    const advice = 'To read it as a folder, give it as a file whose name ends in .zip.';
    throw brokenFile(file, `It is a ZIP archive, but no .xlsx workbook. ${advice}`);
  }
  const total = entries.reduce((sum, { size }) => sum + size, 0);
  if (total > MOST_BYTES) {
    const limit = `${MOST_BYTES / 2 ** 20} MiB`;
    throw brokenFile(file, `It unpacks to ${figure(total)} bytes, over ${limit}. Save it as CSV.`);
  }
  const parts: Record<string, Buffer> = {};
  for (const { path, read } of entries) {
    if (!/\.(?:xml|rels)$/.test(path)) continue;
    const bytes = await buffer(read());
    parts[path] = SHEET_PART.test(path) ? withMarks(bytes) : bytes;
  }
  const sheets = entries.filter(({ path }) => SHEET_PART.test(path)).length;
  return { bytes: Buffer.from(zipSync(parts, { level: 0 }).buffer), sheets };
}

/** Takes the marks off again, and warns of the first cell of each sort. */
function unmark(rows: Cell[][], { file, warn }: ReadContext): void {
  const warned = new Set<boolean>();
  for (const [index, cells] of rows.entries()) {
    for (const [i, cell] of cells.entries()) {
      if (typeof cell !== 'string' || cell[0] !== MARK) continue;
      const error = (cells[i] = cell.slice(1));
      if (warned.size === warned.add(error === '').size) continue;
      const message = error
        ? `${shown(error)} is an error of the spreadsheet. Such cells are kept as text.`
        : 'A formula has no saved result. Such cells are blank until a spreadsheet saves the file.';
      warn(`${file}:${index + 1}: ${message}`);
    }
  }
}

async function cellsOf(source: RandomAccess, context: ReadContext): Promise<Cell[][]> {
  const { file, selector, warn } = context;
  const { bytes, sheets } = await repacked(source, file);
  if (sheets > 1 && selector === undefined)
    warn(`${file}: Only the first of its ${sheets} sheets was read. FILE#Sheet names another.`);
  try {
    // Past the 15 digits that a spreadsheet shows, a number is only the noise of its arithmetic.
    const parseNumber = (text: string): number =>
      Number(Number(text).toPrecision(/[.eE]/.test(text) ? 15 : 17));
    return (await readSheet(bytes, selector ?? 1, { trim: false, parseNumber })) as Cell[][];
  } catch (cause) {
    const { message } = cause as Error;
    if (cause instanceof SheetNotFoundError) throw brokenFile(file, `${message}.`, cause);
    throw brokenFile(file, `The workbook is damaged (${message}).`, cause);
  }
}

function recordsOf(rows: readonly Cell[][]): SheetRecord[] {
  const [hasClock, hasDate] = [new Set<number>(), new Set<number>()];
  for (const cells of rows) {
    for (const [i, cell] of cells.entries()) {
      if (!(cell instanceof Date)) continue;
      if (+cell % DAY_MS !== 0) hasClock.add(i);
      if (+cell < DAY_ZERO || +cell > DAY_ZERO + 365 * DAY_MS) hasDate.add(i);
    }
  }
  const valueOf = (cell: Cell, index: number): string | number | boolean => {
    if (!(cell instanceof Date)) return cell ?? '';
    // A time is stored as a fraction of a day, which can fall a millisecond short of its second.
    const ms = +cell + Number((+cell + 1) % 1000 === 0);
    if (!hasDate.has(index)) return clockText(BigInt(ms - DAY_ZERO) * 1_000_000n);
    return hasClock.has(index) ? timeText({ ms, ns: 0 }) : dateText(+cell / DAY_MS);
  };
  return rows.map((cells, index) => {
    const values = cells.map(valueOf);
    const text = (i: number): string => String(values[i] ?? '');
    return {
      line: index + 1,
      length: values.length,
      width: values.reduce<number>((sum, _, i) => sum + text(i).length, 1),
      text,
      initial: (i) => text(i).codePointAt(0) ?? -1,
      isQuoted: () => false,
      value: (i) => values[i] ?? '',
    };
  });
}

/** The rows of a workbook's first sheet, or of the one that the selector names. */
export async function* readXlsx(
  source: RandomAccess,
  context: ReadContext,
): AsyncGenerator<Segment> {
  const rows = await cellsOf(source, context);
  unmark(rows, context);
  const records = recordsOf(rows);
  const headerLine = context.headerLine ?? findHeader(records.slice(0, HEAD_RECORDS))?.line ?? 1;
  const sheet = new Sheet(context, headerLine, ',');
  for (const record of records.slice(context.headerLine ? headerLine - 1 : 0)) {
    sheet.add(record);
    if (record.line % 1024 === 0) yield* sheet.segments.take();
  }
  sheet.end();
  if (records.length === 0) context.warn(`${context.file}: The sheet is empty.`);
  yield* sheet.segments.take();
}
