import { Code, TrommelError } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import type { JsonObject } from '../value/json.js';
import { inRange, namespaceOf, type NamespaceRange } from '../value/namespace.js';
import { firstIn, uuidsIn } from './contents.js';
import type { Context } from './context.js';
import { deleteClaimsIn, updateClaims } from './unique-keys.js';
import type { WriteSet } from './write-set.js';
import { registrationOf, REGISTRY, ENDS, namespaceNamedBy, USES } from './namespaces.js';
import { secretsCollection } from './write-only.js';

/** Logs survive the deletion of their namespace, and do not prevent it. */
export const isLog = ({ kind }: Kind): boolean =>
  kind === 'AuditLog' || kind === 'AuthenticationLog';

/**
 * Kinds that go in the last commit of a forced delete. Until then each namespace keeps its record, and
 * the caller keeps the key or the policy that lets it repeat the delete.
 */
const goesLast = ({ kind, writeOnly }: Kind): boolean =>
  kind === 'Namespace' || kind === 'AuthorizationPolicy' || writeOnly.length > 0;

/** The namespaces that exist in a range. The commit fails if another write touches any of them meanwhile. */
async function watch(
  context: Context,
  writeSet: WriteSet,
  range: NamespaceRange,
): Promise<Set<string>> {
  const watched = new Set<string>();
  // A child made before its parent was watched shows only in the next scan.
  for (let size = -1; size !== watched.size;) {
    size = watched.size;
    const names = [...writeSet.written(REGISTRY).keys()];
    for await (const records of context.database.scan(REGISTRY)) {
      for (const { key } of records) names.push(key);
    }
    for (const name of names.filter((each) => inRange(each, range))) {
      await writeSet.watch(USES, name);
      watched.add(name);
    }
  }
  return watched;
}

function notEmpty(name: string, { kind }: Kind): TrommelError {
  const held = kind === 'Namespace' ? 'other namespaces' : `objects of the kind ${kind}`;
  const message = `The namespace "${name}" holds ${held}. Delete them first, or use force.`;
  return new TrommelError(Code.FAILED_PRECONDITION, 'NAMESPACE_NOT_EMPTY', message);
}

async function deleteNamespace(
  context: Context,
  writeSet: WriteSet,
  name: string,
  force: boolean,
): Promise<void> {
  const range = { namespace: name, descendants: true };
  const names = await watch(context, writeSet, range);
  // A load may move an object out of the range, so each is deleted only as it was last seen.
  const inside = (object: JsonObject): boolean => inRange(namespaceOf(object) ?? '', range);
  // A Tenant's own record is in the namespace that it stands for.
  const kinds = [...context.kinds].filter((kind) => !isLog(kind));
  for (const kind of kinds.filter((each) => force || each.kind !== 'Tenant')) {
    if (force) {
      for await (const uuids of uuidsIn(context, writeSet, kind.kind, range)) {
        if (goesLast(kind)) {
          for (const uuid of uuids) {
            const object = await writeSet.get(kind.kind, uuid);
            if (object && inside(object)) erase(writeSet, kind, uuid);
          }
        } else await writeSet.deleteMany(kind.kind, uuids, inside);
      }
      await deleteClaimsIn(context, writeSet, kind, range);
    } else if ((await firstIn(context, writeSet, kind.kind, range)) !== undefined) {
      throw notEmpty(name, kind);
    }
  }
  for (const each of names) {
    const registration = await registrationOf(writeSet, each);
    if (registration) writeSet.put(ENDS, registration.life, {});
    writeSet.put(REGISTRY, each, null);
    writeSet.put(USES, each, null);
  }
}

function erase(writeSet: WriteSet, kind: Kind, uuid: string): void {
  writeSet.put(kind.kind, uuid, null);
  if (kind.writeOnly.length > 0) writeSet.put(secretsCollection(kind), uuid, null);
}

/** Deletes an object that the write set has read. A namespace's record takes the namespace with it. */
export async function deleteObject(
  context: Context,
  writeSet: WriteSet,
  kind: Kind,
  object: JsonObject,
  force: boolean,
): Promise<void> {
  const name = namespaceNamedBy(context, kind.kind, object);
  if (name !== undefined) await deleteNamespace(context, writeSet, name, force);
  erase(writeSet, kind, object.uuid as string);
  await updateClaims(writeSet, kind, [[object, undefined]]);
}
