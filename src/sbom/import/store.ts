// Stores a document as resources, and removes them again.
import type { Caller, Engine, Transaction } from '../../engine/api.js';
import { filter } from '../../filter/template.js';
import { ECOSYSTEMS } from '../../kinds/enums.js';
import { Pace, STEP, type Work } from '../../pace.js';
import { Fields } from '../../plan/fields.js';
import type { JsonObject } from '../../value/json.js';
import type { Component, License } from '../component.js';
import { sha256 } from '../licenses.js';
import { fullNameOf, packageNameOf } from '../names.js';
import { at, textAt } from '../values.js';
import type { ParsedSbom } from './collector.js';

/** Where, and as whom, an import writes. */
export interface Target {
  readonly engine: Engine;
  readonly namespace: string;
  readonly caller?: Caller | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Is shown each batch of the components' objects, and may refuse it by throwing. */
  readonly willStore?: (bodies: readonly object[]) => void;
}

const SBOM_CONTEXT = 'CONTEXT_TYPE_SBOM';
/** A record for each import, which makes two writes of one import conflict. */
const LOCKS = 'sbom-imports';
const BATCH = 128;

const ECOSYSTEM_NAMES: Record<string, string> = { mvn: 'MAVEN', composer: 'PACKAGIST' };

function ecosystemEnumOf({ ecosystem }: Component): string {
  const name = `ECOSYSTEM_${ECOSYSTEM_NAMES[ecosystem] ?? ecosystem.toUpperCase()}`;
  return ECOSYSTEMS.find((known) => known === name) ?? 'ECOSYSTEM_SBOM';
}

const licenseEntries = (licenses: readonly License[]): object[] =>
  licenses.map(({ id, text }) => ({ spdx_id: id, matched_text: text }));

/** The members that a PackageVersion's `spec` and a `dependency_data` share. */
const dataOf = (component: Component): object => ({
  package_name: packageNameOf(component),
  resolved_version: component.version,
  ecosystem: ecosystemEnumOf(component),
  purl: component.purl,
  copyright: component.copyright,
  component_type: component.type,
  dependencies_unknown: component.dependsOn ? undefined : true,
  declared_licenses: licenseEntries(component.declared),
  discovered_licenses: licenseEntries(component.discovered),
});

/** The full name of each component, and the graph. Those that differ only in their purls are numbered. */
function* graphOf({ root, components }: ParsedSbom): Work<[Map<Component, string>, JsonObject]> {
  const names = new Map<Component, string>();
  const uses = new Map<string, number>();
  const graph: JsonObject = {};
  for (const component of [root, ...components]) {
    const whole = fullNameOf(component);
    let name = whole;
    while (Object.hasOwn(graph, name)) {
      name = `${whole}#${uses.set(whole, (uses.get(whole) ?? 1) + 1).get(whole)}`;
    }
    graph[name] = [];
    if (names.set(component, name).size % STEP === 0) yield;
  }
  for (const [{ dependsOn = [] }, name] of names) {
    yield void (graph[name] = Array.from(dependsOn, (child) => names.get(child)!));
  }
  return [names, graph];
}

/** The objects of one import, in one transaction. */
class ImportWriter {
  readonly #objects;
  readonly pace: Pace;
  readonly context: JsonObject;
  readonly lock: string;

  constructor(
    private readonly target: Target,
    transaction: Transaction,
    private readonly identifier: string,
  ) {
    this.#objects = transaction.namespace(target.namespace, { caller: target.caller });
    this.pace = new Pace(target.signal);
    this.context = { type: SBOM_CONTEXT, id: identifier };
    this.lock = sha256(`${target.namespace}/${identifier}`);
  }

  async #stored(kind: string): Promise<string[]> {
    const { engine, namespace, caller, signal } = this.target;
    const parameters = {
      filter: filter`context.type == ${SBOM_CONTEXT} and context.id == ${this.identifier}`,
      mask: 'uuid',
    };
    const uuids: string[] = [];
    const rows = engine.namespace(namespace, { caller }).iterate(kind, parameters, { signal });
    for await (const { uuid } of rows) uuids.push(uuid as string);
    return uuids;
  }

  async clear(kind: string, uuids?: readonly string[]): Promise<void> {
    for (const uuid of uuids ?? (await this.#stored(kind))) {
      await this.#objects.delete(kind, uuid);
      await this.pace.rest();
    }
  }

  /** Writes the import's one object of a kind. It keeps its uuid, which other objects may hold. */
  async put(
    kind: string,
    body: { meta: object; spec: object; context?: object },
  ): Promise<JsonObject> {
    const [uuid, ...others] = await this.#stored(kind);
    await this.clear(kind, others);
    const object = { ...body, context: { ...body.context, ...this.context } };
    if (uuid === undefined) return this.#objects.create(kind, object);
    const given = ['name', 'description', 'tags', 'annotations', 'parent_kind', 'parent_uuid'];
    const meta = given.filter((key) => key in body.meta).map((key) => `meta.${key}`);
    const update_mask = [...meta, 'spec', ...(body.context ? ['context'] : [])].join();
    return this.#objects.update(kind, { ...object, uuid }, { update_mask });
  }

  async createAll<T>(
    kind: string,
    items: readonly T[],
    bodyOf: (item: T) => object,
  ): Promise<void> {
    for (let start = 0; start < items.length; start += BATCH) {
      const bodies = items.slice(start, start + BATCH).map(bodyOf);
      this.target.willStore?.(bodies);
      await this.#objects.createMany(kind, bodies);
      await this.pace.rest();
    }
  }
}

/** Writes a document's resources in place of any that it had, and gives its ImportedSBOM. */
export async function storeImport(
  target: Target,
  transaction: Transaction,
  sbom: ParsedSbom,
  record: JsonObject = {},
): Promise<JsonObject> {
  const { identifier, root } = sbom;
  // These are merged below, which would hide a wrong type from the kind's schema.
  for (const key of ['meta', 'context']) new Fields(record[key], [], key, true);
  const writer = new ImportWriter(target, transaction, identifier);
  await transaction.private.get(LOCKS, writer.lock);
  transaction.private.put(LOCKS, writer.lock, {});
  const facts = {
    kind: sbom.kind,
    identifier,
    version: sbom.version,
    main_component_purl: root.purl,
    supplier_name: sbom.supplier,
  };
  const project = await writer.put('Project', { meta: { name: root.name }, spec: { sbom: facts } });
  const project_uuid = project.uuid;
  const [names, dependency_graph] = await writer.pace.run(graphOf(sbom));
  const version = await writer.put('PackageVersion', {
    meta: { name: names.get(root), parent_kind: 'Project', parent_uuid: project_uuid },
    spec: {
      ...dataOf(root),
      project_uuid,
      resolved_dependencies: { dependency_graph },
      extracted_licenses: Array.from(sbom.extracted, ([spdx_id, { name, text }]) => ({
        spdx_id,
        name,
        matched_text: text,
      })),
    },
  });
  await writer.clear('DependencyMetadata');
  await writer.createAll('DependencyMetadata', sbom.components, (component) => ({
    meta: { name: names.get(component), parent_kind: 'PackageVersion', parent_uuid: version.uuid },
    context: writer.context,
    spec: {
      dependency_data: {
        ...dataOf(component),
        direct: root.dependsOn?.has(component) ?? false,
        scope: `DEPENDENCY_SCOPE_${component.scope.toUpperCase()}`,
      },
      importer_data: { project_uuid, package_version_uuid: version.uuid },
    },
  }));
  const name = textAt(record, 'meta', 'name') ?? root.name;
  return writer.put('ImportedSBOM', {
    ...record,
    meta: { ...(record.meta as JsonObject | undefined), name },
    spec: {
      ...(record.spec as JsonObject | undefined),
      ...facts,
      left_out: sbom.leftOut,
      project_uuid,
      package_version_uuid: version.uuid,
    },
  });
}

/** Deletes the resources that an ImportedSBOM made. A plain record made none. */
export async function removeImport(
  target: Target,
  transaction: Transaction,
  record: JsonObject,
): Promise<void> {
  const identifier = textAt(record, 'spec', 'identifier');
  const isImport = at(record, 'context', 'type') === SBOM_CONTEXT;
  if (!isImport || identifier === undefined || at(record, 'context', 'id') !== identifier) return;
  const writer = new ImportWriter(target, transaction, identifier);
  await transaction.private.get(LOCKS, writer.lock);
  transaction.private.delete(LOCKS, writer.lock);
  for (const kind of ['DependencyMetadata', 'PackageVersion', 'Project']) await writer.clear(kind);
}
