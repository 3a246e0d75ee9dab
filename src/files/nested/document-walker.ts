import { Byte, isSpace } from '../../json/bytes.js';
import { BROKEN, type Brackets, MORE } from '../formats/brackets.js';
import { wholeValueAt } from '../../value/values-at.js';
import type { Json } from '../../value/json.js';
import type { Path } from '../../value/path.js';
import { parseLeniently } from '../formats/non-finite.js';
import { SPLIT_SIZES } from '../formats/json-splitter.js';
import { EVERY_KEY, type Anchor, type RowPath } from './row-path.js';

/** A document whose structure cannot be followed. */
export class BrokenDocument extends Error {}

/** A carried value. It may come after its rows, so it is open until it is read or its object ends. */
export interface Slot {
  value: Json | undefined;
  isOpen: boolean;
}

export interface FoundRow {
  readonly bytes: Buffer;
  readonly line: number;
  /** The last key that a `*` took. */
  readonly key: string;
  /** One for each anchor above the row. */
  readonly slots: readonly (Slot | undefined)[];
}

/** Yields when it needs more bytes. */
export type Walk<T = void> = Generator<void, T, void>;

/** The depth of values that the row path does not lead through. */
const OFF_PATH = -1;
const DEEPEST = 1000;

/** Follows a row path through the JSON text of documents, which may arrive in parts. */
export class DocumentWalker {
  readonly rows: FoundRow[] = [];
  /** Whether the document has had anything at the row path, if only an empty list or map. */
  hasPath = false;
  at = 0;
  line = 1;
  #json!: Brackets<Buffer>;
  #end = 0;
  #isLast = false;
  #key = '';
  #nesting = 0;
  readonly #slots: (Slot | undefined)[] = [];

  constructor(
    readonly path: RowPath,
    readonly anchors: readonly (Anchor | undefined)[],
    readonly onNonFinite: () => void,
  ) {}

  /** Gives it the bytes to go on with. `isLast` says that none follow `end`. */
  feed(json: Brackets<Buffer>, at: number, end: number, isLast: boolean): void {
    this.#json = json;
    this.at = at;
    this.#end = end;
    this.#isLast = isLast;
  }

  /** Reads one document, which is `depth` steps down the row path already. */
  document(line: number, depth: number): Walk {
    this.line = line;
    this.hasPath = false;
    this.#nesting = 0;
    return this.#value(depth, false);
  }

  *#value(depth: number, isElement: boolean): Walk {
    const byte = this.#next() ?? (yield* this.#wait());
    const isRow = depth === this.path.length;
    if (byte === Byte.OPEN_LIST && depth !== OFF_PATH) return yield* this.#list(depth);
    if (byte === Byte.OPEN_OBJECT && depth !== OFF_PATH && !isRow)
      return yield* this.#object(depth);
    const mayEnter = !isRow && (byte === Byte.OPEN_LIST || byte === Byte.OPEN_OBJECT);
    const end = yield* this.#measure(mayEnter);
    if (end === MORE)
      return yield* byte === Byte.OPEN_LIST ? this.#list(OFF_PATH) : this.#object(OFF_PATH);
    // A `null` in place of the rows is nothing. The scanner checks the syntax of rows.
    if (!isRow || (byte === 0x6e && !isElement)) this.#parse(end);
    else {
      const bytes = this.#json.bytes.subarray(this.at, end);
      this.rows.push({ bytes, line: this.line, key: this.#key, slots: this.#slots.slice() });
      this.hasPath = true;
    }
    this.line += this.#json.newlines;
    this.at = end;
  }

  *#list(depth: number): Walk {
    this.hasPath ||= depth === this.path.length;
    for (let more = yield* this.#open(Byte.CLOSE_LIST); more;) {
      yield* this.#value(depth, true);
      more = this.#pastSeparator(this.#next() ?? (yield* this.#wait()), Byte.CLOSE_LIST);
    }
  }

  *#object(depth: number): Walk {
    const step = this.path[depth];
    this.hasPath ||= step === EVERY_KEY && depth === this.path.length - 1;
    const carried: { rest: Path; slot: Slot }[] = [];
    this.anchors.forEach((anchor, i) => {
      if (anchor?.depth !== depth) return;
      carried.push({ ...anchor, slot: (this.#slots[i] = { value: undefined, isOpen: true }) });
    });
    for (let more = yield* this.#open(Byte.CLOSE_OBJECT); more;) {
      const key = yield* this.#memberKey();
      for (const { rest, slot } of carried) {
        if (rest[0] !== key) continue;
        slot.value = wholeValueAt(this.#parse(yield* this.#measure(false)), rest.slice(1));
        slot.isOpen = false;
      }
      if (step === EVERY_KEY) this.#key = key;
      yield* this.#value(step === EVERY_KEY || step === key ? depth + 1 : OFF_PATH, false);
      more = this.#pastSeparator(this.#next() ?? (yield* this.#wait()), Byte.CLOSE_OBJECT);
    }
    for (const { slot } of carried) slot.isOpen = false;
  }

  /** Reads a key and its colon, up to the value. */
  *#memberKey(): Walk<string> {
    const isString = (this.#next() ?? (yield* this.#wait())) === Byte.QUOTE;
    if (!isString) throw new BrokenDocument('The document is not valid JSON: a key is missing.');
    const end = yield* this.#measure(false);
    const key = this.#parse(end) as string;
    this.at = end;
    if ((this.#next() ?? (yield* this.#wait())) !== Byte.COLON)
      throw new BrokenDocument('The document is not valid JSON: a colon is missing.');
    this.at++;
    if (this.#next() === undefined) yield* this.#wait();
    return key;
  }

  /** Passes an opening bracket, and says whether anything comes before the closing one. */
  *#open(close: number): Walk<boolean> {
    if (++this.#nesting > DEEPEST)
      throw new BrokenDocument(`The document nests more than ${DEEPEST} deep.`);
    this.at++;
    return (this.#next() ?? (yield* this.#wait())) !== close || this.#pastSeparator(close, close);
  }

  /** Passes a comma or the closing bracket, and says whether it was a comma. */
  #pastSeparator(byte: number, close: number): boolean {
    if (byte !== Byte.COMMA && byte !== close)
      throw new BrokenDocument('The document is not valid JSON: a comma or bracket is missing.');
    this.at++;
    if (byte === close) this.#nesting--;
    return byte !== close;
  }

  /** Passes over spaces, and gives the byte after them if it has arrived. */
  #next(): number | undefined {
    const { bytes } = this.#json;
    for (; this.at < this.#end; this.at++) {
      if (!isSpace(bytes[this.at]!)) return bytes[this.at];
      if (bytes[this.at] === Byte.NEWLINE) this.line++;
    }
    return undefined;
  }

  *#wait(): Walk<number> {
    let byte;
    do yield* this.#more();
    while ((byte = this.#next()) === undefined);
    return byte;
  }

  *#more(): Walk {
    if (this.#isLast)
      throw new BrokenDocument('The document is cut off: the text ends before it is closed.');
    yield;
  }

  /** The index past the next value, or `MORE` for a long one that may be read member by member. */
  *#measure(mayEnter: boolean): Walk<number> {
    for (;;) {
      const end = this.#json.endOfValue(this.at, this.#end);
      if (end >= 0) return end;
      if (end === BROKEN) throw new BrokenDocument('The document lacks a value, quote or bracket.');
      if (mayEnter && this.#end - this.at > SPLIT_SIZES.response) return MORE;
      if (this.#end - this.at > SPLIT_SIZES.value)
        throw new BrokenDocument(`The value is over ${SPLIT_SIZES.value / 2 ** 20} MiB.`);
      yield* this.#more();
    }
  }

  #parse(end: number): Json {
    const text = this.#json.bytes.toString('utf8', this.at, end);
    const value = parseLeniently(text, () => this.onNonFinite());
    if (value === undefined) throw new BrokenDocument('The document is not valid JSON.');
    return value;
  }
}
