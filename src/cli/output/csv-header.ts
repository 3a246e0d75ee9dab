// Spells a header so that it reads back as the same paths, with bare keys wherever those do.
import { sniffDialect } from '../../files/formats/csv/dialect.js';
import { columnsOf, spelledPath } from '../../files/formats/csv/header.js';
import { guarded } from '../../files/formats/csv/spelling.js';
import { SAMPLE_BYTES } from '../../files/formats/format.js';
import { looksLikeJson, looksLikeYaml, NOT_DATA } from '../../files/formats/sniff.js';
import { FORMAT_TABLE } from '../../files/formats/table.js';
import { COMPRESSIONS } from '../../files/inputs/compression.js';
import { UNSUPPORTED } from '../../files/inputs/decode.js';
import { printPath, quote, type Path } from '../../value/path.js';

/** A path with quotes in it, which a reader takes as it stands. */
function inQuotes(path: Path): string {
  const printed = printPath(path);
  return printed.includes('"') ? printed : path.map(quote).join('.');
}

function isBinary(sample: Buffer): boolean {
  const start = sample.toString('hex', 0, 5);
  const magics = [...FORMAT_TABLE, ...COMPRESSIONS, ...UNSUPPORTED].filter(
    (form) => 'magic' in form,
  );
  return magics.some(({ magic }) => start.startsWith(magic));
}

/** Whether the start of a file is taken for CSV with commas, under a header on its first line. */
function isRecognised(text: string): boolean {
  const sample = Buffer.from(text).subarray(0, SAMPLE_BYTES);
  const { delimiter, headerLine, cells } = sniffDialect(sample);
  const isOther = looksLikeJson(text) || looksLikeYaml(text) || NOT_DATA.test(text);
  return delimiter === ',' && headerLine === 1 && cells > 0 && !isOther && !isBinary(sample);
}

/**
 * The header's cells for some columns. `fillsBoth` says whether one of the first rows has cells at two
 * indexes, and `startOf` gives the start of the file under a header.
 */
export function headerCells(
  names: readonly string[],
  fillsBoth: (a: number, b: number) => boolean,
  startOf: (header: readonly string[]) => string,
): string[] {
  const paths = names.map((name) => spelledPath(name) ?? [name]);
  let cells = paths.map((path) => guarded(path.join('.')));
  // Quoting one name can change how another reads.
  for (let earlier: string[] = []; cells.some((cell, i) => cell !== earlier[i]);) {
    const columns = columnsOf((earlier = cells), fillsBoth);
    cells = cells.map((cell, i) => {
      const { name, path, isBesidePrefix } = columns[i]!;
      // A grouping by both `a` and `a.b` has no nested spelling, and is best left as one key.
      const isSame =
        printPath(path) === printPath(paths[i]!) || (path[0] === names[i] && isBesidePrefix);
      return name !== '' && isSame ? cell : guarded(inQuotes(paths[i]!));
    });
  }
  return isRecognised(startOf(cells)) ? cells : paths.map((path) => path.map(quote).join('.'));
}
