// The checks that every write makes of its caller and its namespace.
import type { Kind } from '../kinds/kind.js';
import type { FieldFault } from '../kinds/violations.js';
import { withoutPaths } from '../mask/hidden-paths.js';
import { isObject, type JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { printPath } from '../value/path.js';
import { denied, type Access } from './access.js';
import type { Context } from './context.js';
import type { WriteSet } from './write-set.js';
import { namespaceNamedBy } from './namespaces.js';

/** Who writes which kind, and where. */
export interface WriteTarget {
  readonly context: Context;
  readonly writeSet: WriteSet;
  readonly kind: Kind;
  readonly namespace: string;
  readonly access: Access;
}

/**
 * Whether the namespace owns an object, and the caller reaches it. A namespace's record needs that
 * namespace in reach too: lists leave it out, so any other answer would reveal its uuid.
 */
export function isVisible(
  { context, kind, namespace, access }: Omit<WriteTarget, 'writeSet'>,
  object: JsonObject,
): boolean {
  if (
    namespaceOf(object) !== namespace ||
    !access.passes('read', kind, namespace, [object], context.now)
  )
    return false;
  const named = namespaceNamedBy(context, kind.kind, object);
  return named === undefined || access.allows('read', kind, named);
}

/** Refuses a write unless one of the caller's entries allows all these states of the object. */
export function checkWritable(
  { context, kind, namespace, access }: WriteTarget,
  ...states: JsonObject[]
): void {
  if (access.passes('write', kind, namespace, states, context.now)) return;
  throw denied(
    `write this ${kind.kind}: it does not pass the caller's filter, as it is or as it would be`,
  );
}

/** Refuses an object that has a value at a path which is hidden from the caller. */
export function refuseHidden({ kind, access }: WriteTarget, object: JsonObject): void {
  const held = access.hidden(kind).find((path) => withoutPaths(object, [path]) !== object);
  if (held) throw denied(`write ${printPath(held)}`);
}

/** A body may leave its namespace out, but not name another than the one addressed. */
export function tenantFaults(body: JsonObject, namespace: string): FieldFault[] {
  const tenant = body.tenant_meta ?? {};
  if (!isObject(tenant)) return [{ path: ['tenant_meta'], description: 'must be an object' }];
  if ((tenant.namespace ?? '') === '' || tenant.namespace === namespace) return [];
  const description = `must be "${namespace}", the namespace addressed`;
  return [{ path: ['tenant_meta', 'namespace'], description }];
}
