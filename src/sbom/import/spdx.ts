// Reads SPDX 2, from its JSON form.
import type { Work } from '../../pace.js';
import { addEdge, PURPOSES, rootNamed, widerScope } from '../component.js';
import type { Component, ExtractedLicense, License, Scope } from '../component.js';
import { addTo, isUnasserted } from '../values.js';
import { Collector, coordinatesOf, type OnInvalid, type ParsedSbom } from './collector.js';
import type { Place } from './place.js';

/** The relationships that are edges. Most name the dependency first, and some say when it is needed. */
const FORWARD = ['DEPENDS_ON', 'CONTAINS', 'HAS_PREREQUISITE', 'STATIC_LINK', 'DYNAMIC_LINK'];
const BACKWARD = new Map<string, Scope>([
  ['DEPENDENCY_OF', 'normal'],
  ['RUNTIME_DEPENDENCY_OF', 'normal'],
  ['OPTIONAL_DEPENDENCY_OF', 'normal'],
  ['PROVIDED_DEPENDENCY_OF', 'normal'],
  ['PREREQUISITE_FOR', 'normal'],
  ['CONTAINED_BY', 'normal'],
  ['TEST_DEPENDENCY_OF', 'test'],
  ['TEST_TOOL_OF', 'test'],
  ['DEV_DEPENDENCY_OF', 'test'],
  ['DEV_TOOL_OF', 'test'],
  ['BUILD_DEPENDENCY_OF', 'build'],
  ['BUILD_TOOL_OF', 'build'],
]);

const asserted = ({ text }: Place): string | undefined =>
  isUnasserted(text) ? undefined : text?.trim();

function licensesOf(place: Place): License[] {
  const id = asserted(place);
  return id === undefined ? [] : [{ id }];
}

/** SPDX gives a scope to each edge. A component is needed at run time if normal edges alone lead to it. */
class Scopes {
  readonly #normal = new Map<Component, Component[]>();
  readonly #others = new Map<Component, Scope>();
  readonly #children = new Set<Component>();

  add(parent: Component, child: Component, scope: Scope): void {
    this.#children.add(child);
    if (scope === 'normal') addTo(this.#normal, parent, child);
    else this.#others.set(child, widerScope(this.#others.get(child), scope));
  }

  *apply(described: readonly Component[]): Work<void> {
    const tops = [...this.#normal.keys()].filter((parent) => !this.#children.has(parent));
    const needed = new Set([...described, ...tops]);
    for (const parent of needed) {
      for (const child of this.#normal.get(parent) ?? []) needed.add(child);
      yield;
    }
    for (const [component, scope] of this.#others)
      if (!needed.has(component)) component.scope = scope;
  }
}

function componentOf(place: Place): Component {
  const purl = [...place.at('externalRefs')].find((ref) => ref.at('referenceType').text === 'purl');
  const type = place.at('primaryPackagePurpose').text?.toLowerCase().replace('_', '-');
  return {
    ...coordinatesOf(
      place.at('name').requiredText,
      undefined,
      asserted(place.at('versionInfo')),
      purl?.at('referenceLocator'),
    ),
    type: PURPOSES.has(type ?? '') ? type : undefined,
    copyright: asserted(place.at('copyrightText')),
    scope: 'normal',
    declared: licensesOf(place.at('licenseDeclared')),
    discovered: licensesOf(place.at('licenseConcluded')),
  };
}

export function* readSpdx(
  document: Place,
  hash: () => string,
  onInvalid: OnInvalid,
): Work<ParsedSbom> {
  const version = document.at('spdxVersion');
  if (!version.requiredText.startsWith('SPDX-2.')) throw version.fault('must be SPDX-2.x');
  const identifier = document.at('documentNamespace').text ?? hash();
  const extracted = new Map<string, ExtractedLicense>();
  for (const info of document.at('hasExtractedLicensingInfos')) {
    const [name, text] = [asserted(info.at('name')), asserted(info.at('extractedText'))];
    yield void extracted.set(info.at('licenseId').requiredText, { name, text });
  }
  const collector = new Collector(onInvalid);
  const suppliers = new Map<Component, string | undefined>();
  for (const place of document.at('packages')) {
    const component = collector.add(place.at('SPDXID'), componentOf(place));
    yield void suppliers.set(component, suppliers.get(component) ?? asserted(place.at('supplier')));
  }
  collector.addOther(document.at('SPDXID'));
  for (const list of ['files', 'snippets']) {
    for (const other of document.at(list)) {
      collector.leaveOut(list);
      yield collector.addOther(other.at('SPDXID'));
    }
  }
  const find = (id: Place): Component | undefined =>
    /^(?:DocumentRef-|(?:NONE|NOASSERTION|SPDXRef-DOCUMENT)$)/.test(id.requiredText)
      ? undefined
      : collector.find(id);
  const described = new Set(Array.from(document.at('documentDescribes'), find));
  const scopes = new Scopes();
  for (const relationship of document.at('relationships')) {
    yield;
    const type = relationship.at('relationshipType').requiredText;
    const ends = [relationship.at('spdxElementId'), relationship.at('relatedSpdxElement')] as const;
    const [from, to] = BACKWARD.has(type) || type === 'DESCRIBED_BY' ? [ends[1], ends[0]] : ends;
    if (type.startsWith('DESCRIBE') && !find(from)) {
      described.add(find(to));
      continue;
    }
    const [parent, child] =
      FORWARD.includes(type) || BACKWARD.has(type) ? [find(from), find(to)] : [];
    if (!parent || !child) {
      collector.leaveOut('relationships');
      continue;
    }
    addEdge(parent, child);
    scopes.add(parent, child, BACKWARD.get(type) ?? 'normal');
  }
  const tops = [...described].filter((component) => component !== undefined);
  yield* scopes.apply(tops);
  const root =
    tops.length === 1
      ? tops[0]!
      : { ...rootNamed(document.at('name').text ?? identifier), dependsOn: new Set(tops) };
  return {
    kind: 'SBOM_KIND_SPDX',
    identifier,
    version: '1',
    supplier: suppliers.get(root)?.replace(/^(?:Organization|Person): */, ''),
    root,
    components: collector.components.without(root),
    extracted,
    leftOut: collector.leftOut,
  };
}
