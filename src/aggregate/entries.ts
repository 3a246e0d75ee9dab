// The entries that an input has in a row, in each view.
import { evaluatorOf } from '../filter/expression/evaluate.js';
import { projector } from '../mask/read-mask.js';
import { isObject, type Json, type JsonObject } from '../value/json.js';
import { interned, type Path } from '../value/path.js';
import type { Instant } from '../value/time.js';
import { groupValue, isPresent, someValueAt, type Reached } from '../value/values-at.js';
import { entryOf, newDictionary, type Dictionary, type Entry, type Input } from './vector.js';

/** Stands for every map that is not empty, since no condition tells two of them apart. */
export const SOME_MAP: JsonObject = Object.freeze({ some: true });

/**
 * Follows a path in a stored object as far as maps lead, and hands `rest` what it found and the keys
 * that remain. Only an instance of a class, as `fromRows` may have in a row, needs most keys checked
 * for ownership.
 */
function walker(path: Path, rest: (value: Json, keys: Path) => void): (object: JsonObject) => void {
  const keys = path.map(interned);
  const inherited = keys.findIndex((key) => key in Object.prototype);
  const plain = Math.min(inherited < 0 ? keys.length : inherited, 16);
  const remaining = Array.from({ length: plain + 1 }, (_, depth) => keys.slice(depth));
  return (object) => {
    let value: Json | undefined = object;
    let depth = 0;
    while (depth < plain && isObject(value)) {
      if (depth > 0 && (value.constructor as unknown) !== Object) break;
      value = value[keys[depth++]!];
    }
    if (value !== undefined) rest(value, remaining[depth]!);
  };
}

/** Takes the values that a row reaches, and passes on their entries. `start` begins a row. */
export interface EntryWriter {
  start(): void;
  /** Gives false, so that `someValueAt` goes on to the next value. */
  readonly visit: (value: Reached) => false;
}

/** For any view but `whole`, which is not made of reached values. */
export function entryWriter({ view, mask }: Input, emit: (entry: Reached) => void): EntryWriter {
  // Most objects reach one value, and need no set to tell a repeat.
  let first: Entry;
  let others: Dictionary | undefined;
  const project = mask && projector(mask);
  const visitors: Record<string, EntryWriter['visit']> = {
    reached(value) {
      if (typeof value !== 'object') emit(value);
      else if (isPresent(value)) emit(SOME_MAP);
      return false;
    },
    elements(value) {
      emit(entryOf(project && typeof value === 'object' ? project(value) : value));
      return false;
    },
    distinct(value) {
      const entry = isPresent(value) ? entryOf(value) : first;
      if (entry === undefined || entry === first) return false;
      if (first === undefined) first = entry;
      else {
        const known = (others ??= newDictionary()).values.length;
        if (others.codeOf(entry) < known) return false;
      }
      emit(entry);
      return false;
    },
  };
  return { start: () => void (first = others = undefined), visit: visitors[view]! };
}

/** A function that passes each of an object's entries to `emit`. */
export function extractor(
  spec: Input & { readonly derived?: { readonly now: Instant } },
  emit: (entry: Reached) => void,
): (object: JsonObject) => void {
  if (spec.view === 'whole') {
    return walker(spec.path, (found, keys) => {
      const value = groupValue(found, keys);
      if (value !== undefined) emit(entryOf(value));
    });
  }
  const { start, visit } = entryWriter(spec, emit);
  if (spec.derived) {
    const evaluate = evaluatorOf(spec, spec.derived.now);
    return (object) => {
      start();
      for (const value of evaluate(object)) visit(value);
    };
  }
  return walker(spec.path, (found, keys) => {
    start();
    someValueAt(found, keys, visit);
  });
}
