import type { KindFacts } from '../plan/context.js';
import type { JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';

export type Operation = 'list' | 'get' | 'create' | 'update' | 'delete';

/** A kind of resource, with every default filled in. */
export interface Kind extends KindFacts {
  /** Its segment in a URL, such as `package-versions`. */
  readonly path: string;
  readonly operations: readonly Operation[];
  /** Whether its objects need a `context`. */
  readonly context: boolean;
  /** Whether an object with `propagate: true` is seen from the namespaces below its own. */
  readonly propagates: boolean;
  /** A JSON Schema for what the kind adds to the envelope. For a Standard Schema, its description. */
  readonly schema?: JsonObject | undefined;
  /** Paths that can be written, and that no read or query reveals. */
  readonly writeOnly: readonly string[];
  /** For a kind with one object a namespace: the name that it gets when an update creates it. */
  readonly singleton?: string | undefined;
  /** A namespace in which every caller may read the kind. */
  readonly publicIn?: string | undefined;
  /**
   * The paths that references usually connect to, which a store may index. The default is
   * `meta.parent_uuid` and `spec.project_uuid`.
   */
  readonly joinKeys?: readonly string[] | undefined;
  /** Lists of paths whose values no two objects of a namespace may share. One that lacks a path is exempt. */
  readonly unique?: readonly (readonly string[])[] | undefined;
}

/** A kind as an embedder gives it: only the name is needed. */
export type KindDefinition = Pick<Kind, 'kind'> &
  Partial<Omit<Kind, 'schema'>> & {
    /** A JSON Schema or a Standard Schema, such as Zod's, of the whole object. */
    readonly schema?: object | undefined;
  };

/** Gives a definition back with its exact type, so that results of the kind are typed. */
export function defineKind<const Definition extends KindDefinition>(kind: Definition): Definition {
  return kind;
}

/** The kinds of one engine. */
export interface Catalogue extends Iterable<Kind> {
  find(name: string): Kind | undefined;
  /** Refuses an unknown kind, naming the nearest known one. */
  get(name: string): Kind;
  /** The JSON Schema of a whole object of the kind, envelope included. */
  schemaOf(name: string): JsonObject;
}

/** The engine finds and scopes objects by these paths, so they cannot be kept out of an object. */
export const isNeverHidden = (path: Path): boolean =>
  ['uuid', 'tenant_meta', 'propagate'].includes(path[0]!) ||
  (path.length === 1 && path[0] === 'meta');
