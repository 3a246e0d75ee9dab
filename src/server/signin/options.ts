// The configuration of browser sign-in: its names, its environment variables and its checks.
import { wrongOption } from '../../errors.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { didYouMean, shown } from '../../wording.js';
import { baseOf, isProtected, mailboxOf, urlOf } from './addresses.js';

export interface ClientOptions {
  readonly clientId: string;
  readonly clientSecret: string;
}

export interface OpenIdOptions extends ClientOptions {
  /** The default is `https://accounts.google.com`, or `https://gitlab.com`. */
  readonly issuer?: string | undefined;
}

export interface GitHubOptions extends ClientOptions {
  /** The default is `https://github.com`. */
  readonly url?: string | undefined;
  /** The default is `https://api.github.com`, or `/api/v3` under another `url`. */
  readonly apiUrl?: string | undefined;
}

export interface EmailOptions {
  /** `smtp://user:password@host:587`, which must offer STARTTLS, or `smtps://…`. */
  readonly smtpUrl: string;
  /** `trommel@example.com` or `Trommel <trommel@example.com>`. */
  readonly from: string;
}

export interface SsoOptions {
  /** The issuers that a tenant's IdentityProvider may name. */
  readonly issuers: readonly string[];
  /** Where an issuer's endpoints may be, beside its own origin. */
  readonly endpointOrigins?: readonly string[] | undefined;
  /** How long a person's token lasts, from 1 to 1,440. The default is 480. */
  readonly sessionMinutes?: number | undefined;
}

/** The `signIn` option of `createHandler`. Each method that is given is turned on. */
export interface SignInOptions {
  /** Where browsers reach the API, with any base path. Links and callbacks start with it. */
  readonly publicUrl: string;
  readonly google?: OpenIdOptions | undefined;
  readonly gitlab?: OpenIdOptions | undefined;
  readonly github?: GitHubOptions | undefined;
  readonly email?: EmailOptions | undefined;
  readonly sso?: SsoOptions | undefined;
}

interface Setting {
  /** Describes a valid value. An invalid one is never shown, since it may hold a secret. */
  readonly wanted: string;
  /** The value in its normal form, or nothing if it is wrong. */
  readonly read: (text: string) => string | number | undefined;
  /** Takes a number, as well as the text that a variable holds. */
  readonly numeric?: boolean;
  readonly optional?: boolean;
  readonly list?: boolean;
}

const TEXT: Setting = { wanted: 'text (in YAML, quote a number)', read: (text) => text };

const ADDRESS: Setting = {
  wanted: 'an https address (http only on loopback) with no user, query or /.well-known/ part',
  read(text) {
    const url = urlOf(text);
    const plain = url && url.href === url.origin + url.pathname && !text.includes('/.well-known/');
    return plain && isProtected(url) ? baseOf(url) : undefined;
  },
};

const ORIGIN: Setting = {
  wanted: 'an https origin with no path, such as https://login.example.com',
  read: (text) => (ADDRESS.read(text) === urlOf(text)?.origin ? ADDRESS.read(text) : undefined),
};

const SMTP: Setting = {
  wanted: 'smtp://user:password@host:port or smtps://…, percent-encoded, with at most ?tls=on|off',
  read(text) {
    const url = urlOf(text);
    if (!url?.hostname || !/^smtps?:$/.test(url.protocol)) return undefined;
    try {
      decodeURIComponent(`${url.username}:${url.password}`);
    } catch {
      return undefined;
    }
    return /^\/?(?:\?tls=(?:on|off))?$/.test(url.pathname + url.search + url.hash)
      ? text
      : undefined;
  },
};

/** The parts of `Name <address>`, or of an address alone. */
export function senderOf(text: string): { name: string; address: string } | undefined {
  const [, name = '', mailbox = text] = /^([^<>\p{Cc}]*)<([^<>]*)>$/u.exec(text) ?? [];
  const address = mailboxOf(mailbox);
  return address ? { name: name.trim().replace(/^"(.*)"$/, '$1'), address } : undefined;
}

const SENDER: Setting = {
  wanted: 'one mail address, alone or as "Name <address>"',
  read: (text) => senderOf(text) && text,
};

const MINUTES: Setting = {
  wanted: 'a whole number of minutes from 1 to 1440',
  read: (text) => (/^[1-9]\d*$/.test(text) && Number(text) <= 1440 ? Number(text) : undefined),
  numeric: true,
};

type MethodOption = Exclude<keyof SignInOptions, 'publicUrl'>;

const CLIENT = { clientId: TEXT, clientSecret: TEXT };
const OVERRIDE = { ...ADDRESS, optional: true };

const METHODS: { [M in MethodOption]: Record<keyof NonNullable<SignInOptions[M]>, Setting> } = {
  google: { ...CLIENT, issuer: OVERRIDE },
  gitlab: { ...CLIENT, issuer: OVERRIDE },
  github: { ...CLIENT, url: OVERRIDE, apiUrl: OVERRIDE },
  email: { smtpUrl: SMTP, from: SENDER },
  sso: {
    issuers: { ...ADDRESS, list: true },
    endpointOrigins: { ...ORIGIN, list: true, optional: true },
    sessionMinutes: { ...MINUTES, optional: true },
  },
};

const PREFIX = 'TROMMEL_SIGN_IN_';

/** `google.clientId` has `TROMMEL_SIGN_IN_GOOGLE_CLIENT_ID`. */
const variableOf = (path: string): string =>
  PREFIX + path.replace(/\.|(?=[A-Z])/g, '_').toUpperCase();

function checkSetting(value: unknown, path: string, setting: Setting): unknown {
  const fail = (problem: string): never => {
    throw wrongOption(`signIn.${path}`, `signIn.${path} (${variableOf(path)}) ${problem}.`);
  };
  const wanted = setting.list ? `a list, each ${setting.wanted}` : setting.wanted;
  const read = (text: unknown): string | number =>
    (typeof text === 'string' && setting.read(text.trim())) || fail(`must be ${wanted}`);
  const empty = setting.list && Array.isArray(value) && value.length === 0;
  if (value === undefined || value === null || value === '' || empty) {
    return setting.optional ? undefined : fail('is missing');
  }
  if (setting.numeric && typeof value === 'number') return read(String(value));
  if (!setting.list) return read(value);
  return Array.isArray(value) ? value.map(read) : fail(`must be ${wanted}`);
}

function checkNames(value: unknown, field: string, names: readonly string[]): JsonObject {
  if (!isObject(value))
    throw wrongOption(field, `${field} must be an object of ${names.join(', ')}.`);
  const unknown = Object.keys(value).find((name) => !names.includes(name));
  if (unknown === undefined) return value;
  const message = `${field} has no setting ${shown(unknown)}.${didYouMean(unknown, names)}`;
  throw wrongOption(`${field}.${unknown}`, message);
}

/** A checked copy, in which no URL has a trailing slash. */
export function checkSignInOptions(options: unknown): SignInOptions {
  const given = checkNames(options, 'signIn', ['publicUrl', ...Object.keys(METHODS)]);
  const publicUrl = checkSetting(given.publicUrl, 'publicUrl', ADDRESS);
  const methods = Object.entries(METHODS)
    .filter(([method]) => given[method] !== undefined)
    .map(([method, settings]) => {
      const values = checkNames(given[method], `signIn.${method}`, Object.keys(settings));
      const checked = Object.entries(settings).map(([name, setting]) => [
        name,
        checkSetting(values[name], `${method}.${name}`, setting),
      ]);
      return [method, Object.fromEntries(checked)];
    });
  if (methods.length > 0) return { publicUrl, ...Object.fromEntries(methods) };
  throw wrongOption(
    'signIn',
    `signIn turns on no method. Set one of ${Object.keys(METHODS).join(', ')}.`,
  );
}

/**
 * The checked options of a configuration file and of `TROMMEL_SIGN_IN_…` variables, which win.
 * Gives nothing if there is neither.
 */
export function readSignInOptions(
  file: JsonObject | undefined,
  environment: Readonly<Record<string, string | undefined>>,
): SignInOptions | undefined {
  const set = Object.keys(environment).filter((key) => key.startsWith(PREFIX) && environment[key]);
  if (!file && set.length === 0) return undefined;
  const known = [variableOf('publicUrl')];
  const options: JsonObject = { ...file };
  options.publicUrl = environment[variableOf('publicUrl')] || (options.publicUrl ?? null);
  for (const [method, settings] of Object.entries(METHODS)) {
    for (const [name, { list }] of Object.entries(settings)) {
      const variable = variableOf(`${method}.${name}`);
      const text = environment[variable];
      known.push(variable);
      if (!text) continue;
      const others = options[method];
      const value = list ? text.split(/[\s,]+/).filter(Boolean) : text;
      options[method] = { ...(isObject(others) && others), [name]: value };
    }
  }
  const unknown = set.find((variable) => !known.includes(variable));
  if (unknown)
    throw wrongOption(unknown, `There is no setting ${unknown}.${didYouMean(unknown, known)}`);
  return checkSignInOptions(options);
}
