import type { TableReader, TableWriter } from './tables.js';

/** Callers choose paths, so without a bound queries alone could fill the disk. */
const MOST_COLUMNS = 512;

/** The chunk that lists the saved columns, one per line, least recently saved first. */
const LIST = 'columns';

/** One name for a collection's column. It holds no line break, and is never `LIST`. */
export const columnName = (collection: string, column: string): string =>
  JSON.stringify([collection, column]);

function savedColumns(reader: TableReader): string[] {
  const list = reader.chunk(LIST, 0);
  return list ? Buffer.from(list).toString().split('\n').filter(Boolean) : [];
}

export function saveChunks(
  writer: TableWriter,
  column: string,
  chunks: ReadonlyMap<number, Uint8Array | null>,
): void {
  for (const [index, bytes] of chunks) writer.setChunk(column, index, bytes);
  const columns = [...savedColumns(writer).filter((other) => other !== column), column];
  while (columns.length > MOST_COLUMNS) writer.dropChunks(columns.shift()!);
  writer.setChunk(LIST, 0, Buffer.from(columns.join('\n')));
}
