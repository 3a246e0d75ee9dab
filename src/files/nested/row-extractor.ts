import { Byte } from '../../json/bytes.js';
import { Brackets } from '../formats/brackets.js';
import { isObject, member, type Json } from '../../value/json.js';
import { wholeValueAt } from '../../value/values-at.js';
import { shown } from '../../wording.js';
import {
  findRows,
  isEmptyPage,
  mayBeResponse,
  whyNoRows,
  type Envelope,
} from '../formats/envelope.js';
import type { ReadContext } from '../formats/format.js';
import { INNER_SIZES, MOST_LEVELS, Splitter } from '../formats/json-splitter.js';
import { NON_FINITE, parseLeniently } from '../formats/non-finite.js';
import { Spans, type JsonSegment, type SpanList } from '../formats/segment.js';
import type { DocumentTally } from '../warnings.js';
import { BrokenDocument, DocumentWalker, type FoundRow, type Walk } from './document-walker.js';
import { likelyPaths } from './likely-paths.js';
import {
  anchorOf,
  documentKeyOf,
  printRowPath,
  responseDepthOf,
  type Anchor,
  type RowPath,
} from './row-path.js';

const NEWLINE = Buffer.from('\n');
/** Splits lists and runs of values, but no response. */
const WHOLE_VALUES = { ...INNER_SIZES, response: Infinity };

function parsed(bytes: Buffer): Json | undefined {
  const text = bytes.toString();
  return parseLeniently(text);
}

/** Turns the documents of one file into JSON text of the rows at a row path, with what they carry. */
export class RowExtractor {
  readonly walker: DocumentWalker;
  readonly documentKey: string | undefined;
  readonly #context: ReadContext;
  readonly #anchors: readonly (Anchor | undefined)[];
  readonly #tally: DocumentTally;
  /** The steps of the row path that only lead to the objects of a response. */
  readonly #responseDepth: number;
  #parts: Buffer[] = [];
  #length = 0;
  #spans = [new Spans()];

  constructor(
    readonly path: RowPath,
    context: ReadContext,
  ) {
    const text = printRowPath(path);
    this.#context = context;
    this.#anchors = context.carry.map((carry) => anchorOf(carry, path));
    this.#tally = context.warnings.tally(text, context.file);
    this.#responseDepth = responseDepthOf(path);
    this.documentKey = documentKeyOf(path, context.carry);
    this.walker = new DocumentWalker(path, this.#anchors, () =>
      context.warn(`${context.file}: ${NON_FINITE}`),
    );
  }

  /** Reads whole values: documents, and lists and responses of them. */
  addSpans(json: Brackets<Buffer>, lists: readonly SpanList[], outer?: Envelope, level = 0): void {
    for (const { marks, faults, envelope = outer } of lists) {
      for (let i = 0; i < marks.length; i += 3) {
        const [start, end, line] = [marks[i]!, marks[i + 1]!, marks[i + 2]!];
        if (end < 0) {
          this.fault(line, faults[~end]!);
          continue;
        }
        const holdsOthers =
          json.bytes[start] === Byte.OPEN_LIST ||
          (json.bytes[start] === Byte.OPEN_OBJECT && this.#isResponse(json, start, end));
        if (holdsOthers && level < MOST_LEVELS) {
          const inner = new Splitter(INNER_SIZES, line, this.documentKey).split(
            json.bytes,
            start,
            end,
            true,
          );
          this.addSpans(json, inner, envelope, level + 1);
        } else this.#addDocument(json, start, end, line, envelope);
      }
    }
  }

  /** Starts on a document that will be fed to the walker in parts. */
  open(line: number, envelope?: Envelope): Walk {
    if (this.#spans.at(-1)!.envelope !== envelope) {
      this.#spans.push(Object.assign(new Spans(), { envelope }));
    }
    return this.walker.document(line, envelope ? this.#responseDepth : 0);
  }

  /** Walks as far as the bytes go. */
  advance(walk: Walk): 'waiting' | 'done' | 'broken' {
    const { walker } = this;
    try {
      const { done } = walk.next();
      const waiting = walker.rows.findIndex(({ slots }) => slots.some((slot) => slot?.isOpen));
      for (const row of walker.rows.splice(0, waiting < 0 ? Infinity : waiting)) this.#addRow(row);
      return done ? 'done' : 'waiting';
    } catch (error) {
      if (!(error instanceof BrokenDocument)) throw error;
      walker.rows.length = 0;
      this.fault(walker.line, error.message);
      return 'broken';
    }
  }

  /** Counts the document that has just been walked. */
  count(): void {
    this.#tally[this.walker.hasPath ? 'found' : 'missing']++;
  }

  fault(line: number, problem: string): void {
    this.#spans.at(-1)!.fault(this.#length, line, problem);
    this.#append(NEWLINE);
  }

  /** The rows since the last call. */
  take(): JsonSegment {
    const segment = { bytes: Buffer.concat(this.#parts), spans: this.#spans, isPlain: true };
    this.#spans = [Object.assign(new Spans(), { envelope: this.#spans.at(-1)!.envelope })];
    this.#parts = [];
    this.#length = 0;
    return segment;
  }

  #isResponse(json: Brackets<Buffer>, start: number, end: number): boolean {
    if (!findRows(json, start, end)) return false;
    const key = this.documentKey;
    if (key === undefined) return true;
    const text = json.bytes.subarray(start, Math.max(start, json.endOfValue(start, end)));
    return !text.includes(JSON.stringify(key)) || member(parsed(text), key) === undefined;
  }

  #addDocument(
    json: Brackets<Buffer>,
    start: number,
    end: number,
    line: number,
    envelope: Envelope | undefined,
  ): void {
    const bytes = json.bytes.subarray(start, end);
    if (bytes[0] !== Byte.OPEN_OBJECT) {
      return this.fault(line, `A row must be an object, not ${shown(parsed(bytes))}.`);
    }
    if (this.path.length === 0 && this.#isRowlessResponse(parsed(bytes), line)) return;
    this.walker.feed(json, start, end, true);
    if (this.advance(this.open(line, envelope)) === 'broken') return;
    // A line of JSON Lines is taken for one document, and may hold several.
    const rest = json.skipSpace(this.walker.at, end);
    if (!this.walker.hasPath) {
      const value = parsed(json.bytes.subarray(start, rest));
      if (!this.#isRowlessResponse(value, line)) this.count();
      if (isObject(value) && !this.#tally.likely.length) this.#tally.likely = likelyPaths(value);
    } else this.count();
    if (rest < end)
      this.addSpans(json, new Splitter(WHOLE_VALUES, line).split(json.bytes, rest, end, true));
  }

  /** Whether a value is an empty page, or a count, group or error response, which it reports. */
  #isRowlessResponse(value: Json | undefined, line: number): boolean {
    if (!isObject(value) || !mayBeResponse(value)) return false;
    const problem = whyNoRows(value);
    if (problem) this.fault(line, problem);
    return problem !== undefined || isEmptyPage(value);
  }

  #addRow(row: FoundRow): void {
    const { bytes, line } = row;
    const start = this.#length;
    const members = bytes[0] === Byte.OPEN_OBJECT ? this.#carriedMembers(row) : '';
    if (members === '') this.#append(bytes);
    else {
      const isEmpty = new Brackets(bytes).skipSpace(1, bytes.length) === bytes.length - 1;
      this.#append(bytes.subarray(0, -1));
      this.#append(Buffer.from(`${isEmpty ? members.slice(1) : members}}`));
    }
    this.#spans.at(-1)!.add(start, this.#length, line);
    this.#append(NEWLINE);
  }

  /** The JSON text of what a row carries, with a comma before each member. */
  #carriedMembers({ bytes, key, slots }: FoundRow): string {
    const { carry, file, warnings } = this.#context;
    let members = '';
    let row: Json | undefined;
    carry.forEach(({ name, from }, i) => {
      const anchor = this.#anchors[i];
      let value = from === '$file' ? file : from === '$key' ? key : slots[i]?.value;
      if (anchor?.depth === this.path.length)
        value = wholeValueAt((row ??= parsed(bytes)), anchor.rest);
      if (value === undefined) return;
      const [label, text] = [JSON.stringify(name), JSON.stringify(value)];
      members += `,${label}:${text}`;
      warnings.saw('carry', name);
      const held = bytes.includes(label)
        ? wholeValueAt((row ??= parsed(bytes)), [name])
        : undefined;
      if (held !== undefined && JSON.stringify(held) !== text) warnings.replaced('--carry', name);
    });
    return members;
  }

  #append(bytes: Buffer): void {
    this.#parts.push(bytes);
    this.#length += bytes.length;
  }
}
