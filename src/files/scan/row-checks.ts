import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { printPath } from '../../value/path.js';
import { shown } from '../../wording.js';

/** Copying, masking and printing a row recurse, so there is a depth past which they would crash. */
const DEEPEST = 1000;

/** What `JSON.parse` refused, and how many lines into the text. */
export function syntaxProblem(
  text: string,
  { message }: Error,
): { problem: string; below: number } {
  const at = Number(/position (\d+)/.exec(message)?.[1] ?? 0);
  const reason = shown(message.replace(/ in JSON at position.*|, \S*".*/s, '')).slice(1, -1);
  const hint = /token '[NI]'/.test(reason) ? ' JSON has no NaN or Infinity; write null.' : '';
  const below = text.slice(0, at).split('\n').length - 1;
  return { problem: `The row is not valid JSON: ${reason}.${hint}`, below };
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

/** Where other APIs put the rows of a response. */
const WRAPPERS = /^(?:data|items|objects|records|results|rows|value)$/i;

/** Advice for a value that is no resource itself, but seems to hold the rows. */
export function wrappingAdvice(value: JsonObject): string | undefined {
  const isResource = (held: Json | undefined): boolean =>
    isObject(held) && typeof held.uuid === 'string' && isObject(held.meta ?? held.spec);
  if ((value.uuid ?? value.spec) !== undefined) return undefined;
  const holdsRows = ([name, held]: [string, Json]): boolean =>
    Array.isArray(held)
      ? isResource(held[0]) || (WRAPPERS.test(name) && isObject(held[0]) && value.id === undefined)
      : isResource(held);
  const [key] = Object.entries(value).find(holdsRows) ?? [];
  if (key === undefined) return undefined;
  return `The rows seem to be under ${shown(printPath([key]))}. If so, give that as the row path.`;
}
