import { entryOf, type Entry, type Input, type ValueView } from '../../../aggregate/vector.js';
import { isObject, type Json, type JsonObject } from '../../../value/json.js';
import { interned, type Path } from '../../../value/path.js';
import { groupValue, isPresent, someValueAt, type Reached } from '../../../value/values-at.js';

/** An input, with the key that names its column. */
export interface ColumnSpec extends Input {
  readonly key: string;
}

export function columnSpec(view: ValueView, path: Path): ColumnSpec {
  return { view, path, key: view + JSON.stringify(path) };
}

export const specOf = ({ view, path }: Input): ColumnSpec => columnSpec(view, path);

export const UUID = columnSpec('reached', ['uuid']);

/** Stands for every map that is not empty, since no condition tells two of them apart. */
export const SOME_MAP: JsonObject = Object.freeze({ some: true });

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
      if (value !== undefined) emit(entryOf(value));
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
    const entry = isPresent(value) ? entryOf(value) : first;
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
