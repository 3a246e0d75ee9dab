// Checks the grammar of rows, and notes where the values of wanted keys are. Each `past` function takes
// the address at which something starts and gives the address past it, or `UNSURE`.
import { Buffer } from './buffer';
import { forgetKeys, mayRepeat } from './keys';
import { childOf, Node, recordBytes, Role, root, unwanted } from './trie';

export const enum Byte {
  QUOTE = 0x22,
  PLUS = 0x2b,
  COMMA = 0x2c,
  MINUS = 0x2d,
  POINT = 0x2e,
  ZERO = 0x30,
  COLON = 0x3a,
  OPEN_LIST = 0x5b,
  BACKSLASH = 0x5c,
  CLOSE_LIST = 0x5d,
  OPEN_OBJECT = 0x7b,
  CLOSE_OBJECT = 0x7d,
}

/** The byte at this address is 0, which no rule accepts, so whatever reads on from it fails too. */
const UNSURE: usize = 0;
const DEEPEST = 64;
/** With no more digits than these before its point, and two in its exponent, a number fits a double. */
const MOST_DIGITS: usize = 199;

/** A record for each row of the block. */
export const records = new Buffer();
let record: usize = 0;
/** Whether the row has a line break, a tab, or a key or number that a store may not keep as it is written. */
let isIrregular = false;
let checksKeys = false;

// @inline
export function byteAt(at: usize): i32 {
  return load<u8>(at);
}

// @inline
function isDigit(byte: i32): bool {
  return u32(byte - Byte.ZERO) < 10;
}

function isHex(byte: i32): bool {
  return isDigit(byte) || u32((byte | 0x20) - 0x61) < 6;
}

function pastSomeSpace(at: usize): usize {
  for (let byte = byteAt(at); byte <= 0x20; byte = byteAt(++at)) {
    if (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09) break;
    if (byte !== 0x20) isIrregular = true;
  }
  return at;
}

// @inline
export function pastSpace(at: usize): usize {
  return byteAt(at) > 0x20 ? at : pastSomeSpace(at);
}

/** Lanes of 2, of 0x20 and of a backslash. V8 would build a constant anew wherever it is used. */
const LANES = memory.data<u64>([
  0x0202020202020202, 0x0202020202020202, 0x2020202020202020, 0x2020202020202020,
  0x5c5c5c5c5c5c5c5c, 0x5c5c5c5c5c5c5c5c,
]);

/** The first quote, backslash or control character. `^ 2` makes a quote the last of the small bytes. */
// @inline
function nextInString(at: usize): usize {
  const twos = v128.load(LANES);
  const spaces = v128.load(LANES, 16);
  const backslashes = v128.load(LANES, 32);
  while (true) {
    const bytes = v128.load(at);
    const small = i8x16.eq(i8x16.max_u(v128.xor(bytes, twos), spaces), spaces);
    const found = i8x16.bitmask(v128.or(small, i8x16.eq(bytes, backslashes)));
    if (found) return at + ctz(found);
    at += 16;
  }
}

/** The rest of a string, from something in it that is not its closing quote. */
function pastEscapes(at: usize): usize {
  while (byteAt(at) === Byte.BACKSLASH) {
    const letter = byteAt(at + 1);
    at += 2;
    if (letter === 0x75) {
      for (const end = at + 4; at < end; at++) if (!isHex(byteAt(at))) return UNSURE;
    } else {
      // The characters of `"\/bfnrt`.
      const escapes = i64x2.splat(0x225c2f62666e7274);
      if (!v128.any_true(i8x16.eq(escapes, i8x16.splat(i8(letter))))) return UNSURE;
    }
    at = nextInString(at);
  }
  return byteAt(at) === Byte.QUOTE ? at + 1 : UNSURE;
}

// @inline
function pastString(at: usize): usize {
  at = nextInString(at + 1);
  return byteAt(at) === Byte.QUOTE ? at + 1 : pastEscapes(at);
}

// @inline
function pastDigits(at: usize): usize {
  if (!isDigit(byteAt(at))) return UNSURE;
  while (true) {
    const digits = i8x16.le_u(i8x16.sub(v128.load(at), i8x16.splat(0x30)), i8x16.splat(9));
    const others = i8x16.bitmask(digits) ^ 0xffff;
    if (others) return at + ctz(others);
    at += 16;
  }
}

function pastNumber(at: usize): usize {
  const isNegative = byteAt(at) === Byte.MINUS;
  if (isNegative) at++;
  const start = at;
  const first = byteAt(at);
  at = first === Byte.ZERO ? at + 1 : pastDigits(at);
  if (at - start > MOST_DIGITS) return UNSURE;
  // An integer from 9e15 on may not survive a double, and -0 becomes 0.
  if (at - start >= (first === 0x39 ? 16 : 17)) isIrregular = true;
  if (isNegative && first === Byte.ZERO) {
    if (byteAt(at) !== Byte.POINT || byteAt(at + 1) === Byte.ZERO) isIrregular = true;
  }
  if (byteAt(at) === Byte.POINT) at = pastDigits(at + 1);
  if ((byteAt(at) | 0x20) !== 0x65) return at;
  isIrregular = true;
  const sign = byteAt(at + 1);
  const digits = sign === Byte.PLUS || sign === Byte.MINUS ? at + 2 : at + 1;
  at = pastDigits(digits);
  return sign !== Byte.MINUS && at > digits + 2 ? UNSURE : at;
}

function pastWord(at: usize): usize {
  const word = load<u32>(at);
  // "true", "null" and "fals", read as little-endian integers.
  if (word === 0x65757274 || word === 0x6c6c756e) return at + 4;
  return word === 0x736c6166 && byteAt(at + 4) === 0x65 ? at + 5 : UNSURE;
}

function pastValue(at: usize, node: Node, depth: i32): usize {
  const byte = byteAt(at);
  if (byte === Byte.OPEN_OBJECT) return pastObject(at, node, depth + 1);
  if (byte === Byte.QUOTE) return pastString(at);
  if (byte === Byte.OPEN_LIST) return pastList(at, depth + 1);
  return byte > 0x39 ? pastWord(at) : pastNumber(at);
}

/** Paths are not followed into a list: it is decoded whole, and the path rules do the rest. */
function pastList(at: usize, depth: i32): usize {
  if (depth > DEEPEST) return UNSURE;
  at = pastSpace(at + 1);
  if (byteAt(at) === Byte.CLOSE_LIST) return at + 1;
  while (true) {
    at = byteAt(at) === Byte.QUOTE ? pastString(at) : pastValue(at, unwanted, depth);
    at = pastSpace(at);
    if (byteAt(at) !== Byte.COMMA) return byteAt(at) === Byte.CLOSE_LIST ? at + 1 : UNSURE;
    at = pastSpace(at + 1);
  }
}

/** Most of the time goes here. Compact JSON with text values takes no call and few branches. */
function pastObject(at: usize, node: Node, depth: i32): usize {
  if (depth > DEEPEST) return UNSURE;
  const object = at;
  at = pastSpace(at + 1);
  if (byteAt(at) !== Byte.QUOTE) return byteAt(at) === Byte.CLOSE_OBJECT ? at + 1 : UNSURE;
  while (true) {
    const key = at + 1;
    at = nextInString(key);
    if (checksKeys) {
      if (byteAt(at) !== Byte.QUOTE || mayRepeat(object, key, at - key)) isIrregular = true;
    }
    const child = childOf(node, key, at - key);
    if (load<u16>(at) !== (Byte.QUOTE | (Byte.COLON << 8))) {
      // An escape could spell a wanted key.
      if (byteAt(at) !== Byte.QUOTE && node.child) return UNSURE;
      at = pastSpace(pastEscapes(at));
      if (byteAt(at) !== Byte.COLON) return UNSURE;
      at--;
    }
    let start = at + 2;
    if (byteAt(start) === Byte.QUOTE) at = pastString(start);
    else {
      if (child) if (child.roles & Role.STOP) return UNSURE;
      start = pastSpace(start);
      at = pastValue(start, child ? child : unwanted, depth);
    }
    if (child) {
      const span = record + child.offset;
      // A repeated key replaces all that was found below the first.
      if (load<u32>(span) | (child.roles & Role.STOP)) return UNSURE;
      store<u32>(span, start);
      store<u32>(span, at, 4);
    }
    if (load<u16>(at) === (Byte.COMMA | (Byte.QUOTE << 8))) at++;
    else {
      at = pastSpace(at);
      if (byteAt(at) !== Byte.COMMA) return byteAt(at) === Byte.CLOSE_OBJECT ? at + 1 : UNSURE;
      at = pastSpace(at + 1);
      if (byteAt(at) !== Byte.QUOTE) return UNSURE;
    }
  }
}

/** A 0 is put at the row's end while it is walked, so that no loop needs to check for that end. */
function isPlainRow(start: usize, end: usize): bool {
  const replaced = byteAt(end);
  store<u8>(end, 0);
  let at = pastSpace(start);
  at = byteAt(at) === Byte.OPEN_OBJECT ? pastObject(at, root, 1) : UNSURE;
  at = pastSpace(at);
  store<u8>(end, replaced);
  return at === end;
}

/** The rows that the last walk was unsure of, and those of the others that it found irregular. */
export const unsure = new Buffer();
export const irregular = new Buffer();

/** Walks the rows whose starts and ends in `text` are at `extents`. */
export function walkRows(text: usize, extents: usize, count: u32, findsIrregular: bool): void {
  record = records.reset(count * recordBytes);
  memory.fill(record, 0, records.length);
  unsure.reset(0);
  irregular.reset(0);
  checksKeys = findsIrregular;
  for (let row: u32 = 0; row < count; row++, extents += 8, record += recordBytes) {
    isIrregular = false;
    if (checksKeys) forgetKeys();
    const isPlain = isPlainRow(text + load<u32>(extents), text + load<u32>(extents, 4));
    store<u32>(record, u32(isPlain));
    if (!isPlain) store<u32>(unsure.extend(4), row);
    else if (findsIrregular && isIrregular) store<u32>(irregular.extend(4), row);
  }
}
