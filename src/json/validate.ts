// Passes over JSON values without building them, and accepts only what `JSON.parse` does. Each function
// takes the index at which something starts and gives the index past it, or `BROKEN`.
import { BROKEN, Byte, isSpace, nextInString } from './bytes.js';

/** One bit a level must fit a small integer. Deeper values are left to `JSON.parse`. */
const DEEPEST = 30;
const ESCAPES = new Set(new TextEncoder().encode('"\\/bfnrt'));
const WORDS = ['true', 'false', 'null'];

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;
const isHex = (byte: number): boolean => isDigit(byte) || ((byte | 0x20) - 0x61) >>> 0 < 6;

export function pastSpace(bytes: Uint8Array, at: number): number {
  while (isSpace(bytes[at]!)) at++;
  return at;
}

/** The rest of a string, from something in it that is not its closing quote. */
function pastEscapes(bytes: Uint8Array, view: DataView, at: number): number {
  while (bytes[at] === Byte.BACKSLASH) {
    const length = bytes[at + 1] === 0x75 ? 6 : 2;
    if (length === 2 && !ESCAPES.has(bytes[at + 1]!)) return BROKEN;
    for (let i = 2; i < length; i++) if (!isHex(bytes[at + i] ?? 0)) return BROKEN;
    at = nextInString(view, at + length, bytes.length);
  }
  return bytes[at] === Byte.QUOTE ? at + 1 : BROKEN;
}

function pastDigits(bytes: Uint8Array, at: number): number {
  if (!isDigit(bytes[at]!)) return BROKEN;
  do at++;
  while (isDigit(bytes[at]!));
  return at;
}

function pastNumber(bytes: Uint8Array, at: number): number {
  if (bytes[at] === 0x2d) at++;
  at = bytes[at] === 0x30 ? at + 1 : pastDigits(bytes, at);
  if (at >= 0 && bytes[at] === 0x2e) at = pastDigits(bytes, at + 1);
  if (at < 0 || (bytes[at]! | 0x20) !== 0x65) return at;
  return pastDigits(bytes, bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1);
}

function pastWord(bytes: Uint8Array, at: number): number {
  const word = WORDS[bytes[at] === 0x74 ? 0 : bytes[at] === 0x66 ? 1 : 2]!;
  for (let i = 0; i < word.length; i++) if (bytes[at + i] !== word.charCodeAt(i)) return BROKEN;
  return at + word.length;
}

/** One loop with no recursion, so that its state stays in registers and it compiles quickly. */
export function pastValue(bytes: Uint8Array, view: DataView, at: number, end: number): number {
  // A bit for each open bracket, innermost lowest, set for an object.
  let objects = 0;
  let depth = 0;
  let isKey = false;
  for (;;) {
    let byte = bytes[at]!;
    if (byte <= 0x20) byte = bytes[(at = pastSpace(bytes, at))]!;
    if (byte === Byte.QUOTE) {
      at = nextInString(view, at + 1, end);
      at = bytes[at] === Byte.QUOTE ? at + 1 : pastEscapes(bytes, view, at);
      if (isKey) {
        if (
          at < 0 ||
          (bytes[at] !== Byte.COLON && bytes[(at = pastSpace(bytes, at))] !== Byte.COLON)
        )
          return BROKEN;
        at++;
        isKey = false;
        continue;
      }
    } else if (isKey) return BROKEN;
    else if (byte === Byte.OPEN_OBJECT || byte === Byte.OPEN_LIST) {
      if (bytes[++at]! <= 0x20) at = pastSpace(bytes, at);
      // Each closing bracket comes two after its opening one.
      if (bytes[at] === byte + 2) at++;
      else {
        if (++depth > DEEPEST) return BROKEN;
        isKey = byte === Byte.OPEN_OBJECT;
        objects = (objects << 1) | (isKey ? 1 : 0);
        continue;
      }
    } else at = byte > 0x39 ? pastWord(bytes, at) : pastNumber(bytes, at);
    for (; ; depth--, objects >>= 1) {
      if (depth === 0 || at < 0) return at;
      if (bytes[at]! <= 0x20) at = pastSpace(bytes, at);
      byte = bytes[at++]!;
      if (byte === Byte.COMMA) break;
      if (byte !== (objects & 1 ? Byte.CLOSE_OBJECT : Byte.CLOSE_LIST)) return BROKEN;
    }
    isKey = (objects & 1) === 1;
  }
}
