// What the code flow needs of a provider. Only types: the providers load when first used.
export interface Proofs {
  readonly state: string;
  readonly nonce: string;
  /** The PKCE code verifier. */
  readonly verifier: string;
}

/** What a provider says of whoever signed in. */
export interface Account {
  readonly subject: string;
  readonly name: string | undefined;
  readonly email: string | undefined;
  /** Nothing if the provider does not say. */
  readonly verified: boolean | undefined;
  readonly groups?: string[] | undefined;
  /** Whether the provider says that it left the groups out. */
  readonly groupOverage?: boolean;
  /** How long the session still lasts, if the provider says. */
  readonly seconds: number | undefined;
}

export interface Provider {
  /** Where the browser goes to sign in. */
  authorizationUrl(callback: URL, proofs: Proofs): Promise<URL>;
  /** Exchanges the code in the address that the browser came back to. */
  account(returned: URL, proofs: Proofs): Promise<Account>;
}
