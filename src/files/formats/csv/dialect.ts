import { API_NAME, looksLikeValue, spelledPath } from './header.js';
import { textsOf, type SheetRecord } from './record.js';
import { NOTHING } from './spelling.js';
import { Tokenizer, type Syntax } from './tokenizer.js';

export interface CsvDialect extends Syntax {
  /** The line on which the header starts. */
  readonly headerLine: number;
}

const DELIMITERS = [',', '\t', ';', '|'];
/** The header is looked for among this many records. */
export const HEAD_RECORDS = 50;
const NAME = /^\s*'?[\p{L}_@$][\p{L}\p{M}\p{N}_@$. -]*$/u;
const YEAR = /^(?:19|20)\d\d$/;

type Cells = readonly string[];

const filled = (cells: Cells): string[] => cells.filter((cell) => !NOTHING.test(cell));
/** The first cell always counts as filled, since a column of row numbers has no name. */
const breadth = (cells: Cells): number => 1 + filled(cells.slice(1)).length;

/** Whether `below` shows that `title` is not the header of a table, and `names` is. */
function isTitle(title: Cells, names: Cells, below: readonly Cells[]): boolean {
  const isPhrase = filled(title).length === 1;
  if (breadth(names) <= breadth(title) || below.length === 0) return false;
  if (!isPhrase && names.some((cell) => looksLikeValue(cell) && !YEAR.test(cell))) return false;
  const couldBeHeader =
    title.length >= names.length &&
    2 * breadth(title) > breadth(names) &&
    !title.some((cell) => looksLikeValue(cell) || cell.includes(':'));
  if (couldBeHeader) return false;
  const fits = (row: Cells): boolean =>
    row.length >= names.length ? row.length > title.length || isPhrase : false;
  const proofs = below.filter((row) => fits(row) || breadth(row) > breadth(title));
  return 2 * proofs.length > below.length;
}

/** The header among a file's first records: the first, unless the rows below prove that it is a title. */
export function findHeader(head: readonly SheetRecord[]): SheetRecord | undefined {
  const records = head.filter((record) => filled(textsOf(record)).length > 0);
  const rows = records.map(textsOf);
  if (rows[0]?.some((cell) => cell.startsWith('"') && spelledPath(cell))) return records[0];
  let header = 0;
  for (let next = 1; next < rows.length; next++) {
    // The same names again are the header of a later page.
    if (filled(rows[header]!).filter((name) => rows[next]!.includes(name)).length > 1) break;
    if (isTitle(rows[header]!, rows[next]!, rows.slice(next + 1))) header = next;
  }
  const named = rows.findIndex(
    (cells) => 2 * cells.filter((cell) => API_NAME.test(cell)).length > filled(cells).length,
  );
  // A record of API names wins, unless it comes after a full record that holds only names.
  const outranks =
    named >= 0 && (named < header || !rows[header]!.every((cell) => NAME.test(cell)));
  return records[outranks ? named : header];
}

function scoreDialect(
  sample: Buffer,
  delimiter: string,
  headerLine: number | undefined,
): CsvDialect & { score: number } {
  const syntax = { delimiter, padded: false, cells: 0, firstLine: headerLine ?? 1 };
  const records: SheetRecord[] = [];
  new Tokenizer(syntax).read(sample, true, (record) => {
    if (records.length < HEAD_RECORDS && !record.problem) records.push(record);
  });
  const header = headerLine ? records[0] : findHeader(records);
  const names = header ? textsOf(header) : [];
  const rows = records
    .slice(header && records.indexOf(header))
    .filter((record) => filled(textsOf(record)).length > 0);
  const even = rows.filter(({ length }) => length === names.length).length / (rows.length || 1);
  const isName = (cell: string): boolean =>
    NAME.test(cell) || (cell[0] === '"' && !!spelledPath(cell));
  const named = names.filter(isName).length / (filled(names).length || 1);
  return {
    ...syntax,
    padded: names.some((cell) => cell !== cell.trim()),
    cells: names.length,
    headerLine: headerLine ?? header?.line ?? 1,
    score: named + even * (names.length > 1 ? 1 : 0.5),
  };
}

/** Finds the separator, and the header unless its line is given, in the start of a file. */
export function sniffDialect(sample: Buffer, headerLine?: number): CsvDialect {
  const [line, declared] =
    /^"?sep=([\t -~])"?(?:\r\n?|\n)/i.exec(sample.toString('latin1', 0, 12)) ?? [];
  if (line && declared && !headerLine) {
    const dialect = scoreDialect(sample.subarray(line.length), declared, undefined);
    return { ...dialect, firstLine: 2, headerLine: dialect.headerLine + 1 };
  }
  const dialects = (declared ? [declared] : DELIMITERS).map((delimiter) =>
    scoreDialect(sample, delimiter, headerLine),
  );
  return dialects.reduce((best, dialect) => (dialect.score > best.score ? dialect : best));
}
