import type { AdminKey } from '../auth/authority.js';
import type { FailureLimit } from '../auth/failures.js';
import type { Principal, ReachPrincipal } from '../auth/identity.js';
import type { KeyDays } from '../auth/issue-key.js';
import type { Log } from '../auth/logs.js';
import type { SigningPair } from '../auth/signing-key.js';
import { wrongOption } from '../../errors.js';
import { checkOptionNames } from '../../options.js';
import type { SignInOptions } from '../signin/index.js';
import type { Awaitable } from '../../storage/store.js';
import { shown } from '../../wording.js';
import type { CorsOptions } from './cors.js';
import { SERVER_LIMITS, type ServerLimits } from './server-limits.js';

/** What the host knows about a request that the `Request` itself does not carry. */
export interface Connection {
  /** Goes into the logs, and failed sign-ins are counted by it. */
  readonly remoteAddress?: string | undefined;
}

type LimitOptions = { readonly [Name in keyof ServerLimits]?: number | undefined };

export interface HandlerOptions extends LimitOptions {
  /** A prefix such as `/api`, for a host that does not strip it from the request's URL. */
  readonly basePath?: string | undefined;
  /** Serves the explorer at `/explorer`. It reads through the API, with its user's rights. */
  readonly explorer?: boolean | undefined;
  /** Lets pages on these origins call the API. */
  readonly cors?: CorsOptions | undefined;
  /** Authenticates callers instead of keys and tokens. Returning nothing gives a 401. */
  readonly authenticate?:
    | ((
        request: Request,
        connection: Connection,
      ) => Awaitable<Principal | ReachPrincipal | null | undefined>)
    | undefined;
  /** A key that is stored nowhere, and works while it is given here. */
  readonly adminKey?: AdminKey | undefined;
  /** Signs tokens. By default a pair is made on first start and kept in the store. */
  readonly signingKey?: SigningPair | undefined;
  /** Turns on browser sign-in. */
  readonly signIn?: SignInOptions | undefined;
  /** How far ahead a new key's expiry may be. The default is 30 to 90 days. */
  readonly keyDays?: Partial<KeyDays> | undefined;
  /** The default is 20 in 60 seconds. */
  readonly failedSignIns?: Partial<FailureLimit> | undefined;
  /** Audit and authentication logs older than this are deleted. By default they are kept. */
  readonly logRetentionDays?: number | undefined;
  /** Gets the server's log. By default only errors are written, to the console. */
  readonly log?: Log | undefined;
}

/** The options that have defaults, filled in. */
export interface HandlerSettings {
  readonly basePath: string;
  readonly keyDays: KeyDays;
  readonly failedSignIns: FailureLimit;
  readonly logRetentionDays: number;
  readonly limits: ServerLimits;
  readonly log: Log;
}

const NAMES = Object.keys({
  basePath: true,
  explorer: true,
  cors: true,
  authenticate: true,
  adminKey: true,
  signingKey: true,
  signIn: true,
  keyDays: true,
  failedSignIns: true,
  logRetentionDays: true,
  ...SERVER_LIMITS,
  log: true,
} satisfies Record<keyof HandlerOptions, unknown>);

export function atLeast(least: number, value: unknown, field: string): number {
  if (typeof value === 'number' && value >= least) return value;
  throw wrongOption(field, `${field} must be a number, ${least} or more, not ${shown(value)}.`);
}

const logErrors: Log = (entry) => {
  if (entry.event === 'error') console.error(entry.error);
};

/** A log that fails must not turn a stored write into a failed request. */
const ignoringFailures =
  (log: Log): Log =>
  (entry) => {
    try {
      log(entry);
    } catch (error) {
      console.error(error);
    }
  };

function limitsOf(options: LimitOptions): ServerLimits {
  const limits = { ...SERVER_LIMITS };
  for (const name of Object.keys(limits) as (keyof ServerLimits)[]) {
    const least = name === 'queueLength' ? 0 : name.endsWith('Seconds') ? 0.001 : 1;
    limits[name] = atLeast(least, options[name] ?? limits[name], name);
  }
  return limits;
}

export function settingsOf(options: HandlerOptions): HandlerSettings {
  checkOptionNames(options, NAMES);
  const unused = (['adminKey', 'signingKey', 'signIn'] as const).find((name) => options[name]);
  if (options.authenticate && unused) {
    throw wrongOption(
      unused,
      `authenticate takes the place of keys and tokens: leave out ${unused}.`,
    );
  }
  if (typeof (options.explorer ?? false) !== 'boolean') {
    throw wrongOption(
      'explorer',
      `explorer must be true or false, not ${shown(options.explorer)}.`,
    );
  }
  const { basePath = '', keyDays = {}, failedSignIns = {} } = options;
  if (!/^(?:\/[^/?#]+)*\/?$/.test(basePath)) {
    throw wrongOption(
      'basePath',
      `basePath must be a path such as "/api", not ${shown(basePath)}.`,
    );
  }
  const min = atLeast(0, keyDays.min ?? Math.min(30, keyDays.max ?? 30), 'keyDays.min');
  return {
    basePath: basePath.replace(/\/$/, ''),
    keyDays: { min, max: atLeast(min, keyDays.max ?? Math.max(90, min), 'keyDays.max') },
    failedSignIns: {
      limit: atLeast(1, failedSignIns.limit ?? 20, 'failedSignIns.limit'),
      seconds: atLeast(1, failedSignIns.seconds ?? 60, 'failedSignIns.seconds'),
    },
    logRetentionDays: atLeast(1, options.logRetentionDays ?? Infinity, 'logRetentionDays'),
    limits: limitsOf(options),
    log: ignoringFailures(options.log ?? logErrors),
  };
}
