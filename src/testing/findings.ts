// Made-up findings and projects, for tests and benchmarks. One seed always gives the same rows.
import type { JsonObject } from '../value/json.js';
import { Dice, hex16 } from './dice.js';

const PROJECTS = 2000;
const PACKAGES = 8000;
const ADVISORIES = 20_000;
const FIRST_MS = Date.UTC(2024, 0, 1);
const SPAN_MS = Date.UTC(2026, 0, 1) - FIRST_MS;

const words = (text: string): string[] => text.trim().split(/\s+/);
const enums = (prefix: string, names: string): string[] => words(names).map((x) => prefix + x);

const NAMESPACES = ['acme'].concat(
  words('payments platform data mobile web').flatMap((team) =>
    ['', '.prod', '.staging', '.prod.eu'].map((stage) => `acme.${team}${stage}`),
  ),
);
/** Commonest first. */
const TAGS = enums(
  'FINDING_TAGS_',
  `DIRECT TRANSITIVE NORMAL FIX_AVAILABLE REACHABLE_FUNCTION REACHABLE_DEPENDENCY
   UNREACHABLE_FUNCTION UNREACHABLE_DEPENDENCY POTENTIALLY_REACHABLE_FUNCTION UNFIXABLE TEST SELF
   SEGMENT_MATCH CI_BLOCKER CI_WARNING EXPLOITED EXCEPTION PHANTOM DISPUTED POLICY`,
);
const VULNERABILITY = enums('FINDING_CATEGORY_', 'VULNERABILITY SECURITY');
const OTHER_CATEGORIES = ['SECRETS SECURITY', 'MALWARE', 'LICENSE_RISK', 'OPERATIONAL'].map(
  (names) => enums('FINDING_CATEGORY_', names),
);
const OTHER_NAMES = words('outdated_release unmaintained_dependency license_risk leaked_secret');
const TRIAGE = words('triaged backlog sla-breach accepted');
/** Repeated by weight. */
const ECOSYSTEMS = words('npm npm npm maven maven pypi pypi go cargo nuget');
const NOUNS = words(`auth cache client codec config core crypto http image json log parser proxy
  query router server socket stream template text utils xml yaml zip`);
/** One comes in two spellings, so that a case-insensitive search has more to find. */
const WEAKNESSES = [
  'Buffer Overflow',
  'Cross-site Scripting',
  'Denial of Service',
  'Improper Authentication',
  'Improper Input Validation',
  'Information Exposure',
  'Open Redirect',
  'Path Traversal',
  'Prototype Pollution',
  'Race Condition',
  'Remote Code Execution',
  'remote code execution',
  'Server-Side Request Forgery',
  'SQL Injection',
  'Unsafe Deserialization',
  'Use After Free',
];
const TRIGGERS = [
  'a forged session cookie',
  'a corrupt archive member',
  'very deep nesting',
  'an unquoted template argument',
  'an overlong message',
  'a percent-encoded path',
  'settings from an untrusted source',
];

function makeProjects(seed: number) {
  const dice = new Dice(seed, 1);
  return Array.from({ length: PROJECTS }, (_, index) => ({
    uuid: dice.uuid(),
    tenant_meta: { namespace: dice.any(NAMESPACES) },
    meta: {
      name: `https://git.example.com/acme/${dice.any(NOUNS)}-${dice.any(NOUNS)}-${index}.git`,
      kind: 'Project',
    },
  }));
}

function makePackage(dice: Dice) {
  const ecosystem = dice.any(ECOSYSTEMS);
  const name = `${dice.any(NOUNS)}-${dice.any(NOUNS)}`;
  const version = [12, 30, 20].map((bound) => dice.lowBelow(bound)).join('.');
  return {
    label: `${name} up to ${version}`,
    ecosystem: `ECOSYSTEM_${ecosystem.toUpperCase()}`,
    url: `${ecosystem}://${name}@${version}`,
    remediation: `Move ${name} to a version newer than ${version}, then scan the project again.`,
  };
}

function levelOf(score: number): string {
  if (score >= 8.5) return 'FINDING_LEVEL_CRITICAL';
  if (score >= 7) return 'FINDING_LEVEL_HIGH';
  return score >= 4 ? 'FINDING_LEVEL_MEDIUM' : 'FINDING_LEVEL_LOW';
}

function makeAdvisory(dice: Dice, target: ReturnType<typeof makePackage>) {
  const ghsa = `GHSA-${hex16(dice.bits())}-${hex16(dice.bits())}-${hex16(dice.bits())}`;
  const tenths = 10 + Math.sqrt(dice.fraction()) * (72 + 18 * dice.fraction());
  const score = Math.round(tenths) / 10;
  return {
    target,
    ghsa,
    cve: `CVE-${2018 + dice.below(8)}-${1000 + dice.below(50_000)}`,
    score,
    level: levelOf(score),
    summary: `${ghsa}: ${dice.any(WEAKNESSES)} in ${target.label} via ${dice.any(TRIGGERS)}.`,
  };
}

type Advisory = ReturnType<typeof makeAdvisory>;

function makeMeta(dice: Dice, index: number, advisory: Advisory, vulnerable: boolean): JsonObject {
  const meta: JsonObject = {
    name: vulnerable ? 'dependency_with_vulnerabilities' : dice.any(OTHER_NAMES),
  };
  if (dice.chance(0.97)) {
    // The call site makes nearly every description distinct, which is the hard case for a column.
    const site = `src/${dice.any(NOUNS)}/${dice.any(NOUNS)}.ts line ${1 + dice.below(900)}.`;
    meta.description = [advisory.summary, 'Reached from', site].join(' ');
  }
  // The nanoseconds come from the index, so that no two of a million findings share a time.
  const nanoseconds = String((index * 6007) % 1_000_000).padStart(6, '0');
  const milliseconds = new Date(FIRST_MS + dice.below(SPAN_MS)).toISOString().slice(0, -1);
  meta.create_time = meta.update_time = [milliseconds, nanoseconds, 'Z'].join('');
  meta.created_by = 'scanner@acme@api-key';
  meta.kind = 'Finding';
  meta.version = 'v1';
  meta.parent_kind = 'PackageVersion';
  meta.parent_uuid = dice.uuid();
  if (dice.chance(0.3)) meta.tags = [dice.any(TRIAGE), `team-${dice.any(NOUNS)}`];
  return meta;
}

function makeTags(dice: Dice): string[] {
  const tags: string[] = [];
  const wanted = 3 + dice.below(6);
  while (tags.length < wanted) {
    const tag = dice.early(TAGS);
    if (!tags.includes(tag)) tags.push(tag);
  }
  return tags;
}

function makeVulnerability(dice: Dice, { ghsa, cve, score }: Advisory): JsonObject {
  const spec: JsonObject = { aliases: dice.chance(0.85) ? [ghsa, cve] : [ghsa] };
  if (dice.chance(0.9)) {
    spec.cvss_v3_severity = { score, vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H' };
  }
  return { spec };
}

function makeSpec(dice: Dice, project: string, advisory: Advisory, vulnerable: boolean) {
  const spec: JsonObject = {
    project_uuid: project,
    level: advisory.level,
    finding_categories: (vulnerable ? VULNERABILITY : dice.any(OTHER_CATEGORIES)).slice(),
    finding_tags: makeTags(dice),
  };
  if (dice.chance(0.95)) {
    spec.ecosystem = advisory.target.ecosystem;
    spec.target_dependency_package_name = advisory.target.url;
  }
  if (dice.chance(0.7)) spec.remediation = advisory.target.remediation;
  if (dice.chance(0.4)) spec.code_owners = { owners: [`@acme/${dice.any(NOUNS)}`] };
  if (vulnerable) spec.finding_metadata = { vulnerability: makeVulnerability(dice, advisory) };
  return spec;
}

/** The 2,000 projects that the findings of this seed belong to, those with the most first. */
export function projects(seed = 1): JsonObject[] {
  return makeProjects(seed);
}

/**
 * Findings of about 1.2 KB of JSON each, in uuid order, created at random times in 2024 and 2025.
 * A smaller count gives the first rows of a larger one.
 */
export function* findings(count: number, seed = 1): Generator<JsonObject> {
  const owners = makeProjects(seed);
  const dice = new Dice(seed, 2);
  const packages = Array.from({ length: PACKAGES }, () => makePackage(dice));
  const advisories = Array.from({ length: ADVISORIES }, () =>
    makeAdvisory(dice, dice.early(packages)),
  );
  for (let index = 0; index < count; index++) {
    const project = dice.early(owners);
    const advisory = dice.early(advisories);
    const vulnerable = dice.chance(0.75);
    yield {
      uuid: dice.uuid(FIRST_MS / 1000 + index * 16),
      tenant_meta: { namespace: project.tenant_meta.namespace },
      meta: makeMeta(dice, index, advisory, vulnerable),
      context: dice.chance(0.8)
        ? { type: 'CONTEXT_TYPE_MAIN', id: 'default' }
        : { type: 'CONTEXT_TYPE_CI_RUN', id: `pr-${dice.below(5000)}` },
      spec: makeSpec(dice, project.uuid, advisory, vulnerable),
    };
  }
}
