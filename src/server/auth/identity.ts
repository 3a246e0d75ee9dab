import { createHash } from 'node:crypto';
import type { Reach } from '../../engine/api.js';
import { Code, TrommelError } from '../../errors.js';
import type { Grant } from './grants.js';
import { claimsOf, type Person } from './person.js';

/** What a token stands for: an API key, by its public name, or a person who signed in. */
export type Credential = { readonly key: string } | { readonly person: Person };

/** Who is asking, and what they hold. `created_by` and `updated_by` record `name@source`. */
export interface Principal {
  readonly name: string;
  readonly source: string;
  readonly grants: readonly Grant[];
}

/** A caller whose rights the host gives as the engine takes them, without roles. */
export interface ReachPrincipal extends Omit<Principal, 'grants'> {
  readonly reach: readonly Reach[];
}

/** A principal, with all that the server knows of them. */
export interface Identity extends Principal {
  /** In place of what its grants, which are then none, would give. */
  readonly reach?: readonly Reach[] | undefined;
  /** Stable, and different for every key and person. */
  readonly uuid: string;
  readonly displayName: string;
  readonly email: string | undefined;
  /** How the person, or the person behind the key, signed in. */
  readonly authenticationSource: string;
  /** What the logs record. */
  readonly claims: readonly string[];
  /** In milliseconds since 1970. */
  readonly expires?: number | undefined;
  readonly credential?: Credential | undefined;
}

/** A uuid-shaped name for someone who has no stored object. */
export function uuidFor(...names: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(names)).digest('hex').slice(0, 24);
}

export function identityOfPerson(person: Person, grants: readonly Grant[]): Identity {
  const name = person.email ?? person.subject;
  return {
    name,
    source: person.method,
    grants,
    uuid: uuidFor(person.method, person.tenant, person.subject),
    displayName: person.name ?? name,
    email: person.email,
    // Clients know single sign-on by this name.
    authenticationSource: person.method === 'sso' ? 'browser-auth' : person.method,
    claims: claimsOf(person),
    credential: { person },
  };
}

export function unauthenticated(reason: string, message: string): TrommelError {
  return new TrommelError(Code.UNAUTHENTICATED, reason, message);
}
