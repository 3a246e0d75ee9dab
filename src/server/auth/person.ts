export type SignInMethod = 'google' | 'github' | 'gitlab' | 'email' | 'sso';

/** The facts that a sign-in has verified. A token carries all of them. */
export interface Person {
  readonly method: SignInMethod;
  /** The provider's stable name for the account. */
  readonly subject: string;
  readonly name?: string | undefined;
  /** Only an address that has been verified. */
  readonly email?: string | undefined;
  /** For `sso`: the one tenant in which these claims count. Without it they count nowhere. */
  readonly tenant?: string | undefined;
  /** Groups count only with `sso`. */
  readonly groups?: readonly string[] | undefined;
}

/** Only ASCII letters fold: `toLowerCase` would turn the Kelvin sign into someone else's `k`. */
export const foldCase = (text: string): string =>
  text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** The facts that the clauses of an AuthorizationPolicy can ask for. */
export function claimsOf({ method, email, groups = [] }: Person): string[] {
  const claims = [`provider=${method}`];
  if (email?.includes('@')) {
    const address = foldCase(email);
    claims.push(`email=${address}`, `domain=${address.slice(address.lastIndexOf('@') + 1)}`);
  }
  return method === 'sso' ? claims.concat(groups.map((group) => `group=${group}`)) : claims;
}
