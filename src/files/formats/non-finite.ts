// Python writes NaN and Infinity into JSON, which has no such numbers, and others write 1e999.
import { tryParseJson } from '../../json/try-parse.js';
import type { Json } from '../../value/json.js';

export const NON_FINITE = 'NaN and Infinity were read as null.';

/** An escape, a quote, a word or a number. A pattern for whole strings would overflow the stack. */
const TOKEN = /\\.|"|-?(?:Infinity|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)|NaN/g;
/** A cheap sign of a number that is too large for a double; text inside strings may trip it. */
const MAYBE_HUGE = /[:,[]\s*-?(?:\d{200}|[\d.]+[eE]\+?\d{3})/;

/** An integer of any length is kept, as text. */
const isNonFinite = (token: string): boolean =>
  token[0] !== '\\' && !Number.isFinite(Number(token)) && /[^\d-]/.test(token);

function withNulls(text: string): string {
  let inString = false;
  return text.replace(TOKEN, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || !isNonFinite(token) ? token : 'null';
  });
}

/** The value of text that is JSON but for such numbers, which become `null`. Nothing if it has none. */
function parseNonFinite(text: string): Json | undefined {
  const repaired = withNulls(text);
  return repaired === text ? undefined : tryParseJson(repaired);
}

/** The value of JSON that may have such numbers, or nothing if it is broken. */
export function parseLeniently(text: string, onNonFinite?: () => void): Json | undefined {
  const value = tryParseJson(text);
  const repaired = value === undefined || MAYBE_HUGE.test(text) ? parseNonFinite(text) : undefined;
  if (repaired === undefined) return value;
  onNonFinite?.();
  return repaired;
}
