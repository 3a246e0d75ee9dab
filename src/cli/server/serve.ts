import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { PUBLIC_NAMESPACE } from '../../server/auth/grants.js';
import { createKey, hasAdminKey } from '../../server/auth/keys.js';
import type { Engine } from '../../engine/api.js';
import {
  createHandler,
  createServer,
  type HandlerOptions,
  type LogEntry,
  type ServerOptions,
} from '../../server/http/index.js';
import { SERVER_LIMITS } from '../../server/http/server-limits.js';
import { createEngine } from '../../index.js';
import { readSignInOptions } from '../../server/signin/options.js';
import { counted, didYouMean, figure, shown } from '../../wording.js';
import { readDocuments, readKinds } from '../documents.js';
import { messageOf, usage } from '../failure.js';
import type { FileFlags } from '../file-flags.js';
import { loadFiles } from '../load-files.js';
import { openEngineAt } from '../open-engine.js';
import { note, write } from '../output/streams.js';
import { untilSignalled } from '../until-signalled.js';

/** How long requests under way may take to finish, once the server is told to stop. */
const GRACE_MS = 10_000;

interface ServeFlags extends FileFlags {
  readonly db?: string;
  readonly port: number;
  readonly host: string;
  readonly basePath?: string;
  readonly explorer?: boolean;
  readonly cors?: readonly string[];
  readonly proxies?: number;
  readonly signingCertificate?: string;
  readonly signingKey?: string;
  readonly signIn?: string;
  readonly keyMinDays?: number;
  readonly keyMaxDays?: number;
  readonly failedSignIns?: number;
  readonly logRetentionDays?: number;
  readonly limit?: readonly string[];
  readonly expire?: boolean;
  readonly quiet?: boolean;
}

function logLine(entry: LogEntry): void {
  const fields = entry.event === 'error' ? { ...entry, error: messageOf(entry.error) } : entry;
  note(JSON.stringify({ time: new Date().toISOString(), ...fields }));
}

function givenPair(): { key: string; secret: string } | undefined {
  const { TROMMEL_ADMIN_KEY: key, TROMMEL_ADMIN_SECRET: secret } = process.env;
  if (key && secret) return { key, secret };
  if (key || secret)
    throw usage('Set both TROMMEL_ADMIN_KEY and TROMMEL_ADMIN_SECRET, or neither.');
  return undefined;
}

const LIMITS = [...Object.keys(SERVER_LIMITS), 'keepAliveSeconds', 'maxPendingHeadBytes'];

function limitOf(text: string): [name: string, value: number] {
  const [, name, value] = /^(\w+)=(\d+(?:\.\d+)?)$/.exec(text) ?? [];
  if (name === undefined) throw usage(`--limit takes NAME=NUMBER, not ${shown(text)}.`);
  if (LIMITS.includes(name)) return [name, Number(value)];
  const hint = didYouMean(name, LIMITS) || ` The limits are ${LIMITS.join(', ')}.`;
  throw usage(`The server has no limit ${shown(name)}.${hint}`);
}

type Options = HandlerOptions & ServerOptions;

async function optionsOf(flags: ServeFlags): Promise<Options> {
  const { signingCertificate: certificate, signingKey: privateKey, quiet } = flags;
  if (flags.port > 65_535) throw usage('--port must be 0 to 65535.');
  if (flags.host === '') throw usage('--host is empty. For every interface, give 0.0.0.0.');
  if ((certificate === undefined) !== (privateKey === undefined)) {
    throw usage('Give both --signing-certificate and --signing-key, or neither.');
  }
  const signIn = flags.signIn === undefined ? [undefined] : await readDocuments(flags.signIn);
  if (signIn.length !== 1) throw usage('--sign-in needs a file with one object.');
  return {
    ...Object.fromEntries((flags.limit ?? []).map(limitOf)),
    basePath: flags.basePath,
    explorer: flags.explorer,
    cors: flags.cors && { origins: flags.cors.flatMap((origins) => origins.split(',')) },
    signingKey:
      certificate === undefined
        ? undefined
        : {
            certificate: await readFile(certificate, 'utf8'),
            privateKey: await readFile(privateKey!, 'utf8'),
          },
    signIn: readSignInOptions(signIn[0], process.env),
    keyDays: { min: flags.keyMinDays, max: flags.keyMaxDays },
    failedSignIns: { limit: flags.failedSignIns },
    logRetentionDays: flags.logRetentionDays,
    log: (entry) => (quiet && entry.event === 'request' ? undefined : logLine(entry)),
  };
}

/** The data's tenant: of several, the first by name. */
async function usualNamespace(engine: Engine): Promise<string> {
  const { list } = await engine.everywhere().list('Tenant', {
    filter: `meta.name != "${PUBLIC_NAMESPACE}"`,
    sort: { path: 'meta.name' },
    page_size: 2,
  });
  const [first = 'default', second] = list!.objects.map(
    ({ meta }) => (meta as { name: string }).name,
  );
  if (second) note(`The data has several tenants. The admin key is for "${first}"; -n chooses.`);
  return first;
}

async function printFirstKey(engine: Engine, namespace: string): Promise<void> {
  const { key, secret } = await createKey(engine, { namespace });
  const heading = `Admin key for "${namespace}", good for 90 days and shown only this once:`;
  await write(`${heading}\n  key:    ${key}\n  secret: ${secret}\n`);
}

async function drain(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  // A kept-alive connection would otherwise stay open after its last response.
  const idle = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await closed;
  clearInterval(idle);
  clearTimeout(deadline);
}

const EXPIRE_EVERY_MS = 3_600_000;

/** Deletes what has expired, now and then hourly, until the signal aborts. */
async function keepExpiring(engine: Engine, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await engine.deleteExpired({ signal }).then(
      ({ count }) => count > 0 && note(`Deleted ${counted(count, 'expired object')}.`),
      (error: unknown) => signal.aborted || logLine({ event: 'error', error }),
    );
    await sleep(EXPIRE_EVERY_MS, undefined, { signal }).catch(() => {});
  }
}

async function serve(
  engine: Engine,
  flags: ServeFlags,
  { keepAliveSeconds, maxPendingHeadBytes, ...options }: Options,
  pair: ReturnType<typeof givenPair>,
): Promise<void> {
  const namespace = async (): Promise<string> => flags.namespace ?? usualNamespace(engine);
  const adminKey = pair && { ...pair, namespace: await namespace() };
  const handler = await createHandler(engine, { ...options, adminKey });
  const { proxies } = flags;
  const server = createServer(handler, { proxies, keepAliveSeconds, maxPendingHeadBytes });
  await once(server.listen(flags.port, flags.host), 'listening');
  const stopping = new AbortController();
  const expiring = flags.expire && keepExpiring(engine, stopping.signal);
  try {
    const signalled = untilSignalled();
    if (!adminKey && !(await hasAdminKey(engine))) await printFirstKey(engine, await namespace());
    const host = flags.host.includes(':') ? `[${flags.host}]` : flags.host;
    await write(`Listening on http://${host}:${(server.address() as AddressInfo).port}\n`);
    await signalled;
  } finally {
    stopping.abort();
    await Promise.all([drain(server), expiring]);
  }
}

export async function run(paths: string[], flags: ServeFlags): Promise<void> {
  const pair = givenPair();
  const options = await optionsOf(flags);
  let engine: Engine | undefined;
  const open = async (): Promise<Engine> =>
    (engine ??=
      flags.db === undefined
        ? await createEngine({ kinds: await readKinds(flags.kinds) })
        : await openEngineAt(flags.db, flags, {}));
  try {
    if (paths.length > 0) {
      const loaded = Object.entries(await loadFiles(open, paths, flags));
      const counts = loaded.map(([kind, count]) => `${figure(count)} ${kind}`);
      note(`Loaded ${counts.join(', ') || 'nothing'}.`);
    }
    await serve(await open(), flags, options, pair);
  } finally {
    await engine?.close();
  }
}
