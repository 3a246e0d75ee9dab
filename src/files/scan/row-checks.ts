import type { Json } from '../../value/json.js';
import { shown } from '../../wording.js';

/** Copying, masking and printing a row recurse, so there is a depth past which they would crash. */
const DEEPEST = 1000;

function messageOf(text: string): string {
  try {
    JSON.parse(text);
    return '';
  } catch (error) {
    return (error as Error).message;
  }
}

/** Why `JSON.parse` refuses a text, and how many lines into it. */
export function syntaxProblem(text: string): { problem: string; below: number } {
  const message = messageOf(text);
  const at = Number(/position (\d+)/.exec(message)?.[1] ?? 0);
  const reason = shown(message.replace(/ in JSON at position.*|, \S*".*/s, '')).slice(1, -1);
  const below = text.slice(0, at).split('\n').length - 1;
  return { problem: `The row is not valid JSON: ${reason}.`, below };
}

function deeperThan(value: Json, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => deeperThan(inner, depth - 1));
}

/** `length` is that of the value's text. A short text cannot nest deeply, so it is not walked. */
export function depthProblem(value: Json, length: number): string | undefined {
  const isDeep = length > 2 * DEEPEST && deeperThan(value, DEEPEST);
  return isDeep ? `The row nests more than ${DEEPEST} deep.` : undefined;
}
