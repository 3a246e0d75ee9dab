import { BACKSLASH, BROKEN, CLOSE_LIST, CLOSE_OBJECT, COLON, COMMA } from './json-bytes.js';
import { isSpace, nextInString, OPEN_LIST, OPEN_OBJECT, QUOTE, viewOf } from './json-bytes.js';

/** Deeper values are left to `JSON.parse`, which needs no stack. */
const DEEPEST = 64;

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;
const isHex = (byte: number): boolean => isDigit(byte) || ((byte | 0x20) - 0x61) >>> 0 < 6;
const ESCAPES = new Set(Buffer.from('"\\/bfnrt'));

/**
 * Passes over JSON values without building them, and accepts only what `JSON.parse` does. Each method
 * takes the index at which something starts and gives the index past it, or `BROKEN`.
 */
export class JsonCheck {
  readonly view: DataView;
  /** Set by a string that holds an escape. */
  escaped = false;

  constructor(readonly bytes: Buffer) {
    this.view = viewOf(bytes);
  }

  space(at: number): number {
    const { bytes } = this;
    while (bytes[at]! <= 0x20 && isSpace(bytes[at]!)) at++;
    return at;
  }

  string(at: number): number {
    at = nextInString(this.view, at + 1, this.bytes.length);
    return this.bytes[at] === QUOTE ? at + 1 : this.#escapedString(at);
  }

  value(at: number, depth: number): number {
    const byte = this.bytes[at];
    if (byte === QUOTE) return this.string(at);
    if (byte === OPEN_OBJECT) return depth < DEEPEST ? this.#object(at, depth + 1) : BROKEN;
    if (byte === OPEN_LIST) return depth < DEEPEST ? this.#list(at, depth + 1) : BROKEN;
    if (byte === 0x74) return this.#word(at, 'true');
    if (byte === 0x66) return this.#word(at, 'false');
    return byte === 0x6e ? this.#word(at, 'null') : this.#number(at);
  }

  #object(at: number, depth: number): number {
    const { bytes } = this;
    if (bytes[(at = this.space(at + 1))] === CLOSE_OBJECT) return at + 1;
    for (;;) {
      if (bytes[at] !== QUOTE || (at = this.string(at)) < 0) return BROKEN;
      if (bytes[(at = this.space(at))] !== COLON) return BROKEN;
      at = this.space(at + 1);
      if ((at = bytes[at] === QUOTE ? this.string(at) : this.value(at, depth)) < 0) return BROKEN;
      if (bytes[(at = this.space(at))] !== COMMA)
        return bytes[at] === CLOSE_OBJECT ? at + 1 : BROKEN;
      at = this.space(at + 1);
    }
  }

  #list(at: number, depth: number): number {
    const { bytes } = this;
    if (bytes[(at = this.space(at + 1))] === CLOSE_LIST) return at + 1;
    for (;;) {
      if ((at = bytes[at] === QUOTE ? this.string(at) : this.value(at, depth)) < 0) return BROKEN;
      if (bytes[(at = this.space(at))] !== COMMA) return bytes[at] === CLOSE_LIST ? at + 1 : BROKEN;
      at = this.space(at + 1);
    }
  }

  #escapedString(at: number): number {
    const { bytes } = this;
    this.escaped = true;
    while (bytes[at] === BACKSLASH) {
      const length = bytes[at + 1] === 0x75 ? 6 : 2;
      if (length === 2 && !ESCAPES.has(bytes[at + 1]!)) return BROKEN;
      for (let i = 2; i < length; i++) if (!isHex(bytes[at + i] ?? 0)) return BROKEN;
      at = nextInString(this.view, at + length, bytes.length);
    }
    return bytes[at] === QUOTE ? at + 1 : BROKEN;
  }

  #word(at: number, word: string): number {
    for (let i = 1; i < word.length; i++)
      if (this.bytes[at + i] !== word.charCodeAt(i)) return BROKEN;
    return at + word.length;
  }

  #digits(at: number): number {
    if (!isDigit(this.bytes[at]!)) return BROKEN;
    do at++;
    while (isDigit(this.bytes[at]!));
    return at;
  }

  #number(at: number): number {
    const { bytes } = this;
    if (bytes[at] === 0x2d) at++;
    at = bytes[at] === 0x30 ? at + 1 : this.#digits(at);
    if (at >= 0 && bytes[at] === 0x2e) at = this.#digits(at + 1);
    if (at < 0 || (bytes[at]! | 0x20) !== 0x65) return at;
    return this.#digits(bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1);
  }
}
