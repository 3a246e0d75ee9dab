// Finds the PackageVersions that a request selects.
import { Code, TrommelError } from '../../errors.js';
import { filter } from '../../filter/template.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { shown } from '../../wording.js';
import type { Selection } from '../request.js';
import { at, textAt } from '../values.js';
import type { Reader } from './reader.js';

export interface Selected {
  /** One at least. */
  readonly packages: readonly JsonObject[];
  readonly projectName: string | undefined;
}

interface Found {
  /** What the packages must pass. */
  readonly filter: string[];
  /** For messages: where they were looked for. */
  readonly place: string;
  readonly projectName?: string | undefined;
}

function notFound({ namespace }: Reader, what: string): TrommelError {
  const where = namespace === undefined ? '' : ` in or below "${namespace}"`;
  return new TrommelError(Code.NOT_FOUND, 'NOT_FOUND', `There is no ${what}${where}.`);
}

const isImport = (project: JsonObject | undefined): boolean =>
  isObject(at(project, 'spec', 'sbom'));

const ofProject = (uuid: string): string =>
  filter`(spec.project_uuid == ${uuid} or meta.parent_uuid == ${uuid})`;

/** A version's packages are its children, or those of its project that share its context. */
function inVersion(version: JsonObject): string {
  const [type = '', id = ''] = [
    textAt(version, 'context', 'type'),
    textAt(version, 'context', 'id'),
  ];
  const context = filter`context.type == ${type} and context.id == ${id}`;
  const project = ofProject(textAt(version, 'meta', 'parent_uuid') ?? (version.uuid as string));
  return `${filter`meta.parent_uuid == ${version.uuid as string}`} or (${project} and ${context})`;
}

async function findVersion(reader: Reader, uuid: string): Promise<Found> {
  const [version] = await reader.all('RepositoryVersion', { filter: [filter`uuid == ${uuid}`] });
  if (!version) throw notFound(reader, `RepositoryVersion ${shown(uuid)}`);
  return { filter: [inVersion(version)], place: ` of the RepositoryVersion ${shown(uuid)}` };
}

async function findProject(reader: Reader, selection: Selection): Promise<Found> {
  const { projectUuid, projectName: name, version } = selection;
  const conditions = [
    ...(projectUuid === undefined ? [] : [filter`uuid == ${projectUuid}`]),
    ...(name === undefined ? [] : [filter`meta.name == ${name}`]),
  ];
  const projects = await reader.all('Project', { filter: conditions });
  // The import of a project's own SBOM has its name, and must not stop its exports.
  const [project, other] = projects.every(isImport)
    ? projects
    : projects.filter((each) => !isImport(each));
  if (other) {
    const message = `Several projects are named ${shown(name)}, such as ${shown(project!.uuid)} and ${shown(other.uuid)}. Give the uuid of one.`;
    throw new TrommelError(Code.FAILED_PRECONDITION, 'AMBIGUOUS_NAME', message);
  }
  // An export may hold a project's packages without the project itself.
  if (!project && name !== undefined) throw notFound(reader, `Project named ${shown(name)}`);
  const uuid = projectUuid ?? (project!.uuid as string);
  const projectName = textAt(project, 'meta', 'name');
  const of = `of the project ${shown(name ?? uuid)}`;
  if (version === undefined) {
    const type = isImport(project) ? 'CONTEXT_TYPE_SBOM' : 'CONTEXT_TYPE_MAIN';
    const inContext = filter`context.type == ${type}`;
    return { filter: [ofProject(uuid), inContext], place: ` ${of} with ${type}`, projectName };
  }
  const named = filter`meta.name == ${version} or spec.version.ref == ${version} or uuid == ${version}`;
  const versions = await reader.all('RepositoryVersion', { filter: [ofProject(uuid), named] });
  // A pull request's scan may have a version of the same name as its branch's.
  const record =
    versions.find((each) => at(each, 'context', 'type') !== 'CONTEXT_TYPE_CI_RUN') ?? versions[0];
  return {
    filter: record ? [inVersion(record)] : [ofProject(uuid), filter`context.id == ${version}`],
    place: ` ${of} at ${shown(version)}`,
    projectName,
  };
}

export async function selectPackages(reader: Reader, selection: Selection): Promise<Selected> {
  const { uuids, projectUuid, projectName, versionUuid } = selection;
  let found: Found = { filter: [], place: '' };
  if (versionUuid !== undefined) found = await findVersion(reader, versionUuid);
  else if (projectUuid ?? projectName) found = await findProject(reader, selection);
  let packages: JsonObject[];
  if (uuids.length === 0) packages = await reader.all('PackageVersion', found);
  else {
    const byUuid = await reader.by('PackageVersion', 'uuid', uuids, found);
    // A document that lacked one of them would look complete.
    const missing = uuids.find((uuid) => !byUuid.has(uuid));
    if (missing !== undefined) {
      throw notFound(reader, `PackageVersion ${shown(missing)}${found.place}`);
    }
    packages = uuids.toSorted().map((uuid) => byUuid.get(uuid)![0]!);
  }
  if (packages.length === 0) throw notFound(reader, `PackageVersion${found.place}`);
  return { packages, projectName: found.projectName };
}
