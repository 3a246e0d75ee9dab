import { Code, throwIfAborted, TrommelError } from '../../errors.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import { valuesAt } from '../../value/values-at.js';
import { usage } from '../failure.js';
import { timeoutSignal } from '../list-flags.js';
import type { Profile } from './profiles.js';

export interface ClientFlags {
  readonly header?: readonly string[];
  /** In milliseconds, for the whole command. */
  readonly timeout?: number;
}

function headersOf({ header = [], timeout }: ClientFlags): Headers {
  const headers = new Headers({ 'content-type': 'application/json' });
  if (timeout !== undefined) headers.set('request-timeout', String(Math.ceil(timeout / 1000)));
  for (const line of header) {
    const [, name = '', value = ''] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    try {
      headers.set(name.trim(), value);
    } catch {
      throw usage('--header takes "Name: value", on one line.');
    }
  }
  return headers;
}

function objectIn(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function refusal(api: string, { status }: Response, body: JsonObject | undefined): TrommelError {
  const [reason = 'SERVER_ERROR'] = valuesAt(body, ['details', 'reason']);
  if (typeof body?.message === 'string' && typeof body.code === 'number') {
    return new TrommelError(body.code as Code, String(reason), `HTTP ${status}: ${body.message}`);
  }
  const problem =
    status >= 300 && status < 400
      ? 'a redirect, which credentials never follow'
      : "something other than this API's JSON";
  const message = `${api} answered HTTP ${status} with ${problem}. Check --api.`;
  return new TrommelError(Code.UNAVAILABLE, 'NOT_THE_API', message);
}

/** Calls one server. */
export class Client {
  readonly #headers: Headers;
  readonly #signal: AbortSignal | undefined;
  #token: string | undefined;

  constructor(
    readonly profile: Profile,
    flags: ClientFlags,
  ) {
    this.#headers = headersOf(flags);
    this.#signal = timeoutSignal(flags);
    this.#token = profile.token?.trim();
  }

  /** The profile's token, or a fresh one for its key. */
  async token(): Promise<string> {
    const { api, api_key: key, api_secret: secret } = this.profile;
    if (!this.#token && key) {
      const { token } = await this.#send('POST', '/v1/auth/api-key', this.#headers, {
        key,
        secret,
      });
      this.#token = typeof token === 'string' ? token : undefined;
    }
    if (!this.#token) {
      const ways = 'Give --token or --api-key, run trommel login, or set TROMMEL_TOKEN.';
      throw usage(`There are no credentials for ${api}. ${ways}`);
    }
    if (/[^!-~]/.test(this.#token)) throw usage('The token holds characters that no token has.');
    return this.#token;
  }

  async call(method: string, path: string, body?: object): Promise<JsonObject> {
    const headers = new Headers(this.#headers);
    if (!headers.has('authorization')) headers.set('authorization', `Bearer ${await this.token()}`);
    return this.#send(method, path, headers, body);
  }

  async #send(method: string, path: string, headers: Headers, body?: object): Promise<JsonObject> {
    const { api } = this.profile;
    const signal = this.#signal;
    const lost = (error: Error): never => {
      throwIfAborted(signal);
      const { message, code } = (error.cause ?? error) as NodeJS.ErrnoException;
      const text = `The call to ${api} failed: ${message || code}.`;
      throw new TrommelError(Code.UNAVAILABLE, 'UNREACHABLE', text, { cause: error });
    };
    const request = { method, headers, body: body && JSON.stringify(body), signal };
    const response = await fetch(api + path, { ...request, redirect: 'manual' }).catch(lost);
    const answer = objectIn(await response.text().catch(lost));
    if (!response.ok || !answer) throw refusal(api, response, answer);
    return answer;
  }
}
