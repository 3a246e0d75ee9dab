import { asJson, isEmptyObject, member, type Json, type JsonObject, type Scalar } from './json.js';
import type { Path } from './path.js';

/** What a path can reach: never `null`, and never a list, since it goes on into the elements. */
export type Reached = Scalar | JsonObject;

/** Whether `test` holds for some value that `path`, from its key `depth` on, reaches in `value`. */
export function someValueAt(
  value: unknown,
  path: Path,
  test: (value: Reached) => boolean,
  depth = 0,
): boolean {
  for (; typeof value === 'object' && value !== null; depth++) {
    if (Array.isArray(value)) {
      for (const element of value) if (someValueAt(element, path, test, depth)) return true;
      return false;
    }
    if (depth === path.length) break;
    const key = path[depth]!;
    if (!Object.hasOwn(value, key)) return false;
    value = (value as JsonObject)[key];
  }
  const reached = depth === path.length ? asJson(value) : undefined;
  return reached !== null && reached !== undefined && test(reached as Reached);
}

/** Every value that `path` reaches, in document order. */
export function valuesAt(value: unknown, path: Path): Reached[] {
  const values: Reached[] = [];
  someValueAt(value, path, (reached) => values.push(reached) < 0);
  return values;
}

/** Whether a reached value counts as being there: everything but `{}` does. */
export function isPresent(value: Reached): boolean {
  return !isEmptyObject(value);
}

/** The distinct scalars that a path reaches: the keys on which references join. */
export function joinKeys(value: unknown, path: Path): Scalar[] {
  return [...new Set(valuesAt(value, path))].filter((reached) => typeof reached !== 'object');
}

/** The value at exactly `path`: through objects only, where `valuesAt` also goes through lists. */
export function memberAt(object: JsonObject, path: Path): Json | undefined {
  return path.reduce<Json | undefined>(member, object);
}

/** The value at a path, or the flat list of those that it reaches if it goes through a list. */
export function wholeValueAt(root: Json | undefined, path: Path): Json | undefined {
  let value = root;
  for (const key of path) {
    if (Array.isArray(value)) return valuesAt(root, path);
    value = member(value, key);
  }
  return value;
}

/**
 * The value by which an object groups at a path: the value there, whole, or the flat list of reached
 * values if the path passes through a list. Absent, `null`, `[]` and `{}` all give nothing.
 */
export function groupValue(object: Json, path: Path): Exclude<Json, null> | undefined {
  const value = asJson(wholeValueAt(object, path));
  if (typeof value !== 'object') return value;
  const empty = value === null || (Array.isArray(value) ? !value.length : isEmptyObject(value));
  return empty ? undefined : (value as Exclude<Json, null>);
}
