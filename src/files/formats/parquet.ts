import {
  parquetMetadataAsync,
  parquetSchema,
  type AsyncBuffer,
  type FileMetaData,
  type ParquetParsers,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { TrommelError } from '../../errors.js';
import { put } from '../../value/json.js';
import type { Path } from '../../value/path.js';
import { dateText, timestampText } from '../../value/time-text.js';
import { brokenFile } from '../failures.js';
import type { RandomAccess } from '../inputs/input.js';
import { isWanted, type ReadContext } from './format.js';
import { NON_FINITE } from './non-finite.js';
import { columnReaders } from './parquet-columns.js';
import { rowGroupTest } from './parquet-statistics.js';
import {
  converted,
  converter,
  elementsToRead,
  isStruct,
  nodesOf,
  type Converter,
} from './parquet-values.js';
import type { ParsedRow, Segment } from './segment.js';

/** Few enough that the rows are garbage before the young generation of the heap fills. */
const BATCH = 512;
/** The positions of a row that may hold others under its references. */
const WIDE_ROW = 2 ** 20;

const PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (time) => timestampText(time * 1_000_000n),
  timestampFromMicroseconds: (time) => timestampText(time * 1000n),
  timestampFromNanoseconds: timestampText,
  dateFromDays: dateText,
};

/** The elements of a schema that lead to some paths. A list or a map is kept whole. */
function elementsFor(node: SchemaTree, paths: readonly Path[] | undefined): SchemaElement[] {
  if (node.path.length > 0 && !isWanted(node.path, paths)) return [];
  if (node.path.length > 0 && !isStruct(node)) return nodesOf(node).map(({ element }) => element);
  const kept = node.children
    .map((child) => elementsFor(child, paths))
    .filter(({ length }) => length);
  const element = { ...node.element, num_children: kept.length };
  return kept.length > 0 || node.path.length === 0 ? [element, ...kept.flat()] : [];
}

/** The metadata of the file as if it had only some columns. The library would read a struct whole. */
function projected(metadata: FileMetaData, paths: readonly Path[] | undefined): FileMetaData {
  const schema = elementsFor(parquetSchema(metadata), paths);
  const kept = new Set(nodesOf(parquetSchema({ schema })).map(({ path }) => JSON.stringify(path)));
  const groups = metadata.row_groups.map((group) => ({
    ...group,
    columns: group.columns.filter(({ meta_data }) =>
      kept.has(JSON.stringify(meta_data?.path_in_schema)),
    ),
  }));
  return { ...metadata, schema, row_groups: groups };
}

function blankRows(count: number, firstLine: number, width: number): ParsedRow[] {
  const rows: ParsedRow[] = [];
  for (let i = 0; i < count; i++) rows.push({ row: {}, line: firstLine + i, at: i * width });
  return rows;
}

function fillColumn(
  rows: readonly ParsedRow[],
  name: string,
  values: ArrayLike<unknown>,
  convert: Converter | undefined,
): void {
  for (let i = 0; i < rows.length; i++)
    put(rows[i]!.row, name, converted(values[i] ?? null, convert));
}

async function* readRowGroups(file: AsyncBuffer, context: ReadContext): AsyncGenerator<Segment> {
  const whole = await parquetMetadataAsync(file, { parsers: PARSERS });
  const nodes = nodesOf(parquetSchema(whole));
  const hasReferences = nodes.some(
    ({ path, element }) =>
      path[0] === 'meta' &&
      (path[1] === 'references' || (path.length === 1 && !element.num_children)),
  );
  const width = hasReferences ? WIDE_ROW : 1;
  const wanted = projected(whole, context.paths);
  const root = parquetSchema(wanted);
  const toRead = parquetSchema({ schema: elementsToRead(root) });
  const columns = root.children;
  const names = columns.map(({ element }) => element.name);
  let hasNonFinite = false;
  const converters = columns.map((column) => converter(column, () => (hasNonFinite = true)));
  const mayMatch = rowGroupTest(nodes, hasReferences ? undefined : context.selection);
  const options = { file, compressors, parsers: PARSERS, utf8: false };
  let rowEnd = 0;
  for (const group of wanted.row_groups) {
    const rowStart = rowEnd;
    const count = Number(group.num_rows);
    rowEnd += count;
    if (count === 0 || !mayMatch(group)) {
      yield { rows: [], length: count * width };
      continue;
    }
    const readers = await columnReaders(options, toRead, group);
    for (let first = 0; first < count; first += BATCH) {
      const length = Math.min(BATCH, count - first);
      const rows = blankRows(length, rowStart + first + 1, width);
      readers.forEach((read, c) => fillColumn(rows, names[c]!, read(length), converters[c]));
      if (hasNonFinite) context.warn(`${context.file}: ${NON_FINITE}`);
      yield { rows, length: rows.length * width };
    }
  }
}

/** The rows of a Parquet file, from only the columns and row groups that the pass needs. */
export async function* readParquet(
  source: RandomAccess,
  context: ReadContext,
): AsyncGenerator<Segment> {
  const read = async (start: number, end: number): Promise<ArrayBuffer> => {
    const { buffer, byteOffset, length } = await source.slice(start, end);
    return (
      length === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + length)
    ) as ArrayBuffer;
  };
  const slice = (start: number, end = source.size): Promise<ArrayBuffer> => {
    const bytes = read(start, end);
    // The library may fetch a range ahead, and never wait for it.
    bytes.catch(() => {});
    return bytes;
  };
  try {
    yield* readRowGroups({ byteLength: source.size, slice }, context);
  } catch (cause) {
    if (cause instanceof TrommelError || (cause as NodeJS.ErrnoException).syscall) throw cause;
    const problem = `The Parquet data is damaged, cut off or not supported (${(cause as Error).message}).`;
    throw brokenFile(context.file, problem, cause);
  }
}
