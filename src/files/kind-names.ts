import { basename, dirname } from 'node:path';
import type { Kind } from '../kinds/kind.js';
import { isObject, own, type Json, type JsonObject } from '../value/json.js';
import type { Envelope } from './formats/envelope.js';

/** Kinds by each of their names, folded. */
export type KindNames = ReadonlyMap<string, string>;

const fold = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

export function kindNames(kinds: Iterable<Pick<Kind, 'kind'> & Partial<Kind>>): KindNames {
  const names = new Map<string, string>();
  const all = [...kinds];
  for (const { kind, path, listType } of all) {
    for (const name of [`${kind}s`, kind.replace(/y$/, 'ies'), path, listType]) {
      if (name) names.set(fold(name), kind);
    }
  }
  for (const { kind } of all) names.set(fold(kind), kind);
  names.delete('');
  return names;
}

/** The kind that `Finding`, `findings` or `package-versions` stands for. */
export const kindNamed = (names: KindNames, name: string): string | undefined =>
  names.get(fold(name));

/** The kind in a name such as `finding.jsonl.gz` or `package-versions-page-2.json`. */
export function kindOfFile(names: KindNames, file: string): string | undefined {
  const stem = fold(basename(file).split('.')[0]!);
  return names.get(stem) ?? names.get(stem.replace(/(?:page|part)?\d{1,20}$/, ''));
}

/** The kind in the name of the nearest folder above a file that has one. */
export function kindOfFolder(names: KindNames, file: string): string | undefined {
  const folder = dirname(file);
  return folder === file ? undefined : (kindOfFile(names, folder) ?? kindOfFolder(names, folder));
}

export function kindOfEnvelope(names: KindNames, { type, kind }: Envelope): string | undefined {
  const [listType, plural] = /List(\w+)Response$/.exec(type?.slice(-200) ?? '') ?? [];
  if (!listType || !plural) return kind;
  const known = kindNamed(names, listType) ?? kindNamed(names, plural) ?? kind;
  return known ?? plural.replace(/ies$/, 'y').replace(/s$/, '');
}

/** The kind that a row says it has. */
export function kindOfRow({ meta }: JsonObject): string | undefined {
  const kind = isObject(meta) ? meta.kind : undefined;
  return typeof kind === 'string' && kind !== '' ? kind : undefined;
}

/** The objects of a kind under a row's references, or nothing if no reference is to that kind. */
export function referencedRows(
  row: JsonObject,
  kind: string,
  names: KindNames,
): JsonObject[] | undefined {
  const references = isObject(row.meta) ? row.meta.references : undefined;
  if (!isObject(references)) return undefined;
  let found: JsonObject[] | undefined;
  for (const [key, result] of Object.entries(references)) {
    if (!isObject(result) || !isObject(result.list)) continue;
    const type = own(result, '@type');
    const listed = kindOfEnvelope(names, {
      type: typeof type === 'string' ? type : undefined,
      kind: key,
    });
    if (listed === kind) found ??= [];
    const objects: Json[] = Array.isArray(result.list.objects) ? result.list.objects : [];
    for (const child of objects.filter(isObject)) {
      const below =
        (kindOfRow(child) ?? listed) === kind ? [child] : referencedRows(child, kind, names);
      if (below) found ??= [];
      for (const each of below ?? []) found!.push(each);
    }
  }
  return found;
}
