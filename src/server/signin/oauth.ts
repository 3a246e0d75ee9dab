// The steps that OpenID providers and GitHub share, and how the server talks to either.
import * as client from 'openid-client';
import type { Log } from '../auth/logs.js';
import { shown } from '../../wording.js';
import type { Proofs } from './provider.js';
import { Refusal } from './refusal.js';

export const TIMEOUT_SECONDS = 10;
const MAX_REPLY_BYTES = 1024 * 1024;
const LONGEST_TEXT = 255;

/** A name or an address from a provider, if it is text of a plausible length. */
export const providerText = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' && value.length <= LONGEST_TEXT ? value : undefined;

/** Follows no redirect, since one could lead anywhere, and limits the size of the reply. */
export const fetchReply: client.CustomFetch = async (url, options) => {
  const response = await fetch(url, { ...(options as RequestInit), redirect: 'error' });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    if ((size += chunk.length) > MAX_REPLY_BYTES) throw new Error('the reply is over 1 MiB');
    chunks.push(chunk);
  }
  return new Response(size > 0 ? Buffer.concat(chunks) : null, response);
};

export async function authorizationUrl(
  config: client.Configuration,
  callback: URL,
  { state, verifier }: Proofs,
  parameters: Record<string, string>,
): Promise<URL> {
  return client.buildAuthorizationUrl(config, {
    ...parameters,
    redirect_uri: callback.href,
    state,
    code_challenge: await client.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
}

/** Only the messages: the library's errors also carry whole replies, tokens included. */
function causesOf(error: unknown): string[] {
  if (error instanceof Response) return [`status ${error.status}`];
  return error instanceof Error ? [error.message, ...causesOf(error.cause)] : [];
}

/** OAuth has three places for the code of a refusal: the callback, a body and a header. */
function refusalCodeOf(error: unknown): string | undefined {
  if (error instanceof client.AuthorizationResponseError) return error.error;
  if (error instanceof client.ResponseBodyError) return error.error;
  if (!(error instanceof client.WWWAuthenticateChallengeError)) return undefined;
  return error.cause[0]?.parameters.error ?? 'unauthorized';
}

/** The library's error codes for a reply that arrived but failed validation. */
const FAILED_CHECK = /^OAUTH_(?:INVALID_RESPONSE|JWT_|JSON_ATTRIBUTE|KEY_SELECTION|UNSUPPORTED)/;

/** Runs an exchange with a provider. A failure becomes an error page, and its cause is logged. */
export async function talk<T>(issuer: string, log: Log, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const code = refusalCodeOf(error);
    if (code !== undefined) {
      const message = `The provider turned the sign-in down, with the code ${shown(code)}.`;
      throw new Refusal(401, 'PROVIDER_REFUSED', message);
    }
    const causes = causesOf(error).join(': ');
    log({ event: 'error', error: new Error(`Sign-in at ${issuer} failed: ${causes}`) });
    const hint = "The server's log has the cause.";
    throw error instanceof client.ClientError && FAILED_CHECK.test(error.code ?? '')
      ? new Refusal(401, 'INVALID_PROVIDER_REPLY', `The provider's reply failed a check. ${hint}`)
      : new Refusal(503, 'PROVIDER_UNAVAILABLE', `The provider gave no usable answer. ${hint}`);
  }
}
