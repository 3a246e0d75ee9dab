import { groupValue } from '../../../aggregate/group-key.js';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../../value/json.js';
import { interned, type Path } from '../../../value/path.js';
import { isPresent, someValueAt, type Reached } from '../../../value/values-at.js';

/**
 * What a column holds of each object:
 * - `reached`: the values that its path reaches, for filters, sorts, times and joins;
 * - `whole`: its one group value;
 * - `distinct`: its distinct reached values, for unique values and groups by element.
 */
export type ColumnView = 'reached' | 'whole' | 'distinct';

export interface ColumnSpec {
  readonly view: ColumnView;
  readonly path: Path;
  readonly key: string;
}

/** A value in a column; `undefined` stands for none. */
export type Entry = Reached | undefined;

export function columnSpec(view: ColumnView, path: Path): ColumnSpec {
  return { view, path, key: view + JSON.stringify(path) };
}

export const UUID = columnSpec('reached', ['uuid']);

/** Stands for every map that is not empty, since no condition tells two of them apart. */
export const SOME_MAP: JsonObject = Object.freeze({ some: true });

/** Starts an entry that is JSON text. Most scalars stand for themselves, which saves writing them. */
const AS_JSON = '\0';

function identityOf(value: Exclude<Json, null>): Reached {
  const plain = typeof value === 'string' ? value[0] !== AS_JSON : typeof value !== 'object';
  return plain ? (value as Reached) : AS_JSON + canonicalJson(value);
}

export function isJsonEntry(entry: Entry): entry is string {
  return typeof entry === 'string' && entry[0] === AS_JSON;
}

/** The canonical JSON of an entry of a `whole` or `distinct` column. */
export function jsonOf(entry: Reached): string {
  return isJsonEntry(entry) ? entry.slice(1) : JSON.stringify(entry);
}

/**
 * Follows a path in a stored object as far as maps lead, and hands `rest` what it found and the keys
 * that remain. A stored object inherits only from `Object`, so most keys need no check of ownership.
 */
function walker(path: Path, rest: (value: Json, keys: Path) => void): (object: JsonObject) => void {
  const keys = path.map(interned);
  const inherited = keys.findIndex((key) => key in Object.prototype);
  const plain = Math.min(inherited < 0 ? keys.length : inherited, 16);
  const remaining = Array.from({ length: plain + 1 }, (_, depth) => keys.slice(depth));
  return (object) => {
    let value: Json | undefined = object;
    let depth = 0;
    while (depth < plain && isObject(value)) value = value[keys[depth++]!];
    if (value !== undefined) rest(value, remaining[depth]!);
  };
}

/** A function that passes each of an object's entries to `emit`. */
export function extractor(
  { view, path }: ColumnSpec,
  emit: (entry: Reached) => void,
): (object: JsonObject) => void {
  if (view === 'whole') {
    return walker(path, (found, keys) => {
      const value = groupValue(found, keys);
      if (value !== undefined) emit(identityOf(value));
    });
  }
  if (view === 'reached') {
    const visit = (value: Reached): boolean => {
      if (typeof value !== 'object') emit(value);
      else if (isPresent(value)) emit(SOME_MAP);
      return false;
    };
    return walker(path, (found, keys) => someValueAt(found, keys, visit));
  }
  // Most objects reach one value, and need no set to tell a repeat.
  let first: Entry;
  let others: Set<Reached> | undefined;
  const visit = (value: Reached): boolean => {
    const entry = isPresent(value) ? identityOf(value) : first;
    if (entry === undefined || entry === first || others?.has(entry)) return false;
    if (first === undefined) first = entry;
    else (others ??= new Set()).add(entry);
    emit(entry);
    return false;
  };
  return walker(path, (found, keys) => {
    first = others = undefined;
    someValueAt(found, keys, visit);
  });
}
