// The library's parser streams by document. A block list of rows is streamed further, by taking its
// finished items out of the syntax tree that the parser is still building.
import { Composer, CST, Parser } from 'yaml';
import { firstWhere } from '../../arrays/first-where.js';
import type { ByteStream } from '../inputs/byte-stream.js';
import type { ReadContext } from './format.js';
import { NON_FINITE } from './non-finite.js';
import { SegmentBuilder } from './segment-builder.js';
import type { Segment } from './segment.js';
import { YamlValues } from './yaml-values.js';

const OPTIONS = { intAsBigInt: true, merge: true, logLevel: 'error' } as const;
/** A syntax tree is about a hundred times the size of its text. */
const SLICE = 32 * 1024;
const ROWS_AT = [
  ['list', 'objects'],
  ['query_response', 'list', 'objects'],
  ['spec', 'query_response', 'list', 'objects'],
];

/** Text that ends inside a scalar such as `|2`, whose indent the lexer would add again on resuming. */
const IN_INDENTED_SCALAR = /^( *)(?! ).*[|>][+-]?[1-9][+-]?(?: .*)?\n(?:\1 .*\n| *\n)*(?![^])/m;

type Node = CST.Token | null | undefined;
type MapItem = CST.BlockMap['items'][number];

const textOf = (node: Node): string | undefined =>
  CST.isScalar(node) ? CST.resolveAsScalar(node, false, () => {})?.value : undefined;

const itemAt = (node: Node, key: string): MapItem | undefined =>
  node?.type === 'block-map' ? node.items.find((item) => textOf(item.key) === key) : undefined;

const nodeAt = (node: Node, path: readonly string[]): Node =>
  path.reduce<Node>((parent, key) => itemAt(parent, key)?.value, node);

/** The path to a block list of rows: the value itself, or the objects of a response. */
function rowsPath(node: Node, documentKey: string | undefined): readonly string[] | undefined {
  if (documentKey !== undefined && itemAt(node, documentKey)) return undefined;
  const path = [[], ...ROWS_AT].find((keys) => nodeAt(node, keys)?.type === 'block-seq');
  const kind = textOf(nodeAt(node, ['meta', 'kind'])) ?? 'Query';
  const isResource = itemAt(node, 'uuid') && (path?.[0] === 'list' || kind !== 'Query');
  return isResource ? undefined : path;
}

/** A copy of a tree whose list at `path` has one item, and that ends there unless it `isLast`. */
function withOnly(node: Node, path: readonly string[], index: number, isLast: boolean): CST.Token {
  const { items } = node as CST.BlockMap;
  const [key, ...rest] = path;
  if (key === undefined) return { ...node, items: [items[index]] } as CST.Token;
  const at = items.indexOf(itemAt(node, key)!);
  const item = { ...items[at], value: withOnly(items[at]!.value, rest, index, isLast) };
  return {
    ...node,
    items: [...items.slice(0, at), item, ...(isLast ? items.slice(at + 1) : [])],
  } as CST.Token;
}

/** A paging loop writes one response after another, with no `---` between. */
function pagesOf(node: Node): Node[] {
  if (node?.type !== 'block-map') return [node];
  const pages: CST.BlockMap[] = [];
  for (const item of node.items) {
    const page = pages.at(-1);
    const key = textOf(item.key);
    const repeats = key !== undefined && itemAt(page, key);
    if (page && !(repeats && ROWS_AT.some((path) => nodeAt(page, path.slice(0, -1)))))
      page.items.push(item);
    else
      pages.push({
        ...node,
        offset: page ? (item.key?.offset ?? node.offset) : node.offset,
        items: [item],
      });
  }
  return pages;
}

/** The block collections that are open on a parser's stack, joined into one tree. */
function openTree([node, ...inner]: readonly CST.Token[]): Node {
  if (node?.type !== 'block-map') return node;
  const last = node.items.at(-1)!;
  const item = { ...last, value: last.value ?? openTree(inner) } as MapItem;
  return { ...node, items: node.items.with(-1, item) };
}

class YamlReader {
  readonly segments = new SegmentBuilder();
  /** Where each line starts, after the `passedLines` that nothing refers to any more. */
  readonly #lineStarts: number[] = [0];
  #passedLines = 0;
  readonly #parser = new Parser((offset) => offset > 0 && this.#lineStarts.push(offset));
  #directives: CST.Token[] = [];
  #values: YamlValues;

  constructor(
    readonly documentKey: string | undefined,
    onNonFinite: () => void,
  ) {
    this.#values = new YamlValues(onNonFinite);
  }

  read(text: string, isLast: boolean): void {
    for (const token of this.#parser.parse(text, !isLast)) {
      if (token.type === 'directive') this.#directives.push(token);
      else if (token.type === 'error') this.#fault(token.offset, token.message);
      else if (token.type === 'document') {
        for (const page of pagesOf(token.value)) this.#addPage(token, page);
        this.#directives = [];
        this.#values = new YamlValues(this.#values.onNonFinite);
      }
    }
    const [document, ...open] = this.#parser.stack;
    if (document?.type === 'document') this.#addFinished(document, open);
  }

  /** Takes the finished pages and rows of the open document out of the parser's hands. */
  #addFinished(document: CST.Document, open: readonly CST.Token[]): void {
    const pages = pagesOf(openTree(open));
    const last = pages.pop();
    for (const page of pages) {
      this.#addPage(document, page);
      (open[0] as CST.BlockMap).items.splice(0, (page as CST.BlockMap).items.length);
    }
    const path = rowsPath(last, this.documentKey);
    const list = path && (nodeAt(last, path) as CST.BlockSequence);
    // The parser still moves comments between the last two items.
    const count = list ? list.items.length - 2 : 0;
    for (let i = 0; i < count; i++) this.#addRow(document, last, path!, i, false);
    if (count > 0) list!.items.splice(0, count);
    const earliest = (count > 0 && list!.items[0]!.start[0]?.offset) || document.offset;
    const passed = Math.max(0, this.#lineOf(earliest) - this.#passedLines - 1);
    this.#passedLines += this.#lineStarts.splice(0, passed).length;
  }

  #addPage(document: CST.Document, page: Node): void {
    const path = rowsPath(page, this.documentKey);
    if (!path) return this.#add(document, page, page?.offset ?? document.offset);
    const { items } = nodeAt(page, path) as CST.BlockSequence;
    const last = items.findLastIndex(({ value }) => value);
    for (let i = 0; i <= last; i++) this.#addRow(document, page, path, i, i === last);
  }

  /** Each row is read with what stands above its list, so that it is still inside its response. */
  #addRow(
    document: CST.Document,
    page: Node,
    path: readonly string[],
    index: number,
    isLast: boolean,
  ): void {
    const { start, value } = (nodeAt(page, path) as CST.BlockSequence).items[index]!;
    const offset = (start.find(({ type }) => type === 'seq-item-ind') ?? value)?.offset;
    if (offset !== undefined) this.#add(document, withOnly(page, path, index, isLast), offset);
  }

  #add(document: CST.Document, value: Node, offset: number): void {
    const tokens = [...this.#directives, { ...document, value: value ?? undefined }];
    const [{ errors, contents } = { errors: [], contents: null }] = new Composer(OPTIONS).compose(
      tokens,
    );
    if (errors[0]) {
      // What is left open is reported where the next row starts.
      const at = Math.min(errors[0].pos[0], (contents?.range[2] ?? Infinity) - 1);
      return this.#fault(Math.max(at, offset), errors[0].message);
    }
    try {
      const json = this.#values.convert(contents);
      if (json !== null) this.segments.add(json, this.#lineOf(offset));
    } catch (error) {
      this.#fault(offset, (error as Error).message);
    }
  }

  #fault(offset: number, problem: string): void {
    this.segments.fault(this.#lineOf(offset), `The row is not valid YAML: ${problem}.`);
  }

  #lineOf(offset: number): number {
    const starts = this.#lineStarts;
    return this.#passedLines + firstWhere(0, starts.length, (i) => starts[i]! > offset);
  }
}

/** The values of YAML text with any number of documents. */
export async function* readYaml(
  chunks: ByteStream,
  { file, documentKey, warn }: ReadContext,
): AsyncGenerator<Segment> {
  const reader = new YamlReader(documentKey, () => warn(`${file}: ${NON_FINITE}`));
  // The parser knows no lone carriage return, and no byte-order mark where files were joined.
  const tidy = (lines: string): string => lines.replace(/\r\n?/g, '\n').replace(/^\ufeff/gm, '');
  let rest = '';
  for await (const chunk of chunks) {
    const text = chunk.toString();
    for (let at = 0; at < text.length; at += SLICE) {
      const slice = text.slice(at, at + SLICE);
      const end = Math.max(slice.lastIndexOf('\n'), slice.slice(0, -1).lastIndexOf('\r')) + 1;
      const lines = end > 0 ? tidy(rest + slice.slice(0, end)) : '';
      const waits = lines === '' || IN_INDENTED_SCALAR.test(lines);
      if (!waits) reader.read(lines, false);
      rest = waits ? rest + slice : slice.slice(end);
      yield* reader.segments.take();
    }
  }
  reader.read(tidy(rest), true);
  yield* reader.segments.take();
}
