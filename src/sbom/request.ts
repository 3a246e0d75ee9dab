// What a caller asks for: the records of the API's services, checked.
import type { Caller } from '../engine/api.js';
import { Code, invalid, TrommelError } from '../errors.js';
import { Fields } from '../plan/fields.js';

/** Where, and as whom, a document is made. */
export interface DocumentOptions {
  /** Packages are looked for in and below it. The default is everywhere that the caller reaches. */
  readonly namespace?: string | undefined;
  readonly caller?: Caller | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The values of each enum. A value's number is its place, from 1. */
export const ENUMS = {
  kind: ['SBOM_KIND_CYCLONEDX', 'SBOM_KIND_SPDX'],
  format: ['FORMAT_JSON', 'FORMAT_XML', 'FORMAT_TAG_VALUE'],
  component_type: ['COMPONENT_TYPE_LIBRARY', 'COMPONENT_TYPE_APPLICATION'],
  grouping: ['GROUPING_LICENSE', 'GROUPING_DEPENDENCY'],
  report_type: ['REPORT_TYPE_TXT', 'REPORT_TYPE_HTML', 'REPORT_TYPE_PDF'],
} as const;

type EnumName = keyof typeof ENUMS;
type Enum<Name extends EnumName> = (typeof ENUMS)[Name][number];

export interface ExportParameters {
  readonly package_version_uuids?: readonly string[] | undefined;
  readonly project_uuid?: string | undefined;
  readonly project_name?: string | undefined;
  /** The name, ref or uuid of one of the project's versions. The default is the main context. */
  readonly repository_version?: string | undefined;
}

export interface SelectionSpec {
  readonly export_parameters?: ExportParameters | undefined;
  /** Keeps test and build dependencies, and what only they reach. */
  readonly include_test_dependencies?: boolean | undefined;
  readonly hide_private_components?: boolean | undefined;
}

export interface RequestMeta {
  /** Names the root of a document of several packages. */
  readonly name?: string | undefined;
  /** Selects a `PackageVersion` or a `RepositoryVersion`, if `spec` selects nothing. */
  readonly parent_kind?: string | undefined;
  readonly parent_uuid?: string | undefined;
}

export interface SbomRequest {
  readonly meta?: RequestMeta | undefined;
  readonly spec?: SelectionSpec & {
    readonly kind?: Enum<'kind'> | number | undefined;
    readonly format?: Enum<'format'> | number | undefined;
    readonly component_type?: Enum<'component_type'> | number | undefined;
  };
}

export interface NoticesRequest {
  readonly meta?: RequestMeta | undefined;
  readonly spec?: SelectionSpec & {
    readonly package_version_uuid?: string | undefined;
    readonly grouping?: Enum<'grouping'> | number | undefined;
    readonly report_type?: Enum<'report_type'> | number | undefined;
  };
}

export const EXPORT_PARAMETERS = [
  'package_version_uuids',
  'project_uuid',
  'project_name',
  'repository_version',
] as const;
const SELECTING = [
  'export_parameters',
  'include_test_dependencies',
  'hide_private_components',
] as const;
export const SBOM_SPEC = [...SELECTING, 'kind', 'format', 'component_type'] as const;
export const NOTICES_SPEC = [
  ...SELECTING,
  'package_version_uuid',
  'grouping',
  'report_type',
] as const;

/** The members of an ImportedSBOM's `spec` that may hold its document. */
export const DOCUMENT_MEMBERS = ['cyclone_dx', 'spdx', 'cyclone_dx_bytes', 'spdx_bytes'] as const;

type SpecMember = (typeof SBOM_SPEC)[number] | (typeof NOTICES_SPEC)[number];

/** Which packages a document is about. All that is given must hold. */
export interface Selection {
  readonly uuids: readonly string[];
  readonly projectUuid?: string | undefined;
  readonly projectName?: string | undefined;
  /** One of the project's versions. */
  readonly version?: string | undefined;
  /** A RepositoryVersion, which itself names the project. */
  readonly versionUuid?: string | undefined;
}

/** The members that every service's request has. */
export class DocumentRequest {
  readonly #meta: Fields<keyof RequestMeta>;
  readonly #spec: Fields<SpecMember>;

  constructor(request: unknown, members: readonly SpecMember[]) {
    // A request may be a whole record, so only its spec is closed.
    const record = new Fields(request, ['meta', 'spec'], '', true);
    this.#meta = record.object('meta', ['name', 'parent_kind', 'parent_uuid']);
    this.#spec = new Fields(record.raw('spec'), members, 'spec', false);
  }

  get name(): string | undefined {
    return this.#meta.text('name');
  }

  get withTests(): boolean {
    return this.#spec.flag('include_test_dependencies') ?? false;
  }

  get withPrivate(): boolean {
    return !this.#spec.flag('hide_private_components');
  }

  /** An enum, given by its name or its number. */
  choice<Name extends EnumName>(name: Name): Enum<Name> | undefined {
    const values: readonly Enum<Name>[] = ENUMS[name];
    const given = this.#spec.raw(name);
    const unspecified = `${name === 'kind' ? 'SBOM_KIND' : name.toUpperCase()}_UNSPECIFIED`;
    if (given === undefined || given === unspecified) return undefined;
    return (typeof given === 'number' && values[given - 1]) || this.#spec.oneOf(name, values);
  }

  /** Nothing, if the request names no package, project or version. */
  get selection(): Selection | undefined {
    const given = this.#spec.object('export_parameters', EXPORT_PARAMETERS);
    const listed = given.raw('package_version_uuids') ?? [];
    if (!Array.isArray(listed) || !listed.every((uuid) => typeof uuid === 'string')) {
      throw given.wrong('package_version_uuids', 'a list of uuids');
    }
    const one = this.#spec.text('package_version_uuid');
    const uuids = [...new Set(one === undefined ? listed : [one, ...listed])];
    const [projectUuid, projectName] = [given.text('project_uuid'), given.text('project_name')];
    const version = given.text('repository_version');
    if (projectUuid ?? projectName) return { uuids, projectUuid, projectName, version };
    if (version !== undefined) {
      const field = given.field('repository_version');
      throw invalid('INVALID_PARAMETER', `${field} needs project_uuid or project_name.`, { field });
    }
    if (uuids.length > 0) return { uuids };
    const [kind, parent] = [this.#meta.text('parent_kind'), this.#meta.text('parent_uuid')];
    if (parent && kind === 'PackageVersion') return { uuids: [parent] };
    return parent && kind === 'RepositoryVersion' ? { uuids, versionUuid: parent } : undefined;
  }
}

export function unsupportedFormat(field: string, message: string): TrommelError {
  return new TrommelError(Code.UNIMPLEMENTED, 'FORMAT_NOT_SUPPORTED', message, { field });
}
