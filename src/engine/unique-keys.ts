// A unique key is kept by claims: a private record for each value in use, which names its object.
// Two writers of one value conflict over its claim. A claim counts only while that object has the value.
import { Code, TrommelError } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { canonicalJson, type JsonObject } from '../value/json.js';
import { inRange, namespaceOf, type NamespaceRange } from '../value/namespace.js';
import { parsePath } from '../value/path.js';
import { groupValue } from '../value/values-at.js';
import type { Context } from './context.js';
import { internal } from './names.js';
import type { WriteSet } from './write-set.js';

export const claimsCollection = (kind: Kind): string => internal(`unique.${kind.kind}`);

/** An object's claim under one key: its namespace, the paths and its values. Nothing if it lacks one. */
export function claimKey(paths: readonly string[], object: JsonObject): string | undefined {
  const values = paths.map((path) => groupValue(object, parsePath(path)) ?? null);
  return values.includes(null)
    ? undefined
    : canonicalJson([namespaceOf(object) ?? '', [...paths], values]);
}

export const claimKeys = ({ unique = [] }: Kind, object: JsonObject | undefined): string[] =>
  object ? unique.flatMap((paths) => claimKey(paths, object) ?? []) : [];

const partsOfClaim = (key: string): [namespace: string, paths: string[]] => JSON.parse(key);

export const pathsOfClaim = (key: string): string => partsOfClaim(key)[1].join(', ');

/** The object that has the values of a claim. */
export async function holderOf(
  writeSet: WriteSet,
  kind: Kind,
  key: string,
): Promise<JsonObject | undefined> {
  const claim = await writeSet.get(claimsCollection(kind), key);
  const holder = claim && (await writeSet.get(kind.kind, claim.uuid as string));
  return claimKeys(kind, holder).includes(key) ? holder : undefined;
}

/** The refusal of a duplicate value. It does not name the other object, which the caller may not see. */
export function taken(kind: Kind, key: string): TrommelError {
  const message = `Another ${kind.kind} in "${partsOfClaim(key)[0]}" has the same ${pathsOfClaim(key)}.`;
  return new TrommelError(Code.ALREADY_EXISTS, 'ALREADY_EXISTS', message, {
    field: partsOfClaim(key)[1][0],
  });
}

/** An object before and after a write that the write set already holds. */
export type Change = readonly [before: JsonObject | undefined, after: JsonObject | undefined];

/** What writing some objects will change. Of two with one uuid, the later counts. */
export async function changesOf(
  writeSet: WriteSet,
  kind: Kind,
  objects: readonly JsonObject[],
): Promise<Change[]> {
  const latest = new Map(objects.map((object) => [object.uuid as string, object]));
  await writeSet.watchAll(kind.kind, [...latest.keys()]);
  const changes: Change[] = [];
  for (const [uuid, object] of latest) changes.push([await writeSet.get(kind.kind, uuid), object]);
  return changes;
}

/** Moves the claims of some written objects, or refuses a value that another object has. */
export async function updateClaims(
  writeSet: WriteSet,
  kind: Kind,
  changes: readonly Change[],
): Promise<void> {
  if (!kind.unique) return;
  const claims = claimsCollection(kind);
  const wanted: [key: string, uuid: string][] = [];
  for (const [before, after] of changes) {
    const [old, current] = [claimKeys(kind, before), claimKeys(kind, after)];
    for (const key of old) if (!current.includes(key)) writeSet.put(claims, key, null);
    for (const key of current) if (!old.includes(key)) wanted.push([key, after!.uuid as string]);
  }
  await writeSet.watchAll(
    claims,
    wanted.map(([key]) => key),
  );
  for (const [key, uuid] of wanted) {
    const holder = await holderOf(writeSet, kind, key);
    if (holder && holder.uuid !== uuid) throw taken(kind, key);
    writeSet.put(claims, key, { uuid });
  }
}

/** Removes the claims in the namespaces that a forced delete empties. */
export async function deleteClaimsIn(
  { database }: Context,
  writeSet: WriteSet,
  kind: Kind,
  range: NamespaceRange,
): Promise<void> {
  if (!kind.unique) return;
  for await (const records of database.scan(claimsCollection(kind))) {
    const keys = records
      .map(({ key }) => key)
      .filter((key) => inRange(partsOfClaim(key)[0], range));
    await writeSet.deleteMany(claimsCollection(kind), keys, () => true);
  }
}
