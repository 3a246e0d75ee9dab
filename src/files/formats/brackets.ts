import { Byte, isSpace } from '../../json/bytes.js';

/** Returned in place of an index when the bytes end before the answer is known. */
export const MORE = -1;
/** Returned in place of an index when the text cannot be JSON. */
export const BROKEN = -2;

const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * The first quote, backslash or control character from `at` on, else `end`. Most of a row is inside
 * strings, so it tests four bytes at once: subtracting borrows from the top bit of each byte that is
 * too small, and `^ 2` turns a quote into the last of the small ones.
 */
function nextInString(view: DataView, at: number, end: number): number {
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    const small = ((word ^ 0x02020202) - 0x21212121) | 0;
    const slash = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
    const found = (small | slash) & ~word & 0x80808080;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
  for (; at < end; at++) {
    const byte = view.getUint8(at);
    if (byte === Byte.QUOTE || byte === Byte.BACKSLASH || byte < 0x20) return at;
  }
  return end;
}

/** Finds where values end by their brackets and quotes alone. Whatever reads them checks the rest. */
export class Brackets<Bytes extends Uint8Array> {
  readonly #view: DataView;
  /** Line breaks in the value that was last measured. */
  newlines = 0;

  constructor(readonly bytes: Bytes) {
    this.#view = viewOf(bytes);
  }

  skipSpace(at: number, end: number): number {
    while (at < end && isSpace(this.bytes[at]!)) at++;
    return at;
  }

  /** The index past the string that opens at `at`. */
  endOfString(at: number, end: number): number {
    for (at++; (at = nextInString(this.#view, at, end)) < end; at++) {
      const byte = this.bytes[at];
      if (byte === Byte.QUOTE) return at + 1;
      if (byte === Byte.NEWLINE) return BROKEN;
      if (byte === Byte.BACKSLASH && this.bytes[at + 1] !== Byte.NEWLINE) at++;
    }
    return MORE;
  }

  /** The index past the value that starts at `at`. */
  endOfValue(at: number, end: number): number {
    const { bytes } = this;
    this.newlines = 0;
    if (at >= end) return MORE;
    if (bytes[at] === Byte.QUOTE) return this.endOfString(at, end);
    if (bytes[at] === Byte.OPEN_OBJECT || bytes[at] === Byte.OPEN_LIST)
      return this.close(at, end, 0);
    for (const start = at; at < end; at++) {
      const byte = bytes[at]!;
      const ends =
        isSpace(byte) ||
        byte === Byte.COMMA ||
        byte === Byte.CLOSE_LIST ||
        byte === Byte.CLOSE_OBJECT;
      if (ends) return at > start ? at : BROKEN;
    }
    return MORE;
  }

  /** The index past the bracket that closes the one at `at`, or else `depth` open objects. */
  close(at: number, end: number, depth: number): number {
    const { bytes } = this;
    let newlines = 0;
    let previous = Byte.COLON;
    // A bit for each open bracket, innermost lowest, set for a list. Past 32 the outer ones are lost.
    let lists = 0;
    let exact = true;
    while (at < end) {
      const byte = bytes[at]!;
      if (byte === Byte.QUOTE) {
        at = this.endOfString(at, end);
        if (at < 0) return at;
      } else {
        at++;
        if (byte <= 0x20) {
          if (byte === Byte.NEWLINE) newlines++;
          continue;
        }
        if (byte === Byte.OPEN_OBJECT || byte === Byte.OPEN_LIST) {
          // This is how a row that was cut off shows, before it swallows the rest of the file.
          const isElement =
            previous === Byte.OPEN_LIST || (previous === Byte.COMMA && (lists & 1 || !exact));
          if (previous !== Byte.COLON && !isElement) return BROKEN;
          lists = (lists << 1) | (byte === Byte.OPEN_LIST ? 1 : 0);
          if (++depth > 32) exact = false;
        } else if (byte === Byte.CLOSE_OBJECT || byte === Byte.CLOSE_LIST) {
          if (exact && (lists & 1) !== (byte === Byte.CLOSE_LIST ? 1 : 0)) return BROKEN;
          lists >>>= 1;
          this.newlines = newlines;
          if (--depth === 0) return at;
        }
      }
      previous = byte;
    }
    return MORE;
  }
}
