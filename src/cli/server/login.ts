import { createInterface } from 'node:readline';
import type { JsonObject } from '../../value/json.js';
import { tenantOf } from '../../value/namespace.js';
import { valuesAt } from '../../value/values-at.js';
import { usage } from '../failure.js';
import { note, write } from '../output/streams.js';
import { Client, type ClientFlags } from './client.js';
import {
  baseAddress,
  hasSecrets,
  resolveProfile,
  secretsInFlags,
  type CredentialFlags,
} from './credentials.js';
import {
  configPath,
  DEFAULT_PROFILE,
  readProfiles,
  saveProfile,
  type Secrets,
} from './profiles.js';

interface LoginFlags extends CredentialFlags, ClientFlags {
  readonly namespace?: string;
  readonly browser?: string | true;
  readonly email?: string;
  readonly tenant?: string;
}

/** One line of standard input. A terminal does not show it. */
async function askSecret(what: string): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  if (terminal) note(`Paste the ${what}, and press Enter:`);
  const lines = createInterface({ input: process.stdin, terminal });
  try {
    for await (const line of lines) if (line.trim()) return line.trim();
  } finally {
    lines.close();
  }
  throw usage(`No ${what} came on standard input.`);
}

function signInAddresses(api: string, { browser, email, tenant }: LoginFlags): string[] {
  const address = (route: string, parameters: Record<string, string> = {}): string =>
    `${api}/v1/auth/${route}?${new URLSearchParams({ ...parameters, redirect: 'headless' })}`;
  const method = browser === true ? (email && 'email') || (tenant && 'sso') : browser;
  if (method === 'email') {
    if (!email) throw usage('--browser email needs --email.');
    return [address('login', { email })];
  }
  if (method === 'sso') {
    if (!tenant) throw usage('--browser sso needs --tenant.');
    return [address('sso', { tenant })];
  }
  return (method ? [method] : ['google', 'github', 'gitlab']).map((route) => address(route));
}

async function secretsOf(api: string, flags: LoginFlags): Promise<Secrets> {
  if (flags.browser) {
    const addresses = signInAddresses(api, flags);
    note(`Open ${addresses.length > 1 ? 'one of these' : 'this'} in a browser:`);
    await write(`${addresses.join('\n')}\n`);
  }
  if (flags.browser || flags.token === '-') return { token: await askSecret('token') };
  const apiSecret = flags.apiSecret ?? (flags.apiKey && (await askSecret('secret')));
  const secrets = secretsInFlags({ ...flags, apiSecret });
  if (secrets && hasSecrets(secrets)) return secrets;
  throw usage('Give --api-key, --token or --browser.');
}

/** Any tenant can admit a person unasked, and must not thereby become where their writes go. */
function usualNamespace(caller: JsonObject): string | undefined {
  const namespaces = valuesAt(caller, ['namespaces']).filter((each) => typeof each === 'string');
  if (new Set(namespaces.map(tenantOf)).size <= 1) return namespaces[0];
  note('You have rights in several tenants, so no namespace is stored. Give -n to store one.');
  return undefined;
}

export async function login(flags: LoginFlags): Promise<void> {
  const name = flags.profile ?? DEFAULT_PROFILE;
  const address = flags.api ?? (await readProfiles()).get(name)?.api ?? process.env.TROMMEL_API;
  if (!address) throw usage('Name the server with --api.');
  const api = baseAddress(address);
  const profile = { api, ...(await secretsOf(api, flags)) };
  const caller = await new Client(profile, flags).call('GET', '/v1/auth');
  const namespace = flags.namespace ?? usualNamespace(caller);
  await saveProfile(name, { ...profile, namespace });
  const [user = 'a user'] = valuesAt(caller, ['user', 'meta', 'name']);
  note(
    `Signed in to ${api} as ${String(user)}. Saved as the profile "${name}" in ${configPath()}.`,
  );
}

export async function printToken(flags: CredentialFlags & ClientFlags): Promise<void> {
  await write(`${await new Client(await resolveProfile(flags), flags).token()}\n`);
}
