// One package's dependencies, from its PackageVersion and the DependencyMetadata under it.
import { STEP, type Work } from '../../pace.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { distinctLicenses, widerScope, type Component, type License } from '../component.js';
import type { Scope } from '../component.js';
import { parseFullName, parsePackageName, purlOf, usablePurl, withVersion } from '../names.js';
import { at, isUnasserted, listAt, textAt, textIn } from '../values.js';

/** What one package says of one dependency, or of itself. */
export class Node {
  readonly children: Node[] = [];
  /** Each a `dependency_data`. For the package itself, its `spec`. */
  readonly data: Json[] = [];
  /** Its entry in `resolved_dependencies.dependencies`. */
  listed: JsonObject | undefined;

  constructor(readonly fullName: string) {}

  get scope(): Scope {
    let scope: Scope | undefined;
    for (const data of this.data) {
      const given = SCOPES.get(at(data, 'scope'));
      if (given) scope = widerScope(scope, given);
    }
    return scope ?? listedScope(this.listed ?? {});
  }

  get isPrivate(): boolean {
    return this.listed?.public === false || this.data.some((data) => at(data, 'internal') === true);
  }

  /** An import marks a component of whose dependencies its document says nothing. */
  get edgesUnknown(): boolean {
    return this.data.some((data) => at(data, 'dependencies_unknown') === true);
  }

  #text(key: string): string | undefined {
    for (const data of this.data) if (textAt(data, key)) return textAt(data, key);
    return undefined;
  }

  #licenses(key: string): License[] {
    return distinctLicenses(...this.data.map((data) => licensesIn(listAt(data, key))));
  }

  toComponent(): Component {
    const [packageName, version] = [this.#text('package_name'), this.#text('resolved_version')];
    // A name or a version may itself hold an `@`, so the stored parts are surer than the whole.
    const whole = version === undefined ? packageName : `${packageName}@${version}`;
    const coordinates =
      packageName !== undefined && isNameOf(this.fullName, whole!)
        ? parsePackageName(packageName, version)
        : parseFullName(this.fullName);
    const stored = this.#text('purl') ?? textAt(this.listed, 'purl');
    return {
      ecosystem: coordinates.ecosystem,
      name: coordinates.name,
      version: coordinates.version,
      purl: (stored && usablePurl(stored)) || purlOf(coordinates),
      type: this.#text('component_type'),
      scope: this.scope,
      declared: this.#licenses('declared_licenses'),
      discovered: this.#licenses('discovered_licenses'),
      copyright: this.#text('copyright'),
      uuid: this.#text('package_version_uuid'),
      namespace: this.#text('namespace'),
      dependsOn: undefined,
    };
  }
}

const SCOPES = new Map<Json | undefined, Scope>(
  (['test', 'build', 'normal'] as const).flatMap((scope, i) => [
    [`DEPENDENCY_SCOPE_${scope.toUpperCase()}`, scope],
    [i + 1, scope],
  ]),
);

/** Each ecosystem has a field and an enum of its own, such as `maven_dependency_scope`. */
function listedScope(listed: JsonObject): Scope {
  for (const key in listed) {
    const value = key.endsWith('dependency_scope') ? (textIn(listed[key]) ?? '') : '';
    if (/(?:^|_)(?:TEST|DEV|DEVELOPMENT)$/i.test(value)) return 'test';
    if (/(?:^|_)BUILD$/i.test(value)) return 'build';
  }
  return 'normal';
}

function licensesIn(entries: readonly Json[]): License[] {
  return entries.flatMap((entry) => {
    const id = textAt(entry, 'spdx_id') ?? textAt(entry, 'spdx_expr') ?? textAt(entry, 'name');
    if (id === undefined || isUnasserted(id)) return [];
    return { id: id.trim(), text: textAt(entry, 'matched_text') };
  });
}

/** An import numbers the components that differ only in their purls: `name@version#2`. */
const isNameOf = (fullName: string, whole: string): boolean =>
  fullName.startsWith(whole) && /^(?:#\d+)?$/.test(fullName.slice(whole.length));

function nameOfMetadata(metadata: JsonObject, data: Json | undefined): string | undefined {
  const [own, packageName] = [textAt(metadata, 'meta', 'name'), textAt(data, 'package_name')];
  if (packageName === undefined) return own;
  const whole = withVersion(packageName, textAt(data, 'resolved_version'));
  return own !== undefined && isNameOf(own, whole) ? own : whole;
}

export interface PackageGraph {
  readonly root: Node;
  /** By full name, the root included. */
  readonly nodes: Map<string, Node>;
  /** Those that have metadata, but no place in the graph. */
  readonly strays: Map<string, Node>;
  /** Whether a graph is stored. Otherwise only the root's edges are known. */
  readonly hasEdges: boolean;
}

export function* graphOf(version: JsonObject, metadata: readonly JsonObject[]): Work<PackageGraph> {
  const [nodes, strays] = [new Map<string, Node>(), new Map<string, Node>()];
  const nodeOf = (name: string, among = nodes): Node =>
    among.get(name) ?? among.set(name, new Node(name)).get(name)!;
  const root = nodeOf(textAt(version, 'meta', 'name') ?? (version.uuid as string));
  root.data.push(version.spec ?? null);
  const resolved = at(version, 'spec', 'resolved_dependencies');
  const graph = at(resolved, 'dependency_graph');
  const parents = isObject(graph) ? Object.keys(graph) : [];
  let steps = 0;
  for (const name of parents.filter(textIn)) {
    const { children } = nodeOf(name);
    for (const child of listAt(graph, name)) {
      if (textIn(child)) children.push(nodeOf(child as string));
      if (++steps % STEP === 0) yield;
    }
    if (++steps % STEP === 0) yield;
  }
  for (const listed of listAt(resolved, 'dependencies')) {
    const name = textAt(listed, 'name');
    if (name !== undefined) nodeOf(name).listed = listed as JsonObject;
    if (++steps % STEP === 0) yield;
  }
  const hasEdges = parents.length > 0;
  for (const each of metadata) {
    if (++steps % STEP === 0) yield;
    const data = at(each, 'spec', 'dependency_data');
    const name = nameOfMetadata(each, data);
    if (name === undefined) continue;
    // The graph may spell a name as `meta.name` does, and not as its parts do.
    const known = nodes.get(name) ?? nodes.get(textAt(each, 'meta', 'name') ?? name);
    const node = hasEdges ? (known ?? nodeOf(name, strays)) : nodeOf(name);
    if (node === root) continue;
    node.data.push(data ?? null);
    if (at(data, 'direct') === true && !strays.has(name)) root.children.push(node);
  }
  return { root, nodes, strays, hasEdges };
}
