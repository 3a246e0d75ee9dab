import { isObject, put, type JsonObject } from '../../value/json.js';
import type { Path } from '../../value/path.js';

/** Picking recurses once a key, so what lies deeper than this is kept whole. */
const LONGEST_PATH = 30;

/** Keeps only some paths of a parsed row. A list on the way is kept whole. */
export function pathPicker(paths: readonly Path[], depth = 0): (row: JsonObject) => JsonObject {
  if (depth === LONGEST_PATH || paths.some(({ length }) => length === depth)) return (row) => row;
  const below = (key: string): Path[] => paths.filter((path) => path[depth] === key);
  const keys = new Set(paths.map((path) => path[depth]!));
  const pickers = new Map([...keys].map((key) => [key, pathPicker(below(key), depth + 1)]));
  return (row) => {
    const picked: JsonObject = {};
    for (const key of Object.keys(row)) {
      const pick = pickers.get(key);
      if (pick) put(picked, key, isObject(row[key]) ? pick(row[key]) : row[key]!);
    }
    return picked;
  };
}
