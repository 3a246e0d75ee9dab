// The client's config file: named profiles, each a base address and the credentials for it.
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { invalid } from '../../errors.js';
import { isObject } from '../../value/json.js';
import { note } from '../output/streams.js';

export const DEFAULT_PROFILE = 'default';

export interface Secrets {
  readonly token?: string | undefined;
  readonly api_key?: string | undefined;
  readonly api_secret?: string | undefined;
}

export interface Profile extends Secrets {
  readonly api: string;
  readonly namespace?: string | undefined;
}

export function configPath(): string {
  const { TROMMEL_CONFIG: path, XDG_CONFIG_HOME: folder } = process.env;
  return path || join(folder || join(homedir(), '.config'), 'trommel', 'config.json');
}

const isProfile = (value: unknown): boolean =>
  isObject(value) && 'api' in value && Object.values(value).every((v) => typeof v === 'string');

function profilesIn(text: string): Map<string, Profile> | undefined {
  try {
    const entries = Object.entries((JSON.parse(text.trim()) as { profiles: object }).profiles);
    return entries.every(([, profile]) => isProfile(profile)) ? new Map(entries) : undefined;
  } catch {
    // The parser's message would quote the file, secrets and all.
    return undefined;
  }
}

export async function readProfiles(): Promise<Map<string, Profile>> {
  const path = configPath();
  const info = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!info) return new Map();
  if (process.platform !== 'win32' && info.mode & 0o077) {
    note(`warning: others can read ${path}. Run: chmod 600 ${path}`);
  }
  const profiles = profilesIn(await readFile(path, 'utf8'));
  if (profiles) return profiles;
  const form = '{"profiles": {"NAME": {"api": "URL", …}}}';
  throw invalid('INVALID_CONFIG', `${path} is not JSON of the form ${form}. Mend or remove it.`);
}

/** The file is never readable by others, and never half written. */
export async function saveProfile(name: string, profile: Profile): Promise<void> {
  const path = configPath();
  const profiles = Object.fromEntries((await readProfiles()).set(name, profile));
  const draft = `${path}.${process.pid}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(draft, `${JSON.stringify({ profiles }, null, 2)}\n`, { mode: 0o600, flag: 'wx' });
  await rename(draft, path);
}
