import { brokenFile } from '../failures.js';
import { abandon, peek, type ByteStream } from '../inputs/byte-stream.js';
import { COMPRESSIONS } from '../inputs/compression.js';
import { decodeText } from '../inputs/decode.js';
import type { Input } from '../inputs/input.js';
import {
  SAMPLE_BYTES,
  type BinaryFormat,
  type Format,
  type ReadContext,
  type TextFormat,
} from './format.js';
import type { Segment } from './segment.js';
import { opensLikeJson } from './sniff.js';
import { FORMAT_TABLE, formatOfName, oneOf } from './table.js';

const ALL: readonly Format[] = FORMAT_TABLE;
const BINARY = ALL.filter((format) => 'magic' in format);
const TEXT = ALL.filter((format): format is TextFormat => !('magic' in format));

/** A binary file, or markup such as a proxy's error page. */
const NOT_DATA = /^.*\0|^\s*<(?:!doctype|html|\?xml)\b/i;

/** A stream with its first four bytes, in hexadecimal. */
async function withMagic(stream: ByteStream): Promise<{ magic: string; bytes: ByteStream }> {
  const { head, all } = await peek(stream, ({ length }) => length >= 4);
  return { magic: head.toString('hex', 0, 4), bytes: all };
}

function binaryFormatOf(file: string, magic: string): BinaryFormat | undefined {
  const matching = BINARY.filter((format) => magic.startsWith(format.magic));
  return matching.find((format) => format === formatOfName(file)) ?? matching[0];
}

function textFormatOf(file: string, sample: string): TextFormat {
  const named = TEXT.find((format) => format === formatOfName(file));
  if (named && !named.isMisnamed?.(sample)) return named;
  return (
    TEXT.find(({ recognises }) => recognises?.(sample)) ?? TEXT.find(({ name }) => name === 'csv')!
  );
}

/** JSON shows in its first character, so a slow pipe of it need not be waited for. */
const isEnoughSample = (head: Buffer): boolean =>
  head.length >= SAMPLE_BYTES || opensLikeJson(head.toString('latin1'));

async function* readText(
  text: ByteStream,
  given: string | undefined,
  context: ReadContext,
): AsyncGenerator<Segment> {
  const { file, warn } = context;
  const { head, all } = await peek(text, isEnoughSample);
  const sample = head.toString('utf8', 0, SAMPLE_BYTES);
  if (head.length < SAMPLE_BYTES && sample.trim() === '') return warn(`${file}: It is empty.`);
  const format = TEXT.find(({ name }) => name === given) ?? textFormatOf(file, sample);
  // The JSON reader reports such text itself, as broken rows that can be skipped.
  if (format.name !== 'json' && NOT_DATA.test(sample)) {
    throw brokenFile(file, `It is not ${oneOf(TEXT.map(({ titles }) => titles[0]!))} text.`);
  }
  yield* (await format.load())(all, context);
}

async function* readBinary(
  input: Input,
  format: BinaryFormat,
  context: ReadContext,
  signal: AbortSignal | undefined,
): AsyncGenerator<Segment> {
  const source = await input.open(signal);
  try {
    yield* (await format.load())(source, context);
  } finally {
    await source.close();
  }
}

/** Decompresses an input, detects its format unless that is `given` by name, and reads it. */
export async function* readInput(
  input: Input,
  given: string | undefined,
  context: ReadContext,
  signal: AbortSignal | undefined,
): AsyncGenerator<Segment> {
  const { file, warn } = context;
  const stored = await withMagic(input.read(signal));
  const compression = COMPRESSIONS.find(({ magic }) => stored.magic.startsWith(magic));
  const { magic, bytes } = compression
    ? await withMagic(compression.decompress(stored.bytes))
    : stored;
  let spooled: Input | undefined;
  try {
    const binary = given ? BINARY.find(({ name }) => name === given) : binaryFormatOf(file, magic);
    if (!binary) return yield* readText(decodeText(file, bytes, magic, warn), given, context);
    if (compression) {
      const { Pipe } = await import('../inputs/pipe.js');
      spooled = new Pipe(file, () => bytes, true);
    }
    yield* readBinary(spooled ?? input, binary, context, signal);
  } finally {
    await spooled?.close?.();
    await abandon(bytes);
  }
}
