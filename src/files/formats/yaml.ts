import { LineCounter, parseDocument, visit } from 'yaml';
import { survivesDouble } from '../../value/number.js';
import type { ByteStream } from '../inputs/byte-stream.js';
import { SegmentBuilder } from './segment-builder.js';
import type { Segment } from './segment.js';

const OPTIONS = { intAsBigInt: true, merge: true, prettyErrors: false, logLevel: 'error' } as const;

const ITEM = /^( *)-(?:\s|$)/;
const KEY = /^( *)(?:(\w+):\s*(?:#.*)?$)?/;
const TOP_KEY = /^["']?[\w@]+["']?:/;
const ROWS_AT = /^(?:(?:spec\.)?query_response\.)?list\.objects$/;
const ROW_KIND = /^ +kind: +["']?(?!Query\b)\w/;
const ANCHOR = /(?:^\s*|[-:?] +|[[{,] *)&[\w-]/;
const isBlank = (line: string): boolean => /^\s*(?:#|$)/.test(line);

/** Parses one document. `lineAt` gives the file's line for a line of the text. */
function addDocument(
  segments: SegmentBuilder,
  text: string,
  lineAt: (line: number) => number,
): void {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { ...OPTIONS, lineCounter });
  const [error] = document.errors;
  if (error) {
    const { line } = lineCounter.linePos(error.pos[0]);
    return segments.fault(lineAt(line), `The row is not valid YAML: ${error.message}.`);
  }
  try {
    let hasAlias = false;
    visit(document, {
      Alias() {
        hasAlias = true;
      },
      Scalar(_key, node) {
        const { value, source = '' } = node;
        // An id such as 00123 or 65e999 keeps its spelling, which a number would lose.
        const isOdd = /^0\d/.test(source) || (typeof value === 'number' && !Number.isFinite(value));
        if (isOdd) node.value = source;
        else if (typeof value === 'bigint') {
          node.value = survivesDouble(String(value)) ? Number(value) : String(value);
        }
      },
    });
    const parsed: unknown = document.toJS();
    // An alias gives the very object of its anchor, and may form a cycle, which this copy refuses.
    const value: unknown = hasAlias ? JSON.parse(JSON.stringify(parsed)) : parsed;
    if (parsed !== null) segments.add(value, lineAt(Infinity));
  } catch (cause) {
    segments.fault(
      lineAt(Infinity),
      `The row is not valid YAML: ${(cause as Error).message.split('\n')[0]}.`,
    );
  }
}

/**
 * Cuts YAML into documents by its lines, and a block list of rows into one document a row: each row
 * is parsed with the lines above the list, so that it still stands in its response.
 */
class YamlSplitter {
  readonly segments = new SegmentBuilder();
  #line = 0;
  /** The lines above the list of rows, once that has started. */
  #head: string[] = [];
  #lines: string[] = [];
  /** The file's line for the first of `lines`. */
  #first = 1;
  /** The keys that the last line above the rows is under, its own included. */
  #keys: { indent: number; key: string }[] = [];
  /** Whether the document has had a `---`, a line with content, the key `list` or `uuid`, a row's kind. */
  #seen = new Set<string>();
  #firstKey: string | undefined;
  /** The indent of the rows' dashes, while inside their list. */
  #dash: number | undefined;
  /** An alias may refer to an anchor in any earlier row, so from then on nothing is cut. */
  #anchored = false;

  add(line: string): void {
    this.#line++;
    const seen = this.#seen;
    const mark = /^(?:---(?=\s|$)|%|list(?=:)|uuid(?=:))/.exec(line)?.[0];
    const startsDocument =
      (mark === '---' || mark === '%') && (seen.has('content') || seen.has('---'));
    // A paging loop writes one response after another, with no `---` between.
    const key = TOP_KEY.exec(line)?.[0];
    const hasRows = seen.has('list') || this.#dash !== undefined;
    const repeats = hasRows && key !== undefined && key === this.#firstKey;
    if (startsDocument || repeats || (mark === 'list' && seen.has(mark))) this.end();
    this.#firstKey ??= key;
    if (!isBlank(line) && !/^(?:---\s*(?:#|$)|%)/.test(line)) this.#follow(line);
    if (mark) seen.add(mark);
    if (this.#lines.push(line) === 1) this.#first = this.#line;
  }

  end(): void {
    this.#flush();
    this.#head = [];
    this.#keys = [];
    this.#seen.clear();
    this.#firstKey = undefined;
    this.#dash = undefined;
    this.#anchored = false;
  }

  #follow(line: string): void {
    const dash = ITEM.exec(line)?.[1]!.length;
    const [, { length: indent } = '', key = ''] = KEY.exec(line)!;
    if (this.#dash !== undefined) {
      if (dash !== this.#dash && indent <= this.#dash) this.#dash = -1;
      else if (dash === this.#dash && !this.#anchored) this.#flush();
    } else if (dash !== undefined && this.#isAtRows()) {
      this.#head = this.#lines.splice(0);
      this.#dash = dash;
    } else this.#keys = [...this.#keys.filter((outer) => outer.indent < indent), { indent, key }];
    if (this.#keys[0]?.key === 'meta' && this.#keys.length === 2 && ROW_KIND.test(line))
      this.#seen.add('kind');
    this.#anchored ||= ANCHOR.test(line);
    this.#seen.add('content');
  }

  #isAtRows(): boolean {
    const path = this.#keys.map(({ key }) => key).join('.');
    const isResource =
      this.#seen.has('uuid') && (path.startsWith('list') || this.#seen.has('kind'));
    return !this.#seen.has('content') || (ROWS_AT.test(path) && !isResource);
  }

  #flush(): void {
    const lines = this.#lines.splice(0);
    const above = this.#head.length;
    const lineAt = (line: number): number =>
      this.#first + (line === Infinity ? 0 : Math.min(Math.max(line - above, 1), lines.length) - 1);
    if (lines.length > 0)
      addDocument(this.segments, `${[...this.#head, ...lines].join('\n')}\n`, lineAt);
  }
}

/** The values of YAML text with any number of documents. */
export async function* readYaml(chunks: ByteStream): AsyncGenerator<Segment> {
  const splitter = new YamlSplitter();
  let rest = '';
  let count = 0;
  for await (const chunk of chunks) {
    const lines = chunk.toString().split(/\n|\r(?=[^\n])/);
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    for (const line of lines) {
      splitter.add(line.replace(/^\ufeff|\r$/g, ''));
      if (++count % 500 > 0) continue;
      yield* splitter.segments.take();
    }
  }
  if (rest !== '') splitter.add(rest);
  splitter.end();
  yield* splitter.segments.take();
}
