import { Code, TrommelError } from '../errors.js';
import { validatorOf } from '../kinds/validate.js';
import { inBatch, invalidObject, type FieldFault } from '../kinds/violations.js';
import type { Pace } from '../pace.js';
import { isObject, type JsonObject } from '../value/json.js';
import { admit } from './admit.js';
import { firstIn } from './contents.js';
import { isLog } from './delete.js';
import { updateClaims } from './unique-keys.js';
import { internal, isUsableNamespace } from './names.js';
import {
  checkDepth,
  register,
  registrationOf,
  isNamespaceKind,
  namespaceNamedBy,
  markNamespaceUsed,
} from './namespaces.js';
import { stampCreated } from './stamp.js';
import { putObject } from './write-only.js';
import { checkWritable, refuseHidden, tenantFaults, type WriteTarget } from './write-target.js';

type Created = JsonObject & { uuid: string };

/**
 * Keyed by kind and namespace. Each create of a singleton changes its record, so concurrent ones
 * conflict.
 */
const SINGLETONS = internal('singletons');

const exists = (message: string): TrommelError =>
  new TrommelError(Code.ALREADY_EXISTS, 'ALREADY_EXISTS', message);

/** The uuid of the namespace's one object of a singleton kind, if it has one. */
export async function singletonOf(target: WriteTarget): Promise<string | undefined> {
  const { context, writeSet, kind, namespace } = target;
  await writeSet.watch(SINGLETONS, `${kind.kind}/${namespace}`);
  return firstIn(context, writeSet, kind.kind, { namespace, descendants: false });
}

/** Gives a new Namespace its full name, and finds what is wrong with a namespace's name. */
function nameNamespace(
  { context, kind, namespace }: WriteTarget,
  object: JsonObject,
): FieldFault[] {
  const name = isObject(object.meta) ? object.meta.name : undefined;
  if (!isNamespaceKind(context, kind.kind) || typeof name !== 'string' || name === '') return [];
  const path = ['meta', 'name'];
  if (kind.kind === 'Tenant' && namespaceNamedBy(context, kind.kind, object) === undefined) {
    return [{ path, description: 'must be the root namespace that the tenant is in' }];
  }
  if (kind.kind !== 'Namespace') return [];
  const full_name = `${namespace}.${name}`;
  const spec = object.spec ?? {};
  if (isObject(spec)) object.spec = { ...spec, full_name };
  if (!name.includes('.') && isUsableNamespace(full_name)) return [];
  return [{ path, description: 'must be one short segment of letters, digits, _ and -' }];
}

/** Writes a checked object, unless it would duplicate a singleton or a namespace. */
export async function insert(target: WriteTarget, object: Created): Promise<JsonObject> {
  const { context, writeSet, kind, namespace } = target;
  // What the engine added counts towards the limits too.
  admit(object, context.limits);
  if (kind.singleton !== undefined) {
    if ((await singletonOf(target)) !== undefined) {
      throw exists(`"${namespace}" has a ${kind.kind} already. Update that one.`);
    }
    writeSet.put(SINGLETONS, `${kind.kind}/${namespace}`, {});
  }
  const named = namespaceNamedBy(context, kind.kind, object);
  if (!isLog(kind)) await checkDepth(context, writeSet, named ?? namespace);
  if (named !== undefined) {
    if (await registrationOf(writeSet, named))
      throw exists(`The namespace "${named}" exists already.`);
    await register(writeSet, named, object.uuid, object.uuid);
  }
  if (!isLog(kind)) await markNamespaceUsed(context, writeSet, namespace);
  writeSet.expectAbsent(kind.kind, object.uuid);
  const stored = putObject(writeSet, kind, object);
  checkWritable(target, stored);
  await updateClaims(writeSet, kind, [[undefined, stored]]);
  return stored;
}

/** Checks a body and writes it as a new object. Gives the object as it will be stored. */
export async function createObject(target: WriteTarget, body: JsonObject): Promise<JsonObject> {
  const { context, kind, namespace, access } = target;
  refuseHidden(target, body);
  const validate = await validatorOf(kind);
  const object = stampCreated(context, kind.kind, namespace, body, access.author);
  const faults = [...tenantFaults(body, namespace), ...nameNamespace(target, object)];
  const all = faults.concat(validate(object, false));
  if (all.length > 0) throw invalidObject(all);
  return insert(target, object);
}

export async function createObjects(
  target: WriteTarget,
  bodies: JsonObject[],
  pace: Pace,
): Promise<JsonObject[]> {
  const created: JsonObject[] = [];
  for (const [index, body] of bodies.entries()) {
    try {
      created.push(await createObject(target, body));
    } catch (error) {
      throw inBatch(error, index);
    }
    if (pace.due) await pace.rest();
  }
  return created;
}
