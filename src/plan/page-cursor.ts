// `page_cursor` is URL-safe base 64 of the JSON list [sort, uuid, position, ...keys].
import { printExpression } from '../filter/print.js';
import { expressionOf } from '../filter/tree.js';
import type { Scalar } from '../value/json.js';
import type { Cursor, SortTerm } from './plan.js';
import type { SortPosition } from './top-rows.js';

/** A cursor means something only in the order that it was made for. */
const orderText = (sort: readonly SortTerm[]): string =>
  sort.map((term) => (term.descending ? '-' : '+') + printExpression(expressionOf(term))).join();

export function encodeCursor(
  sort: readonly SortTerm[],
  { keys, uuid, position }: SortPosition,
): string {
  const json = JSON.stringify([orderText(sort), uuid, position, ...keys.map(({ value }) => value)]);
  const bytes = Array.from(new TextEncoder().encode(json), (byte) => String.fromCharCode(byte));
  return btoa(bytes.join('')).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

const isKey = (key: unknown): key is Scalar | null =>
  key === null || typeof key === 'string' || typeof key === 'boolean' || Number.isFinite(key);

/** Nothing unless the text is a cursor of a list with this sort. */
export function decodeCursor(
  text: string,
  sort: readonly SortTerm[],
): { after: string; cursor: Cursor } | undefined {
  try {
    const binary = atob(text.replaceAll('-', '+').replaceAll('_', '/'));
    const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    const [order, after, position, ...keys] = JSON.parse(
      new TextDecoder().decode(bytes),
    ) as unknown[];
    if (order !== orderText(sort) || keys.length !== sort.length || !keys.every(isKey))
      return undefined;
    if (typeof after !== 'string') return undefined;
    return {
      after,
      cursor: { keys, position: typeof position === 'number' ? position : undefined },
    };
  } catch {
    return undefined;
  }
}
