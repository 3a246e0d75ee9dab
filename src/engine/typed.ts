// Stricter types for a handle. The usual ones take any text as a kind and any object as a body.
import type { Explanation, Hint } from '../explain/explanation.js';
import type { KindTypes, TypesWith, Written } from '../kinds/resource.js';
import type { ListParameters, QuerySpec, Reference } from '../plan/request.js';
import type { Json, JsonObject, Scalar } from '../value/json.js';
import type {
  DeleteOptions,
  GetOptions,
  OfKinds,
  Paged,
  ReadOptions,
  ResponseTo,
  ResponseToQuery,
  UpdateManyRequest,
  UpdateOptions,
} from './api.js';

/** An object type without its index signature. */
type Declared<T> = { [K in keyof T as string extends K ? never : K]: T[K] };

type KindsOf<Types> = keyof Declared<Types> & string;

/** `never` at each key of `Given`, at any depth, that `Shape` lacks. */
type NoOthers<Given, Shape> = Given extends readonly unknown[]
  ? { [I in keyof Given]: NoOthers<Given[I], Extract<Shape, readonly unknown[]>[number]> }
  : Given extends object
    ? { [K in keyof Given]: K extends keyof Shape ? NoOthers<Given[K], Shape[K] & {}> : never }
    : Given;

type Only<Given, Shape> = Given & NoOthers<Given, Shape>;

interface SpecOf<Kind extends string> extends QuerySpec<Kind> {
  references?: readonly (Reference & { query_spec: SpecOf<Kind> })[] | null | undefined;
}

/** A value as it may be written. An object that declares fields takes `Others` beside them. */
type Input<T, Others> = Json extends T
  ? unknown
  : T extends Scalar
    ? T
    : T extends readonly (infer Item)[]
      ? readonly Input<Item, Others>[]
      : T extends object
        ? [keyof Declared<T>] extends [never]
          ? JsonObject extends T
            ? object
            : { readonly [K in keyof T]: Input<T[K], Others> }
          : { [K in keyof Declared<T>]: Input<Declared<T>[K], Others> } & Others
        : T;

/** A change may leave out any field of an object, but a list is replaced whole. */
type Change<T> = T extends Scalar | readonly unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: Change<T[K]> | null }
    : T;

/** The built-in kinds declare only some of their fields. */
type Whole<Types, K extends keyof Types> = Input<
  Types[K],
  K extends KindsOf<TypesWith> ? { [other: string]: unknown } : unknown
>;

type EngineSet = 'uuid' | 'tenant_meta' | 'spec';
type WithDefaults<T, Optional extends PropertyKey> = {
  [K in keyof T as K extends Optional ? never : K]: T[K];
} & { [K in keyof T as K extends Optional ? K : never]?: T[K] };

type Body<Types, K extends keyof Types> = WithDefaults<
  Whole<Types, K>,
  K extends 'Namespace' ? EngineSet : Exclude<EngineSet, 'spec'>
>;

interface Strict<Types extends KindTypes, Kind extends KindsOf<Types> = KindsOf<Types>> {
  list<K extends Kind, const P extends ListParameters = Paged>(
    kind: K,
    parameters?: Only<P, ListParameters>,
    options?: ReadOptions,
  ): Promise<ResponseTo<P, Types[K]>>;
  query<const Spec extends SpecOf<Kind>>(
    spec: Only<Spec, QuerySpec>,
    options?: ReadOptions,
  ): Promise<ResponseToQuery<Types, Spec>>;
  iterate(
    kind: Kind,
    parameters: ListParameters & { select: string },
    options?: ReadOptions,
  ): AsyncIterable<JsonObject>;
  iterate<K extends Kind>(
    kind: K,
    parameters?: ListParameters,
    options?: ReadOptions,
  ): AsyncIterable<Types[K]>;
  explain(kind: Kind, parameters?: ListParameters, options?: ReadOptions): Promise<Explanation>;
  explainQuery(spec: SpecOf<Kind>, options?: ReadOptions): Promise<Explanation>;
  warnings(spec: SpecOf<Kind>, options?: ReadOptions): Promise<Hint[]>;
  get<K extends Kind>(kind: K, uuid: string, options?: GetOptions): Promise<Types[K]>;
  create<K extends Kind>(kind: K, body: Body<Types, K>): Promise<Written<Types[K]>>;
  createMany<K extends Kind>(
    kind: K,
    bodies: readonly Body<Types, K>[],
    options?: Pick<ReadOptions, 'signal'>,
  ): Promise<Written<Types[K]>[]>;
  update<K extends Kind>(
    kind: K,
    object: Change<Whole<Types, K>>,
    options?: UpdateOptions,
  ): Promise<Written<Types[K]>>;
  delete(kind: Kind, uuid: string, options?: DeleteOptions): Promise<Record<string, never>>;
  upsert<K extends Kind>(
    kind: K,
    body: Body<Types, K>,
    options: { readonly on: readonly string[] } & Pick<ReadOptions, 'signal'>,
  ): Promise<Written<Types[K]>>;
  updateMany(
    kind: Kind,
    request: UpdateManyRequest,
    options?: Pick<ReadOptions, 'signal'>,
  ): Promise<{ count: number }>;
  deleteMany(
    kind: Kind,
    request: Pick<UpdateManyRequest, 'filter'>,
    options?: Pick<ReadOptions, 'signal'>,
  ): Promise<{ count: number }>;
}

/** A handle under which a wrong body, a mistyped kind and a mistyped parameter do not compile. */
export type Typed<Handle> =
  Handle extends OfKinds<infer Types>
    ? { [K in keyof Handle & string]: K extends keyof Strict<Types> ? Strict<Types>[K] : Handle[K] }
    : never;

/** Gives the same handle with stricter types. It takes a transaction's handle and a client too. */
export function typed<Handle extends OfKinds>(handle: Handle): Typed<Handle> {
  return handle as unknown as Typed<Handle>;
}
