// Paths that a caller may not see. Like every path, they go on through lists.
import { canonicalJson, isObject, own, put, type Json, type JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';

function without(value: Json, [key, ...rest]: Path): Json {
  if (Array.isArray(value)) {
    const items = value.map((item) => without(item, [key!, ...rest]));
    return items.every((item, i) => item === value[i]) ? value : items;
  }
  if (!isObject(value) || !Object.hasOwn(value, key!)) return value;
  const inner = rest.length > 0 ? without(value[key!]!, rest) : undefined;
  if (inner === value[key!]) return value;
  const result = { ...value };
  if (inner === undefined) delete result[key!];
  else put(result, key!, inner);
  return result;
}

/** A value without what it has at some paths. It is the same value if it has nothing there. */
export function withoutPaths<T extends Json>(value: T, paths: readonly Path[]): T {
  return paths.reduce<Json>(without, value) as T;
}

/**
 * Puts the hidden values of `stored` back into `changed`, which was made without them. If a change
 * leaves them no place, `refuse` is called with its path. That depends only on visible values, so a
 * refusal reveals nothing.
 */
export function withPathsOf(
  stored: Json | undefined,
  changed: Json | undefined,
  paths: readonly Path[],
  refuse: (at: Path) => never,
  at: Path = [],
): Json | undefined {
  if (typeof stored !== 'object' || stored === null) return changed;
  if (Array.isArray(stored)) {
    if (!stored.some((item) => typeof item === 'object' && item !== null)) return changed;
    // Elements have no identity, so they keep their hidden values only while they keep their places.
    const start = Array.isArray(changed) ? changed.slice(0, stored.length) : null;
    if (canonicalJson(start) !== canonicalJson(withoutPaths(stored, paths))) refuse(at);
    return [...stored, ...(changed as Json[]).slice(stored.length)];
  }
  if (!isObject(changed ?? {})) refuse(at);
  const result = { ...(changed as JsonObject) };
  for (const key of new Set(paths.map(([first]) => first!))) {
    const rests = paths.filter(([first]) => first === key).map((path) => path.slice(1));
    const value = rests.some(({ length }) => length === 0)
      ? own(stored, key)
      : withPathsOf(own(stored, key), own(result, key), rests, refuse, [...at, key]);
    if (value !== undefined) put(result, key, value);
  }
  // The map stays even if it is empty, since removing it would reveal that it held nothing hidden.
  return result;
}
