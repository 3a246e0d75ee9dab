import { CHUNK_VERSIONS, FEWEST_ROWS } from '../../src/storage/chunk-ranges.js';
import { countLive } from './live-versions.js';
import { REGISTRY, type TableReader, type TableWriter } from './tables.js';

/** Callers choose paths, so without a bound queries alone could fill the disk. */
const MOST_COLUMNS = 512;

/** The chunk that lists the saved columns, one per line, least recently saved first. */
const LIST = 'columns';

/** One name for a collection's column. It holds no line break, and is never `LIST`. */
export const columnName = (collection: string, column: string): string =>
  JSON.stringify([collection, column]);

/** The collection in a column's name, escaped as its key in the registry is. */
const collectionOf = (column: string): string => /^\["((?:[^"\\]|\\.)*)"/s.exec(column)?.[1] ?? '';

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
  for (const oldest of columns.splice(0, columns.length - MOST_COLUMNS)) {
    for (const index of writer.chunkNumbers(oldest)) writer.setChunk(oldest, index, null);
  }
  writer.setChunk(LIST, 0, Buffer.from(columns.join('\n')));
}

/**
 * If the writes after `before` filled a range of versions, removes the chunks that have too few live
 * rows to be read. Writers do this because a column may never be queried, or saved, again.
 */
export function removeDeadChunks(writer: TableWriter, before: number, commit: number): void {
  const filling = Math.floor(commit / CHUNK_VERSIONS);
  if (filling === Math.floor(before / CHUNK_VERSIONS)) return;
  const liveRows = new Map<string, number>();
  for (const column of savedColumns(writer)) {
    const collection = writer.find(REGISTRY, collectionOf(column));
    for (const index of writer.chunkNumbers(column).filter((each) => each < filling)) {
      const [range, start] = [`${collection} ${index}`, index * CHUNK_VERSIONS];
      if (collection && !liveRows.has(range)) {
        liveRows.set(range, countLive(writer, collection, start, start + CHUNK_VERSIONS));
      }
      if ((liveRows.get(range) ?? 0) < FEWEST_ROWS) writer.setChunk(column, index, null);
    }
  }
}
