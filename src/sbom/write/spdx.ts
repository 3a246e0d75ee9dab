// SPDX 2.3, as the objects of its JSON form.
import { VERSION } from '../../version.js';
import { compareComponents, PURPOSES, refOf, titleOf } from '../component.js';
import type { Bom, Component, License } from '../component.js';
import { licenseForms, spdxIdOf, withNames } from '../licenses.js';
import { jsonHead, jsonList, mapped, type Draft } from './text.js';

export const DOCUMENT_ID = 'SPDXRef-DOCUMENT';
export const CREATOR = `Tool: trommel-${VERSION}`;

interface Package {
  readonly name: string;
  readonly SPDXID: string;
  readonly versionInfo: string | undefined;
  readonly downloadLocation: string;
  readonly filesAnalyzed: boolean;
  readonly licenseConcluded: string;
  readonly licenseDeclared: string;
  readonly copyrightText: string;
  readonly externalRefs: readonly Record<string, string>[] | undefined;
  readonly primaryPackagePurpose: string;
}

interface Relationship {
  readonly spdxElementId: string;
  readonly relationshipType: string;
  readonly relatedSpdxElement: string;
}

interface LicensingInfo {
  readonly licenseId: string;
  readonly name: string;
  readonly extractedText: string;
}

/** A document's parts, each made as it is written. */
export class Spdx {
  /** Each `LicenseRef-…` of the packages that have been written. */
  readonly licenses = new Map<string, LicensingInfo>();
  readonly #bom: Bom;
  readonly #all: readonly Component[];
  readonly #ids = new Map<Component, string>();
  readonly #formOf = licenseForms();

  constructor(bom: Bom) {
    this.#bom = bom;
    this.#all = [bom.root, ...bom.components];
  }

  get name(): string {
    return titleOf(this.#bom.root);
  }

  #idOf(component: Component): string {
    let id = this.#ids.get(component);
    if (id === undefined) this.#ids.set(component, (id = spdxIdOf('SPDXRef', refOf(component))));
    return id;
  }

  #addLicense(licenseId: string, name: string, text: string | undefined): string {
    if (!this.licenses.has(licenseId)) {
      this.licenses.set(licenseId, { licenseId, name, extractedText: text ?? name });
    }
    return licenseId;
  }

  #expression(given: readonly License[]): string {
    const { extracted } = this.#bom;
    // An expression that is not valid is written term by term, so that its references are not lost.
    const licenses = given.flatMap((license) =>
      this.#formOf(license.id).kind === 'name' ? withNames([license], extracted) : license,
    );
    const terms = licenses.map(({ id, text }) => {
      const { expression, kind, refs } = this.#formOf(id);
      // Tools give different texts one name, such as CUSTOM.
      if (kind === 'name') return this.#addLicense(spdxIdOf('LicenseRef', id, text), id, text);
      for (const ref of refs) {
        const known = extracted.get(ref);
        this.#addLicense(
          ref,
          known?.name ?? ref,
          known?.text ?? (kind === 'ref' ? text : undefined),
        );
      }
      return kind === 'expression' && licenses.length > 1 ? `(${expression})` : expression;
    });
    return terms.join(' AND ') || 'NOASSERTION';
  }

  packages(): Iterable<Package> {
    return mapped(this.#all, (component) => ({
      name: component.name,
      SPDXID: this.#idOf(component),
      versionInfo: component.version,
      downloadLocation: 'NOASSERTION',
      filesAnalyzed: false,
      licenseConcluded: this.#expression(component.discovered),
      licenseDeclared: this.#expression(component.declared),
      copyrightText: component.copyright ?? 'NOASSERTION',
      externalRefs: component.purl
        ? [
            {
              referenceCategory: 'PACKAGE-MANAGER',
              referenceType: 'purl',
              referenceLocator: component.purl,
            },
          ]
        : undefined,
      primaryPackagePurpose: PURPOSES.get(component.type ?? '') ?? 'LIBRARY',
    }));
  }

  *relationships(): Iterable<Relationship> {
    const relation = (spdxElementId: string, relationshipType: string, to: Component) => ({
      spdxElementId,
      relationshipType,
      relatedSpdxElement: this.#idOf(to),
    });
    yield relation(DOCUMENT_ID, 'DESCRIBES', this.#bom.root);
    for (const parent of this.#all) {
      const children = [...(parent.dependsOn ?? [])].sort(compareComponents);
      for (const child of children) {
        yield child.scope === 'normal'
          ? relation(this.#idOf(parent), 'DEPENDS_ON', child)
          : relation(this.#idOf(child), `${child.scope.toUpperCase()}_DEPENDENCY_OF`, parent);
      }
    }
  }
}

export function spdxJson(spdx: Spdx): Draft {
  function* body(): Iterable<string> {
    yield* jsonList('packages', spdx.packages());
    if (spdx.licenses.size > 0)
      yield* jsonList('hasExtractedLicensingInfos', spdx.licenses.values());
    yield* jsonList('relationships', spdx.relationships());
    yield '\n}\n';
  }
  return {
    head: ({ time, serial }) =>
      jsonHead({
        spdxVersion: 'SPDX-2.3',
        dataLicense: 'CC0-1.0',
        SPDXID: DOCUMENT_ID,
        name: spdx.name,
        documentNamespace: serial,
        creationInfo: { created: time, creators: [CREATOR] },
      }),
    body: body(),
  };
}
