// What the findings under the selected packages say of each vulnerability.
import { EXCEPTION_REASONS } from '../../kinds/enums.js';
import { sortInSteps } from '../../arrays/sort.js';
import { isEmptyObject, isObject, type Json, type JsonObject } from '../../value/json.js';
import { compareText } from '../../value/text.js';
import type { Component } from '../component.js';
import { at, listAt, textAt, textsAt } from '../values.js';
import type { BomBuilder } from './bom.js';
import type { Reader } from './reader.js';
import type { Selected } from './select.js';

/** The least reassuring comes first. */
const STATES = ['exploitable', 'in_triage', 'resolved', 'not_affected', 'false_positive'] as const;
type State = (typeof STATES)[number];

const BY_REASON = new Map<Json | undefined, State>([
  ['EXCEPTION_REASON_FALSE_POSITIVE', 'false_positive'],
  ['EXCEPTION_REASON_RISK_ACCEPTED', 'exploitable'],
  ['EXCEPTION_REASON_RESOLVED', 'resolved'],
]);

/** One vulnerability, with the components for which it has one state. */
export interface Statement {
  readonly id: string;
  /** A finding's `spec.finding_metadata.vulnerability`. */
  readonly vulnerability: JsonObject;
  readonly state: State;
  readonly affects: Set<Component>;
  readonly remediations: Set<string>;
}

interface Verdict {
  readonly vulnerability: JsonObject;
  readonly state: State;
  readonly remediation: string | undefined;
}

const policyOf = (finding: JsonObject): string | undefined =>
  textsAt(finding, 'spec', 'exceptions', 'policy_uuids')[0];

function stateOf(finding: JsonObject, policies: Map<string, JsonObject[]>): State {
  const tags = listAt(finding, 'spec', 'finding_tags');
  if (tags.includes('FINDING_TAGS_UNREACHABLE_FUNCTION')) return 'not_affected';
  const reason = at(policies.get(policyOf(finding) ?? '')?.[0], 'spec', 'exception', 'reason');
  return (
    BY_REASON.get(typeof reason === 'number' ? EXCEPTION_REASONS[reason] : reason) ?? 'in_triage'
  );
}

const idOf = (vulnerability: JsonObject, finding: JsonObject): string =>
  textAt(vulnerability, 'meta', 'name') ??
  textsAt(vulnerability, 'spec', 'aliases')[0] ??
  (finding.uuid as string);

function statementsOf(id: string, verdicts: Map<Component, Verdict>): Statement[] {
  const byState = new Map<State, Statement>();
  for (const [component, { vulnerability, state, remediation }] of verdicts) {
    if (!byState.has(state)) {
      byState.set(state, { id, vulnerability, state, affects: new Set(), remediations: new Set() });
    }
    byState.get(state)!.affects.add(component);
    if (remediation !== undefined) byState.get(state)!.remediations.add(remediation);
  }
  return STATES.flatMap((state) => byState.get(state) ?? []);
}

export async function readStatements(
  reader: Reader,
  { packages }: Selected,
  builder: BomBuilder,
): Promise<Statement[]> {
  const { pace } = reader;
  const byPackage = await reader.under('Finding', packages);
  const named = new Set<string>();
  for (const findings of byPackage.values()) {
    for (const finding of findings) {
      const uuid = policyOf(finding);
      if (uuid !== undefined) named.add(uuid);
      if (pace.due) await pace.rest();
    }
  }
  // A policy may come from a namespace above the package's.
  const policies = await reader.by('Policy', 'uuid', named, { anywhere: true });
  const byId = new Map<string, Map<Component, Verdict>>();
  for (const [uuid, findings] of byPackage) {
    for (const finding of findings) {
      if (pace.due) await pace.rest();
      const vulnerability = at(finding, 'spec', 'finding_metadata', 'vulnerability');
      if (!isObject(vulnerability) || isEmptyObject(vulnerability)) continue;
      const target = builder.target(
        uuid,
        textAt(finding, 'spec', 'target_dependency_package_name'),
      );
      if (!target) continue;
      const [id, state] = [idOf(vulnerability, finding), stateOf(finding, policies)];
      const verdicts = byId.get(id) ?? byId.set(id, new Map()).get(id)!;
      const earlier = verdicts.get(target);
      if (earlier && STATES.indexOf(earlier.state) <= STATES.indexOf(state)) continue;
      const remediation = textAt(finding, 'spec', 'remediation');
      verdicts.set(target, { vulnerability, state, remediation });
    }
  }
  const statements: Statement[] = [];
  for (const id of await pace.run(sortInSteps([...byId.keys()], compareText))) {
    statements.push(...statementsOf(id, byId.get(id)!));
    if (pace.due) await pace.rest();
  }
  return statements;
}
