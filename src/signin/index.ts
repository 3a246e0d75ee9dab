import type { SignInHost, SignInRoutes } from '../auth/sign-in-host.js';

/** The `signIn` option of `createHandler`. */
export type SignInOptions = Record<string, never>;

/** Checks the configuration, and gives the routes of the methods that it turns on. */
export async function createSignIn(
  options: SignInOptions,
  host: SignInHost,
): Promise<SignInRoutes> {
  void [options, host];
  return async () => undefined;
}
