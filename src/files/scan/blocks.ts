import type { Catalogue } from '../../kinds/kind.js';
import type { Pace } from '../../pace.js';
import type { Block, JsonSegment } from '../formats/segment.js';
import { abandon, peek, type ByteStream } from '../inputs/byte-stream.js';
import { utf8Chunks } from '../inputs/decode.js';
import { brokenFile, unreadable } from '../failures.js';
import { formatOf, SAMPLE_BYTES, showsFormat } from '../formats/table.js';
import type { Input } from '../inputs/input.js';
import { splitJson } from '../formats/json.js';
import { kindOfFile, type KindNames } from '../kind-names.js';
import type { FileFormat, FileProgress } from '../options.js';

export interface ReadSettings {
  readonly inputs: readonly Input[];
  readonly format: FileFormat | undefined;
  readonly kinds: Catalogue;
  readonly names: KindNames;
  readonly usualKind: string | undefined;
  readonly warn: (message: string) => void;
  readonly onProgress?: ((progress: FileProgress) => void) | undefined;
}

/** A binary file, or markup such as a proxy's error page. */
const NOT_DATA = /^.*\0|^\s*<(?:!doctype|html|\?xml)\b/i;

export function totalSize(inputs: readonly Input[]): number | undefined {
  const total = inputs.reduce((sum, { size }) => sum + (size ?? NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}

async function* piecesOf(
  file: string,
  stored: ByteStream,
  kind: string | undefined,
  { format: given, kinds, warn }: ReadSettings,
): AsyncGenerator<JsonSegment> {
  const { head, all } = await peek(await utf8Chunks(file, stored, warn), showsFormat);
  try {
    const sample = head.toString('utf8', 0, SAMPLE_BYTES);
    const format = given ?? formatOf(file, sample);
    if (head.length < SAMPLE_BYTES && sample.trim() === '') warn(`${file}: It is empty.`);
    else if (format === 'json') yield* splitJson(all);
    else if (NOT_DATA.test(sample)) throw brokenFile(file, 'It is not JSON, YAML or CSV text.');
    else if (format === 'yaml') yield* (await import('../formats/yaml.js')).yamlPieces(all);
    else yield* (await import('../formats/csv.js')).csvPieces(all, { file, kind, kinds, warn });
  } finally {
    await abandon(all);
  }
}

/** One pass over the files, in order. A block holds only until the next one is asked for. */
export async function* blocksOf(reading: ReadSettings, pace: Pace): AsyncGenerator<Block> {
  const { inputs, names, usualKind, onProgress } = reading;
  const totalBytes = totalSize(inputs);
  let bytes = 0;
  let offset = 0;
  async function* counted(input: Input): AsyncGenerator<Buffer> {
    for await (const chunk of input.read(pace.signal)) {
      await pace.rest();
      onProgress?.({ file: input.name, bytes: (bytes += chunk.length), totalBytes });
      yield chunk;
    }
  }
  for (const input of inputs) {
    const file = input.name;
    const kind = kindOfFile(names, file);
    let opens = true;
    try {
      for await (const { bytes: text, spans } of piecesOf(
        file,
        counted(input),
        kind ?? usualKind,
        reading,
      )) {
        if (spans.some(({ marks }) => marks.length > 0)) {
          yield { bytes: text, spans, file, kind, offset, opens };
          opens = false;
        }
        offset += text.length;
        await pace.rest();
      }
    } catch (error) {
      throw unreadable(file, error);
    }
  }
}
