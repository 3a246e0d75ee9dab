import type { Json } from '../value/json.js';
import { parseJson } from '../value/parse-json.js';

/** The value of some text, or nothing if it is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
