// The ten queries for each peer. A peer is a list, in the order of QUERIES, of `{ run, answer }`:
// `run(literals)` is timed, and `answer(result)` puts its result in the form of the query's `answer`.
// No peer checks namespaces, and none copies the objects that it returns.
import { aggregate, find, Query } from 'mingo';
import sift from 'sift';
import { LEVELS, PROJECTS } from './workload.js';

const WEEK_MS = 7 * 86_400_000;
const SUNDAY_MS = Date.UTC(2000, 0, 2);
const day = (time) => new Date(time).toISOString().slice(0, 10);
const same = (result) => result;
const uuids = (rows) => rows.map(({ uuid }) => uuid);
const entries = (entry) => (rows) => Object.fromEntries([...rows].map(entry));
const byText = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const newestFirst = (a, b) => byText(b.meta.create_time, a.meta.create_time);

/** Queries 1 to 6 in MongoDB's language. The generated times all have one format, so text order serves. */
export const CRITERIA = [
  (l) => ({ 'spec.level': l.level, 'spec.finding_tags': l.tag }),
  (l) => ({
    'context.type': 'CONTEXT_TYPE_MAIN',
    $or: [
      { 'spec.level': l.level, 'spec.ecosystem': { $in: l.ecosystems } },
      { 'spec.finding_categories': l.category },
      { 'spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score': { $gte: l.score } },
    ],
  }),
  (l) => ({ 'meta.create_time': { $gte: l.from, $lt: l.to } }),
  (l) => ({ 'meta.description': { $regex: new RegExp(l.pattern, 'i') } }),
  (l) => ({ 'spec.project_uuid': l.project }),
  (l) => ({ 'spec.level': l.level, 'context.type': 'CONTEXT_TYPE_MAIN' }),
];

function projectPage({ firstProject }) {
  return PROJECTS.toSorted((a, b) => byText(a.uuid, b.uuid)).slice(
    firstProject,
    firstProject + 100,
  );
}

function countIf(rows, test) {
  let count = 0;
  for (const row of rows) if (test(row)) count++;
  return count;
}

/** Queries 1 to 6 for a peer that only gives a predicate. */
function filtering(rows, predicates) {
  const matches = (i, l) => rows.filter(predicates[i](l));
  return [
    ...[0, 1, 2, 3].map((i) => ({ run: (l) => countIf(rows, predicates[i](l)), answer: same })),
    {
      run: (l) =>
        matches(4, l)
          .sort((a, b) => byText(a.uuid, b.uuid))
          .slice(0, 100),
      answer: uuids,
    },
    { run: (l) => matches(5, l).sort(newestFirst).slice(0, 100), answer: uuids },
  ];
}

export const siftPredicates = CRITERIA.map((criteria) => (l) => sift(criteria(l)));

export const siftPeer = (rows) => filtering(rows, siftPredicates);

export function mingoPeer(rows) {
  const counting = (criteria) => ({
    run(l) {
      const query = new Query(criteria(l));
      return countIf(rows, (row) => query.test(row));
    },
    answer: same,
  });
  const paging = (criteria, order) => ({
    run: (l) => find(rows, criteria(l)).sort(order).limit(100).all(),
    answer: uuids,
  });
  const grouping = (match, group) =>
    aggregate(rows, [{ $match: match }, { $group: { count: { $sum: 1 }, ...group } }]);
  const otherRuns = (l) => ({ 'context.id': { $ne: l.skippedRun } });
  const byProjectAndLevel = { project: '$spec.project_uuid', level: '$spec.level' };
  return [
    ...CRITERIA.slice(0, 4).map(counting),
    paging(CRITERIA[4], { uuid: 1 }),
    paging(CRITERIA[5], { 'meta.create_time': -1 }),
    {
      run: (l) => grouping(otherRuns(l), { _id: '$spec.level' }),
      answer: entries(({ _id, count }) => [_id, count]),
    },
    {
      run: (l) =>
        grouping(otherRuns(l), {
          _id: byProjectAndLevel,
          packages: { $addToSet: '$spec.target_dependency_package_name' },
        }),
      answer: entries(({ _id, count, packages }) => [
        `${_id.project} ${_id.level}`,
        [count, packages.filter(Boolean).length],
      ]),
    },
    {
      run: (l) =>
        grouping(
          { 'meta.create_time': { $gte: l.since } },
          { _id: { $dateTrunc: { date: { $toDate: '$meta.create_time' }, unit: 'week' } } },
        ),
      answer: entries(({ _id, count }) => [day(_id), count]),
    },
    {
      // One grouping for all the projects, which is much faster in mingo than $lookup.
      run(l) {
        const page = find(PROJECTS, {}).sort({ uuid: 1 }).skip(l.firstProject).limit(100).all();
        const match = { 'spec.project_uuid': { $in: uuids(page) } };
        return { page, groups: grouping(match, { _id: byProjectAndLevel }) };
      },
      answer({ page, groups }) {
        const counts = entries(({ _id, count }) => [_id.project + _id.level, count])(groups);
        return page.map(({ uuid }) => [uuid, ...LEVELS.map((level) => counts[uuid + level] ?? 0)]);
      },
    },
  ];
}

const LOOP_PREDICATES = [
  (l) =>
    ({ spec }) =>
      spec.level === l.level && spec.finding_tags.includes(l.tag),
  (l) =>
    ({ spec, context }) =>
      context.type === 'CONTEXT_TYPE_MAIN' &&
      ((spec.level === l.level && l.ecosystems.includes(spec.ecosystem)) ||
        spec.finding_categories.includes(l.category) ||
        spec.finding_metadata?.vulnerability.spec.cvss_v3_severity?.score >= l.score),
  (l) =>
    ({ meta }) =>
      meta.create_time >= l.from && meta.create_time < l.to,
  (l) => {
    const regex = new RegExp(l.pattern, 'i');
    return ({ meta }) => meta.description !== undefined && regex.test(meta.description);
  },
  (l) =>
    ({ spec }) =>
      spec.project_uuid === l.project,
  (l) =>
    ({ spec, context }) =>
      spec.level === l.level && context.type === 'CONTEXT_TYPE_MAIN',
];

/** What one would write by hand, knowing the data's shape. */
export function loopPeer(rows) {
  const tally = (keyOf) => {
    const counts = new Map();
    for (const row of rows) {
      const key = keyOf(row);
      if (key !== undefined) counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    return counts;
  };
  const weekOf = (time) => Math.floor((Date.parse(time) - SUNDAY_MS) / WEEK_MS);
  return [
    ...filtering(rows, LOOP_PREDICATES),
    {
      run: (l) =>
        tally(({ spec, context }) => (context.id === l.skippedRun ? undefined : spec.level)),
      answer: entries(same),
    },
    {
      run(l) {
        const groups = new Map();
        for (const { spec, context } of rows) {
          if (context.id === l.skippedRun) continue;
          const key = `${spec.project_uuid} ${spec.level}`;
          let group = groups.get(key);
          if (!group) groups.set(key, (group = { count: 0, packages: new Set() }));
          group.count++;
          const name = spec.target_dependency_package_name;
          if (name !== undefined) group.packages.add(name);
        }
        return groups;
      },
      answer: entries(([key, { count, packages }]) => [key, [count, packages.size]]),
    },
    {
      run: (l) =>
        tally(({ meta }) => (meta.create_time < l.since ? undefined : weekOf(meta.create_time))),
      answer: entries(([week, count]) => [day(SUNDAY_MS + week * WEEK_MS), count]),
    },
    {
      run(l) {
        const counts = new Map(projectPage(l).map(({ uuid }) => [uuid, [0, 0, 0, 0]]));
        for (const { spec } of rows) {
          const levels = counts.get(spec.project_uuid);
          if (levels) levels[LEVELS.indexOf(spec.level)]++;
        }
        return counts;
      },
      answer: (counts) => [...counts].map(([uuid, levels]) => [uuid, ...levels]),
    },
  ];
}
