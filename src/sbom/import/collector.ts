// What reading CycloneDX and reading SPDX share: components by their ids, and the edges between them.
import { PackageURL } from 'packageurl-js';
import { textOfError } from '../../errors.js';
import { shown } from '../../wording.js';
import { ComponentSet, refOf, type Bom, type Component } from '../component.js';
import { ecosystemOf, fullNameOf, usablePurl, type Coordinates } from '../names.js';
import type { Place } from './place.js';

/** A document, read and checked. */
export interface ParsedSbom extends Bom {
  readonly kind: 'SBOM_KIND_CYCLONEDX' | 'SBOM_KIND_SPDX';
  readonly identifier: string;
  readonly version: string;
  readonly supplier: string | undefined;
  /** How many the document has of each thing that is not stored, such as `vulnerabilities`. */
  readonly leftOut: Readonly<Record<string, number>>;
}

/** Is told of each edge that is left out. Without it, such an edge is an error. */
export type OnInvalid = ((message: string) => void) | undefined;

function partsOf(purl: Place) {
  try {
    // The rules of each type are not applied: tools break them, and the purl is kept as it is.
    const [type, namespace, name, version] = PackageURL.parseString(
      usablePurl(purl.text!) ?? purl.text!,
    );
    if (type && name && usablePurl(purl.text!))
      return { type: type.toLowerCase(), namespace, name, version };
  } catch (error) {
    throw purl.fault(`is not a package URL: ${shown(purl.text)} (${textOfError(error)})`);
  }
  throw purl.fault(`is not a package URL: ${shown(purl.text)}`);
}

export function coordinatesOf(
  given: string,
  group: string | undefined,
  version: string | undefined,
  purl: Place | undefined,
): Coordinates & Pick<Component, 'purl'> {
  const parts = purl?.text === undefined ? undefined : partsOf(purl);
  const isMaven = parts?.type === 'maven';
  const joint = isMaven ? ':' : '/';
  // GitHub has put the package manager first, as in `pip:flask`.
  const bare = given.replace(/^[a-z]+:/, '');
  const inPurl = [parts?.namespace, parts?.name].filter(Boolean).join(joint);
  const name = parts && bare.toLowerCase() === inPurl.toLowerCase() ? bare : given;
  const prefix = isMaven && !name.includes(':') ? (group ?? parts.namespace) : group;
  return {
    ecosystem: parts ? ecosystemOf(parts.type) : 'generic',
    name: !prefix || name.startsWith(prefix + joint) ? name : prefix + joint + name,
    version: version ?? (parts?.version || undefined),
    purl: parts && purl!.text,
  };
}

export class Collector {
  readonly components = new ComponentSet();
  readonly leftOut: Record<string, number> = {};
  /** `null` is something else that an edge may name, such as a file or a service. */
  readonly #byId = new Map<string, Component | null>();

  constructor(private readonly onInvalid: OnInvalid) {}

  /** Tools list a package once for each place where they found it. Those become one component. */
  add(id: Place, given: Component): Component {
    const component = this.components.add(given.purl ? refOf(given) : fullNameOf(given), given);
    if (id.text === undefined) return component;
    if ((this.#byId.get(id.text) ?? component) !== component) {
      throw id.fault(`is ${shown(id.text)}, as is that of a different component`);
    }
    this.#byId.set(id.text, component);
    return component;
  }

  leaveOut(what: string, count = 1): void {
    if (count > 0) this.leftOut[what] = (this.leftOut[what] ?? 0) + count;
  }

  addOther({ text }: Place): void {
    if (text !== undefined && !this.#byId.has(text)) this.#byId.set(text, null);
  }

  /** Notes that the document states a component's dependencies, if only to say that it has none. */
  markEdgesKnown({ text = '' }: Place): void {
    const component = this.#byId.get(text);
    if (component) component.dependsOn ??= new Set();
  }

  /** The component that one end of an edge names, if it names one. */
  find(id: Place): Component | undefined {
    const found = this.#byId.get(id.requiredText);
    if (found !== undefined) return found ?? undefined;
    const problem = `is ${shown(id.text)}, which nothing in the document has as its id`;
    if (!this.onInvalid) throw id.fault(problem);
    this.onInvalid(`${id.where} ${problem}.`);
    return undefined;
  }
}
