// Stored objects have open schemas, so a field may be absent or of any type.
import { isObject, member, type Json, type JsonObject } from '../value/json.js';

export const at = (value: Json | undefined, ...path: string[]): Json | undefined =>
  path.reduce(member, value);

export const textIn = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && value.trim() !== '' ? value : undefined;

export const textAt = (value: Json | undefined, ...path: string[]): string | undefined =>
  textIn(at(value, ...path));

/** A single value is a list of one. */
export function listAt(value: Json | undefined, ...path: string[]): readonly Json[] {
  const found = at(value, ...path) ?? [];
  return Array.isArray(found) ? found : [found];
}

export const textsAt = (value: Json | undefined, ...path: string[]): string[] =>
  listAt(value, ...path).flatMap((item) => textIn(item) ?? []);

export const objectsAt = (value: Json | undefined, ...path: string[]): JsonObject[] =>
  listAt(value, ...path).filter(isObject);

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** SPDX's words for having nothing to state. */
export const isUnasserted = (text: string | undefined): boolean =>
  text === 'NOASSERTION' || text === 'NONE';
