// `trommel sbom`, `trommel vex` and `trommel notices`.
import type { Engine, Reads } from '../engine/api.js';
import { Code, TrommelError } from '../errors.js';
import { filter } from '../filter/template.js';
import { createEngine } from '../index.js';
import { exportNotices, exportSbom, exportVex } from '../sbom/export.js';
import type { ExportParameters, SbomRequest } from '../sbom/request.js';
import { textAt } from '../sbom/values.js';
import { shown } from '../wording.js';
import { readKinds } from './documents.js';
import { usage } from './failure.js';
import type { FileFlags } from './file-flags.js';
import { loadFiles } from './load-files.js';
import { openEngineAt } from './open-engine.js';
import { parseStoreUrl } from './open-store.js';
import { write } from './output/streams.js';

interface DocumentFlags extends FileFlags {
  readonly db?: string;
  readonly package?: readonly string[];
  readonly project?: string;
  readonly repositoryVersion?: string;
  readonly name?: string;
  readonly format: string;
  readonly componentType?: 'library' | 'application';
  readonly groupBy?: 'license' | 'dependency';
  readonly includeTestDependencies?: boolean;
  readonly hidePrivateComponents?: boolean;
}

const FORMATS: Record<string, SbomRequest['spec']> = {
  cyclonedx: { kind: 'SBOM_KIND_CYCLONEDX', format: 'FORMAT_JSON' },
  'cyclonedx-xml': { kind: 'SBOM_KIND_CYCLONEDX', format: 'FORMAT_XML' },
  spdx: { kind: 'SBOM_KIND_SPDX', format: 'FORMAT_JSON' },
  'spdx-tag-value': { kind: 'SBOM_KIND_SPDX', format: 'FORMAT_TAG_VALUE' },
};

/** The uuid of the one object with a name or uuid, or of the only one that there is. */
async function uuidOf(reads: Reads, kind: string, given?: string): Promise<string | undefined> {
  const named = given === undefined ? undefined : filter`uuid == ${given} or meta.name == ${given}`;
  const parameters = { filter: named, mask: 'uuid,meta.name,context', traverse: true };
  const { objects } = (await reads.list(kind, { ...parameters, page_size: 10 })).list;
  if (objects.length <= 1) return textAt(objects[0], 'uuid');
  // The import of a project's own SBOM has its names.
  const own = objects.filter(({ context }) => textAt(context, 'type') !== 'CONTEXT_TYPE_SBOM');
  if (given !== undefined && own.length === 1 && objects.length < 10) return textAt(own[0], 'uuid');
  const lines = objects.map(({ uuid, meta, context }) =>
    `\n  ${uuid}  ${textAt(meta, 'name') ?? ''}  ${textAt(context, 'id') ?? ''}`.trimEnd(),
  );
  if (given === undefined)
    throw usage(`Choose with --project or --package. Among the choices:${lines.join('')}`);
  const message = `${shown(given)} names more than one ${kind}. Give a uuid:${lines.join('')}`;
  throw new TrommelError(Code.FAILED_PRECONDITION, 'AMBIGUOUS_NAME', message);
}

async function selectionOf(reads: Reads, flags: DocumentFlags): Promise<ExportParameters> {
  const { package: packages = [], project, repositoryVersion: repository_version } = flags;
  const package_version_uuids: string[] = [];
  for (const each of packages) {
    package_version_uuids.push((await uuidOf(reads, 'PackageVersion', each)) ?? each);
  }
  const needsProject = project !== undefined || packages.length === 0;
  const project_uuid = needsProject
    ? ((await uuidOf(reads, 'Project', project)) ?? project)
    : undefined;
  if (project_uuid === undefined && repository_version !== undefined) {
    throw usage('--repository-version needs --project.');
  }
  if (project_uuid === undefined && packages.length === 0) {
    const only = await uuidOf(reads, 'PackageVersion');
    if (only === undefined) {
      throw new TrommelError(Code.NOT_FOUND, 'NOT_FOUND', 'There is no Project or PackageVersion.');
    }
    package_version_uuids.push(only);
  }
  return { package_version_uuids, project_uuid, repository_version };
}

async function open(paths: readonly string[], flags: DocumentFlags): Promise<Engine> {
  const { db, now } = flags;
  if ((db === undefined) === (paths.length === 0)) {
    throw usage('Give either files (- for standard input) or --db URL.');
  }
  if (db !== undefined) {
    // A question must not migrate a store that servers are using.
    return openEngineAt(db, flags, {
      create: false,
      readOnly: parseStoreUrl(db).type === 'mongodb',
    });
  }
  const engine = await createEngine({
    kinds: await readKinds(flags.kinds),
    ...(now && { now: () => now }),
  });
  await loadFiles(engine, paths, flags);
  return engine;
}

export async function run(command: string, paths: string[], flags: DocumentFlags): Promise<void> {
  const engine = await open(paths, flags);
  try {
    const { namespace, componentType, groupBy, format } = flags;
    const reads = namespace === undefined ? engine.everywhere() : engine.namespace(namespace);
    const meta = { name: flags.name };
    const selecting = {
      export_parameters: await selectionOf(reads, flags),
      include_test_dependencies: flags.includeTestDependencies,
      hide_private_components: flags.hidePrivateComponents,
    };
    const upper = <Word extends string>(word: Word) => word.toUpperCase() as Uppercase<Word>;
    const component_type = componentType && (`COMPONENT_TYPE_${upper(componentType)}` as const);
    const grouping = groupBy && (`GROUPING_${upper(groupBy)}` as const);
    const report_type = format === 'html' ? 'REPORT_TYPE_HTML' : 'REPORT_TYPE_TXT';
    const { text } = await (command === 'notices'
      ? exportNotices(
          engine,
          { meta, spec: { ...selecting, grouping, report_type } },
          { namespace },
        )
      : (command === 'vex' ? exportVex : exportSbom)(
          engine,
          { meta, spec: { ...selecting, ...FORMATS[format], component_type } },
          { namespace },
        ));
    await write(text);
  } finally {
    await engine.close();
  }
}
