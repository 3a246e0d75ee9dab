import { wrongOption } from '../../src/errors.js';
import { checkOptions, FLAG, type OptionRules } from '../../src/options.js';
import { isObject } from '../../src/value/json.js';
import { parsePath, type Path } from '../../src/value/path.js';

export interface MongoOptions {
  /** `false` makes a missing store an error. The default is to make it. */
  readonly create?: boolean | undefined;
  /** Refuses writes, makes no store and no index, and migrates nothing. */
  readonly readOnly?: boolean | undefined;
  /** More paths to index, by kind, such as `{ Finding: ['spec.level'] }`. */
  readonly indexes?: Readonly<Record<string, readonly string[]>> | undefined;
  /** How long the database may be silent before work fails as `UNAVAILABLE`. The default is 5,000. */
  readonly unavailableAfterMs?: number | undefined;
  /**
   * How long work waits for a new primary while another member or a router answers. The default is
   * `unavailableAfterMs` if that is given, and otherwise 30,000.
   */
  readonly failoverMs?: number | undefined;
  /** How long a write waits for a majority of its replica set. The default is 30,000. */
  readonly majorityTimeoutMs?: number | undefined;
}

export interface MongoSettings {
  readonly url: string;
  readonly database: string;
  /** The hosts and the database, without credentials, for messages. */
  readonly place: string;
  readonly create: boolean;
  readonly readOnly: boolean;
  readonly indexes: ReadonlyMap<string, readonly Path[]>;
  readonly unavailableAfterMs: number;
  readonly failoverMs: number;
  readonly majorityTimeoutMs: number;
}

const URL_PARTS = /^(mongodb(?:\+srv)?:\/\/)(?:[^/@]*@)?([^/?@]+)(?:\/([\w-]{0,63}))?(?:\?.*)?$/;
/** A collection has at most 64 indexes. It has three, up to four for join keys, and three a path. */
const MOST_PATHS = 19;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const MILLISECONDS = [
  (ms: unknown) => Number.isInteger(ms) && Number(ms) >= 1 && Number(ms) <= LONGEST_TIMER_MS,
  `a whole number from 1 to ${LONGEST_TIMER_MS}`,
] as const;

const OPTIONS: OptionRules<MongoOptions> = {
  create: FLAG,
  readOnly: FLAG,
  unavailableAfterMs: MILLISECONDS,
  failoverMs: MILLISECONDS,
  majorityTimeoutMs: MILLISECONDS,
  indexes: [isObject, 'an object'],
};

function indexesOf(given: Readonly<Record<string, unknown>>): MongoSettings['indexes'] {
  return new Map(
    Object.entries(given).map(([kind, paths]) => {
      const field = `indexes.${kind}`;
      const listed = Array.isArray(paths) && paths.every((path) => typeof path === 'string');
      if (listed && paths.length <= MOST_PATHS) {
        return [kind, paths.map((path) => parsePath(path, field))];
      }
      throw wrongOption(field, `${field} must be a list of at most ${MOST_PATHS} paths.`);
    }),
  );
}

export function settingsOf(given: string | URL, options: MongoOptions): MongoSettings {
  const url = String(given);
  const [, scheme, hosts, named] = URL_PARTS.exec(url) ?? [];
  if (!scheme) {
    // The URL may hold a password, so no message repeats it.
    const message =
      'A MongoDB URL looks like mongodb://user:password@host:27017/database. The user and password ' +
      'are percent-encoded, and the database is letters, digits, _ and -.';
    throw wrongOption('url', message);
  }
  checkOptions(options, OPTIONS);
  const { create = true, readOnly = false, indexes = {}, unavailableAfterMs = 5000 } = options;
  const database = named || 'trommel';
  const place = `${scheme}${hosts}/${database}`;
  return {
    url,
    database,
    place,
    create: create && !readOnly,
    readOnly,
    indexes: indexesOf(indexes),
    unavailableAfterMs,
    failoverMs: options.failoverMs ?? options.unavailableAfterMs ?? 30_000,
    majorityTimeoutMs: options.majorityTimeoutMs ?? 30_000,
  };
}
