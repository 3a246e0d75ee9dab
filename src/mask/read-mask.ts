import { isObject, put, type Json, type JsonObject } from '../value/json.js';
import { parsePath, splitList, type Path } from '../value/path.js';

/** A mask as a tree of keys. `true` keeps everything from there on. */
type Branch = Map<string, Branch | true>;

/** The paths of a mask, or nothing where it keeps everything. `field` names it in errors. */
export function parseMask(text: string, field = 'mask'): Path[] | undefined {
  const items = splitList(text);
  const paths = items.filter((item) => item !== '*').map((item) => parsePath(item, field));
  return paths.length === 0 || items.includes('*') ? undefined : paths;
}

function treeOf(paths: readonly Path[]): Branch {
  const root: Branch = new Map();
  for (const path of paths) {
    let branch: Branch | true = root;
    for (const [depth, key] of path.entries()) {
      if (branch === true) break;
      const next: Branch | true =
        depth === path.length - 1 ? true : (branch.get(key) ?? (new Map() as Branch));
      branch.set(key, next);
      branch = next;
    }
  }
  return root;
}

/** What a branch keeps of a value, or nothing if the value has none of its paths. */
function keep(value: Json, branch: Branch): Json | undefined {
  if (Array.isArray(value)) {
    const containers = value.filter((element) => typeof element === 'object' && element !== null);
    const kept = containers.map((element) => keep(element, branch));
    if (kept.every((element) => element === undefined)) return undefined;
    return kept.map((element, i) => element ?? (Array.isArray(containers[i]) ? [] : {}));
  }
  if (!isObject(value)) return undefined;
  let result: JsonObject | undefined;
  for (const key of Object.keys(value)) {
    const next = branch.get(key);
    const kept = next === true ? value[key] : next && keep(value[key]!, next);
    if (kept !== undefined) put((result ??= {}), key, kept);
  }
  return result;
}

/** Applies a mask, which always keeps `uuid`. The result shares what it keeps with the object. */
export function masker(paths: readonly Path[] | undefined): (object: JsonObject) => JsonObject {
  return paths ? projector([['uuid'], ...paths]) : (object) => object;
}

/** Cuts an object down to what some paths reach. */
export function projector(paths: readonly Path[]): (object: JsonObject) => JsonObject {
  const tree = treeOf(paths);
  return (object) => (keep(object, tree) as JsonObject | undefined) ?? {};
}
