// The ten queries as hand-written pipelines over plain documents, whose times are BSON dates.
import { MongoClient } from 'mongodb';
import { LEVELS, NAMESPACE, PROJECTS, UNIQUE_PATH } from './workload.js';

const BATCH = 2000;
const SCOPE = {
  $or: [
    { 'tenant_meta.namespace': { $gte: `${NAMESPACE}.`, $lt: `${NAMESPACE}/` } },
    { 'tenant_meta.namespace': NAMESPACE },
  ],
};
const SCORE = 'spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score';
const MAIN = { 'context.type': 'CONTEXT_TYPE_MAIN' };
const PAIR = { project: '$spec.project_uuid', level: '$spec.level' };
const BY_PAIR = { project: '$project', level: '$level' };

function plain({ uuid, ...rest }) {
  const meta = { ...rest.meta };
  for (const time of ['create_time', 'update_time']) meta[time] &&= new Date(meta[time]);
  return { _id: uuid, ...rest, meta };
}

/** Stores the workload with the store's shard key and join indexes. Each query gives a compared answer. */
export async function handWritten(url, rows) {
  const client = new MongoClient(url, { writeConcern: { w: 'majority' }, ignoreUndefined: true });
  const [findings, projects] = ['findings', 'projects'].map((name) => client.db().collection(name));
  for (const { namespace } of [findings, projects]) {
    await client.db('admin').command({ shardCollection: namespace, key: { _id: 'hashed' } });
  }
  await findings.createIndex({ 'spec.project_uuid': 1, _id: 1 });
  await findings.createIndex({ 'meta.parent_uuid': 1, _id: 1 });
  await projects.insertMany(PROJECTS.map(plain), { ordered: false });
  let batch = [];
  for (const row of rows) {
    if (batch.push(plain(row)) < BATCH) continue;
    await findings.insertMany(batch, { ordered: false });
    batch = [];
  }
  if (batch.length > 0) await findings.insertMany(batch, { ordered: false });

  const run = (match, ...stages) =>
    findings
      .aggregate([{ $match: { $and: [match, SCOPE] } }, ...stages], { batchSize: 20_000 })
      .toArray();
  const count = async (match) => (await run(match, { $count: 'n' }))[0]?.n ?? 0;
  const page = async (match, sort) =>
    (await run(match, { $sort: sort }, { $limit: 100 })).map(({ _id }) => _id);
  // A bare `$group` is several times slower; this is the stage that the store puts before its own.
  const groups = async (entry, match, $replaceWith, ...stages) =>
    Object.fromEntries((await run(match, { $replaceWith }, ...stages)).map(entry));
  const others = (l) => ({ 'context.id': { $ne: l.skippedRun } });
  const n = { $sum: 1 };

  const queries = [
    (l) => count({ 'spec.level': l.level, 'spec.finding_tags': l.tag }),
    (l) =>
      count({
        ...MAIN,
        $or: [
          { 'spec.level': l.level, 'spec.ecosystem': { $in: l.ecosystems } },
          { 'spec.finding_categories': l.category },
          { [SCORE]: { $gte: l.score } },
        ],
      }),
    (l) => count({ 'meta.create_time': { $gte: new Date(l.from), $lt: new Date(l.to) } }),
    (l) => count({ 'meta.description': { $regex: l.pattern, $options: 'i' } }),
    (l) => page({ 'spec.project_uuid': l.project }, { _id: 1 }),
    (l) => page({ 'spec.level': l.level, ...MAIN }, { 'meta.create_time': -1, _id: 1 }),
    (l) =>
      groups(
        (group) => [group._id, group.n],
        others(l),
        { level: '$spec.level' },
        { $group: { _id: '$level', n } },
      ),
    (l) =>
      groups(
        ({ _id, n, unique }) => [`${_id.project} ${_id.level}`, [n, unique]],
        others(l),
        { ...PAIR, name: `$${UNIQUE_PATH}` },
        { $group: { _id: BY_PAIR, n, unique: { $addToSet: '$name' } } },
        { $set: { unique: { $size: '$unique' } } },
      ),
    (l) =>
      groups(
        (week) => [week._id.toISOString().slice(0, 10), week.n],
        { 'meta.create_time': { $gte: new Date(l.since), $lte: new Date('2026-01-01') } },
        { week: { $dateTrunc: { date: '$meta.create_time', unit: 'week' } } },
        { $group: { _id: '$week', n } },
      ),
    // One pass for all the projects and levels, where `$lookup` would take one for each project.
    async (l) => {
      const parents = await projects
        .find(SCOPE)
        .sort({ _id: 1 })
        .skip(l.firstProject)
        .limit(100)
        .toArray();
      const ids = parents.map(({ _id }) => _id);
      const counts = await groups(
        ({ _id, n }) => [`${_id.project} ${_id.level}`, n],
        { 'spec.project_uuid': { $in: ids } },
        PAIR,
        { $group: { _id: BY_PAIR, n } },
      );
      return ids.map((id) => [id, ...LEVELS.map((level) => counts[`${id} ${level}`] ?? 0)]);
    },
  ];
  return { queries, close: () => client.close() };
}
