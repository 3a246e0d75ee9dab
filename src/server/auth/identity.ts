import { Code, TrommelError } from '../../errors.js';
import type { Grant } from './grants.js';
import type { Person } from './person.js';

/** What a token stands for: an API key, by its public half, or a person who signed in. */
export type Credential = { readonly key: string } | { readonly person: Person };

/** Who is asking, and what they hold. `created_by` and `updated_by` record `name@source`. */
export interface Principal {
  readonly name: string;
  readonly source: string;
  readonly grants: readonly Grant[];
}

/** A principal, with all that the server knows of them. */
export interface Identity extends Principal {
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

export function unauthenticated(reason: string, message: string): TrommelError {
  return new TrommelError(Code.UNAUTHENTICATED, reason, message);
}
