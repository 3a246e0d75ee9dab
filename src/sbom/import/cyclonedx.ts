// Reads CycloneDX, of any version, from its JSON form.
import type { Work } from '../../pace.js';
import {
  addEdge,
  distinctLicenses,
  rootNamed,
  type Component,
  type License,
} from '../component.js';
import { Collector, coordinatesOf, type OnInvalid, type ParsedSbom } from './collector.js';
import type { Place } from './place.js';

const DEEPEST = 100;

function licenseOf(choice: Place): License & { isConcluded: boolean } {
  const license = choice.at('license');
  const id = choice.at('expression').text ?? license.at('id').text ?? license.at('name').text;
  const attached = license.at('text');
  const content = attached.at('content').text;
  const isBase64 = attached.at('encoding').text === 'base64';
  // Some tools give only an address, and some an empty entry.
  const name = id ?? license.at('url').text;
  if (name === undefined && (content ?? choice.at('id').text ?? choice.at('name').text)) {
    throw choice.fault('must have license.id, license.name or expression');
  }
  return {
    id: name?.trim() ?? '',
    text: content && isBase64 ? Buffer.from(content, 'base64').toString() : content,
    isConcluded: (license.exists ? license : choice).at('acknowledgement').text === 'concluded',
  };
}

/** npm's tools mark development dependencies with a property, since their scope is `optional`. */
function isForTests(component: Place): boolean {
  const isMark = (property: Place): boolean =>
    property.at('name').value === 'cdx:npm:package:development' &&
    property.at('value').value === 'true';
  return component.at('scope').text === 'excluded' || [...component.at('properties')].some(isMark);
}

function componentOf(place: Place): Component {
  const read = (list: Place) => Array.from(list, licenseOf).filter(({ id }) => id !== '');
  const licenses = read(place.at('licenses'));
  return {
    ...coordinatesOf(
      place.at('name').requiredText,
      place.at('group').text,
      place.at('version').text,
      place.at('purl'),
    ),
    type: place.at('type').text,
    copyright: place.at('copyright').text?.trim(),
    scope: isForTests(place) ? 'test' : 'normal',
    declared: distinctLicenses(licenses.filter(({ isConcluded }) => !isConcluded)),
    discovered: distinctLicenses(
      licenses.filter(({ isConcluded }) => isConcluded),
      read(place.at('evidence').at('licenses')),
    ),
  };
}

/** The items of a list, and of the lists of the same name within them. */
function* nested(holder: Place, name: string, depth = 0): Iterable<Place> {
  if (depth > DEEPEST) throw holder.fault(`is nested more than ${DEEPEST} deep`);
  for (const item of holder.at(name)) {
    yield item;
    yield* nested(item, name, depth + 1);
  }
}

export function* readCycloneDx(
  bom: Place,
  hash: () => string,
  onInvalid: OnInvalid,
): Work<ParsedSbom> {
  const identifier = bom.at('serialNumber').text ?? hash();
  const collector = new Collector(onInvalid);
  const countVulnerabilities = (holder: Place): void =>
    collector.leaveOut('vulnerabilities', [...holder.at('vulnerabilities')].length);
  function add(place: Place): Component {
    countVulnerabilities(place);
    return collector.add(place.at('bom-ref'), componentOf(place));
  }
  const metadata = bom.at('metadata');
  const main = metadata.at('component');
  const root = main.exists ? add(main) : rootNamed(identifier);
  for (const holder of [main, bom]) {
    for (const place of nested(holder, 'components')) yield void add(place);
  }
  for (const service of nested(bom, 'services')) {
    collector.addOther(service.at('bom-ref'));
    collector.leaveOut('services');
  }
  countVulnerabilities(bom);
  // A BOM-Link leads to another document.
  const find = (ref: Place) => (ref.text?.startsWith('urn:cdx:') ? undefined : collector.find(ref));
  for (const dependency of bom.at('dependencies')) {
    const refs = [...dependency.at('dependsOn')];
    const parent = refs.length > 0 ? find(dependency.at('ref')) : undefined;
    collector.markEdgesKnown(dependency.at('ref'));
    for (const ref of refs) {
      const child = find(ref);
      if (parent && child) addEdge(parent, child);
      else collector.leaveOut('edges');
      yield;
    }
  }
  const suppliers = [metadata, main].map((holder) => holder.at('supplier').at('name').text);
  return {
    kind: 'SBOM_KIND_CYCLONEDX',
    identifier,
    version: bom.at('version').text ?? '1',
    supplier: suppliers[0] ?? suppliers[1],
    root,
    components: collector.components.without(root),
    extracted: new Map(),
    leftOut: collector.leftOut,
  };
}
