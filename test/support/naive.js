import { naiveFilter } from './naive-filter.js';
import { naiveBuckets, naiveGroups } from './naive-groups.js';
import {
  byCodePoint,
  bySortOrder,
  declaredOrder,
  isMap,
  itemsOf,
  keysOf,
  scalarsAt,
  timeOf,
} from './naive-values.js';

const KINDS = {
  Finding: { list: 'ListFindingsResponse' },
  Project: { list: 'ListProjectsResponse' },
  Policy: { list: 'ListPoliciesResponse', propagates: true },
};

/** The one refusal that depends on the data. */
export class CursorGone extends Error {
  code = 9;
}

function inScope(object, kind, namespace, traverse) {
  if (namespace === undefined) return true;
  const home = object.tenant_meta.namespace;
  if (home === namespace || (traverse && home.startsWith(`${namespace}.`))) return true;
  return (
    Boolean(KINDS[kind].propagates) && object.propagate === true && namespace.startsWith(`${home}.`)
  );
}

function comparatorOf(kind, sort) {
  const terms = itemsOf(sort?.path).map((item) => {
    const [, path, word] = /^(.*?)(?:\s+(asc|desc))?$/is.exec(item);
    const direction = /desc$/i.test(word ?? sort.order ?? '') ? -1 : 1;
    const declared = declaredOrder(kind, keysOf(path));
    const compare = (a, b) => direction * bySortOrder(a, b, declared);
    const keys = new Map();
    const keyOf = (object) => {
      if (!keys.has(object)) keys.set(object, scalarsAt(object, keysOf(path)).sort(compare)[0]);
      return keys.get(object);
    };
    return (a, b) => compare(keyOf(a), keyOf(b));
  });
  return (a, b) =>
    terms.reduce((order, term) => order || term(a, b), 0) || byCodePoint(a.uuid, b.uuid);
}

/** What the paths keep of a value, and whether any of them found something. */
function project(value, paths) {
  if (paths.some((keys) => keys.length === 0)) return { kept: value, found: true };
  if (Array.isArray(value)) {
    const parts = value
      .filter((item) => isMap(item) || Array.isArray(item))
      .map((item) => project(item, paths));
    const found = parts.some((part) => part.found);
    return { kept: found ? parts.map(({ kept }) => kept) : [], found };
  }
  const entries = Object.entries(isMap(value) ? value : {}).flatMap(([key, member]) => {
    const { kept, found } = project(
      member,
      paths.filter((keys) => keys[0] === key).map((keys) => keys.slice(1)),
    );
    return found ? [[key, kept]] : [];
  });
  return { kept: Object.fromEntries(entries), found: entries.length > 0 };
}

function masked(object, mask) {
  const items = itemsOf(mask);
  return items.length === 0 || items.includes('*')
    ? object
    : project(object, ['uuid', ...items].map(keysOf)).kept;
}

/** One list of a query, as functions of the objects that it is to consider. */
function listOf(spec, world, inheritedTraverse) {
  const { kind } = spec;
  const parameters = spec.list_parameters ?? {};
  const traverse = parameters.traverse ?? inheritedTraverse;
  const scope = (world.data[kind] ?? []).filter((object) =>
    inScope(object, kind, world.namespace, traverse),
  );
  const references = (spec.references ?? []).map((reference) => {
    const list = listOf(reference.query_spec, world, traverse);
    const [from, to] = [
      reference.connect_from || 'uuid',
      reference.connect_to || 'meta.parent_uuid',
    ].map(keysOf);
    const children = list.matches.map((child) => ({ child, keys: scalarsAt(child, to) }));
    const childrenOf = (parent) => {
      const wanted = scalarsAt(parent, from);
      return children
        .filter(({ keys }) => keys.some((key) => wanted.includes(key)))
        .map(({ child }) => child);
    };
    const key = reference.query_spec.return_as || reference.query_spec.kind;
    return { key, list, childrenOf, keep: reference.keep };
  });
  const { ci_run_uuid: run } = parameters;
  const matches = scope
    .filter(naiveFilter(parameters.filter ?? '', world.now))
    .filter((object) => !run || naiveFilter(`context.id == ${JSON.stringify(run)}`)(object))
    .filter((object) =>
      references.every(
        ({ keep, childrenOf }) => !keep || childrenOf(object).length > 0 === (keep === 'matched'),
      ),
    );
  const compare = comparatorOf(kind, parameters.sort);

  function present(object) {
    const shown = masked(object, parameters.mask);
    if (references.length === 0) return shown;
    const results = references.map(({ key, list, childrenOf }) => [
      key,
      list.respond(childrenOf(object)),
    ]);
    return {
      ...shown,
      meta: { ...(isMap(shown.meta) && shown.meta), references: Object.fromEntries(results) },
    };
  }

  function startOf(sorted) {
    const { page_id: uuid, page_token: offset, sort } = parameters;
    if (!uuid) return offset ?? 0;
    const cursor =
      itemsOf(sort?.path).length === 0 ? { uuid } : scope.find((object) => object.uuid === uuid);
    if (!cursor) throw new CursorGone(uuid);
    return sorted.filter((object) => compare(object, cursor) <= 0).length;
  }

  function page(objects) {
    const sorted = objects.toSorted(compare);
    const start = startOf(sorted);
    const end = start + Math.min(parameters.page_size || 100, 500);
    const more = end < sorted.length && !parameters.disable_pagination;
    const response = more ? { next_page_id: sorted[end - 1].uuid, next_page_token: end } : {};
    return { objects: sorted.slice(start, end).map(present), response };
  }

  function respond(objects) {
    const { count, group, group_by_time: byTime } = parameters;
    let groups;
    if (itemsOf(group?.aggregation_paths).length > 0) groups = naiveGroups(kind, objects, group);
    if (itemsOf(byTime?.aggregation_paths).length > 0)
      groups = naiveBuckets(kind, objects, byTime, group ?? {}, world.now);
    return {
      '@type': `type.googleapis.com/trommel.v1.${KINDS[kind].list}`,
      ...(count && { count_response: { count: objects.length } }),
      ...(groups && { group_response: { groups } }),
      ...(!count && !groups && { list: page(objects) }),
    };
  }

  return { matches, respond };
}

/**
 * The response to a valid query spec over Findings, Projects and Policies. `data` maps each kind to
 * its objects, `now` is a time's text, and without a `namespace` every object is in scope.
 */
export function naiveQuery(spec, { data, namespace, now }) {
  const { matches, respond } = listOf(spec, { data, namespace, now: timeOf(now) }, false);
  return respond(matches);
}
