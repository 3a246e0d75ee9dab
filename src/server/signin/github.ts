// GitHub, which has OAuth 2 but no OpenID Connect: its REST API says who signed in.
import * as client from 'openid-client';
import type { Log } from '../auth/logs.js';
import { isObject, type Json } from '../../value/json.js';
import { authorizationUrl, fetchReply, talk, providerText, TIMEOUT_SECONDS } from './oauth.js';
import type { GitHubOptions } from './options.js';
import type { Account, Proofs, Provider } from './provider.js';

const GITHUB = 'https://github.com';

/** GitHub refuses a code with status 200, where OAuth 2 has 400. */
const fetchAsOAuth: client.CustomFetch = async (url, options) => {
  const response = await fetchReply(url, options);
  if (options.method !== 'POST' || !response.ok) return response;
  const body = (await response.json().catch(() => null)) as Json;
  return Response.json(body, { status: isObject(body) && body.error ? 400 : 200 });
};

export function gitHubProvider(options: GitHubOptions, log: Log): Provider {
  const { url = GITHUB, clientId, clientSecret } = options;
  const { apiUrl = url === GITHUB ? 'https://api.github.com' : `${url}/api/v3` } = options;
  const issuer = `${url}/login/oauth`;
  const endpoints = {
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/access_token`,
  };
  const config = new client.Configuration({ issuer, ...endpoints }, clientId, clientSecret);
  config[client.customFetch] = fetchAsOAuth;
  config.timeout = TIMEOUT_SECONDS;
  if ([url, apiUrl].some((each) => each.startsWith('http:'))) client.allowInsecureRequests(config);

  async function get(path: string, token: string): Promise<Json> {
    const headers = new Headers({ accept: 'application/vnd.github+json' });
    const address = new URL(apiUrl + path);
    const reply = await client.fetchProtectedResource(config, token, address, 'GET', null, headers);
    if (!reply.ok) throw new Error(`GET ${path} answered ${reply.status}`);
    return reply.json() as Promise<Json>;
  }

  async function accountOf(returned: URL, { state, verifier }: Proofs): Promise<Account> {
    const checks = { expectedState: state, pkceCodeVerifier: verifier };
    const tokens = await client.authorizationCodeGrant(config, returned, checks);
    const [user, emails] = await Promise.all([
      get('/user', tokens.access_token),
      // The profile's own `email` is only what its owner chose to show.
      get('/user/emails?per_page=100', tokens.access_token),
    ]);
    if (!isObject(user) || typeof user.id !== 'number' || !Array.isArray(emails)) {
      throw new Error('the API did not describe a user');
    }
    const primary = emails.filter(isObject).find((each) => each.primary === true);
    return {
      subject: String(user.id),
      name: providerText(user.name) ?? providerText(user.login),
      email: providerText(primary?.email),
      verified: primary?.verified === true,
      seconds: tokens.expires_in,
    };
  }

  return {
    authorizationUrl: (callback, proofs) =>
      authorizationUrl(config, callback, proofs, { scope: 'user:email' }),
    account: (returned, proofs) => talk(issuer, log, () => accountOf(returned, proofs)),
  };
}
