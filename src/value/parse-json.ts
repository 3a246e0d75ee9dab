import type { Json } from './json.js';
import { survivesDouble } from './number.js';

/** Spelled out, V8 finds it four times as fast as `\d{16}`, by skipping ahead. */
const MANY_DIGITS = new RegExp('\\d'.repeat(16));
/** A closer sign that some number may have too many digits; digits inside strings may trip it. */
const MAYBE_LONG = /(?:^|[:,[])\s*-?\d{16}/;
const STRING_OR_NUMBER = /"|-?\d[\d.eE+-]*/g;

/** The index just past the string that opens at `start`, in valid JSON. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** Valid JSON text with quotes round each integer that a double would round. */
function quoteLongIntegers(text: string): string {
  let result = '';
  let copied = 0;
  STRING_OR_NUMBER.lastIndex = 0;
  for (let match; (match = STRING_OR_NUMBER.exec(text));) {
    const [token] = match;
    if (token === '"') STRING_OR_NUMBER.lastIndex = endOfString(text, match.index);
    else if (!/[.eE]/.test(token) && !survivesDouble(token)) {
      result += `${text.slice(copied, match.index)}"${token}"`;
      copied = match.index + token.length;
    }
  }
  return copied === 0 ? text : result + text.slice(copied);
}

/**
 * `JSON.parse`, except that an integer which a double would round becomes integer text.
 * Throws the same `SyntaxError`.
 */
export function parseJson(text: string): Json {
  const value = JSON.parse(text) as Json;
  if (!MANY_DIGITS.test(text) || !MAYBE_LONG.test(text)) return value;
  const exact = quoteLongIntegers(text);
  return exact === text ? value : (JSON.parse(exact) as Json);
}
