import { brokenFile } from '../../failures.js';
import { peek, retained, type ByteStream } from '../../inputs/byte-stream.js';
import { SAMPLE_BYTES, type ReadContext } from '../format.js';
import type { Segment } from '../segment.js';
import { sniffDialect } from './dialect.js';
import { Sheet } from './sheet.js';
import { Tokenizer } from './tokenizer.js';

/** Past this, a record is taken for a quote that never closes. */
const LONGEST_RECORD = 32 * 1024 * 1024;

/** The index past the lines above a given header, or the end if they have not all arrived. */
function startOfLine(head: Buffer, line = 1): number {
  let at = 0;
  while (--line > 0 && at < head.length) at = head.indexOf('\n', at) + 1 || head.length;
  return at;
}

/** The rows of CSV text with any usual separator. */
export async function* readCsv(chunks: ByteStream, context: ReadContext): AsyncGenerator<Segment> {
  const { file, headerLine } = context;
  const sampleEnd = (head: Buffer): number => startOfLine(head, headerLine) + SAMPLE_BYTES;
  const { head, all } = await peek(chunks, (start) => start.length >= sampleEnd(start));
  const dialect = sniffDialect(head.subarray(0, sampleEnd(head)), headerLine);
  const tokenizer = new Tokenizer(dialect);
  const sheet = new Sheet(context, dialect.headerLine, dialect.delimiter);
  for await (const window of retained(all)) {
    window.used = tokenizer.read(window.bytes, window.isLast, (record) => sheet.add(record));
    if (window.bytes.length - window.used > LONGEST_RECORD) {
      const problem = `The record is over ${LONGEST_RECORD / 2 ** 20} MiB. Is a quote missing?`;
      throw brokenFile(`${file}:${tokenizer.line}`, problem);
    }
    if (tokenizer.doubtfulLine) {
      const doubt = 'Quotes join lines that could each be a row. They are read as one.';
      sheet.warn(tokenizer.doubtfulLine, 'joined', doubt);
    }
    if (window.isLast) sheet.end();
    yield* sheet.segments.take();
  }
}
