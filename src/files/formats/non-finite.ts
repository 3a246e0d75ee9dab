// Python writes NaN and Infinity into JSON, which has no such numbers.
import { tryParseJson } from '../../json/try-parse.js';
import type { Json } from '../../value/json.js';

export const NON_FINITE = 'NaN and Infinity were read as null.';

/** An escape, a quote or one of the words. A pattern for whole strings would overflow the stack. */
const TOKEN = /\\.|"|-?Infinity|NaN/g;

/** The value of text that is JSON but for those words, which become `null`. */
export function parseNonFinite(text: string): Json | undefined {
  let inString = false;
  const repaired = text.replace(TOKEN, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || token[0] === '\\' ? token : 'null';
  });
  return repaired === text ? undefined : tryParseJson(repaired);
}
