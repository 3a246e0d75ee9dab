const INTEGER_TEXT = /^-?(?:0|[1-9]\d{0,19})$/;
const NUMBER_TEXT = /^-?(?:0|[1-9]\d{0,19})(?:\.\d+)?$/;
const BARE_NUMBER = /^(-?)(0|[1-9]\d{0,19})(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

/** Whether a stored string is a decimal integer, as the API writes 64-bit numbers. */
export function isIntegerText(text: string): boolean {
  return text.length <= 21 && text.charCodeAt(0) <= 0x39 && INTEGER_TEXT.test(text);
}

/** Whether a stored string is an integer text, or a decimal text: one followed by a point and digits. */
export function isNumberText(text: string): boolean {
  return text.length > 0 && text.charCodeAt(0) <= 0x39 && NUMBER_TEXT.test(text);
}

/** The number that a stored value adds to a sum, or NaN if it is no number and spells none. */
export function numberOf(value: unknown): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && isNumberText(value) ? Number(value) : NaN;
}

/**
 * Whether a number or number text counts as a double. A decimal text does, as it would without its
 * quotes, so that `"9.8"` ties with `9.8`. An integer text keeps all its digits.
 */
export function isDouble(numeric: number | string): boolean {
  return typeof numeric === 'number' || numeric.includes('.');
}

const wholeOf = (numeric: number | string): bigint =>
  BigInt(isDouble(numeric) ? Number(numeric) : numeric);

/** Whether an integer's digits come back unchanged from a double. */
export function survivesDouble(digits: string): boolean {
  return digits.length < 16 || String(Number(digits)) === digits;
}

/** Whether a text is an integer that a double would round, and so must stay text. */
export const isLongInteger = (text: string): boolean =>
  isIntegerText(text) && !survivesDouble(text);

/** A number as a filter spells it, kept exactly. */
export interface Decimal {
  /** The nearest double. */
  readonly value: number;
  /** The integer part, towards zero. */
  readonly whole: bigint;
  /** The sign of what lies beyond `whole`: -1, 0 or 1. */
  readonly rest: number;
  /** An integer too long for a double, which JSON text would hold as integer text. */
  readonly long: boolean;
}

/** Reads a bare value as a number, if it is one. */
export function parseDecimal(text: string): Decimal | undefined {
  const match = BARE_NUMBER.exec(text);
  const value = Number(text);
  if (!match || !Number.isFinite(value)) return undefined;
  const [, minus, integer = '', fraction = '', exponent = '0'] = match;
  const digits = integer + fraction;
  // A finite number has at most 309 digits before its point, so only zero could ask for more.
  const point = value === 0 ? 0 : Math.max(0, integer.length + Number(exponent));
  const size = BigInt(digits.slice(0, point).padEnd(point, '0'));
  const beyond = /[1-9]/.test(digits.slice(point)) ? 1 : 0;
  return {
    value,
    whole: minus ? -size : size,
    rest: minus ? -beyond : beyond,
    long: isLongInteger(text),
  };
}

/** Orders a stored number or number text against a filter's number. */
export function compareToDecimal(stored: number | string, decimal: Decimal): number {
  // Rounding keeps order, so only a tie between doubles needs the digits.
  const difference = Number(stored) - decimal.value;
  if (difference !== 0 || (isDouble(stored) && !decimal.long)) return difference;
  return Number(wholeOf(stored) - decimal.whole) || -decimal.rest;
}

/** Orders stored numbers and number texts among themselves. */
export function compareNumeric(a: number | string, b: number | string): number {
  const x = Number(a);
  const y = Number(b);
  if (x !== y) return x < y ? -1 : 1;
  return Math.abs(x) <= Number.MAX_SAFE_INTEGER ? 0 : Number(wholeOf(a) - wholeOf(b));
}
