import { canonicalJson, isEmptyObject, isObject, own, type Json } from '../value/json.js';
import type { Path } from '../value/path.js';
import { isPresent, valuesAt } from '../value/values-at.js';
import type { GroupPath, ValueGrouping } from './grouping.js';

/**
 * The value by which an object groups at a path: the value there, whole, or the flat list of reached
 * values if the path passes through a list. Absent, `null`, `[]` and `{}` all give nothing.
 */
export function groupValue(object: Json, path: Path): Exclude<Json, null> | undefined {
  let value: Json | undefined = object;
  for (const key of path) {
    if (Array.isArray(value)) {
      value = valuesAt(object, path);
      break;
    }
    value = isObject(value) ? own(value, key) : undefined;
  }
  if (typeof value !== 'object') return value;
  const empty = value === null || (Array.isArray(value) ? !value.length : isEmptyObject(value));
  return empty ? undefined : (value as Exclude<Json, null>);
}

/** The JSON of each distinct value but `{}` that a path reaches: its unique values, and its elements. */
export function distinctJson(object: Json, path: Path): string[] {
  return [...new Set(valuesAt(object, path).filter(isPresent).map(canonicalJson))];
}

/** One path's entry in a group's key. `json` is canonical, or absent for the empty group. */
export function keyEntry(grouping: ValueGrouping, at: GroupPath, json: string | undefined): string {
  const empty = at.list && !grouping.unwind ? '[]' : 'null';
  return `{"key":${JSON.stringify(at.name)},"value":${json ?? empty}}`;
}

/** A group's key, from one entry a path. */
export function groupKey(entries: readonly string[]): string {
  // Unlike `join`, this copies no text until the key is used.
  let key = `[${entries[0]}`;
  for (let i = 1; i < entries.length; i++) key += `,${entries[i]}`;
  return `${key}]`;
}
