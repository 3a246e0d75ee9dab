import { cellOf, expressionsIn } from './naive-expression.js';
import { naiveFilter } from './naive-filter.js';
import { groupValues, naiveBuckets, naiveGroups } from './naive-groups.js';
import { measuresOf, naiveSummary } from './naive-summary.js';
import {
  byCodePoint,
  byKey,
  isMap,
  itemsOf,
  keysOf,
  orderOf,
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

/** What sorting by a reference reads of each parent: its count, or else its first measure. */
function childrenKey({ spec, list, childrenOf }, now) {
  const { count, total, summary } = spec.list_parameters;
  if (count || total) return { values: (parent) => childrenOf(parent).length, order: [] };
  const [first] = measuresOf(spec.kind, summary, now);
  return {
    values: (parent) =>
      list.respond(childrenOf(parent)).summary_response.rows[0]?.[first.as] ?? null,
    order: orderOf(spec.kind, first),
  };
}

function comparatorOf(kind, sort, selected, references, now) {
  const terms = expressionsIn(sort?.path, { now }).map((given) => {
    const term = selected.find(({ as }) => as === given.as) ?? given;
    const reference = references.find(({ key }) =>
      [`meta.references.${key}`, `meta.references.${key}.count_response.count`].includes(given.as),
    );
    const { values, order = orderOf(kind, term) } = reference ? childrenKey(reference, now) : term;
    return byKey(values, /desc$/i.test(given.direction ?? sort.order ?? ''), order);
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

const rowOf = (kind, object, selected) =>
  Object.fromEntries(
    selected.map(({ as, keys, values }) => [
      as,
      keys ? groupValues(kind, object, keys)[0] : cellOf(values(object)),
    ]),
  );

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
    return { key, spec: reference.query_spec, list, childrenOf, keep: reference.keep };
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
  const selected = expressionsIn(parameters.select, world);
  const compare = comparatorOf(kind, parameters.sort, selected, references, world.now);

  function present(object) {
    const shown =
      selected.length > 0 ? rowOf(kind, object, selected) : masked(object, parameters.mask);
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
    const { count, total, summary, group, group_by_time: byTime } = parameters;
    let groups;
    if (itemsOf(group?.aggregation_paths).length > 0) groups = naiveGroups(kind, objects, group);
    if (itemsOf(byTime?.aggregation_paths).length > 0)
      groups = naiveBuckets(kind, objects, byTime, group ?? {}, world.now);
    return {
      '@type': `type.googleapis.com/trommel.v1.${KINDS[kind].list}`,
      ...((count || total) && { count_response: { count: objects.length } }),
      ...(groups && { group_response: { groups } }),
      ...(summary && {
        summary_response: { rows: naiveSummary(kind, objects, summary, world.now) },
      }),
      ...(!count && !groups && !summary && { list: page(objects) }),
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
