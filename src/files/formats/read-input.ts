import { brokenFile } from '../failures.js';
import { abandon, peek, type ByteStream } from '../inputs/byte-stream.js';
import { COMPRESSIONS } from '../inputs/compression.js';
import { decodeText } from '../inputs/decode.js';
import type { Input, RandomAccess } from '../inputs/input.js';
import { withRowPathAdvice } from '../nested/likely-paths.js';
import { parseRowPath, scanRowPath, type RowPath } from '../nested/row-path.js';
import {
  SAMPLE_BYTES,
  type BinaryFormat,
  type Format,
  type FormatReader,
  type ReadContext,
  type TextFormat,
} from './format.js';
import type { Segment } from './segment.js';
import { NOT_DATA, opensLikeJson } from './sniff.js';
import { FORMAT_TABLE, formatOfName, oneOf } from './table.js';

const ALL: readonly Format[] = FORMAT_TABLE;
const BINARY = ALL.filter((format) => 'magic' in format);
const TEXT = ALL.filter((format): format is TextFormat => !('magic' in format));

/** A stream with its first five bytes, in hexadecimal. */
async function withMagic(stream: ByteStream): Promise<{ magic: string; bytes: ByteStream }> {
  const { head, all } = await peek(stream, ({ length }) => length >= 5);
  return { magic: head.toString('hex', 0, 5), bytes: all };
}

function binaryFormatOf(file: string, magic: string): BinaryFormat | undefined {
  const matching = BINARY.filter((format) => magic.startsWith(format.magic));
  return matching.find((format) => format === formatOfName(file)) ?? matching[0];
}

function textFormatOf(file: string, sample: string): TextFormat {
  const ofName = formatOfName(file);
  const named = TEXT.find((format) => format === ofName);
  if (named && !named.isMisnamed?.(sample)) return named;
  return (
    TEXT.find(({ recognises }) => recognises?.(sample)) ?? TEXT.find(({ name }) => name === 'csv')!
  );
}

/** JSON shows in its first character, so a slow pipe of it need not be waited for. */
const isEnoughSample = (head: Buffer): boolean =>
  head.length >= SAMPLE_BYTES || opensLikeJson(head.toString('latin1', 0, 256));

/** Each reader is imported once, since a folder may hold thousands of files. */
const readers = new Map<Format, unknown>();

async function readerOf<Source>(
  format: Format & { load(): Promise<FormatReader<Source>> },
): Promise<FormatReader<Source>> {
  if (!readers.has(format)) readers.set(format, await format.load());
  return readers.get(format) as FormatReader<Source>;
}

/** The row path, if it or a carried value calls for looking into the documents. */
function nestedPathOf({ selector, rowPath, carry }: ReadContext): RowPath | undefined {
  const path = selector === undefined ? rowPath : parseRowPath(selector, 'rowPath');
  return path.length > 0 || carry.length > 0 ? path : undefined;
}

async function textSegments(
  text: ByteStream,
  context: ReadContext,
): Promise<AsyncIterable<Segment> | undefined> {
  const { file, warn } = context;
  const { head, all } = await peek(text, isEnoughSample);
  const sample = head.toString('utf8', 0, SAMPLE_BYTES);
  if (head.length < SAMPLE_BYTES && sample.trim() === '') return void warn(`${file}: It is empty.`);
  const format = TEXT.find(({ name }) => name === context.format) ?? textFormatOf(file, sample);
  // The JSON reader reports such text itself, as broken rows that can be skipped.
  if (format.name !== 'json' && NOT_DATA.test(sample)) {
    throw brokenFile(file, `It is not ${oneOf(TEXT.map(({ titles }) => titles[0]!))} text.`);
  }
  const read = await readerOf<ByteStream>(format);
  const path = nestedPathOf(context);
  if (!path)
    return format.name === 'csv'
      ? read(all, context)
      : withRowPathAdvice(read(all, context), context);
  const { readNestedJson, readNestedSegments } = await import('../nested/read-nested.js');
  return format.name === 'json'
    ? readNestedJson(all, path, context)
    : readNestedSegments((inner) => read(all, inner), path, context);
}

async function* binarySegments(
  source: RandomAccess,
  format: BinaryFormat,
  context: ReadContext,
): AsyncGenerator<Segment> {
  const read = await readerOf<RandomAccess>(format);
  async function* rowsAt(path: RowPath | undefined, sheet?: string): AsyncGenerator<Segment> {
    const documents = (inner: ReadContext): AsyncIterable<Segment> =>
      read(source, { ...inner, selector: sheet });
    if (!path) return yield* documents(context);
    const { readNestedSegments } = await import('../nested/read-nested.js');
    yield* readNestedSegments(documents, path, context);
  }
  if (!format.hasSheets) return yield* rowsAt(nestedPathOf(context));
  try {
    yield* rowsAt(nestedPathOf({ ...context, selector: undefined }), context.selector);
  } catch (error) {
    const lacksSheet = ((error as Error).cause as Error | undefined)?.name === 'SheetNotFoundError';
    if (!lacksSheet || !context.isMember || !scanRowPath(context.selector!)) throw error;
    yield* rowsAt(nestedPathOf(context));
  }
}

/** Decompresses an input, detects its format unless the user gave it, and reads its rows. */
export async function* readInput(
  input: Input,
  context: ReadContext,
  signal: AbortSignal | undefined,
): AsyncGenerator<Segment> {
  const { file, format: given, warn } = context;
  const stored = await withMagic(input.read(signal));
  const compression = COMPRESSIONS.find(({ magic }) => stored.magic.startsWith(magic));
  const { magic, bytes } = compression
    ? await withMagic(compression.decompress(stored.bytes))
    : stored;
  let source: RandomAccess | undefined;
  try {
    const binary = given ? BINARY.find(({ name }) => name === given) : binaryFormatOf(file, magic);
    if (!binary)
      return yield* (await textSegments(decodeText(file, bytes, magic, warn), context)) ?? [];
    source = await (compression
      ? (await import('../inputs/pipe.js')).Pipe.openOnce(file, bytes, signal)
      : input.open(signal));
    yield* binarySegments(source, binary, context);
  } finally {
    await source?.close();
    await abandon(bytes);
  }
}
