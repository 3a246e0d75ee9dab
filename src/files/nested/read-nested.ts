// Reads the rows inside documents, as JSON text that the scanner treats like any other.
import { Byte } from '../../json/bytes.js';
import { Brackets } from '../formats/brackets.js';
import { own, put } from '../../value/json.js';
import type { ReadContext } from '../formats/format.js';
import { SPLIT_SIZES, Splitter, type SplitSizes } from '../formats/json-splitter.js';
import { Spans, type JsonSegment, type RowSegment, type Segment } from '../formats/segment.js';
import { retained, type ByteStream } from '../inputs/byte-stream.js';
import type { Walk } from './document-walker.js';
import { RowExtractor } from './row-extractor.js';
import type { RowPath } from './row-path.js';

/** Short documents come whole from the splitter. A long one is walked as it arrives. */
export async function* readNestedJson(
  chunks: ByteStream,
  path: RowPath,
  context: ReadContext,
  sizes: SplitSizes = SPLIT_SIZES,
): AsyncGenerator<Segment> {
  const extractor = new RowExtractor(path, context);
  const { walker } = extractor;
  const splitter = new Splitter(sizes, 1, extractor.documentKey);
  let walk: Walk | undefined;
  for await (const window of retained(chunks)) {
    const { bytes, isLast } = window;
    const json = new Brackets(bytes);
    for (;;) {
      if (!walk) {
        extractor.addSpans(json, splitter.split(bytes, window.used, bytes.length, isLast));
        window.used = splitter.used;
        const isLong = bytes.length - window.used > sizes.response && path.length > 0;
        if (!isLong || bytes[window.used] !== Byte.OPEN_OBJECT) break;
        walk = extractor.open(splitter.line, splitter.envelope);
      }
      walker.feed(json, window.used, bytes.length, isLast);
      const state = extractor.advance(walk);
      if (state === 'broken') {
        context.warn(`${context.file}:${walker.line}: Nothing after this line could be read.`);
        return yield extractor.take();
      }
      window.used = walker.at;
      if (state === 'waiting') break;
      extractor.count();
      splitter.resumeAfterValue(walker.line);
      walk = undefined;
    }
    yield extractor.take();
  }
}

function asJson({ rows }: RowSegment): JsonSegment {
  const spans = new Spans();
  const texts = rows.map(({ row }) => JSON.stringify(row));
  let at = 0;
  texts.forEach((text, i) => spans.add(at, (at += Buffer.byteLength(text)), rows[i]!.line));
  return { bytes: Buffer.from(texts.join('')), spans: [spans] };
}

/** For the other formats, whose readers give whole documents. */
export async function* readNestedSegments(
  read: (context: ReadContext) => AsyncIterable<Segment>,
  path: RowPath,
  context: ReadContext,
): AsyncGenerator<Segment> {
  const { carry, file, warnings } = context;
  const extractor = new RowExtractor(path, context);
  const { documentKey } = extractor;
  const onlyFile = path.length === 0 && carry.every(({ from }) => from === '$file');
  const paths = onlyFile ? context.paths : undefined;
  for await (const segment of read({ ...context, paths, selection: undefined, documentKey })) {
    if (onlyFile && 'rows' in segment) {
      for (const { name } of carry) {
        warnings.saw('carry', name);
        for (const { row } of segment.rows) {
          if (own(row, name) !== undefined) warnings.replaced('--carry', name);
          put(row, name, file);
        }
      }
      yield segment;
      continue;
    }
    const { bytes, spans } = 'rows' in segment ? asJson(segment) : segment;
    extractor.addSpans(new Brackets(Buffer.from(bytes)), spans);
    yield extractor.take();
  }
}
