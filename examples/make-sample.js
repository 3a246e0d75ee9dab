// Writes the sample export in this folder. After a build: node examples/make-sample.js
import { mkdirSync, writeFileSync } from 'node:fs';
import { events, findings, projects } from 'trommel/testing';

const PROJECTS = 14;
/** The last two projects were never scanned, so they have no findings either. */
const SCANNED = 12;
const ADVISORIES = 200;
const QUARTER = { start: '2025-10-01', end: '2026-01-01' };
const DAY_MS = 86_400_000;

function save(name, rows) {
  const text = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  writeFileSync(new URL(name, import.meta.url), text);
}

const sampleProjects = projects().slice(0, PROJECTS);
const scanned = sampleProjects.slice(0, SCANNED);
const uuids = new Set(scanned.map((project) => project.uuid));

// A thin slice of a large export: one quarter, and few enough advisories for projects to share them.
const advisories = new Set();
const sampleFindings = [];
for (const finding of findings(1_400_000)) {
  const { create_time: time, description } = finding.meta;
  const advisory = description?.split(':')[0];
  if (advisory && advisories.size < ADVISORIES) advisories.add(advisory);
  const inQuarter = time >= QUARTER.start && time < QUARTER.end;
  if (inQuarter && advisories.has(advisory) && uuids.has(finding.spec.project_uuid)) {
    sampleFindings.push(finding);
  }
}

function scanResult(project, projectIndex, scanIndex) {
  const daysAgo = 1 + projectIndex * 1.37 + scanIndex * 21.1;
  const seconds = Math.round((Date.parse(QUARTER.end) - daysAgo * DAY_MS) / 1000);
  const failed = (projectIndex + scanIndex) % 5 === 3;
  return {
    uuid: seconds.toString(16) + project.uuid.slice(8),
    tenant_meta: project.tenant_meta,
    meta: {
      name: 'scan',
      kind: 'ScanResult',
      create_time: new Date(seconds * 1000).toISOString().replace('.000', ''),
      parent_kind: 'Project',
      parent_uuid: project.uuid,
    },
    context: { type: 'CONTEXT_TYPE_MAIN', id: 'default' },
    spec: {
      type: 'TYPE_ALL_SCANS',
      status: failed ? 'STATUS_FAILURE' : 'STATUS_SUCCESS',
      exit_code: failed ? 'CLIENT_RC_DEPENDENCY_RESOLUTION_ERROR' : 'CLIENT_RC_SUCCESS',
    },
  };
}

const scanResults = scanned
  .flatMap((project, p) => Array.from({ length: 2 + (p % 3) }, (_, s) => scanResult(project, p, s)))
  .sort((a, b) => (a.uuid < b.uuid ? -1 : 1));

save('projects.jsonl', sampleProjects);
save('findings.jsonl', sampleFindings);
save('scan-results.jsonl', scanResults);

// Rows of no built-in kind have a folder of their own, so that examples/*.jsonl can be imported.
mkdirSync(new URL('other', import.meta.url), { recursive: true });
save('other/events.jsonl', [...events(400)]);

// A ticket for each of the first findings. Most are fixed soon, a few late, and every fifth not yet.
const tickets = sampleFindings.slice(0, 120).map(({ uuid, meta, spec }, index) => {
  const level = spec.level.replace('FINDING_LEVEL_', '').toLowerCase();
  const longest = { critical: 14, high: 45, medium: 120, low: 200 }[level];
  const days = 1 + longest * (parseInt(uuid.slice(-2), 16) / 255) ** 2;
  const day = (after) =>
    new Date(Date.parse(meta.create_time) + after * DAY_MS).toISOString().slice(0, 10);
  return `SEC-${index + 1},${level},${day(0)},${index % 5 === 4 ? '' : day(days)}\n`;
});
writeFileSync(
  new URL('other/tickets.csv', import.meta.url),
  `ticket,level,opened,fixed\n${tickets.join('')}`,
);
