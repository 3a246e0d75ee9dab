import { parse, type Options } from 'csv-parse/sync';
import { API_NAME } from './csv-cells.js';

/** Lets uneven records and stray quotes through, since the reader checks them itself. */
export const LENIENT: Options = {
  relax_column_count: true,
  relax_quotes: true,
  record_delimiter: ['\r\n', '\n', '\r'],
};

export interface CsvDialect {
  readonly delimiter: string;
  /** The index of the header among the records. */
  readonly header: number;
  /** Whether spaces round the separators are only for show, as in `uuid, meta.name`. */
  readonly padded: boolean;
}

const DELIMITERS = [',', '\t', ';', '|'];
const RECORDS = 50;
const NAME = /^\s*'?[\p{L}_@$][\p{L}\p{M}\p{N}_@$. -]*$/u;

const filled = (record: readonly string[]): number =>
  record.filter((cell) => cell.trim() !== '').length;

/** The header is the first record with the usual number of filled cells; a title has fewer. */
function headerOf(records: readonly string[][]): number {
  // The first cell always counts as filled, since a column of row numbers has no name.
  const counts = records.map((record) => filled(record) && 1 + filled(record.slice(1)));
  const sorted = counts.filter((count) => count > 0).sort((a, b) => a - b);
  const usual = Math.max(sorted[(sorted.length - 1) >> 1] ?? 0, Math.min(2, sorted.at(-1) ?? 0));
  const isApi = (record: string[]): boolean =>
    2 * record.filter((cell) => API_NAME.test(cell)).length > filled(record);
  const first = counts.findIndex((count) => count >= usual);
  const named = records.findIndex(isApi);
  // A record of API names wins, unless it comes after a full record that holds only names.
  const outranks =
    named >= 0 && (named < first || !records[first]!.every((cell) => NAME.test(cell)));
  return outranks ? named : first;
}

function scoreDialect(sample: string, delimiter: string): CsvDialect & { score: number } {
  const records = parse(sample, {
    ...LENIENT,
    delimiter,
    to: RECORDS,
    skip_records_with_error: true,
  });
  const header = Math.max(0, headerOf(records));
  const names = records[header] ?? [];
  const rows = records.slice(header).filter((record) => filled(record) > 0);
  const even = rows.filter(({ length }) => length === names.length).length / (rows.length || 1);
  const named = names.filter((cell) => NAME.test(cell)).length / (filled(names) || 1);
  const padded = names.some((cell) => cell !== cell.trim());
  return { delimiter, header, padded, score: named + even * (names.length > 1 ? 1 : 0.5) };
}

/** Finds the separator and the header in the start of a file. */
export function sniffDialect(sample: string): CsvDialect {
  const declared = /^"?sep=(.)"?\r?$/im.exec(sample.slice(0, 12))?.[1];
  const dialects = (declared ? [declared] : DELIMITERS).map((delimiter) =>
    scoreDialect(sample, delimiter),
  );
  return dialects.reduce((best, dialect) => (dialect.score > best.score ? dialect : best));
}
