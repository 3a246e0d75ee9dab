// CycloneDX 1.6, as the objects of its JSON form. Their members are in the order that XML needs.
import type { Json } from '../../value/json.js';
import { compareText } from '../../value/text.js';
import { timeMs } from '../../value/time.js';
import { VERSION } from '../../version.js';
import { distinctLicenses, PURPOSES, refOf, type Bom, type Component } from '../component.js';
import { licenseForms, withNames } from '../licenses.js';
import { splitGroup } from '../names.js';
import type { Statement } from '../read/vulnerabilities.js';
import { at, listAt, textAt, textIn, textsAt } from '../values.js';
import { jsonHead, jsonList, mapped, type Draft } from './text.js';

/** A document's parts, each made as it is written. */
export interface CycloneDx {
  metadata(timestamp: string): object;
  readonly lists: Record<string, Iterable<object>>;
}

type FormOf = ReturnType<typeof licenseForms>;

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
const refsOf = (components: Iterable<Component>): string[] =>
  Array.from(components, refOf).sort(compareText);

/** The schema allows an expression only on its own. Beside other licences it is a name. */
function licensesOf(component: Component, { extracted }: Bom, formOf: FormOf): object[] {
  const declared = withNames(component.declared, extracted);
  const discovered = withNames(component.discovered, extracted);
  const isDeclared = new Set(declared.map(({ id }) => id));
  return distinctLicenses(declared, discovered).map(({ id, text }, _, { length }) => {
    const { kind, expression } = formOf(id);
    const acknowledgement = isDeclared.has(id) ? 'declared' : 'concluded';
    if (kind === 'expression' && length === 1) return { expression, acknowledgement };
    if (kind === 'id') return { license: { id: expression, acknowledgement } };
    return { license: { name: id, text: text && { content: text }, acknowledgement } };
  });
}

function componentOf(component: Component, bom: Bom, formOf: FormOf): object {
  const { type = '', version, scope, purl } = component;
  const [group, name] = splitGroup(component);
  return {
    type: PURPOSES.has(type) ? type : 'library',
    'bom-ref': refOf(component),
    group,
    name,
    // The schema allows no more. The purl has it whole.
    version: version?.slice(0, 1024),
    scope: scope === 'normal' ? undefined : 'excluded',
    licenses: unlessEmpty(licensesOf(component, bom, formOf)),
    copyright: component.copyright,
    purl,
  };
}

function* dependenciesOf({ root, components }: Bom): Iterable<object> {
  for (const component of [root, ...components]) {
    if (component.dependsOn)
      yield { ref: refOf(component), dependsOn: refsOf(component.dependsOn) };
  }
}

/** CVSS's qualitative scale: the least score of each severity. */
const SEVERITIES = Object.entries({ critical: 9, high: 7, medium: 4, low: 0.1, none: 0 });

function ratingOf(cvss: Json | undefined, method: string): object[] {
  const given = at(cvss, 'score') ?? at(cvss, 'base_score');
  const score = typeof given === 'number' && given >= 0 && given <= 10 ? given : undefined;
  const vector = textAt(cvss, 'vector');
  const level = textAt(cvss, 'level') ?? textAt(cvss, 'base_level');
  const [severity] =
    SEVERITIES.find(([name, least]) =>
      score === undefined ? level?.toLowerCase().endsWith(name) : score >= least,
    ) ?? [];
  if (severity === undefined && vector === undefined) return [];
  return [{ score, severity, method: vector?.startsWith('CVSS:3.1') ? 'CVSSv31' : method, vector }];
}

function timeOf(value: Json | undefined): string | undefined {
  const ms = timeMs(textIn(value) ?? '');
  return Number.isNaN(ms) ? undefined : new Date(ms).toISOString();
}

/** A reference is a URL, or has one. `URL` leaves in some characters that a URI cannot hold. */
function advisoryOf(reference: Json): object[] {
  const given = textIn(reference) ?? textAt(reference, 'url') ?? '';
  if (!/^https?:/i.test(given) || !URL.canParse(given)) return [];
  const { origin, pathname, search, hash } = new URL(given);
  const encoded = (part: string): string =>
    part.replace(/[[\]\\^`{|}#]|%(?![\da-f]{2})/gi, encodeURIComponent);
  return [{ url: origin + encoded(pathname + search) + (hash && `#${encoded(hash.slice(1))}`) }];
}

function vulnerabilityOf({ id, vulnerability, state, affects, remediations }: Statement): object {
  const { spec } = vulnerability;
  const aliases = [...new Set(textsAt(spec, 'aliases'))].filter((alias) => alias !== id);
  const [summary, more] = [textAt(spec, 'summary'), textAt(vulnerability, 'meta', 'description')];
  return {
    id,
    references: unlessEmpty(
      aliases.map((alias) => ({ id: alias, source: { name: alias.split('-')[0] } })),
    ),
    ratings: unlessEmpty([
      ...ratingOf(at(spec, 'cvss_v3_severity'), 'CVSSv3'),
      ...ratingOf(at(spec, 'cvss_v4_severity'), 'CVSSv4'),
    ]),
    description: summary ?? more,
    detail: summary === undefined || more === summary ? undefined : more,
    recommendation: [...remediations].sort(compareText).join('\n') || undefined,
    advisories: unlessEmpty(listAt(spec, 'references').flatMap(advisoryOf)),
    published: timeOf(at(spec, 'published')),
    updated: timeOf(at(spec, 'modified')),
    analysis: { state, justification: state === 'not_affected' ? 'code_not_reachable' : undefined },
    affects: refsOf(affects).map((ref) => ({ ref })),
  };
}

export function cycloneDxOf(bom: Bom, statements?: readonly Statement[]): CycloneDx {
  const formOf = licenseForms();
  return {
    metadata: (timestamp) => ({
      timestamp,
      tools: { components: [{ type: 'application', name: 'trommel', version: VERSION }] },
      component: componentOf(bom.root, bom, formOf),
    }),
    lists: {
      components: mapped(bom.components, (component) => componentOf(component, bom, formOf)),
      dependencies: dependenciesOf(bom),
      ...(statements && { vulnerabilities: mapped(statements, vulnerabilityOf) }),
    },
  };
}

export function cycloneDxJson({ metadata, lists }: CycloneDx): Draft {
  function* body(): Iterable<string> {
    for (const [name, items] of Object.entries(lists)) yield* jsonList(name, items);
    yield '\n}\n';
  }
  return {
    head: ({ time, serial }) =>
      jsonHead({
        bomFormat: 'CycloneDX',
        specVersion: '1.6',
        serialNumber: serial,
        version: 1,
        metadata: metadata(time),
      }),
    body: body(),
  };
}
