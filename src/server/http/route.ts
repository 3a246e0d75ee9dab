// The shape of the route table, from which both the router and the OpenAPI document are made.
import type { Authority } from '../auth/authority.js';
import type { WriterContext } from '../auth/writer.js';
import type { Engine, NamespaceHandle, ReadOptions } from '../../engine/api.js';
import type { JsonObject } from '../../value/json.js';
import type { ResponseBody } from './response-body.js';
import type { Warnings } from './parameter-names.js';
import type { UrlParameters } from './query-string.js';
import type { ServerLimits } from './server-limits.js';

/** What the routes are built on. There is no authority when the embedder checks callers. */
export interface Services {
  readonly engine: Engine;
  readonly authority: Authority | undefined;
  readonly basePath: string;
}

/** A request, decoded. */
export interface OpenCall {
  /** Its path, from `/v1`. */
  readonly path: string;
  readonly uuid: string;
  readonly query: string;
  readonly warnings: Warnings;
  /** The operation's parameters that the query string gives. */
  readonly parameters: JsonObject;
  readonly remoteAddress: string | undefined;
  /** Empty for an endpoint that takes none. */
  readonly body: JsonObject;
  readonly limits: ServerLimits;
}

/** A request from a known caller. */
export interface Call extends OpenCall, WriterContext {
  readonly limits: ServerLimits;
  readonly read: ReadOptions;
  /** Headers to add to a successful response. */
  readonly replyHeaders: Record<string, string>;
}

interface Described {
  readonly id: string;
  readonly summary: string;
  readonly parameters?: UrlParameters;
  /** The JSON Schemas of the request and the response. */
  readonly body?: JsonObject;
  readonly response: JsonObject;
  /** It may write, so a timeout never abandons it: only the endpoint knows when it can safely stop. */
  readonly writes?: boolean;
  /** It writes, and may read much for that, so it takes its turn as a heavy read does. */
  readonly scans?: boolean;
  /** It takes no body, but looks into one that is sent, for what must not be ignored. */
  readonly strayBody?: boolean;
  /** It reads one object by its key, so it need not wait for other reads. */
  readonly single?: boolean;
  /** A limit on its body that is lower than `maxBodyBytes`, or the option that sets one. */
  readonly bodyBytes?: number | 'maxKeyBytes' | undefined;
}

export type Endpoint = Described &
  (
    | { readonly open: true; run(call: OpenCall): Promise<ResponseBody> | ResponseBody }
    | { readonly open?: false; run(call: Call): Promise<ResponseBody> | ResponseBody }
  );

export type HttpMethod = 'GET' | 'POST' | 'PATCH' | 'DELETE';

export interface Route {
  /** With `{namespace}` and `{uuid}` in place of those segments. */
  readonly path: string;
  readonly tag: string;
  readonly methods: Readonly<Partial<Record<HttpMethod, Endpoint | undefined>>>;
}

export const NAMESPACE_PATH = '/v1/namespaces/{namespace}';

/** The segments after `/v1/auth/` that start a sign-in in a browser. */
export const SIGN_IN_METHODS = ['google', 'github', 'gitlab', 'login', 'sso'];

/** The request's namespace, limited to the caller's reach. */
export const handleOf = ({ engine, namespace, caller }: Call): NamespaceHandle =>
  engine.namespace(namespace, { caller });

/** The schema of this name in the OpenAPI document. */
export const schemaRef = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` });

export const listSchema = (items: JsonObject): JsonObject => ({ type: 'array', items });

export const objectSchema = (properties: JsonObject, required: string[] = []): JsonObject => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
});
