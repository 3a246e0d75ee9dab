// Which server to call, and with what: arguments, then the config file, then the environment.
// Stored credentials go only to the address that they were stored for.
import { didYouMean, shown } from '../../wording.js';
import { usage } from '../failure.js';
import { DEFAULT_PROFILE, readProfiles, type Profile, type Secrets } from './profiles.js';

export interface CredentialFlags {
  readonly api?: string | undefined;
  readonly token?: string | undefined;
  readonly apiKey?: string | undefined;
  readonly apiSecret?: string | undefined;
  readonly profile?: string | undefined;
}

/** A base address in one spelling, so that two can be compared. */
export function baseAddress(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw usage('A server address is http:// or https://, a host, and perhaps a port and a path.');
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function chooseProfile(
  profiles: ReadonlyMap<string, Profile>,
  name: string | undefined,
  api: string | undefined,
): Profile | undefined {
  if (name !== undefined && !profiles.has(name)) {
    throw usage(`There is no profile ${shown(name)}.${didYouMean(name, profiles.keys())}`);
  }
  const usual = profiles.get(name ?? DEFAULT_PROFILE);
  const others = name === undefined ? [...profiles.values()] : [];
  if (api === undefined) return usual ?? (others.length === 1 ? others[0] : undefined);
  return [usual, ...others].find((profile) => profile && baseAddress(profile.api) === api);
}

export function secretsInFlags({ token, apiKey, apiSecret }: CredentialFlags): Secrets | undefined {
  if (token !== undefined) return { token };
  if (apiKey === undefined && apiSecret === undefined) return undefined;
  if (!apiKey || !apiSecret) throw usage('Give both --api-key and --api-secret.');
  return { api_key: apiKey, api_secret: apiSecret };
}

export const hasSecrets = ({ token, api_key }: Secrets): boolean => Boolean(token || api_key);

/** The address to call, with its credentials and usual namespace if there are any. */
export async function resolveProfile(flags: CredentialFlags): Promise<Profile> {
  const { TROMMEL_API: tokenApi, TROMMEL_TOKEN: token } = process.env;
  const asked = flags.api === undefined ? undefined : baseAddress(flags.api);
  const profile = chooseProfile(await readProfiles(), flags.profile, asked);
  const address = asked ?? profile?.api ?? tokenApi;
  if (!address) throw usage('No server is named. Give --api or --profile, or run trommel login.');
  const api = baseAddress(address);
  const given = secretsInFlags(flags);
  if (!given && profile && hasSecrets(profile)) return { ...profile, api };
  const meantForIt = !tokenApi || baseAddress(tokenApi) === api;
  return { api, namespace: profile?.namespace, ...(given ?? (meantForIt ? { token } : {})) };
}
