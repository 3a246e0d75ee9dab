import { invalid, type TrommelError } from '../errors.js';
import { isObject, own, put, type Json, type JsonObject } from '../value/json.js';
import { printPath, type Path } from '../value/path.js';
import { memberAt } from '../value/values-at.js';

/**
 * A copy of `object` with `value` at `path`, or without that field if `value` is undefined. It shares
 * the rest. Objects in `copies` were made by earlier calls and are changed in place, so that a long
 * mask does not copy one object many times.
 */
export function withValue(
  object: JsonObject,
  path: Path,
  value: Json | undefined,
  copies = new Set<JsonObject>(),
): JsonObject {
  if (value === undefined && memberAt(object, path) === undefined) return object;
  const [key, ...rest] = path as [string, ...string[]];
  const inner = own(object, key);
  const next =
    rest.length === 0 ? value : withValue(isObject(inner) ? inner : {}, rest, value, copies);
  const result = copies.has(object) ? object : { ...object };
  copies.add(result);
  if (next === undefined) delete result[key];
  else put(result, key, next);
  return result;
}

export function wrongMask(path: Path, why: string): TrommelError {
  const message = `update_mask cannot name ${printPath(path)}: ${why}.`;
  return invalid('INVALID_UPDATE_MASK', message, { field: 'update_mask' });
}

/** Refuses a path that goes on past a list. */
export function refuseListPath(path: Path, isList: (prefix: Path) => boolean): void {
  for (let length = 1; length < path.length; length++) {
    const prefix = path.slice(0, length);
    if (isList(prefix))
      throw wrongMask(path, `${printPath(prefix)} is a list, so replace it whole`);
  }
}

/** `stored` with each path replaced by the body's value there, or cleared where it has none. */
export function applyMask(
  stored: JsonObject,
  body: JsonObject,
  paths: readonly Path[],
): JsonObject {
  const copies = new Set<JsonObject>();
  return paths.reduce((object, path) => {
    refuseListPath(path, (prefix) =>
      [stored, body].some((o) => Array.isArray(memberAt(o, prefix))),
    );
    return withValue(object, path, memberAt(body, path), copies);
  }, stored);
}
