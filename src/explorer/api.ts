// The page's calls. But for the description of the source, they are the API's ordinary queries.
import { createClient, type ClientHandle } from '../client/client.js';
import { send } from '../client/send.js';
import { Code, TrommelError } from '../errors.js';
import type { Explanation, Hint } from '../explain/explanation.js';
import type { ListParameters } from '../plan/request.js';
import type { ListResponse } from '../plan/response.js';
import type { Loading, Source } from '../server/http/explorer-source.js';
import type { JsonObject } from '../value/json.js';

export const API_URL = location.origin + location.pathname.replace(/\/explorer\/?$/, '');

const TOKEN = `trommel token ${API_URL}`;
const connection = { url: API_URL, token: (): string => sessionStorage.getItem(TOKEN) ?? '' };

export const hasToken = (): boolean => connection.token() !== '';

/** The token lasts as long as the tab. Listeners for `session` hear of each change. */
export function setToken(token: string | undefined): void {
  if (token === undefined) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
  dispatchEvent(new Event('session'));
}

export const needsSignIn = (error: unknown): boolean =>
  error instanceof TrommelError && error.code === Code.UNAUTHENTICATED;

export async function tokenFor(key: string, secret: string): Promise<string> {
  const call = { method: 'POST', path: '/v1/auth/api-key', body: { key, secret } };
  return (await send({ url: API_URL }, call)).token as string;
}

export const readSource = (signal: AbortSignal): Promise<Source | Loading> =>
  send(connection, { method: 'GET', path: '/explorer/source', signal }) as Promise<never>;

export const isUnreachable = (error: unknown): boolean =>
  error instanceof TrommelError && error.reason === 'UNREACHABLE';

const SLOW_MS = 300;
let underWay = 0;
let slowTimer: ReturnType<typeof setTimeout> | undefined;

/**
 * The body has the class `slow` while calls take long. A delayed transition in the style sheet
 * would give each fading part a layer of its own, and paint it twice more for every click.
 */
async function tracked<T>(call: Promise<T>): Promise<T> {
  if (underWay++ === 0) slowTimer = setTimeout(() => document.body.classList.add('slow'), SLOW_MS);
  try {
    return await call;
  } catch (error) {
    if (needsSignIn(error) && hasToken()) setToken(undefined);
    throw error;
  } finally {
    if (--underWay === 0) {
      clearTimeout(slowTimer);
      document.body.classList.toggle('slow', false);
    }
  }
}

export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}

/** For work that must not delay what the user has just asked for. */
export async function whenIdle(signal: AbortSignal): Promise<void> {
  do await pause(200, signal);
  while (underWay > 0);
}

/** The rows of one kind, in one namespace and below it. */
export class Collection {
  readonly #handle: ClientHandle;

  constructor(
    readonly source: Source,
    readonly namespace: string,
    readonly kind: string,
  ) {
    this.#handle = createClient(connection).namespace(namespace);
  }

  of(kind: string): Collection {
    return new Collection(this.source, this.namespace, kind);
  }

  list(parameters: ListParameters, signal: AbortSignal): Promise<ListResponse> {
    const asked: ListParameters = { ...parameters, traverse: true };
    return tracked(this.#handle.list(this.kind, asked, { signal }) as Promise<ListResponse>);
  }

  /** A caller's rights may leave out some kinds, which then answer with nothing. */
  listIfAllowed(parameters: ListParameters, signal: AbortSignal): Promise<ListResponse> {
    return this.list(parameters, signal).catch((error: unknown) => {
      if (error instanceof TrommelError && error.code === Code.PERMISSION_DENIED) return {};
      throw error;
    });
  }

  async count(filter: string | undefined, signal: AbortSignal): Promise<number> {
    return (await this.list({ filter, count: true }, signal)).count_response!.count;
  }

  async rows(parameters: ListParameters, signal: AbortSignal): Promise<JsonObject[]> {
    const { list, summary_response } = await this.list(parameters, signal);
    return summary_response?.rows ?? list!.objects;
  }

  iterate(parameters: ListParameters, signal: AbortSignal): AsyncIterable<JsonObject> {
    const asked: ListParameters = { ...parameters, traverse: true };
    return this.#handle.iterate(this.kind, asked, { signal }) as AsyncIterable<JsonObject>;
  }

  warnings(parameters: ListParameters, signal: AbortSignal): Promise<Hint[]> {
    const list_parameters = { ...parameters, traverse: true };
    return tracked(this.#handle.warnings({ kind: this.kind, list_parameters }, { signal }));
  }

  explain(parameters: ListParameters, signal: AbortSignal): Promise<Explanation> {
    return tracked(this.#handle.explain(this.kind, { ...parameters, traverse: true }, { signal }));
  }
}
