// An OpenID Connect provider: Google, GitLab or a tenant's own.
import * as client from 'openid-client';
import type { Log } from '../auth/logs.js';
import { isObject } from '../../value/json.js';
import { shown } from '../../wording.js';
import { baseOf, isProtected, urlOf } from './addresses.js';
import { authorizationUrl, fetchReply, talk, providerText, TIMEOUT_SECONDS } from './oauth.js';
import type { ClientOptions } from './options.js';
import type { Account, Proofs, Provider } from './provider.js';
import { Refusal } from './refusal.js';

const DISCOVERY_MS = 600_000;
const SCOPES = ['openid', 'email', 'profile'];
const ENDPOINTS = ['authorization_endpoint', 'token_endpoint', 'userinfo_endpoint', 'jwks_uri'];

export interface OpenIdSettings extends ClientOptions {
  readonly issuer: string;
  /** If given, the only origins on which discovery may name an endpoint. */
  readonly origins?: readonly string[];
  readonly scopes?: readonly string[];
  readonly groupsClaim?: string;
  /** If given, the length of a session, whatever the lives of the provider's tokens. */
  readonly sessionSeconds?: number;
}

function checkEndpoints(server: client.ServerMetadata, { issuer, origins }: OpenIdSettings): void {
  const isAllowed = (url: URL | undefined): boolean =>
    url !== undefined &&
    (url.protocol === 'https:' || (isProtected(url) && issuer.startsWith('http:'))) &&
    (origins?.includes(url.origin) ?? true);
  const name = ENDPOINTS.find((each) => each in server && !isAllowed(urlOf(server[each])));
  if (name === undefined) return;
  const remedy = origins ? ' The operator can add its origin to signIn.sso.endpointOrigins.' : '';
  const message = `The provider's ${name}, ${shown(server[name])}, is not allowed.${remedy}`;
  throw new Refusal(403, 'ENDPOINT_NOT_ALLOWED', message);
}

/** Sends the secret in the body if allowed, since providers disagree on how Basic auth escapes it. */
const authenticateWith =
  (secret: string): client.ClientAuth =>
  (server, ...rest) => {
    const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (inBody ? client.ClientSecretPost : client.ClientSecretBasic)(secret)(server, ...rest);
  };

async function discover(settings: OpenIdSettings): Promise<client.Configuration> {
  const { issuer, clientId, clientSecret } = settings;
  // Asking for the document by name lets the issuer be compared with or without its last slash.
  const document = new URL(`${issuer}/.well-known/openid-configuration`);
  const config = await client.discovery(document, clientId, {}, authenticateWith(clientSecret), {
    [client.customFetch]: fetchReply,
    timeout: TIMEOUT_SECONDS,
    execute: [
      client.enableNonRepudiationChecks,
      ...(document.protocol === 'http:' ? [client.allowInsecureRequests] : []),
    ],
  });
  const server = config.serverMetadata();
  const named = urlOf(server.issuer);
  if (!named || baseOf(named) !== issuer) {
    const message = `The provider at ${issuer} calls itself ${shown(server.issuer)}.`;
    throw new Refusal(403, 'ISSUER_NOT_ALLOWED', message);
  }
  checkEndpoints(server, settings);
  return config;
}

/** Few providers state a session's end. GitLab's ID token lasts two minutes, whatever the session. */
function secondsLeft(
  { session_expiry: end, exp, iat }: client.IDToken,
  chosen: number | undefined,
  accessSeconds = 0,
): number {
  if (typeof end === 'number') return Math.min(end - iat, chosen ?? Infinity);
  return chosen ?? Math.max(exp - iat, accessSeconds);
}

/** Past 200 groups, Entra ID leaves the claim out, and says so in one of two ways. */
const hasOverage = (
  { _claim_names: elsewhere, hasgroups }: client.UserInfoResponse,
  claim: string,
): boolean =>
  (isObject(elsewhere) && Object.hasOwn(elsewhere, claim)) ||
  (claim === 'groups' && String(hasgroups) === 'true');

async function accountOf(
  config: client.Configuration,
  { groupsClaim, sessionSeconds }: OpenIdSettings,
  returned: URL,
  { state, nonce, verifier }: Proofs,
): Promise<Account> {
  const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
  const tokens = await client.authorizationCodeGrant(config, returned, checks);
  const id = tokens.claims()!;
  const lacksSome = ['email', 'email_verified', groupsClaim].some((name) => name && !(name in id));
  const info =
    lacksSome && config.serverMetadata().userinfo_endpoint
      ? await client.fetchUserInfo(config, tokens.access_token, id.sub)
      : id;
  // The address and its verified flag must come from one document, or the flag could be for another
  // address.
  const { email, email_verified: verified } =
    [id, info].find((claims) => 'email' in claims && 'email_verified' in claims) ??
    ('email' in id ? id : info);
  const groups = groupsClaim && [id[groupsClaim] ?? info[groupsClaim]].flat();
  return {
    subject: id.sub,
    name: providerText(id.name ?? info.name),
    email: providerText(email),
    verified: verified === undefined ? undefined : String(verified) === 'true',
    groups: groups ? groups.flatMap((group) => providerText(group) ?? []) : undefined,
    groupOverage: !!groupsClaim && [id, info].some((claims) => hasOverage(claims, groupsClaim)),
    seconds: secondsLeft(id, sessionSeconds, tokens.expires_in),
  };
}

export function openIdProvider(settings: OpenIdSettings, log: Log): Provider {
  const scope = [...new Set([...SCOPES, ...(settings.scopes ?? [])])].join(' ');
  let known: { config: client.Configuration; until: number } | undefined;

  const using = <T>(work: (config: client.Configuration) => Promise<T>): Promise<T> =>
    talk(settings.issuer, log, async () => {
      if (!known || known.until < Date.now()) {
        known = { config: await discover(settings), until: Date.now() + DISCOVERY_MS };
      }
      return work(known.config);
    });

  return {
    authorizationUrl: (callback, proofs) =>
      using((config) => authorizationUrl(config, callback, proofs, { scope, nonce: proofs.nonce })),
    account: (returned, proofs) => using((config) => accountOf(config, settings, returned, proofs)),
  };
}
