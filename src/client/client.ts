import { admit, admitAll } from '../engine/admit.js';
import type {
  DeleteOptions,
  GetOptions,
  NamespaceHandle,
  ReadOptions,
  UpdateOptions,
} from '../engine/api.js';
import { abortable, readOptions } from '../engine/call-options.js';
import { checkKey, checkNamespace } from '../engine/names.js';
import { invalid, TrommelError, wrongOption } from '../errors.js';
import { BUILT_IN } from '../kinds/built-in.js';
import type { KindDefinition } from '../kinds/kind.js';
import { defaultPath } from '../kinds/names.js';
import type { KindTypes, TypesWith } from '../kinds/resource.js';
import { DEFAULT_LIMITS } from '../limits.js';
import { checkOptions, FUNCTION, TEXT, type OptionRules } from '../options.js';
import { notIterable } from '../plan/not-iterable.js';
import { MAX_PAGE_SIZE } from '../plan/page-size.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import type { ListResponse, QueryResponse } from '../plan/response.js';
import type { JsonObject } from '../value/json.js';
import { shown } from '../wording.js';
import { asListError, checkSpec, unpad } from './queries.js';
import { send, type Call, type Connection } from './send.js';

export interface ClientOptions<
  Definition extends KindDefinition = KindDefinition,
> extends Connection {
  /** The server's own kinds. They type the results, and a kind with its own `path` must be here. */
  readonly kinds?: readonly Definition[];
}

/** A namespace's handle, over HTTP. */
export type ClientHandle<Types extends KindTypes = TypesWith> = NamespaceHandle<Types>;

export interface Client<Types extends KindTypes = TypesWith> {
  namespace(name: string): ClientHandle<Types>;
}

const OPTIONS: OptionRules<ClientOptions> = {
  url: [(url) => typeof url === 'string' || url instanceof URL, 'text or a URL'],
  token: [(token) => TEXT[0](token) || FUNCTION[0](token), 'text or a function'],
  fetch: FUNCTION,
  kinds: [Array.isArray, 'a list'],
};

/** The server's own limits decide. These only bound the check that a body is JSON. */
const GENEROUS = { ...DEFAULT_LIMITS, objectBytes: 2 ** 28, objectDepth: 1000 };

function searchOf(
  prefix: string,
  parameters: Record<string, string | string[] | boolean | undefined>,
): string {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [`${prefix}.${name}`, `${value}`]),
  );
  return `?${new URLSearchParams(pairs)}`;
}

function handleOf(options: ClientOptions, name: string): ClientHandle {
  const root = `/v1/namespaces/${encodeURIComponent(name)}`;
  const kinds: readonly KindDefinition[] = [...(options.kinds ?? []), ...BUILT_IN];

  async function callKind(kind: string, call: Call): Promise<JsonObject> {
    const path = kinds.find((each) => each.kind === kind)?.path ?? defaultPath(String(kind));
    try {
      return await send(options, {
        ...call,
        path: `${root}/${encodeURIComponent(path)}${call.path}`,
      });
    } catch (cause) {
      if (!(cause instanceof TrommelError) || cause.reason !== 'NO_ROUTE') throw cause;
      const message = `There is no kind ${shown(kind)} at ${shown(path)}. Check the client's url, and give it any kind that has its own path.`;
      throw invalid('UNKNOWN_KIND', message, { field: 'kind', cause });
    }
  }

  /** A write that is named after the handle's call. */
  function write(
    kind: string,
    call: string,
    body: object,
    given?: ReadOptions,
  ): Promise<JsonObject> {
    abortable(given, ['signal']);
    return callKind(kind, { method: 'POST', path: `:${call}`, body, signal: given?.signal });
  }

  function objectPath(uuid: string): string {
    // A URL takes these as steps to another route, however they are encoded.
    if (!/^\.\.?$/.test(checkKey(uuid))) return `/${encodeURIComponent(uuid)}`;
    throw invalid('INVALID_PARAMETER', `A URL cannot hold the uuid ${shown(uuid)}.`, {
      field: 'uuid',
    });
  }

  async function ask(
    route: string,
    query_spec: QuerySpec,
    read?: ReadOptions,
  ): Promise<JsonObject> {
    readOptions(read);
    if (!read?.lenient) checkSpec(query_spec);
    const call = { method: 'POST', path: `${root}/${route}`, signal: read?.signal };
    return send(options, { ...call, body: { spec: { query_spec } } });
  }

  async function query(spec: QuerySpec, read?: ReadOptions): Promise<QueryResponse> {
    const answer = (await ask('queries', spec, read)).spec as unknown;
    const { query_response } = answer as { query_response: QueryResponse };
    unpad(query_response, spec);
    return query_response;
  }

  async function list(
    kind: string,
    list_parameters?: ListParameters,
    read?: ReadOptions,
  ): Promise<ListResponse> {
    const response: Partial<QueryResponse> = await query({ kind, list_parameters }, read).catch(
      asListError,
    );
    delete response['@type'];
    return response;
  }

  const untyped = {
    name,
    list,
    query,

    async *iterate(kind: string, given: ListParameters = {}, read?: ReadOptions) {
      const grouped = (['count', 'total', 'summary'] as const).find((each) => given[each]);
      if (grouped) throw notIterable(grouped);
      // A cursor outlives writes, but cannot start at a token or an id, or follow a sort by now().
      const byToken =
        given.page_token ||
        given.page_id ||
        /\bnow\s*\(/i.test(`${given.sort?.path} ${given.select}`);
      const all = {
        ...given,
        page_size: given.page_size || MAX_PAGE_SIZE,
        disable_pagination: false,
      };
      let parameters: ListParameters = byToken
        ? all
        : { ...all, page_cursor: given.page_cursor || 'start' };
      for (;;) {
        const page = (await list(kind, parameters, read)).list;
        if (!page) throw notIterable('group');
        yield* page.objects;
        const { next_page_cursor: page_cursor, next_page_token: page_token } = page.response;
        if (page_token === undefined) return;
        parameters = page_cursor ? { ...all, page_cursor } : { ...all, page_token, page_id: null };
      }
    },

    explain: (kind: string, list_parameters?: ListParameters, read?: ReadOptions) =>
      ask('queries/explain', { kind, list_parameters }, read).catch(asListError),
    explainQuery: (spec: QuerySpec, read?: ReadOptions) => ask('queries/explain', spec, read),
    warnings: async (spec: QuerySpec, read?: ReadOptions) =>
      (await ask('queries/warnings', spec, read)).hints,

    async get(kind: string, uuid: string, read?: GetOptions) {
      const mask = readOptions(read, 'mask').text('mask');
      const path = objectPath(uuid) + searchOf('get_parameters', { mask });
      return callKind(kind, { method: 'GET', path, signal: read?.signal });
    },

    create: async (kind: string, body: object) =>
      callKind(kind, { method: 'POST', path: '', body: admit(body, GENEROUS) }),

    createMany: async (kind: string, bodies: readonly object[], given?: ReadOptions) =>
      (await write(kind, 'createMany', { objects: admitAll(bodies, GENEROUS) }, given)).objects,

    async upsert(kind: string, body: object, given?: ReadOptions) {
      const on = abortable(given, ['on', 'signal']).raw('on');
      return write(
        kind,
        'upsert',
        { object: admit(body, GENEROUS), on },
        { signal: given?.signal },
      );
    },

    updateMany: async (kind: string, request: object, given?: ReadOptions) =>
      write(kind, 'updateMany', admit(request, GENEROUS), given),
    deleteMany: async (kind: string, request: object, given?: ReadOptions) =>
      write(kind, 'deleteMany', admit(request, GENEROUS), given),

    async update(kind: string, object: object, given?: UpdateOptions) {
      abortable(given, ['update_mask', 'force', 'if', 'signal']);
      const { signal, ...request } = given ?? {};
      const body = { object: admit(object, GENEROUS), request };
      return callKind(kind, { method: 'PATCH', path: '', body, signal });
    },

    async delete(kind: string, uuid: string, given?: DeleteOptions) {
      const fields = abortable(given, ['force', 'if', 'signal']);
      const conditions = given?.if === undefined ? undefined : [given.if].flat();
      if (conditions?.length === 0 || conditions?.some((each) => typeof each !== 'string')) {
        throw fields.wrong('if', 'a filter, or a list of filters');
      }
      const path =
        objectPath(uuid) +
        searchOf('delete_parameters', { force: fields.flag('force'), if: conditions });
      return callKind(kind, { method: 'DELETE', path, signal: given?.signal });
    },
  };
  return untyped as unknown as ClientHandle;
}

/** A client of the HTTP API whose handles have an engine's calls, types and errors. */
export function createClient<const Definition extends KindDefinition = never>(
  options: ClientOptions<Definition>,
): Client<TypesWith<Definition>> {
  checkOptions<ClientOptions>(options, OPTIONS);
  if (options.url === undefined) throw wrongOption('url', "A client needs the server's url.");
  const client: Client = {
    namespace(name) {
      checkNamespace(name);
      return handleOf(options, name);
    },
  };
  return client as Client<TypesWith<Definition>>;
}
