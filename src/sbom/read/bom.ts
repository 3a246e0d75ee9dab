// The components of the selected packages, and the edges between them.
import { sortInSteps } from '../../arrays/sort.js';
import { STEP, type Work } from '../../pace.js';
import type { JsonObject } from '../../value/json.js';
import { addEdge, compareComponents, ComponentSet, refOf, rootNamed } from '../component.js';
import type { Bom, Component, ExtractedLicense } from '../component.js';
import { LICENSE_REF, sha256 } from '../licenses.js';
import type { DocumentRequest } from '../request.js';
import { objectsAt, textAt } from '../values.js';
import { graphOf, Node, type PackageGraph } from './package-graph.js';
import type { Reader } from './reader.js';
import type { Selected } from './select.js';

/** Adds to `reached` all that it leads to through nodes that pass `enters`. A cycle ends it. */
function* spread(reached: Set<Node>, enters: (node: Node) => boolean): Work<Set<Node>> {
  let steps = 0;
  for (const { children } of reached) {
    for (const child of children) if (enters(child)) reached.add(child);
    if (++steps % STEP === 0) yield;
  }
  return reached;
}

/** Leaves out test and build dependencies, and what only they reach. What nothing reaches stays. */
function* withoutTests({ root, nodes }: PackageGraph): Work<Set<Node>> {
  const tests = new Set<Node>();
  let steps = 0;
  for (const node of nodes.values()) {
    if (node !== root && node.scope !== 'normal') tests.add(node);
    if (++steps % STEP === 0) yield;
  }
  const belowTests = yield* spread(new Set(tests), (node) => node !== root);
  const kept = new Set<Node>();
  for (const node of nodes.values()) {
    if (!belowTests.has(node)) kept.add(node);
    if (++steps % STEP === 0) yield;
  }
  return yield* spread(kept, (node) => !tests.has(node));
}

/** One package's part of a document. */
interface Part {
  readonly graph: PackageGraph;
  /** The nodes that the document shows. */
  readonly shown: Map<Node, Component>;
}

/** Collects the packages of one document. Each is pruned alone, so that batches add up to the whole. */
export class BomBuilder {
  readonly #components = new ComponentSet();
  readonly #extracted = new Map<string, ExtractedLicense>();
  readonly #parts = new Map<string, Part>();

  constructor(readonly request: DocumentRequest) {}

  /** A `LicenseRef-…` is local to its document. Gives new ids to those that another package has taken. */
  *#addExtracted(version: JsonObject): Work<Map<string, string>> {
    const renamed = new Map<string, string>();
    for (const entry of objectsAt(version, 'spec', 'extracted_licenses')) {
      const id = textAt(entry, 'spdx_id') ?? '';
      const license = { name: textAt(entry, 'name'), text: textAt(entry, 'matched_text') };
      const { name, text } = this.#extracted.get(id) ?? license;
      if (name !== license.name || text !== license.text) {
        renamed.set(id, `${id}-${sha256(JSON.stringify(license)).slice(0, 16)}`);
      }
      yield void this.#extracted.set(renamed.get(id) ?? id, license);
    }
    return renamed;
  }

  #add(node: Node, renamed?: Map<string, string>): Component {
    const component = node.toComponent();
    for (const key of renamed?.size ? (['declared', 'discovered'] as const) : []) {
      component[key] = component[key].map(({ id, text }) => ({
        id: id.replace(LICENSE_REF, (ref) => renamed!.get(ref) ?? ref),
        text,
      }));
    }
    return this.#components.add(refOf(component), component);
  }

  *addPackage(version: JsonObject, metadata: readonly JsonObject[]): Work<void> {
    const { withTests, withPrivate } = this.request;
    const graph = yield* graphOf(version, metadata);
    const kept = withTests ? graph.nodes.values() : yield* withoutTests(graph);
    const renamed = yield* this.#addExtracted(version);
    const shown = new Map<Node, Component>();
    const hidden = new Set<Node>();
    let steps = 0;
    for (const node of kept) {
      if (withPrivate || node === graph.root || !node.isPrivate)
        shown.set(node, this.#add(node, renamed));
      else hidden.add(node);
      if (++steps % 128 === 0) yield;
    }
    for (const [node, component] of shown) {
      if ((graph.hasEdges || node === graph.root) && !node.edgesUnknown)
        component.dependsOn ??= new Set();
      // What a hidden component depends on is still shipped, so the edges pass through it.
      const through = node.children.some((child) => hidden.has(child))
        ? yield* spread(new Set([node]), (child) => hidden.has(child))
        : [node];
      for (const parent of through) {
        for (const child of parent.children) {
          if (shown.has(child) && (child !== node || parent === node)) {
            addEdge(component, shown.get(child)!);
          }
        }
        if (++steps % STEP === 0) yield;
      }
    }
    this.#parts.set(version.uuid as string, { graph, shown });
  }

  /** The selected packages themselves. */
  get packages(): Set<Component> {
    return new Set([...this.#parts.values()].map(({ graph, shown }) => shown.get(graph.root)!));
  }

  /**
   * The component that a finding under a package names, unless the request leaves it out. One that
   * the package does not list is added, since its vulnerability must not be lost.
   */
  target(packageUuid: string, fullName: string | undefined): Component | undefined {
    const { graph, shown } = this.#parts.get(packageUuid)!;
    const node = fullName === undefined ? graph.root : graph.nodes.get(fullName);
    if (node) return shown.get(node);
    const { withTests, withPrivate } = this.request;
    const stray = graph.strays.get(fullName!) ?? new Node(fullName!);
    const isLeftOut = (!withTests && stray.scope !== 'normal') || (!withPrivate && stray.isPrivate);
    return isLeftOut ? undefined : this.#add(stray);
  }

  /** Several packages go under a root of this name. */
  *finish(name: string): Work<Bom> {
    const { packages } = this;
    const root =
      packages.size > 1 ? { ...rootNamed(name), dependsOn: packages } : [...packages][0]!;
    const components = yield* sortInSteps(this.#components.without(root), compareComponents);
    return { root, components, extracted: this.#extracted };
  }
}

export async function readPackages(
  reader: Reader,
  request: DocumentRequest,
  { packages }: Selected,
): Promise<BomBuilder> {
  const metadata = await reader.under('DependencyMetadata', packages);
  const builder = new BomBuilder(request);
  for (const version of packages) {
    await reader.pace.run(builder.addPackage(version, metadata.get(version.uuid as string) ?? []));
    await reader.pace.rest();
  }
  return builder;
}
