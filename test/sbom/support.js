import { fileURLToPath } from 'node:url';
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { exportSbom } from 'trommel/sbom';

export const INVENTORY = fileURLToPath(new URL('../../examples/inventory', import.meta.url));
export const MAIN = { type: 'CONTEXT_TYPE_MAIN', id: 'default' };
export const ACME = { namespace: 'acme' };
export const SHOP = { export_parameters: { project_name: 'shop' } };
export const SPDX = { kind: 'SBOM_KIND_SPDX' };
export const XML = { format: 'FORMAT_XML' };
export const TAG_VALUE = { ...SPDX, format: 'FORMAT_TAG_VALUE' };

export async function loadInventory(engine) {
  const files = await openFiles(INVENTORY);
  await files.load(engine);
  await files.close();
  return engine;
}

/** An engine with rows, given by kind. Those that name no namespace are in `acme`. */
export async function engineWith(rows = {}, options = {}) {
  const engine = await createEngine({ now: () => new Date('2026-03-01T12:00:00.5Z'), ...options });
  for (const [kind, list] of Object.entries(rows)) await engine.load(kind, list, ACME);
  return engine;
}

export const packageVersion = (uuid, name, dependency_graph, dependencies, more) => ({
  uuid,
  meta: { name },
  context: MAIN,
  spec: { resolved_dependencies: { dependency_graph, dependencies } },
  ...more,
});

export const under = (parent_uuid, spec, more) => ({
  meta: { name: 'child', parent_kind: 'PackageVersion', parent_uuid },
  context: MAIN,
  spec,
  ...more,
});

export function metadata(parent, fullName, data, more) {
  const [, package_name, resolved_version] = /^(.*)@(.*)$/s.exec(fullName);
  return under(parent, { dependency_data: { package_name, resolved_version, ...data } }, more);
}

export const licensed = (...ids) => ({ declared_licenses: ids.map((spdx_id) => ({ spdx_id })) });

export const finding = (parent, target, name, spec, more) =>
  under(
    parent,
    {
      target_dependency_package_name: target,
      finding_metadata: { vulnerability: { meta: { name } } },
      ...spec,
    },
    more,
  );

export const packages = (...package_version_uuids) => ({
  export_parameters: { package_version_uuids },
});

export const sbomOf = async (engine, spec, meta) =>
  (await exportSbom(engine, { meta, spec }, ACME)).text;

const sortedSet = (items) => [...new Set(items)].sort();

/**
 * What a JSON document of either standard says: the licences under each purl, and the edges. A
 * component without a purl goes by its name.
 */
export function factsOf(text) {
  const document = JSON.parse(text);
  const [licenses, keys, edges] = [{}, new Map(), []];
  const add = (id, key, names) => {
    keys.set(id, key);
    licenses[key] = sortedSet([...(licenses[key] ?? []), ...names]);
  };
  // Both standards say "all of these": one with a list, the other with AND.
  const terms = (expression = '') =>
    expression.split(' AND ').map((term) => term.replace(/^\((.*)\)$/, '$1'));
  if (document.bomFormat) {
    const flat = (each) => [each, ...(each.components ?? []).flatMap(flat)];
    for (const each of [document.metadata.component, ...document.components].flatMap(flat)) {
      const names = (each.licenses ?? []).map(
        (l) => l.expression ?? l.license.id ?? l.license.name,
      );
      add(each['bom-ref'], each.purl ?? each.name, names.flatMap(terms));
    }
    for (const { ref, dependsOn = [] } of document.dependencies ?? []) {
      edges.push(...dependsOn.map((child) => [ref, child]));
    }
  } else {
    const infos = document.hasExtractedLicensingInfos ?? [];
    const named = (id) => infos.find(({ licenseId }) => licenseId === id)?.name ?? id;
    for (const each of document.packages) {
      const purl = each.externalRefs?.find(({ referenceType }) => referenceType === 'purl');
      const names = [each.licenseDeclared, each.licenseConcluded].flatMap(terms).map(named);
      add(
        each.SPDXID,
        purl?.referenceLocator ?? each.name,
        names.filter((name) => !/^(NOASSERTION|NONE|)$/.test(name)),
      );
    }
    for (const {
      spdxElementId: a,
      relationshipType: type,
      relatedSpdxElement: b,
    } of document.relationships) {
      if (/^(DEPENDS_ON|CONTAINS|HAS_PREREQUISITE)$/.test(type) && !b.includes('File'))
        edges.push([a, b]);
      if (/DEPENDENCY_OF|PREREQUISITE_FOR/.test(type)) edges.push([b, a]);
    }
  }
  return {
    licenses,
    edges: sortedSet(edges.map((ends) => ends.map((id) => keys.get(id)).join(' > '))),
  };
}

/** The same, with the npm purls of version 1 cut down to their names. */
export function shortFacts(text) {
  const { licenses, edges } = factsOf(text);
  const short = (purl) => purl.replace(/pkg:npm\/(\w+)@1\b/g, '$1');
  return { names: Object.keys(licenses).map(short).sort().join(' '), edges: edges.map(short) };
}

export const npm = (name) => `npm://${name}@1`;

/** A graph from text such as `{ app: 'a b', a: 'c' }`. */
export const graph = (children) =>
  Object.fromEntries(
    Object.entries(children).map(([name, text]) => [
      npm(name),
      text.split(' ').filter(Boolean).map(npm),
    ]),
  );
