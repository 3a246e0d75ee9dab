// A caller's writes. The engine enforces the caller's reach; this adds the rules of the kinds that
// carry rights, and stores each write together with its AuditLog.
import type {
  Caller,
  DeleteOptions,
  Engine,
  Objects,
  Transaction,
  UpdateOptions,
} from '../../engine/api.js';
import { WITH_EACH, type BulkOptions } from '../../engine/call-options.js';
import { invalid, throwIfAborted } from '../../errors.js';
import { Pace } from '../../pace.js';
import type { JsonObject } from '../../value/json.js';
import { tenantOf } from '../../value/namespace.js';
import { valuesAt } from '../../value/values-at.js';
import { denied, isAdminOf } from './grants.js';
import type { Identity } from './identity.js';
import { issueKey, revokeKey, type KeyDays, type KeyLimits } from './issue-key.js';
import { deleteKeysUnder } from './keys.js';
import { recordWrite, type AuditedWrite } from './logs.js';
import { checkMayWithdraw, checkPolicy } from './policies.js';

/** The kinds with rules here, which only `createAs`, `updateAs` and `deleteAs` apply. */
export const CARRIES_RIGHTS = ['APIKey', 'AuthorizationPolicy', 'IdentityProvider'];

export interface WriterContext {
  readonly engine: Engine;
  readonly identity: Identity;
  readonly caller: Caller;
  readonly namespace: string;
  readonly remoteAddress: string | undefined;
  readonly signal: AbortSignal;
  readonly keyDays: KeyDays;
  readonly limits: KeyLimits;
  /** Refuses an update or a delete for the stored object, in the same transaction. */
  readonly precondition?: ((stored: JsonObject | undefined) => void) | undefined;
  /** May refuse the result of an update, before it is stored. */
  checkUpdated(updated: JsonObject, stored: () => Promise<JsonObject | undefined>): Promise<void>;
}

/** Makes a change in a transaction, and gives the objects that it stored or deleted. */
type Mutation = (objects: Objects, transaction: Transaction) => Promise<JsonObject[]>;

/** A provider can claim any address in its tenant, so only that tenant's admin may choose one. */
function checkProviderWriter({ identity, namespace }: WriterContext, removing: boolean): void {
  const tenant = tenantOf(namespace);
  if (!isAdminOf(identity.grants, tenant, true)) {
    throw denied('Only an admin of the whole tenant may write an IdentityProvider.');
  }
  if (namespace !== tenant && !removing) {
    const message = `An IdentityProvider belongs in the tenant's root namespace, "${tenant}".`;
    throw invalid('NOT_TENANT_ROOT', message, { field: 'tenant_meta.namespace' });
  }
}

/** Prepares a forced delete, which takes every key in the subtree with it. */
async function clearNamespace(
  { engine, identity, namespace }: WriterContext,
  objects: Objects,
  transaction: Transaction,
  uuid: string,
): Promise<void> {
  if (!isAdminOf(identity.grants, namespace)) throw denied('Only an admin deletes a namespace.');
  const [name] = valuesAt(await objects.get('Namespace', uuid), ['spec', 'full_name']);
  if (typeof name === 'string') await deleteKeysUnder(engine, transaction, name);
}

async function checkStoredPolicy(
  { identity, namespace }: WriterContext,
  objects: Objects,
  uuid: string,
): Promise<void> {
  if (!isAdminOf(identity.grants, namespace)) {
    throw denied(`Only an admin of "${namespace}" writes an AuthorizationPolicy there.`);
  }
  checkMayWithdraw(await objects.get('AuthorizationPolicy', uuid), identity.grants);
}

/** An import's resources go with its record, which the engine still shows until the commit. */
async function removeImported(
  context: WriterContext,
  transaction: Transaction,
  uuid: string,
): Promise<void> {
  const { engine, namespace, caller, signal } = context;
  const record = await engine.system.get('ImportedSBOM', uuid);
  const { removeImport } = await import('../../sbom/import/index.js');
  if (record) await removeImport({ engine, namespace, caller, signal }, transaction, record);
}

/** Gives what follows each write, in its transaction. */
const afterWrite =
  (context: WriterContext, operation: AuditedWrite['operation'], kind: string) =>
  async (transaction: Transaction, object: JsonObject): Promise<void> => {
    const { engine, identity, namespace, remoteAddress } = context;
    const uuid = object.uuid as string;
    if (operation === 'UPDATE')
      await context.checkUpdated(object, () => engine.system.get(kind, uuid));
    if (operation === 'DELETE' && kind === 'ImportedSBOM')
      await removeImported(context, transaction, uuid);
    const write = { operation, kind, namespace, uuid, claims: identity.claims, remoteAddress };
    return recordWrite(engine, transaction, write);
  };

function store(
  context: WriterContext,
  operation: AuditedWrite['operation'],
  kind: string,
  change: Mutation,
): Promise<JsonObject[]> {
  const { engine, identity, caller, namespace, signal } = context;
  const removing = operation === 'DELETE';
  if (kind === 'IdentityProvider') checkProviderWriter(context, removing);
  const follow = afterWrite(context, operation, kind);
  const pace = new Pace(signal);
  return engine.transaction(async (transaction) => {
    const results = await change(transaction.namespace(namespace, { caller }), transaction);
    for (const result of results) {
      // Checking the result instead of the request means that no mask or `force` can bypass the
      // check.
      if (kind === 'AuthorizationPolicy' && !removing) checkPolicy(result, identity.grants);
      await follow(transaction, result);
      // The last point at which to abort: a stored write is never reported as timed out.
      await pace.rest();
    }
    return results;
  });
}

export async function createAs(
  context: WriterContext,
  kind: string,
  body: JsonObject,
): Promise<JsonObject> {
  const [created] = await store(context, 'CREATE', kind, async (objects, transaction) => [
    await (kind === 'APIKey'
      ? issueKey(context, objects, transaction, body)
      : objects.create(kind, body)),
  ]);
  return created!;
}

/** A create that stores other objects too. Only the one that it gives has an AuditLog. */
export async function createWith(
  context: WriterContext,
  kind: string,
  create: (transaction: Transaction) => Promise<JsonObject>,
): Promise<JsonObject> {
  const [created] = await store(context, 'CREATE', kind, async (_, transaction) => [
    await create(transaction),
  ]);
  return created!;
}

/** Creates every object, or none. */
export function createManyAs(
  context: WriterContext,
  kind: string,
  bodies: readonly JsonObject[],
): Promise<JsonObject[]> {
  return store(context, 'CREATE', kind, (objects) =>
    objects.createMany(kind, bodies, { signal: context.signal }),
  );
}

export async function upsertAs(
  context: WriterContext,
  kind: string,
  object: JsonObject,
  on: readonly string[],
): Promise<JsonObject> {
  const { engine, caller, namespace, signal } = context;
  return engine.transaction(async (transaction) => {
    const written = await transaction
      .namespace(namespace, { caller })
      .upsert(kind, object, { on, signal });
    const uuid = written.uuid as string;
    // The engine does not show what this transaction has created.
    const operation = (await engine.system.get(kind, uuid)) ? 'UPDATE' : 'CREATE';
    await afterWrite(context, operation, kind)(transaction, written);
    throwIfAborted(signal);
    return written;
  });
}

/** The options with which `updateMany` or `deleteMany` stores an AuditLog beside each write. */
export const auditOfEach = (
  context: WriterContext,
  operation: AuditedWrite['operation'],
  kind: string,
): BulkOptions => ({ signal: context.signal, [WITH_EACH]: afterWrite(context, operation, kind) });

export async function updateAs(
  context: WriterContext,
  kind: string,
  object: JsonObject,
  options: UpdateOptions,
): Promise<JsonObject> {
  const [updated] = await store(context, 'UPDATE', kind, async (objects) => {
    if (kind === 'AuthorizationPolicy' && typeof object.uuid === 'string') {
      await checkStoredPolicy(context, objects, object.uuid);
    }
    const { uuid } = object;
    context.precondition?.(
      typeof uuid === 'string' && uuid ? await objects.get(kind, uuid) : undefined,
    );
    return [await objects.update(kind, object, { ...options, signal: context.signal })];
  });
  return updated!;
}

export async function deleteAs(
  context: WriterContext,
  kind: string,
  uuid: string,
  options: DeleteOptions,
): Promise<void> {
  const change: Mutation = async (objects, transaction) => {
    context.precondition?.(await objects.get(kind, uuid));
    if (kind === 'APIKey') await revokeKey(context, transaction, await objects.get(kind, uuid));
    if (kind === 'AuthorizationPolicy') await checkStoredPolicy(context, objects, uuid);
    if (kind === 'Namespace' && options.force)
      await clearNamespace(context, objects, transaction, uuid);
    await objects.delete(kind, uuid, { ...options, signal: context.signal });
    return [{ uuid }];
  };
  await store(context, 'DELETE', kind, change);
}
