// CycloneDX's XML form, from the objects of its JSON form.
import type { CycloneDx } from './cyclonedx.js';
import { escapeAttribute, escapeText, type Draft } from './text.js';

/** The element for each item of a list. */
const ITEMS: Record<string, string> = {
  components: 'component',
  dependencies: 'dependency',
  vulnerabilities: 'vulnerability',
  references: 'reference',
  ratings: 'rating',
  advisories: 'advisory',
  affects: 'target',
};

const ATTRIBUTES = new Set(['type', 'bom-ref', 'acknowledgement']);

const dependency = (ref: string, inside = ''): string =>
  `<dependency ref="${escapeAttribute(ref)}"${inside ? `>${inside}</dependency>` : '/>'}`;

function licenseElement(choice: {
  license?: object;
  expression?: string;
  acknowledgement?: string;
}) {
  if (choice.license) return element('license', choice.license);
  return `<expression acknowledgement="${choice.acknowledgement}">${escapeText(choice.expression!)}</expression>`;
}

function element(name: string, value: unknown): string {
  if (name === 'dependency') {
    const { ref, dependsOn } = value as { ref: string; dependsOn: string[] };
    return dependency(ref, dependsOn.map((child) => dependency(child)).join(''));
  }
  if (name === 'text') value = (value as { content: string }).content;
  let [attributes, content] = ['', ''];
  if (typeof value !== 'object') content = escapeText(String(value));
  else if (Array.isArray(value)) {
    for (const item of value) {
      content += name === 'licenses' ? licenseElement(item) : element(ITEMS[name]!, item);
    }
  } else {
    for (const [key, member] of Object.entries(value!)) {
      if (member === undefined) continue;
      if (ATTRIBUTES.has(key)) attributes += ` ${key}="${escapeAttribute(member)}"`;
      else content += element(key, member);
    }
  }
  return `<${name}${attributes}>${content}</${name}>`;
}

export function cycloneDxXml({ metadata, lists }: CycloneDx): Draft {
  function* body(): Iterable<string> {
    for (const [name, items] of Object.entries(lists)) {
      yield `  <${name}>\n`;
      for (const item of items) yield `    ${element(ITEMS[name]!, item)}\n`;
      yield `  </${name}>\n`;
    }
    yield '</bom>\n';
  }
  return {
    head: ({ time, serial }) =>
      '<?xml version="1.0" encoding="UTF-8"?>\n' +
      `<bom xmlns="http://cyclonedx.org/schema/bom/1.6" serialNumber="${serial}" version="1">\n` +
      `  ${element('metadata', metadata(time))}\n`,
    body: body(),
  };
}
