// The rules for keys that callers make and delete through the API.
import type { Engine, Objects, Transaction } from '../../engine/api.js';
import { Code, invalid, TrommelError } from '../../errors.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { ancestorsOf, inRange } from '../../value/namespace.js';
import { quote } from '../../value/path.js';
import { valuesAt } from '../../value/values-at.js';
import { DAY_MS, isStrictTime, timeMs } from '../../value/time.js';
import { checkMayGrant, checkRoles, denied, isAdminOf, READ_ONLY } from './grants.js';
import type { Credential, Identity } from './identity.js';
import { chargeKey } from './key-quota.js';
import { findKey, forgetKey, storeKey, newKeyPair, type KeyRecord } from './keys.js';

/** A client's clock and ours differ, and its request takes time to arrive. */
const SLACK_MS = 5 * 60_000;
/** A request made with a delegated key checks every key in its chain, so the chain is bounded. */
const MAX_DEPTH = 8;

/** How far ahead a new key's expiry may be. */
export interface KeyDays {
  readonly min: number;
  readonly max: number;
}

export interface KeyLimits {
  readonly maxKeysPerCaller: number;
}

interface Issuing {
  readonly engine: Engine;
  readonly identity: Identity;
  readonly namespace: string;
  readonly keyDays: KeyDays;
  readonly limits: KeyLimits;
}

/** The caller as the API shows a user. */
export function userOf({ uuid, displayName, email, name, source }: Identity): JsonObject {
  return { uuid, meta: { name: displayName }, spec: { email: email ?? `${name}@${source}` } };
}

function expiryOf(time: unknown, { engine, keyDays: { min, max } }: Issuing): number {
  const expires = isStrictTime(time) ? timeMs(time as string) : NaN;
  const ahead = expires - engine.now().getTime();
  const earliest = Math.max(1, min * DAY_MS - SLACK_MS);
  if (ahead >= earliest && ahead <= max * DAY_MS + SLACK_MS) return expires;
  const field = 'spec.expiration_time';
  throw invalid('INVALID_API_KEY', `${field} must be a time ${min} to ${max} days ahead.`, {
    field,
  });
}

async function parentOf(
  transaction: Transaction,
  credential: Credential,
): Promise<KeyRecord['parent']> {
  const above = 'key' in credential ? await findKey(transaction, credential.key) : undefined;
  const depth = (above?.parent?.depth ?? 0) + 1;
  if (depth <= MAX_DEPTH) return { credential, depth };
  const message = `Keys made by keys may nest ${MAX_DEPTH} deep. Ask an admin for this one.`;
  throw new TrommelError(Code.FAILED_PRECONDITION, 'KEY_CHAIN_TOO_LONG', message);
}

/** A key brings its namespace into being, which a caller who may only read must not do. */
async function checkMayUseNamespace({ engine, identity, namespace }: Issuing): Promise<void> {
  const mayMake = identity.grants.some(
    ({ namespace: granted, roles, propagate = false }) =>
      granted === namespace ||
      (inRange(namespace, { namespace: granted, descendants: propagate }) &&
        roles.some((role) => role !== READ_ONLY)),
  );
  const parent = ancestorsOf(namespace).at(-1);
  if (mayMake || parent === undefined || !engine.kinds.find('Namespace')) return;
  const name = quote(namespace.slice(parent.length + 1));
  const filter = `spec.full_name == ${quote(namespace)} or meta.name == ${name}`;
  const { count_response } = await engine
    .namespace(parent)
    .list('Namespace', { filter, count: true });
  if (count_response.count > 0) return;
  throw denied(
    `A read-only caller makes keys only in namespaces that exist, and "${namespace}" does not.`,
  );
}

/** Creates an APIKey for the caller, and gives it with its secret. */
export async function issueKey(
  issuing: Issuing,
  objects: Objects,
  transaction: Transaction,
  body: JsonObject,
): Promise<JsonObject> {
  const { engine, identity, namespace, limits } = issuing;
  const { uuid, email, authenticationSource, credential, grants } = identity;
  if (!credential) {
    const message = 'This server checks callers in its own way, and issues no keys.';
    throw new TrommelError(Code.UNIMPLEMENTED, 'KEYS_NOT_USED', message);
  }
  const pair = newKeyPair();
  let { spec } = body;
  if (isObject(spec)) {
    spec = { ...spec, key: pair.key, issuing_user: userOf(identity) };
    delete spec.secret;
  }
  const resource = await objects.create('APIKey', { ...body, spec });

  const field = 'spec.permissions.roles';
  const roles = checkRoles(valuesAt(resource, ['spec', 'permissions', 'roles']), field);
  if (roles.length === 0) throw invalid('INVALID_API_KEY', `${field} must name a role.`, { field });
  const grant = { namespace, roles: [...new Set(roles)], propagate: resource.propagate === true };
  checkMayGrant(grants, grant);
  await checkMayUseNamespace(issuing);
  await chargeKey(engine, transaction, credential, pair.key, limits.maxKeysPerCaller);
  const independent = isAdminOf(grants, namespace, grant.propagate);
  return storeKey(transaction, resource, pair, {
    grant,
    expires: expiryOf(valuesAt(resource, ['spec', 'expiration_time'])[0], issuing),
    issuer: { uuid, email, authenticationSource },
    parent: independent ? undefined : await parentOf(transaction, credential),
  });
}

/** Deletes an APIKey's private record. A non-admin may delete only its own key, or one that it made. */
export async function revokeKey(
  { identity, namespace }: Issuing,
  transaction: Transaction,
  resource: JsonObject,
): Promise<void> {
  const [key] = valuesAt(resource, ['spec', 'key']);
  const found = typeof key === 'string' ? await findKey(transaction, key) : undefined;
  const record = found?.uuid === resource.uuid ? found : undefined;
  const own = record?.uuid === identity.uuid || record?.issuer?.uuid === identity.uuid;
  if (!own && !isAdminOf(identity.grants, namespace, record?.grant.propagate)) {
    throw denied('Only an admin of all that a key reaches may delete one that someone else made.');
  }
  if (record) forgetKey(transaction, key as string);
}
