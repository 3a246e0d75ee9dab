// Keeps one Namespace or Tenant record for each namespace that holds objects.
//
// A write must conflict with the deletion of its namespace, but not with other writes. So a write
// changes the namespace's record in USES, which a deletion expects unchanged, and a deletion adds a
// record to ENDS, which a write expects absent.
import { pastLimit } from '../limits.js';
import { isObject, type JsonObject } from '../value/json.js';
import { ancestorsOf, namespaceOf } from '../value/namespace.js';
import type { Context } from './context.js';
import type { WriteSet } from './write-set.js';
import { internal, isUsableNamespace } from './names.js';
import { stampCreated } from './stamp.js';

/** Keyed by name: the registration of each namespace that exists. */
export const REGISTRY = internal('namespaces');
/** Keyed by name. Only a record's version matters. */
export const USES = internal('namespace-uses');
/** Keyed by a registration's `life`: one record for each namespace that was deleted. */
export const ENDS = internal('namespace-ends');

export type Registration = {
  /** The namespace's record. A load may put another in its place. */
  uuid: string;
  /** Tells this namespace from an earlier or later one of the same name. */
  life: string;
};

/** A catalogue without the kind Namespace keeps no such records, and its Tenant is like any kind. */
const keepsRecords = ({ kinds }: Context): boolean => kinds.find('Namespace') !== undefined;

export const isNamespaceKind = (context: Context, kind: string): boolean =>
  (kind === 'Namespace' || kind === 'Tenant') && keepsRecords(context);

const recordKindOf = (name: string): string => (name.includes('.') ? 'Namespace' : 'Tenant');

/** The namespace that a record stands for, if it is kept where that namespace's record belongs. */
export function namespaceNamedBy(
  context: Context,
  kind: string,
  record: JsonObject,
): string | undefined {
  if (!isNamespaceKind(context, kind)) return undefined;
  const home = namespaceOf(record);
  const short = isObject(record.meta) ? record.meta.name : undefined;
  if (kind === 'Tenant') return home === short && !home?.includes('.') ? home : undefined;
  const full = isObject(record.spec) ? record.spec.full_name : undefined;
  const name = full || (typeof short === 'string' && `${home}.${short}`);
  return isUsableNamespace(name) && ancestorsOf(name).at(-1) === home ? name : undefined;
}

export async function registrationOf(
  writeSet: WriteSet,
  name: string,
): Promise<Registration | undefined> {
  return (await writeSet.get(REGISTRY, name)) as Registration | undefined;
}

/** Makes `uuid` the record of a namespace, in place of any other. */
export async function register(
  writeSet: WriteSet,
  name: string,
  uuid: string,
  life: string,
): Promise<void> {
  const earlier = await registrationOf(writeSet, name);
  if (earlier && earlier.uuid !== uuid) writeSet.put(recordKindOf(name), earlier.uuid, null);
  writeSet.put(REGISTRY, name, { uuid, life: earlier?.life ?? life });
}

/** Stores a fresh record for a namespace, and gives its uuid. */
function makeRecord(context: Context, writeSet: WriteSet, name: string): string {
  const kind = recordKindOf(name);
  const meta = { name: name.slice(name.lastIndexOf('.') + 1) };
  const spec: JsonObject = kind === 'Tenant' ? {} : { full_name: name };
  const home = ancestorsOf(name).at(-1) ?? name;
  const record = stampCreated(context, kind, home, { meta, spec }, undefined);
  if (context.kinds.find(kind)) writeSet.put(kind, record.uuid, record);
  return record.uuid;
}

/** Refuses a new namespace that is too deep: each of its ancestors would get a record too. */
export async function checkDepth(
  context: Context,
  writeSet: WriteSet,
  name: string,
): Promise<void> {
  const { limits } = context;
  if (!keepsRecords(context) || name.split('.').length <= limits.namespaceDepth) return;
  if (await writeSet.peek(REGISTRY, name)) return;
  throw pastLimit(limits, 'namespaceDepth', { field: 'namespace' });
}

/** Notes that the write set puts an object in `name`, and makes the records that this needs. */
export async function markNamespaceUsed(
  context: Context,
  writeSet: WriteSet,
  name: string,
): Promise<void> {
  if (!keepsRecords(context)) return;
  const known = ((await writeSet.peek(REGISTRY, name)) ??
    (await registrationOf(writeSet, name))) as Registration | undefined;
  if (known) writeSet.expectAbsent(ENDS, known.life);
  else {
    const parent = ancestorsOf(name).at(-1);
    if (parent !== undefined) await markNamespaceUsed(context, writeSet, parent);
    const uuid = makeRecord(context, writeSet, name);
    writeSet.put(REGISTRY, name, { uuid, life: uuid });
  }
  writeSet.put(USES, name, {});
}

/** Makes a loaded Namespace or Tenant row its namespace's record. Call it before storing the row. */
export async function adoptNamespaceRecord(
  context: Context,
  writeSet: WriteSet,
  kind: string,
  row: JsonObject,
): Promise<void> {
  const uuid = row.uuid as string;
  const name = namespaceNamedBy(context, kind, row);
  const replaced = await writeSet.get(kind, uuid);
  const former = replaced && namespaceNamedBy(context, kind, replaced);
  if (former !== undefined && former !== name) {
    const orphaned = await registrationOf(writeSet, former);
    if (orphaned?.uuid === uuid) {
      writeSet.put(REGISTRY, former, { ...orphaned, uuid: makeRecord(context, writeSet, former) });
    }
  }
  if (name !== undefined) await register(writeSet, name, uuid, context.newUuid(context.now()));
}
