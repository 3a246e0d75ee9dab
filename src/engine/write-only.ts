// Write-only values never enter an object as it is stored, so no executor can reveal them. They are
// kept in a private record, written in the same commit.
import type { Database } from './database.js';
import type { Kind } from '../kinds/kind.js';
import { copy, isObject, member, put, type Json, type JsonObject } from '../value/json.js';
import { parsePath, type Path } from '../value/path.js';
import type { WriteSet } from './write-set.js';
import { internal } from './names.js';

/** A value that was taken out of an object: under `key`, in the object that `parent` leads to. */
export type Secret = { parent: (string | number)[]; key: string; value: Json };

export const secretsCollection = (kind: Kind): string => internal(`write-only.${kind.kind}`);

function take(value: Json | undefined, path: Path, parent: Secret['parent']): Secret[] {
  if (Array.isArray(value)) return value.flatMap((item, at) => take(item, path, [...parent, at]));
  const [key, ...rest] = path as [string, ...string[]];
  if (!isObject(value) || !Object.hasOwn(value, key)) return [];
  if (rest.length > 0) return take(value[key], rest, [...parent, key]);
  const secret = { parent, key, value: value[key]! };
  delete value[key];
  return [secret];
}

/** An object without its write-only values, and those values. */
function splitSecrets(kind: Kind, whole: JsonObject): [JsonObject, Secret[]] {
  if (kind.writeOnly.length === 0) return [whole, []];
  const object = copy(whole);
  // Short paths first, so that a secret inside another stays with it.
  const paths = kind.writeOnly.map((path) => parsePath(path)).sort((a, b) => a.length - b.length);
  return [object, paths.flatMap((path) => take(object, path, []))];
}

/** `object` with each secret put back, if its parent is there and its place is empty. */
export function withSecrets(object: JsonObject, secrets: readonly Secret[]): JsonObject {
  if (secrets.length === 0) return object;
  const whole = copy(object);
  for (const { parent, key, value } of secrets) {
    const holder = parent.reduce<Json | undefined>((above, step) => {
      if (typeof step === 'number') return Array.isArray(above) ? above[step] : undefined;
      return member(above, step);
    }, whole);
    if (isObject(holder) && !Object.hasOwn(holder, key)) put(holder, key, copy(value));
  }
  return whole;
}

/** Whether a secret can stay when its surroundings are replaced: a list's elements may have moved. */
export const hasFixedPlace = (secret: Secret): boolean =>
  secret.parent.every((step) => typeof step === 'string');

const listed = (record: JsonObject | undefined): Secret[] => (record?.secrets ?? []) as Secret[];

export async function secretsOf(writeSet: WriteSet, kind: Kind, uuid: string): Promise<Secret[]> {
  if (kind.writeOnly.length === 0) return [];
  return listed(await writeSet.get(secretsCollection(kind), uuid));
}

/** An object with its write-only values, both from one state. */
export async function readWhole(
  database: Database,
  kind: Kind,
  uuid: string,
): Promise<JsonObject | undefined> {
  let [record] = await database.get(kind.kind, [uuid]);
  while (record && kind.writeOnly.length > 0) {
    const [kept] = await database.get(secretsCollection(kind), [uuid]);
    const [again] = await database.get(kind.kind, [uuid]);
    if (again?.version === record.version) return withSecrets(record.value, listed(kept?.value));
    record = again;
  }
  return record?.value;
}

/** Writes an object and, separately, its secrets. Gives the object without them. */
export function putObject(writeSet: WriteSet, kind: Kind, whole: JsonObject): JsonObject {
  const uuid = whole.uuid as string;
  const [object, secrets] = splitSecrets(kind, whole);
  writeSet.put(kind.kind, uuid, object);
  if (kind.writeOnly.length > 0) {
    writeSet.put(secretsCollection(kind), uuid, secrets.length > 0 ? { secrets } : null);
  }
  return object;
}
