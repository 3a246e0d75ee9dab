import { canonicalJson, isObject, type Json, type JsonObject } from '../value/json.js';
import { printPath, type Path } from '../value/path.js';
import { memberAt } from '../value/values-at.js';
import { folded, isOneSlipFrom } from '../wording.js';
import { wrongMask } from './update-mask.js';

/** Shorter keys are too often one edit apart by chance. */
const SHORTEST_TYPO = 4;
/** Fields of the body that are compared with the mask. Past these, the nested ones are not. */
const MOST_FIELDS = 20_000;
/** Comparisons by edit distance for one mask. */
const MOST_COMPARISONS = 20_000;

/** Fields of one name, under other parents, that are compared with what is stored. */
const MOST_NAMESAKES = 8;

/** The paths of the body that the update would ignore, shortest first, by their folded last key. */
function ignoredFields(body: JsonObject, isUsed: (path: Path) => boolean): Map<string, Path[]> {
  const byKey = new Map<string, Path[]>();
  const found: [Path, Json][] = [[[], body]];
  for (const [parent, value] of found) {
    for (const key of isObject(value) ? Object.keys(value) : []) {
      if (found.length > MOST_FIELDS) return byKey;
      const path = [...parent, key];
      if (isUsed(path)) continue;
      found.push([path, (value as JsonObject)[key]!]);
      const paths = byKey.get(folded(key)) ?? [];
      byKey.set(folded(key), paths);
      paths.push(path);
    }
  }
  return byKey;
}

/**
 * Refuses a masked path that the body lacks, if the body has that field under another spelling or
 * parent. Such a mask would write nothing, or clear the field. The `unwritable` paths are never suggested.
 */
export function refuseMisplacedPaths(
  stored: JsonObject,
  body: JsonObject,
  paths: readonly Path[],
  unwritable: readonly Path[],
): void {
  const lacking = paths.filter((path) => memberAt(body, path) === undefined);
  if (lacking.length === 0) return;
  const used = new Set([...paths, ...unwritable].map((path) => JSON.stringify(path)));
  const ignored = ignoredFields(body, (path) => used.has(JSON.stringify(path)));
  const foldedPath = (path: Path): string => JSON.stringify(path.map(folded));
  const bySpelling = new Map([...ignored.values()].flat().map((path) => [foldedPath(path), path]));
  let comparisons = 0;

  /** A field that the body sends back as it is stored was not meant to be written. */
  const isNew = (path: Path): boolean =>
    memberAt(stored, path) === undefined ||
    canonicalJson(memberAt(body, path)!) !== canonicalJson(memberAt(stored, path)!);

  function mistyped(path: Path): Path | undefined {
    const [parent, key] = [path.slice(0, -1), path.at(-1)!];
    const siblings = memberAt(body, parent);
    if (key.length < SHORTEST_TYPO || comparisons > MOST_COMPARISONS) return undefined;
    for (const sibling of isObject(siblings) ? Object.keys(siblings) : []) {
      if (++comparisons > MOST_COMPARISONS) break;
      if (!isOneSlipFrom(key, sibling)) continue;
      const other = [...parent, sibling];
      if (!used.has(JSON.stringify(other)) && isNew(other)) return other;
    }
    return undefined;
  }

  for (const path of lacking) {
    // A stored field may be meant to be cleared, unless the body just spells it differently.
    const spelt = bySpelling.get(foldedPath(path)) ?? bySpelling.get(foldedPath([path.join('.')]));
    const meant =
      (spelt && isNew(spelt) ? spelt : undefined) ??
      (memberAt(stored, path) === undefined
        ? (mistyped(path) ??
          ignored
            .get(folded(path.at(-1)!))
            ?.slice(0, MOST_NAMESAKES)
            .find(isNew))
        : undefined);
    if (meant) throw wrongMask(path, `the body has no such field, but has ${printPath(meant)}`);
  }
}
