// The licence texts and copyrights of dependencies, from under their own PackageVersions.
import { isObject, type JsonObject } from '../../value/json.js';
import type { Bom, Component, License } from '../component.js';
import { licenseForms } from '../licenses.js';
import { fullNameOf } from '../names.js';
import { at, listAt, textAt, textIn, textsAt } from '../values.js';
import type { Reader } from './reader.js';

export interface Notice {
  readonly component: Component;
  /** The texts of each licence. Under `''` are those that name none. */
  readonly licenses: ReadonlyMap<string, ReadonlySet<string>>;
  readonly copyrights: readonly string[];
}

const ANYWHERE = { anywhere: true };
const METRIC = 'pkg_version_info_for_license';

/** Gives the `spec` of a PackageLicense, or the part of a Metric that has the same members. */
async function readSources(
  reader: Reader,
  components: readonly Component[],
): Promise<(component: Component) => JsonObject[]> {
  const unlinked = components.filter(({ uuid }) => uuid === undefined).map(fullNameOf);
  const inOss = { ...ANYWHERE, filter: ['tenant_meta.namespace == oss'] };
  const byName = await reader.by('PackageVersion', 'meta.name', unlinked, inOss);
  const uuidOf = (component: Component): string | undefined =>
    component.uuid ?? textAt(byName.get(fullNameOf(component))?.[0], 'uuid');
  const uuids = components.flatMap((component) => uuidOf(component) ?? []);
  const licenses = await reader.by('PackageLicense', 'meta.parent_uuid', uuids, ANYWHERE);
  const lacking = uuids.filter((uuid) => !licenses.get(uuid)?.some(hasText));
  const metrics = await reader.by('Metric', 'meta.parent_uuid', lacking, {
    ...ANYWHERE,
    filter: [`meta.name == ${METRIC} or spec.analytic == ${METRIC}`],
  });
  return (component) => {
    const uuid = uuidOf(component) ?? '';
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
  listAt(source, 'all_licenses').map((entry) => ({
    id: textAt(entry, 'spdx_expr') ?? textAt(entry, 'spdx_id') ?? textAt(entry, 'name') ?? '',
    text: textAt(entry, 'matched_text'),
  }));

const hasText = ({ spec }: JsonObject): boolean =>
  isObject(spec) && (wholeTexts(spec).length > 0 || foundIn(spec).some(({ text }) => text));

export async function readNotices(
  reader: Reader,
  components: readonly Component[],
  extracted: Bom['extracted'],
): Promise<Notice[]> {
  const sourcesOf = await readSources(reader, components);
  const formOf = licenseForms();
  const notices: Notice[] = [];
  for (const component of components) {
    const sources = sourcesOf(component);
    const licenses = new Map<string, Set<string>>();
    const all = [...component.declared, ...component.discovered, ...sources.flatMap(foundIn)];
    for (const { id, text } of all) {
      const texts = licenses.get(id) ?? licenses.set(id, new Set()).get(id)!;
      const referred = formOf(id).refs.map((ref) => extracted.get(ref)?.text);
      for (const each of [text, ...referred]) if (each !== undefined) texts.add(each);
    }
    if (licenses.size === 0) licenses.set('', new Set());
    const whole = sources.flatMap(wholeTexts);
    if (licenses.size > 1) {
      whole.push(...(licenses.get('') ?? []));
      licenses.delete('');
    }
    for (const texts of licenses.values()) for (const text of whole) texts.add(text);
    const copyrights = new Set(sources.flatMap((source) => textsAt(source, 'copyrights')));
    notices.push({ component, licenses, copyrights: [...copyrights] });
    if (reader.pace.due) await reader.pace.rest();
  }
  return notices;
}
