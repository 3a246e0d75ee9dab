import type { Stats } from '../columns/database.js';
import type { Catalogue, KindDefinition } from '../kinds/kind.js';
import type { Limits } from '../limits.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import type { ListResponse, QueryResponse } from '../plan/response.js';
import type { Store } from '../storage/store.js';
import type { JsonObject } from '../value/json.js';

export interface EngineOptions {
  /** Where objects are kept. The default is `memory()`. */
  readonly storage?: Store;
  /** Kinds to add to the built-in ones; one with a built-in name replaces it. */
  readonly kinds?: readonly KindDefinition[];
  /** `false` leaves the built-in kinds out, so that `kinds` is the whole catalogue. */
  readonly builtInKinds?: boolean;
  readonly limits?: Partial<Limits>;
  readonly now?: () => Date;
  /** The package in a query response's `@type`. The default is `trommel.v1`. */
  readonly typePackage?: string;
}

/** Something that a caller may reach. */
export interface Reach {
  readonly namespace: string;
  /** Also every namespace below it. */
  readonly descendants?: boolean;
  /** Only these kinds. The default is all. */
  readonly kinds?: readonly string[];
  /** Reads, but no writes. */
  readonly readOnly?: boolean;
}

/** Who is asking. `created_by` and `updated_by` record `name@source`. */
export interface Caller {
  readonly name: string;
  readonly source: string;
  /** Without it there is no limit. */
  readonly reach?: readonly Reach[];
}

export interface CallerOptions {
  readonly caller?: Caller | undefined;
}

export interface ReadOptions {
  readonly signal?: AbortSignal | undefined;
  /** Skips copying, for results that are only read or serialised. Never change a borrowed result. */
  readonly borrow?: boolean | undefined;
  /** Ignores unknown parameters instead of refusing them. */
  readonly lenient?: boolean | undefined;
}

export interface GetOptions extends ReadOptions {
  readonly mask?: string | undefined;
}

export interface UpdateOptions {
  readonly update_mask?: string | null | undefined;
  /** Skips the kind's schema. */
  readonly force?: boolean | null | undefined;
}

export interface DeleteOptions {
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

/** Lists and queries, within one scope. */
export interface Reads {
  list(kind: string, parameters?: ListParameters, options?: ReadOptions): Promise<ListResponse>;
  query(spec: QuerySpec, options?: ReadOptions): Promise<QueryResponse>;
  /** Every match, in order. Writing meanwhile is safe. */
  iterate(
    kind: string,
    parameters?: ListParameters,
    options?: ReadOptions,
  ): AsyncIterable<JsonObject>;
}

/** Single objects of one namespace. */
export interface Objects {
  get(kind: string, uuid: string, options?: GetOptions): Promise<JsonObject>;
  create(kind: string, body: object): Promise<JsonObject>;
  /** Creates every object, or none. */
  createMany(kind: string, bodies: readonly object[]): Promise<JsonObject[]>;
  update(kind: string, object: object, options?: UpdateOptions): Promise<JsonObject>;
  delete(kind: string, uuid: string, options?: DeleteOptions): Promise<Record<string, never>>;
}

export interface NamespaceHandle extends Reads, Objects {
  readonly name: string;
}

/** Records that no kind exposes, in collections of the embedder's naming. */
export interface PrivateReads {
  get(collection: string, key: string): Promise<JsonObject | undefined>;
}

/** Writes that are stored together or not at all. It sees its own writes. */
export interface Transaction {
  namespace(name: string, options?: CallerOptions): Objects;
  readonly private: PrivateReads & {
    put(collection: string, key: string, value: JsonObject): void;
    delete(collection: string, key: string): void;
  };
  /** For the program that owns the engine: past the limits of callers and of a kind's operations. */
  readonly system: {
    create(kind: string, namespace: string, body: object): Promise<JsonObject>;
    delete(kind: string, uuid: string): Promise<void>;
    /** Makes the Tenant and Namespace records of a namespace and its ancestors, where missing. */
    ensureNamespace(name: string): Promise<void>;
  };
}

export interface Engine {
  readonly kinds: Catalogue;
  readonly limits: Limits;
  now(): Date;
  namespace(name: string, options?: CallerOptions): NamespaceHandle;
  /** Reads across all namespaces, or all that the caller reaches. */
  everywhere(options?: CallerOptions): Reads;
  /** Stores exported rows, objects or JSON texts, as they are. Gives how many were stored. */
  load(
    kind: string,
    rows: Iterable<object | string> | AsyncIterable<object | string>,
    options?: LoadOptions,
  ): Promise<number>;
  /** Runs `work`, then stores its writes. If something it read has changed, `work` runs again. */
  transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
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
