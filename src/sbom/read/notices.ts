// The licence texts and copyrights of dependencies, from under their own PackageVersions.
import { filter } from '../../filter/template.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { namespaceOf } from '../../value/namespace.js';
import type { Bom, Component, License } from '../component.js';
import { withNames } from '../licenses.js';
import { fullNameOf } from '../names.js';
import { at, isUnasserted, listAt, textAt, textIn, textsAt } from '../values.js';
import type { Reader } from './reader.js';

export interface Notice {
  readonly component: Component;
  /** The texts of each licence. Under `''` are those that name none. */
  readonly licenses: ReadonlyMap<string, ReadonlySet<string>>;
  readonly copyrights: readonly string[];
}

const ANYWHERE = { anywhere: true };
const METRIC = 'pkg_version_info_for_license';

const homeOf = ({ namespace = 'oss' }: Component): string => namespace;

/** Gives the `spec` of a PackageLicense, or the part of a Metric that has the same members. */
async function readSources(
  reader: Reader,
  components: readonly Component[],
): Promise<(component: Component) => JsonObject[]> {
  const unlinked = new Map<Component, string>();
  const uuids = new Map<Component, string>();
  for (const component of components) {
    if (component.uuid === undefined) unlinked.set(component, fullNameOf(component));
    else uuids.set(component, component.uuid);
    if (reader.pace.due) await reader.pace.rest();
  }
  const homes = [...new Set([...unlinked.keys()].map(homeOf))];
  const atHome = { ...ANYWHERE, filter: [filter`tenant_meta.namespace in ${homes}`] };
  const byName = await reader.by('PackageVersion', 'meta.name', unlinked.values(), atHome);
  for (const [component, name] of unlinked) {
    const own = byName.get(name)?.find((each) => namespaceOf(each) === homeOf(component));
    if (own) uuids.set(component, own.uuid as string);
    if (reader.pace.due) await reader.pace.rest();
  }
  const licenses = await reader.by('PackageLicense', 'meta.parent_uuid', uuids.values(), ANYWHERE);
  const lacking = [...uuids.values()].filter((uuid) => !licenses.get(uuid)?.some(hasText));
  const metrics = await reader.by('Metric', 'meta.parent_uuid', lacking, {
    ...ANYWHERE,
    filter: [`meta.name == ${METRIC} or spec.analytic == ${METRIC}`],
  });
  return (component) => {
    const uuid = uuids.get(component) ?? '';
    return [
      ...(licenses.get(uuid) ?? []).map(({ spec }) => spec),
      ...(metrics.get(uuid) ?? []).map(({ spec }) =>
        at(spec, 'metric_values', 'licenseInfoType', 'license_info'),
      ),
    ].filter(isObject);
  };
}

/** `license_text` is one text, or several in a list or a map. */
function wholeTexts({ license_text }: JsonObject): string[] {
  const texts = isObject(license_text) ? Object.values(license_text) : [license_text].flat();
  return texts.flatMap((text) => textIn(text) ?? []);
}

const foundIn = (source: JsonObject): License[] =>
  listAt(source, 'all_licenses').map((entry) => {
    const id =
      textAt(entry, 'spdx_expr') ?? textAt(entry, 'spdx_id') ?? textAt(entry, 'name') ?? '';
    return { id: isUnasserted(id) ? '' : id, text: textAt(entry, 'matched_text') };
  });

const hasText = ({ spec }: JsonObject): boolean =>
  isObject(spec) && (wholeTexts(spec).length > 0 || foundIn(spec).some(({ text }) => text));

export async function readNotices(
  reader: Reader,
  components: readonly Component[],
  extracted: Bom['extracted'],
): Promise<Notice[]> {
  const sourcesOf = await readSources(reader, components);
  const notices: Notice[] = [];
  for (const component of components) {
    const sources = sourcesOf(component);
    const licenses = new Map<string, Set<string>>();
    const all = [
      ...withNames([...component.declared, ...component.discovered], extracted),
      ...sources.flatMap(foundIn),
    ];
    for (const { id, text } of all) {
      const texts = licenses.get(id) ?? licenses.set(id, new Set()).get(id)!;
      if (text !== undefined) texts.add(text);
    }
    if (licenses.size === 0) licenses.set('', new Set());
    const whole = sources.flatMap(wholeTexts);
    if (licenses.size > 1) {
      whole.push(...(licenses.get('') ?? []));
      licenses.delete('');
    }
    for (const texts of licenses.values()) for (const text of whole) texts.add(text);
    const copyrights = new Set([
      ...(component.copyright?.split(/[\r\n]+/).filter(textIn) ?? []),
      ...sources.flatMap((source) => textsAt(source, 'copyrights')),
    ]);
    notices.push({ component, licenses, copyrights: [...copyrights] });
    if (reader.pace.due) await reader.pace.rest();
  }
  return notices;
}
