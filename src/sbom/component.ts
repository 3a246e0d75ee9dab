// What every reader of a bill of materials gives, and every writer takes.
import { compareText } from '../value/text.js';
import { encoded, type Coordinates } from './names.js';

/** When a dependency is needed. */
export type Scope = 'normal' | 'test' | 'build';

export interface License {
  /** An SPDX id or expression, or else a name. */
  readonly id: string;
  readonly text?: string | undefined;
}

/** What a document says a `LicenseRef-…` stands for. */
export interface ExtractedLicense {
  readonly name: string | undefined;
  readonly text: string | undefined;
}

export interface Component extends Coordinates {
  readonly purl: string | undefined;
  /** As CycloneDX names it. */
  type: string | undefined;
  scope: Scope;
  declared: readonly License[];
  discovered: readonly License[];
  copyright?: string | undefined;
  /** The uuid of its own PackageVersion. */
  uuid?: string | undefined;
  /** Where that is, if it is not in `oss`. */
  namespace?: string | undefined;
  /** Absent if its dependencies are not known. */
  dependsOn?: Set<Component> | undefined;
}

export interface Bom {
  readonly root: Component;
  /** All but the root. */
  readonly components: readonly Component[];
  readonly extracted: ReadonlyMap<string, ExtractedLicense>;
}

/** A component that is no package: it stands for several. */
export const rootNamed = (name: string): Component => ({
  ecosystem: 'generic',
  name,
  version: undefined,
  purl: undefined,
  type: undefined,
  scope: 'normal',
  declared: [],
  discovered: [],
});

const VERSIONED = /^[^?#]*[^/?#]@[^?#]/;

/** Identifies a component in every document. Some tools give all versions of a package one purl. */
export function refOf({ purl, name, version }: Component): string {
  if (purl === undefined) return `root:${name}`;
  return version === undefined || VERSIONED.test(purl) ? purl : `${purl}|${encoded(version)}`;
}

export const compareComponents = (a: Component, b: Component): number =>
  compareText(a.purl!, b.purl!) || compareText(a.version ?? '', b.version ?? '');

export const titleOf = ({ name, version }: Component): string =>
  version === undefined ? name : `${name} ${version}`;

/** Each licence once, in order. */
export function distinctLicenses(...lists: (readonly License[])[]): License[] {
  const byId = new Map<string, License>();
  for (const list of lists) {
    for (const license of list) {
      if (byId.get(license.id)?.text === undefined) byId.set(license.id, license);
    }
  }
  return [...byId.values()];
}

const RANK: Record<Scope, number> = { normal: 0, build: 1, test: 2 };

/** What is needed at run time anywhere is not a test dependency. */
export const widerScope = (a: Scope | undefined, b: Scope): Scope =>
  a !== undefined && RANK[a] < RANK[b] ? a : b;

/** Holds each component once, with all that is said of it in any place. */
export class ComponentSet {
  readonly #byKey = new Map<string, Component>();

  /** Gives the component that stands for this one from now on. */
  add(key: string, component: Component): Component {
    const known = this.#byKey.get(key);
    if (!known) return (this.#byKey.set(key, component), component);
    known.type ??= component.type;
    known.uuid ??= component.uuid;
    known.namespace ??= component.namespace;
    const { copyright } = component;
    if (copyright !== undefined && !known.copyright?.includes(copyright)) {
      known.copyright = known.copyright ? `${known.copyright}\n${copyright}` : copyright;
    }
    known.scope = widerScope(known.scope, component.scope);
    known.declared = distinctLicenses(known.declared, component.declared);
    known.discovered = distinctLicenses(known.discovered, component.discovered);
    return known;
  }

  without(root: Component): Component[] {
    return [...this.#byKey.values()].filter((component) => component !== root);
  }
}

export function addEdge(from: Component, to: Component): void {
  (from.dependsOn ??= new Set()).add(to);
}

/** CycloneDX's types of component, each with the purpose that SPDX has for it. */
export const PURPOSES: ReadonlyMap<string, string> = new Map([
  ...'application framework library container operating-system device firmware file'
    .split(' ')
    .map((type) => [type, type.toUpperCase()] as const),
  ...'platform device-driver machine-learning-model data cryptographic-asset'
    .split(' ')
    .map((type) => [type, 'OTHER'] as const),
]);
