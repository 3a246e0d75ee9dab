// API keys. The APIKey resource is what callers see; the hash of the secret, and everything that
// decides access, is in a private record that no kind exposes.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Engine, Transaction } from '../../engine/api.js';
import { API_KEYS, ISSUED_KEYS } from '../../engine/names.js';
import { wrongOption } from '../../errors.js';
import type { KindTypes } from '../../kinds/resource.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { inRange, tenantOf } from '../../value/namespace.js';
import { DAY_MS } from '../../value/time.js';
import { shown } from '../../wording.js';
import { ADMIN, checkRoles, PUBLIC_NAMESPACE, type Grant, type Role } from './grants.js';
import type { Credential, Identity } from './identity.js';

const MADE_KEY = /^trk_[0-9a-f]{24}$/;

/** A key's private record, stored under the key's public name. It never changes. */
export interface KeyRecord {
  /** The uuid of the APIKey resource. The key stops working once that is deleted. */
  readonly uuid: string;
  readonly name: string;
  readonly hash: string;
  readonly grant: Grant;
  readonly expires: number;
  /** Who made it; absent for the operator. */
  readonly issuer?: Pick<Identity, 'uuid' | 'email' | 'authenticationSource'> | undefined;
  /** For a key made by a non-admin: whose rights it delegates, and the length of that chain of keys. */
  readonly parent?: { readonly credential: Credential; readonly depth: number } | undefined;
}

export interface KeyPair {
  readonly key: string;
  readonly secret: string;
}

/** A generated secret has 256 random bits, so a slow hash would add nothing. */
export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex');

export function matchesHash(secret: string, hash: string): boolean {
  return timingSafeEqual(Buffer.from(hashOf(secret)), Buffer.from(hash));
}

export function newKeyPair(): KeyPair {
  return {
    key: `trk_${randomBytes(12).toString('hex')}`,
    secret: `trs_${randomBytes(32).toString('hex')}`,
  };
}

export async function findKey(
  reads: Pick<Engine | Transaction, 'private'>,
  key: string,
): Promise<KeyRecord | undefined> {
  if (!MADE_KEY.test(key)) return undefined;
  return (await reads.private.get(API_KEYS, key)) as KeyRecord | undefined;
}

/**
 * Stores a new APIKey's private record. Returns the resource with its secret, the only time it is
 * shown.
 */
export function storeKey(
  transaction: Transaction<KindTypes>,
  resource: JsonObject,
  { key, secret }: KeyPair,
  terms: Omit<KeyRecord, 'uuid' | 'name' | 'hash'>,
): JsonObject {
  const name = isObject(resource.meta) ? resource.meta.name : key;
  const record = { ...terms, uuid: resource.uuid, name, hash: hashOf(secret) };
  transaction.private.put(API_KEYS, key, JSON.parse(JSON.stringify(record)) as JsonObject);
  return { ...resource, spec: { ...(resource.spec as JsonObject), secret } };
}

export function forgetKey(transaction: Transaction, key: string): void {
  transaction.private.delete(API_KEYS, key);
  transaction.private.delete(ISSUED_KEYS, key);
}

async function* allKeys(engine: Engine): AsyncGenerator<[string, KeyRecord]> {
  for await (const [key, record] of engine.private.entries(API_KEYS)) {
    yield [key, record as unknown as KeyRecord];
  }
}

/** Removes the private records of the keys in a namespace and below it. */
export async function deleteKeysUnder(
  engine: Engine,
  transaction: Transaction,
  namespace: string,
): Promise<void> {
  for await (const [key, { grant }] of allKeys(engine)) {
    if (inRange(grant.namespace, { namespace, descendants: true })) forgetKey(transaction, key);
  }
}

/** Whether the key has neither expired nor been deleted, according to the store now. */
export async function isLive(engine: Engine, { uuid, expires }: KeyRecord): Promise<boolean> {
  return (
    expires > engine.now().getTime() && (await engine.system.get('APIKey', uuid)) !== undefined
  );
}

/** Whether someone can administer a tenant with a key. */
export async function hasAdminKey(engine: Engine): Promise<boolean> {
  for await (const [, record] of allKeys(engine)) {
    const { roles, namespace } = record.grant;
    const isAdmin = roles.includes(ADMIN) && tenantOf(namespace) !== PUBLIC_NAMESPACE;
    if (isAdmin && (await isLive(engine, record))) return true;
  }
  return false;
}

export interface KeyOptions {
  readonly namespace: string;
  /** The default is `admin`. */
  readonly name?: string | undefined;
  /** The default is `SYSTEM_ROLE_ADMIN`. */
  readonly roles?: readonly Role[] | undefined;
  /** The default is `true`. */
  readonly propagate?: boolean | undefined;
  /** The default is 90. */
  readonly days?: number | undefined;
}

export interface CreatedKey extends KeyPair {
  readonly uuid: string;
  readonly namespace: string;
  readonly expiration_time: string;
}

/** Creates a key directly in the store, with no caller. Creates its tenant too if that is missing. */
export async function createKey(
  engine: Engine<KindTypes>,
  options: KeyOptions,
): Promise<CreatedKey> {
  const { namespace, name = 'admin', propagate = true, days = 90 } = options;
  const roles = checkRoles(options.roles ?? [ADMIN], 'roles');
  if (roles.length === 0) throw wrongOption('roles', 'A key needs a role.');
  if (!(days > 0 && days <= 36_500)) {
    const message = `A key lasts more than 0 days and at most 36500, not ${shown(days)}.`;
    throw wrongOption('days', message);
  }
  const pair = newKeyPair();
  const expires = Math.round(engine.now().getTime() + days * DAY_MS);
  const expiration_time = new Date(expires).toISOString();
  return engine.transaction(async (transaction) => {
    await transaction.system.ensureNamespace(namespace);
    const spec = { key: pair.key, permissions: { roles }, expiration_time };
    const body = { meta: { name }, propagate, spec };
    const resource = await transaction.system.create('APIKey', namespace, body);
    storeKey(transaction, resource, pair, { grant: { namespace, roles, propagate }, expires });
    return { ...pair, uuid: resource.uuid as string, namespace, expiration_time };
  });
}
