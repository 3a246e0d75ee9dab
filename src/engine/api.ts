import type { Stats } from './database.js';
import type { Explanation, Hint } from '../explain/explanation.js';
import type { Catalogue, KindDefinition } from '../kinds/kind.js';
import type { KindName, KindTypes, TypesWith, Written } from '../kinds/resource.js';
import type { Limits } from '../limits.js';
import type { ListParameters, QuerySpec, Reference } from '../plan/request.js';
import type { ListResponse } from '../plan/response.js';
import type { Store } from '../storage/store.js';
import type { JsonObject } from '../value/json.js';

export interface EngineOptions<Definition extends KindDefinition = KindDefinition> {
  /** Where objects are kept. The default is `memory()`. */
  readonly storage?: Store;
  /** Kinds to add to the built-in ones; one with a built-in name replaces it. */
  readonly kinds?: readonly Definition[];
  /** `false` leaves the built-in kinds out, so that `kinds` is the whole catalogue. */
  readonly builtInKinds?: boolean;
  readonly limits?: Partial<Limits>;
  readonly now?: () => Date;
  /** The package in a query response's `@type`. The default is `trommel.v1`. */
  readonly typePackage?: string;
  /** Called as each list, query, iteration or explanation ends. */
  readonly onQuery?: (report: QueryReport) => void;
}

/** One read, for logs and metrics. */
export interface QueryReport {
  readonly kind: string;
  /** Absent for a read through `everywhere`. */
  readonly namespace: string | undefined;
  /** As `printFilter` gives it. */
  readonly filter: string;
  readonly ms: number;
  /** The columns that were begun while it ran, by it or by a read beside it. */
  readonly columnsBuilt: number;
}

/** A namespace that a caller may access, and with what rights. */
export interface Reach {
  readonly namespace: string;
  /** Also every namespace below it. */
  readonly descendants?: boolean;
  /** Only these kinds. The default is all. */
  readonly kinds?: readonly string[];
  /** Reads, but no writes. */
  readonly readOnly?: boolean;
  /** Only the objects that pass this filter, or all of a list. The others behave as if absent. */
  readonly filter?: string | readonly string[];
  /** Paths that the caller cannot read, write or test, in any object of these kinds. */
  readonly hide?: readonly string[];
}

/** Who is asking. `created_by` and `updated_by` record `name@source`. */
export interface Caller {
  readonly name: string;
  readonly source: string;
  /** If absent, the caller may access everything. */
  readonly reach?: readonly Reach[];
}

export interface CallerOptions {
  readonly caller?: Caller | undefined;
}

export interface ReadOptions {
  readonly signal?: AbortSignal | undefined;
  /** Skips copying, for results that are only read or serialised. Never change a borrowed result. */
  readonly borrow?: boolean | undefined;
  /** Ignores unknown parameters and options instead of refusing them. */
  readonly lenient?: boolean | undefined;
}

export interface GetOptions extends ReadOptions {
  readonly mask?: string | undefined;
}

export interface ConditionalWrite {
  /** A filter that the stored object must pass when the write commits. */
  readonly if?: string | readonly string[] | undefined;
  /** Ends the write, unless its commit has begun. */
  readonly signal?: AbortSignal | undefined;
}

export interface UpdateOptions extends ConditionalWrite {
  readonly update_mask?: string | null | undefined;
  /** Skips the kind's schema. */
  readonly force?: boolean | null | undefined;
}

export interface DeleteOptions extends ConditionalWrite {
  /** Deletes a Namespace with all that it holds. */
  readonly force?: boolean | undefined;
}

export interface LoadOptions {
  /** For rows that name none. The default is `default`. */
  readonly namespace?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Called after each commit with the number of rows stored so far. */
  readonly onProgress?: ((stored: number) => void) | undefined;
}

type Has<Member extends keyof ListResponse, T> = Required<Pick<ListResponse<T>, Member>>;
type Grouped = { aggregation_paths: string };
/** Parameters that surely give a page. */
export type Paged = ListParameters & {
  count?: false | null;
  group?: null;
  group_by_time?: null;
  summary?: null;
};

/** What a list gives for each object: the object, or a row of selected columns. */
type Listed<Parameters, T> = Parameters extends { select: string } ? JsonObject : T;

/** A list's response, where each member that `Parameters` surely asks for is not optional. */
export type ResponseTo<Parameters, T> = ListResponse<Listed<Parameters, T>> &
  (Parameters extends Paged ? Has<'list', Listed<Parameters, T>> : unknown) &
  (Parameters extends { count: true } | { total: true } ? Has<'count_response', T> : unknown) &
  (Parameters extends { summary: object } ? Has<'summary_response', T> : unknown) &
  (Parameters extends { group: Grouped } | { group_by_time: Grouped }
    ? Has<'group_response', T>
    : unknown);

/** Makes a mistyped parameter name a type error, which inference alone would not. */
export type Exact<Parameters> = Parameters &
  (string extends keyof Parameters
    ? unknown
    : Record<Exclude<keyof Parameters, keyof ListParameters>, never>);

type KeyOf<Spec extends QuerySpec> = Spec extends { return_as: infer Key extends string }
  ? Key
  : Spec['kind'];

/** Objects with the result of each reference under its key, where the keys are known. */
type Joined<Types extends KindTypes, T, References> = References extends readonly [
  Reference,
  ...Reference[],
]
  ? {
      meta: {
        references: {
          [R in References[number] as KeyOf<R['query_spec']>]: ResponseToQuery<
            Types,
            R['query_spec']
          >;
        };
      };
    } & T
  : T;

/** The response to a query, or to one of its references. */
export type ResponseToQuery<Types extends KindTypes, Spec extends QuerySpec> = ResponseTo<
  'list_parameters' extends keyof Spec ? NonNullable<Spec['list_parameters']> : Paged,
  Joined<Types, Types[Spec['kind']], Spec['references']>
> & { '@type': string };

declare const TYPES: unique symbol;

/** Tells `typed` the kinds of a handle. The member exists only in the type. */
export interface OfKinds<Types extends KindTypes = KindTypes> {
  readonly [TYPES]?: Types;
}

/** Lists and queries, within one scope. */
export interface Reads<Types extends KindTypes = TypesWith> extends OfKinds<Types> {
  list<K extends KindName, const P extends ListParameters = Paged>(
    kind: K,
    parameters?: Exact<P>,
    options?: ReadOptions,
  ): Promise<ResponseTo<P, Types[K]>>;
  query<
    K extends KindName,
    const P extends ListParameters = Paged,
    const R extends readonly Reference[] = readonly Reference[],
  >(
    spec: Omit<QuerySpec<K>, 'list_parameters' | 'references'> & {
      list_parameters?: Exact<P> | null;
      references?: R | null;
    },
    options?: ReadOptions,
  ): Promise<ResponseTo<P, Joined<Types, Types[K], R>> & { '@type': string }>;
  iterate(
    kind: KindName,
    parameters: ListParameters & { select: string },
    options?: ReadOptions,
  ): AsyncIterable<JsonObject>;
  /** Every match, in order. Writing meanwhile is safe. */
  iterate<K extends KindName>(
    kind: K,
    parameters?: ListParameters,
    options?: ReadOptions,
  ): AsyncIterable<Types[K]>;
  /** What a list would do, how many objects each condition matches, and hints. */
  explain(kind: KindName, parameters?: ListParameters, options?: ReadOptions): Promise<Explanation>;
  /** The same for a query and each of its references. */
  explainQuery(spec: QuerySpec, options?: ReadOptions): Promise<Explanation>;
  /** The hints worth giving beside any answer, such as values that a range cannot read. Cheaper than explaining. */
  warnings(spec: QuerySpec, options?: ReadOptions): Promise<Hint[]>;
}

/** Single objects of one namespace. */
export interface Objects<Types extends KindTypes = TypesWith> extends OfKinds<Types> {
  get<K extends KindName>(kind: K, uuid: string, options?: GetOptions): Promise<Types[K]>;
  create<K extends KindName>(kind: K, body: object): Promise<Written<Types[K]>>;
  /** Creates every object, or none. */
  createMany<K extends KindName>(
    kind: K,
    bodies: readonly object[],
    options?: Pick<ReadOptions, 'signal'>,
  ): Promise<Written<Types[K]>[]>;
  update<K extends KindName>(
    kind: K,
    object: object,
    options?: UpdateOptions,
  ): Promise<Written<Types[K]>>;
  /** Updates the object that has the body's values under the unique key `on`, or else creates one. */
  upsert<K extends KindName>(
    kind: K,
    body: object,
    options: { readonly on: readonly string[] } & Pick<ReadOptions, 'signal'>,
  ): Promise<Written<Types[K]>>;
  delete(kind: KindName, uuid: string, options?: DeleteOptions): Promise<Record<string, never>>;
}

export interface UpdateManyRequest {
  readonly filter: string | readonly string[];
  /** A new value for each path. */
  readonly set?: Readonly<Record<string, unknown>> | undefined;
  /** For each path of a list: elements to append, unless it has them. */
  readonly add?: Readonly<Record<string, readonly unknown[]>> | undefined;
  /** For each path of a list: elements to take out. */
  readonly remove?: Readonly<Record<string, readonly unknown[]>> | undefined;
}

/** Writes to every object of one namespace that passes a filter. They commit in batches. */
export interface BulkWrites {
  updateMany(
    kind: KindName,
    request: UpdateManyRequest,
    options?: Pick<ReadOptions, 'signal'>,
  ): Promise<{ count: number }>;
  deleteMany(
    kind: KindName,
    request: Pick<UpdateManyRequest, 'filter'>,
    options?: Pick<ReadOptions, 'signal'>,
  ): Promise<{ count: number }>;
}

export interface NamespaceHandle<Types extends KindTypes = TypesWith>
  extends Reads<Types>, Objects<Types>, BulkWrites {
  readonly name: string;
}

/** Records that no kind exposes, in collections that the embedder names. */
export interface PrivateReads {
  get(collection: string, key: string): Promise<JsonObject | undefined>;
}

/** Writes that are stored together or not at all. It sees its own writes. */
export interface Transaction<Types extends KindTypes = TypesWith> {
  namespace(name: string, options?: CallerOptions): Objects<Types>;
  readonly private: PrivateReads & {
    put(collection: string, key: string, value: JsonObject): void;
    delete(collection: string, key: string): void;
  };
  /** For the program that owns the engine: bypasses callers' rights and a kind's allowed operations. */
  readonly system: {
    create(kind: string, namespace: string, body: object): Promise<JsonObject>;
    /** Does nothing if there is no such object. */
    delete(kind: string, uuid: string): Promise<void>;
    /** Makes the Tenant and Namespace records of a namespace and its ancestors, where missing. */
    ensureNamespace(name: string): Promise<void>;
  };
}

export interface Engine<Types extends KindTypes = TypesWith> {
  readonly kinds: Catalogue;
  readonly limits: Limits;
  now(): Date;
  namespace(name: string, options?: CallerOptions): NamespaceHandle<Types>;
  /** Reads across all namespaces, or all that the caller reaches. */
  everywhere(options?: CallerOptions): Reads<Types>;
  /** Stores exported rows, objects or JSON texts, as they are. Gives how many were stored. */
  load(
    kind: KindName,
    rows: Iterable<object | string> | AsyncIterable<object | string>,
    options?: LoadOptions,
  ): Promise<number>;
  /** Deletes the objects whose `will_be_deleted_at` has passed, and expired API keys. */
  deleteExpired(options?: Pick<ReadOptions, 'signal'>): Promise<{ count: number }>;
  /** Runs `work`, then stores its writes. If something it read has changed, `work` runs again. */
  transaction<T>(work: (transaction: Transaction<Types>) => Promise<T>): Promise<T>;
  readonly private: PrivateReads & {
    entries(collection: string): AsyncIterable<[key: string, value: JsonObject]>;
  };
  /** For the program that owns the engine. */
  readonly system: {
    /** An object of any namespace, with its write-only values. */
    get(kind: string, uuid: string): Promise<JsonObject | undefined>;
  };
  /** Counts of the work done so far, and the memory that columns hold. */
  stats(): Stats;
  /** Finishes the writes under way, and closes the store. */
  close(): Promise<void>;
}
