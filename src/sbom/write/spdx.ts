// SPDX 2.3, as the objects of its JSON form.
import { compareText } from '../../value/text.js';
import { VERSION } from '../../version.js';
import { PURPOSES, refOf, titleOf, type Bom, type Component, type License } from '../component.js';
import { licenseForms, spdxIdOf } from '../licenses.js';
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

  #expression(licenses: readonly License[]): string {
    const terms = licenses.map(({ id, text }) => {
      const { expression, kind, refs } = this.#formOf(id);
      for (const licenseId of refs.filter((ref) => !this.licenses.has(ref))) {
        const known = this.#bom.extracted.get(licenseId);
        const name = known?.name ?? (kind === 'name' ? id : licenseId);
        const extractedText = known?.text ?? ((kind === 'name' && text) || name);
        this.licenses.set(licenseId, { licenseId, name, extractedText });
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
      copyrightText: 'NOASSERTION',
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
      const children = [...(parent.dependsOn ?? [])].sort((a, b) => compareText(a.purl!, b.purl!));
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
