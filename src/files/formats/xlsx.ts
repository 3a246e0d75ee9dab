import { readSheet, SheetNotFoundError } from 'read-excel-file/node';
import { DAY_MS } from '../../value/time.js';
import { figure } from '../../wording.js';
import { brokenFile } from '../failures.js';
import type { RandomAccess } from '../inputs/input.js';
import { zipEntries } from '../inputs/zip.js';
import { findHeader, HEAD_RECORDS } from './csv/dialect.js';
import type { SheetRecord } from './csv/record.js';
import { Sheet } from './csv/sheet.js';
import type { ReadContext } from './format.js';
import type { Segment } from './segment.js';
import { clockText, dateText, timeText } from './time-text.js';

/** A workbook is held in memory while it is read. */
const MOST_BYTES = 512 * 1024 * 1024;

/** Day 0 of a spreadsheet. A column that stays within a year of it holds times of day, or lengths of time. */
const DAY_ZERO = Date.UTC(1899, 11, 30);

type Cell = string | number | boolean | Date | null;

/** Unpacks each part once without keeping it, since the library trusts the sizes that a file states. */
async function checkArchive(
  source: RandomAccess,
  { file, selector, warn }: ReadContext,
): Promise<void> {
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
  for (const entry of entries) for await (const chunk of entry.read()) void chunk;
  const sheets = entries.filter(({ path }) => /^xl\/worksheets\/[^/]+\.xml$/.test(path)).length;
  if (sheets > 1 && selector === undefined)
    warn(`${file}: Only the first of its ${sheets} sheets was read. FILE#Sheet names another.`);
}

async function cellsOf(source: RandomAccess, context: ReadContext): Promise<Cell[][]> {
  const { file, selector } = context;
  await checkArchive(source, context);
  try {
    // Past the 15 digits that a spreadsheet shows, a number is only the noise of its arithmetic.
    const parseNumber = (text: string): number =>
      Number(Number(text).toPrecision(/[.eE]/.test(text) ? 15 : 17));
    const bytes = await source.slice(0, source.size);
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
    return hasClock.has(index) ? timeText(BigInt(ms) * 1_000_000n) : dateText(+cell / DAY_MS);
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
  const records = recordsOf(await cellsOf(source, context));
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
