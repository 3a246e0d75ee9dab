// The type of each kind's objects, derived from its schema.
import type { JsonObject } from '../value/json.js';
import type { BUILT_IN } from './built-in.js';
import type { Meta, ScanContext } from './envelope.js';
import type { KindDefinition } from './kind.js';
import type { Infer } from './schema.js';

/**
 * A whole object of any kind. A mask, a forced update or a loaded row may leave out fields that the
 * type requires.
 */
export type Resource = {
  uuid: string;
  tenant_meta: { namespace: string } & JsonObject;
  meta: Meta;
  spec: JsonObject;
  context?: ScanContext | null;
  propagate?: boolean | null;
} & JsonObject;

/** The objects of the kind that `Definition` describes. */
export type ResourceOf<Definition> = Resource &
  (Definition extends { schema: infer Own } ? Infer<Own> : unknown) &
  (Definition extends { context: true } ? { context: ScanContext } : unknown);

/** An object as a write gives it back, with the fields of `meta` that the engine sets. */
export type Written<T> = T &
  (T extends { meta: Meta }
    ? { meta: Record<'kind' | 'version' | `${'create' | 'update' | 'upsert'}_time`, string> }
    : unknown);

/** The type of objects by kind. A kind that is known only as `string` has plain JSON objects. */
export type KindTypes = Record<string, JsonObject>;

type Named<Definition extends KindDefinition> = {
  [D in Definition as string extends D['kind'] ? never : D['kind']]: ResourceOf<D>;
};

type BuiltIn = Named<(typeof BUILT_IN)[number]>;

/** The built-in kinds, with an embedder's own added or put in their place. */
export type TypesWith<Definition extends KindDefinition = never> = KindTypes &
  Omit<BuiltIn, keyof Named<Definition>> &
  Named<Definition>;

/** Any text, with the built-in names offered first. */
export type KindName = keyof BuiltIn | (string & {});

export type AISastCustomerContext = BuiltIn['AISastCustomerContext'];
export type ArtifactSignature = BuiltIn['ArtifactSignature'];
export type Finding = BuiltIn['Finding'];
export type Metric = BuiltIn['Metric'];
export type PackageLicense = BuiltIn['PackageLicense'];
export type PackageVersion = BuiltIn['PackageVersion'];
export type Policy = BuiltIn['Policy'];
export type Project = BuiltIn['Project'];
export type RepositoryVersion = BuiltIn['RepositoryVersion'];
export type ScanResult = BuiltIn['ScanResult'];
export type SystemConfig = BuiltIn['SystemConfig'];
