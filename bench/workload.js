// The data and the ten queries that every suite shares.
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findings, projects } from 'trommel/testing';

export const NAMESPACE = 'acme';
export const PROJECTS = JSON.parse(JSON.stringify(projects()));

/** Findings as `JSON.parse` gives them: no two share a string, as in a real export. */
export function* parsedFindings(count) {
  for (const finding of findings(count)) yield JSON.parse(JSON.stringify(finding));
}

/** A folder that is removed when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes rows as JSON Lines, and gives the file's path. */
export function writeLines(folder, name, rows) {
  const path = join(folder, name);
  const file = openSync(path, 'w');
  let lines = '';
  for (const row of rows) {
    if ((lines += `${JSON.stringify(row)}\n`).length < 1 << 20) continue;
    writeFileSync(file, lines);
    lines = '';
  }
  writeFileSync(file, lines);
  closeSync(file);
  return path;
}

export const writeExport = (folder, count) => writeLines(folder, 'findings.jsonl', findings(count));

export const sqlText = (text) => `'${text.replaceAll("'", "''")}'`;

export async function loadWorkload(engine, rows) {
  await engine.load('Project', PROJECTS);
  await engine.load('Finding', rows);
  return engine.namespace(NAMESPACE);
}

const named = (prefix, names) => names.split(' ').map((name) => prefix + name);
export const LEVELS = named('FINDING_LEVEL_', 'CRITICAL HIGH MEDIUM LOW');
const TAGS = named('FINDING_TAGS_', 'REACHABLE_FUNCTION FIX_AVAILABLE DIRECT TEST TRANSITIVE');
const ECOSYSTEMS = named('ECOSYSTEM_', 'NPM MAVEN PYPI GO CARGO');
const CATEGORIES = named('FINDING_CATEGORY_', 'SECRETS MALWARE LICENSE_RISK OPERATIONAL');
const PATTERNS = [
  'remote code execution',
  'sql injection',
  'prototype pollution|open redirect',
  'denial of service in (json|yaml)',
  'buffer overflow.*archive',
];
const month = (index) => new Date(Date.UTC(2024, index)).toISOString().slice(0, 10);

/** Five sets of literals. Every side runs them in turn. */
export const LITERALS = [0, 1, 2, 3, 4].map((i) => ({
  level: LEVELS[i % 4],
  tag: TAGS[i],
  ecosystems: [ECOSYSTEMS[i], ECOSYSTEMS[(i + 1) % 5]],
  category: CATEGORIES[i % 4],
  score: 7 + i / 2,
  from: month(i * 4),
  to: month(i * 4 + 3),
  pattern: PATTERNS[i],
  project: PROJECTS[i * 37 + 5].uuid,
  /** Queries 7 to 9 group nearly everything: all but one pull request, or from an early day on. */
  skippedRun: `pr-${100 + i}`,
  since: `2024-01-0${i + 1}`,
  firstProject: i * 100,
}));

const list = (parameters) => ({
  kind: 'Finding',
  list_parameters: { traverse: true, ...parameters },
});
const count = (response) => response.count_response.count;
const uuids = (response) => response.list.objects.map(({ uuid }) => uuid);
const groups = (entry) => (response) =>
  Object.fromEntries(
    Object.entries(response.group_response.groups).map(([key, group]) =>
      entry(JSON.parse(key), group),
    ),
  );
const counting = (name, filter) => ({
  name,
  filter,
  spec: (literals) => list({ filter: filter(literals), count: true }),
  answer: count,
});
const paging = (name, filter, sort) => ({
  name,
  filter,
  spec: (literals) => list({ filter: filter(literals), sort }),
  answer: uuids,
  isPage: true,
});
export const UNIQUE_PATH = 'spec.target_dependency_package_name';

/**
 * `spec(literals)` is the query, and `answer(response)` the form in which sides are compared: a count,
 * a page's uuids, or an object of groups. The first six have `filter(literals)` too.
 */
export const QUERIES = [
  counting(
    '1 level and tag',
    (l) => `spec.level == ${l.level} and spec.finding_tags contains ${l.tag}`,
  ),
  counting(
    '2 nested or, five paths',
    (l) =>
      `context.type == CONTEXT_TYPE_MAIN and ((spec.level == ${l.level} and ` +
      `spec.ecosystem in [${l.ecosystems}]) or spec.finding_categories contains ${l.category} or ` +
      `spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score >= ${l.score})`,
  ),
  counting(
    '3 three months',
    (l) => `meta.create_time >= date(${l.from}) and meta.create_time < date(${l.to})`,
  ),
  counting('4 regex', (l) => `meta.description matches "(?i)${l.pattern}"`),
  paging("5 a project's page", (l) => `spec.project_uuid == "${l.project}"`),
  paging('6 newest 100', (l) => `spec.level == ${l.level} and context.type == CONTEXT_TYPE_MAIN`, {
    path: 'meta.create_time',
    order: 'SORT_ENTRY_ORDER_DESC',
  }),
  {
    name: '7 by level',
    spec: (l) =>
      list({ filter: `context.id != ${l.skippedRun}`, group: { aggregation_paths: 'spec.level' } }),
    answer: groups(([level], group) => [level.value, group.aggregation_count.count]),
  },
  {
    name: '8 by project and level',
    spec: (l) =>
      list({
        filter: `context.id != ${l.skippedRun}`,
        group: {
          aggregation_paths: 'spec.project_uuid,spec.level',
          unique_count_paths: UNIQUE_PATH,
        },
      }),
    answer: groups(([project, level], group) => [
      `${project.value} ${level.value}`,
      [group.aggregation_count.count, group.unique_counts[UNIQUE_PATH].count],
    ]),
  },
  {
    name: '9 weekly buckets',
    spec: (l) =>
      list({
        group_by_time: {
          aggregation_paths: 'meta.create_time',
          interval: 'GROUP_BY_TIME_INTERVAL_WEEK',
          start_time: l.since,
          end_time: '2026-01-01',
        },
      }),
    answer: groups((start, group) => [start.slice(0, 10), group.aggregation_count.count]),
  },
  {
    name: '10 projects with counts',
    spec: (l) => ({
      kind: 'Project',
      list_parameters: { traverse: true, page_token: l.firstProject },
      references: LEVELS.map((level) => ({
        connect_from: 'uuid',
        connect_to: 'spec.project_uuid',
        query_spec: {
          ...list({ filter: `spec.level == ${level}`, count: true }),
          return_as: level,
        },
      })),
    }),
    answer: (response) =>
      response.list.objects.map(({ uuid, meta }) => [
        uuid,
        ...LEVELS.map((level) => count(meta.references[level])),
      ]),
  },
];
