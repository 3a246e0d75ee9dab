// Turns keys and sign-ins into tokens, and tokens into identities.
import type { Engine } from '../../engine/api.js';
import { wrongOption } from '../../errors.js';
import type { JsonObject } from '../../value/json.js';
import { tenantOf } from '../../value/namespace.js';
import { Failures, type FailureLimit } from './failures.js';
import { ADMIN, holds } from './grants.js';
import {
  identityOfPerson,
  unauthenticated,
  uuidFor,
  type Credential,
  type Identity,
} from './identity.js';
import { findKey, hashOf, isLive, matchesHash, type KeyPair, type KeyRecord } from './keys.js';
import { recordSignIn, type Log, type SignInAttempt } from './logs.js';
import type { Person } from './person.js';
import { admissionsOf, grantsOfPerson, type Admissions } from './policies.js';
import type { SignInHost } from './sign-in-host.js';
import { loadSigningKey, type SigningPair } from './signing-key.js';
import { Tokens, type IssuedToken } from './tokens.js';

const HOUR_MS = 3_600_000;
const KEY_TOKEN_MS = 4 * HOUR_MS;
const PERSON_TOKEN_MS = 24 * HOUR_MS;

/** An admin of a namespace and all below it, whose key is stored nowhere. */
export interface AdminKey extends KeyPair {
  readonly namespace: string;
}

export interface AuthorityOptions {
  readonly signingKey: SigningPair | undefined;
  readonly adminKey: AdminKey | undefined;
  readonly failedSignIns: FailureLimit;
  readonly log: Log;
}

/**
 * The admin key. Its tokens name it by `alias`, so they stop working when the key or secret
 * changes.
 */
type GivenKey = KeyRecord & { readonly key: string; readonly alias: string };

function givenKey({ key, secret, namespace }: AdminKey, tokens: Tokens): GivenKey {
  if (!key || !secret) {
    const message = 'The admin key needs both a key and a secret.';
    throw wrongOption('adminKey', message);
  }
  return {
    key,
    alias: tokens.fingerprint(JSON.stringify([key, secret, namespace])),
    uuid: uuidFor('admin-key', key),
    name: 'admin',
    hash: hashOf(secret),
    grant: { namespace, roles: [ADMIN], propagate: true },
    expires: Infinity,
  };
}

function identityOfKey(key: string, record: KeyRecord): Identity {
  return {
    name: key,
    source: 'api-key',
    grants: [record.grant],
    uuid: record.uuid,
    displayName: record.name,
    email: record.issuer?.email,
    // Clients accept only the name of a sign-in method here.
    authenticationSource: record.issuer?.authenticationSource ?? 'email',
    claims: [`api-key=${key}`],
    credential: { key },
  };
}

export class Authority implements SignInHost {
  readonly failures: Failures;
  readonly log: Log;
  readonly #tokens: Tokens;
  readonly #admin: GivenKey | undefined;

  static async open(engine: Engine, options: AuthorityOptions): Promise<Authority> {
    const key = await loadSigningKey(engine, options.signingKey);
    const authority = new Authority(engine, new Tokens(key, () => engine.now()), options);
    const namespace = options.adminKey?.namespace;
    if (namespace !== undefined) {
      await engine.transaction(({ system }) => system.ensureNamespace(namespace));
    }
    return authority;
  }

  private constructor(
    readonly engine: Engine,
    tokens: Tokens,
    { adminKey, failedSignIns, log }: AuthorityOptions,
  ) {
    this.failures = new Failures(failedSignIns, () => engine.now());
    this.log = log;
    this.#tokens = tokens;
    this.#admin = adminKey && givenKey(adminKey, tokens);
  }

  jwks(): JsonObject {
    return this.#tokens.jwks();
  }

  /**
   * The token's holder, with their current rights. Given a tenant, it reads only that tenant's
   * policies, so that other tenants cannot slow the request down.
   */
  async identify(token: string, tenant?: string): Promise<Identity> {
    const { credential, expires } = await this.#tokens.verify(token);
    const identity = await this.#resolve(credential, tenant);
    if (identity) return { ...identity, expires };
    throw unauthenticated('TOKEN_REVOKED', 'The key of this token no longer works.');
  }

  async signInWithKey(
    { key, secret }: KeyPair,
    from: Pick<SignInAttempt, 'uri' | 'remoteAddress'>,
  ): Promise<IssuedToken> {
    const admin = key === this.#admin?.key ? this.#admin : undefined;
    const record = admin ?? (await findKey(this.engine, key));
    // Nothing is awaited between the check and the count, so parallel guesses gain nothing.
    this.failures.check(from.remoteAddress);
    const matches = record !== undefined && matchesHash(secret, record.hash);
    if (!matches) this.failures.count(from.remoteAddress);
    const credential = { key: admin?.alias ?? key };
    const success = matches && (await this.#resolve(credential)) !== undefined;
    if (matches && !success) this.failures.count(from.remoteAddress);
    // An unknown key may be a secret pasted into the wrong field, so it is not logged.
    const claims = record ? [`api-key=${key}`] : [];
    const namespaces = record ? [record.grant.namespace] : [];
    await this.recordSignIn({ ...from, success, claims, namespaces });
    if (!success) {
      throw unauthenticated('WRONG_KEY', 'The key or the secret is wrong, expired or revoked.');
    }
    const expires = Math.min(this.engine.now().getTime() + KEY_TOKEN_MS, record.expires);
    return this.#tokens.sign(record.uuid, { credential, expires });
  }

  issueToken(person: Person, sessionEnds?: Date): Promise<IssuedToken> {
    const latest = this.engine.now().getTime() + PERSON_TOKEN_MS;
    const expires = Math.min(sessionEnds?.getTime() ?? latest, latest);
    return this.#tokens.sign(identityOfPerson(person, []).uuid, {
      credential: { person },
      expires,
    });
  }

  admissionsOf(person: Person): Promise<Admissions> {
    return admissionsOf(this.engine, person);
  }

  recordSignIn(attempt: SignInAttempt): Promise<void> {
    return recordSignIn(this.engine, this.log, attempt);
  }

  async #resolve(credential: Credential, tenant?: string): Promise<Identity | undefined> {
    if ('person' in credential) {
      const { person } = credential;
      return identityOfPerson(person, await grantsOfPerson(this.engine, person, tenant));
    }
    if (credential.key === this.#admin?.alias) {
      return { ...identityOfKey(this.#admin.key, this.#admin), credential };
    }
    const record = await findKey(this.engine, credential.key);
    if (!record || !(await isLive(this.engine, record))) return undefined;
    if (record.parent) {
      const issuer = await this.#resolve(
        record.parent.credential,
        tenantOf(record.grant.namespace),
      );
      if (!issuer || !holds(issuer.grants, record.grant)) return undefined;
    }
    return identityOfKey(credential.key, record);
  }
}
