// Scalars in BSON forms that MongoDB orders and compares as Trommel does.
import { Decimal128 } from 'mongodb';
import type { Scalar } from '../../src/value/json.js';
import { FIRST_MS, LAST_MS, type Instant } from '../../src/value/time.js';

/** The last code point below the surrogates. In stored text it opens a pair that stands for one. */
export const ESCAPE = 0xd7ff;
const SECOND_HALF = 0xe000;
const UNSTORABLE = /[\ud7ff-\udfff]/gu;
const ESCAPED = /\ud7ff(.)/g;

/** BSON text is UTF-8, which has no lone surrogates. Escaping them keeps code point order. */
export function storedText(text: string): string {
  return text.replace(UNSTORABLE, (unit) =>
    String.fromCharCode(ESCAPE, SECOND_HALF + unit.charCodeAt(0) - ESCAPE),
  );
}

export function originalText(stored: string): string {
  return stored.replace(ESCAPED, (_, unit: string) =>
    String.fromCharCode(ESCAPE + unit.charCodeAt(0) - SECOND_HALF),
  );
}

export function storedScalar(value: Scalar): Scalar {
  return typeof value === 'string' ? storedText(value) : value;
}

export function originalScalar(stored: Scalar): Scalar {
  return typeof stored === 'string' ? originalText(stored) : stored;
}

const EXPONENT_BIAS = 6176;

/** `digits` × 10^`exponent`, for at most 34 digits. Several times faster than parsing text. */
export function decimal(digits: bigint, exponent = 0): Decimal128 {
  const size = digits < 0n ? -digits : digits;
  const bytes = Buffer.allocUnsafe(16);
  bytes.writeBigUInt64LE(BigInt.asUintN(64, size), 0);
  bytes.writeBigUInt64LE(size >> 64n, 8);
  bytes.writeUInt16LE(((exponent + EXPONENT_BIAS) << 1) | (digits < 0n ? 0x8000 : 0), 14);
  return new Decimal128(bytes);
}

// MongoDB orders null < numbers < text. Decimals reach far beyond doubles on both sides, which leaves
// room for booleans below every number, and for times and declared values between numbers and text.
const BEYOND_DOUBLES = 400;
const BEYOND_TIMES = 500;
const BEFORE_FIRST_MS = FIRST_MS - 2;

export function booleanKey(value: boolean): Decimal128 {
  return decimal(value ? -1n : -2n, BEYOND_DOUBLES);
}

/** A time to the nanosecond. An instant outside the years 1 to 9999 lies beyond every stored one. */
export function timeKey({ ms, ns }: Instant): Decimal128 {
  const within = Math.min(Math.max(ms, FIRST_MS - 1), LAST_MS + 1);
  return decimal(BigInt(within - BEFORE_FIRST_MS) * 1_000_000n + BigInt(ns), BEYOND_DOUBLES);
}

/** The expression for the date, in whole milliseconds, of an expression that gives a `timeKey`. */
export function dateOfKey(key: unknown): object {
  const ms = { $toLong: { $multiply: [key, decimal(1n, -BEYOND_DOUBLES - 6)] } };
  return { $add: [new Date(BEFORE_FIRST_MS), ms] };
}

/** The key of the value at `place` in a kind's own order. */
export function declaredKey(place: number): Decimal128 {
  return decimal(BigInt(place + 1), BEYOND_TIMES);
}
