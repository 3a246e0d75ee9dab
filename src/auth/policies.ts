// AuthorizationPolicy resources: the rights that they give a person, and who may write one.
import type { Engine } from '../engine/api.js';
import { invalid } from '../errors.js';
import type { JsonObject } from '../value/json.js';
import { inRange, isNamespace, namespaceOf } from '../value/namespace.js';
import { quote } from '../value/path.js';
import { reach } from '../value/reach.js';
import { timeMs } from '../value/time.js';
import { shown } from '../wording.js';
import { checkMayGrant, checkRoles, isRole, type Grant } from './grants.js';
import { claimsOf, foldCase, type Person } from './person.js';

const KIND = 'AuthorizationPolicy';
/** Each target adds to every request of everyone whom the clause admits, from any tenant. */
const MAX_TARGETS = 1000;

const inSpec = (policy: JsonObject, ...path: string[]): unknown[] =>
  reach(policy, ['spec', ...path]);

const propagates = (policy: JsonObject): boolean => inSpec(policy, 'propagate')[0] === true;

const isWithin = (target: string, policy: JsonObject): boolean =>
  inRange(target, { namespace: namespaceOf(policy) ?? '', descendants: true });

/** The claim that a clause asks for. A bare address or provider name stands for its long form. */
function claimIn(clause: string): string {
  if (clause.startsWith('group=')) return clause;
  const text = foldCase(clause);
  if (/^(?:provider|email|domain)=/.test(text)) return text;
  return `${text.includes('@') ? 'email' : 'provider'}=${text}`;
}

/** A filter that passes at least every policy with a clause among the claims. */
function candidates(claims: readonly string[]): string {
  const isGroup = (claim: string): boolean => claim.startsWith('group=');
  const values = claims
    .filter((claim) => !isGroup(claim))
    .map((claim) => claim.slice(claim.indexOf('=') + 1).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const named = `spec.clause matches ${quote(`(?i)(^|=)(${values.join('|')})$`)}`;
  const groups = claims.filter(isGroup).map(quote);
  return groups.length > 0 ? `${named} or spec.clause in [${groups.join(',')}]` : named;
}

/** A loaded policy was never checked, so whatever is malformed here grants nothing. */
function grantsIn(policy: JsonObject, claims: readonly string[], now: number): Grant[] {
  const met = (clause: unknown): boolean =>
    typeof clause === 'string' && claims.includes(claimIn(clause));
  const live = (time: unknown): boolean => typeof time === 'string' && timeMs(time) > now;
  const clauses = inSpec(policy, 'clause');
  const roles = [...new Set(inSpec(policy, 'permissions', 'roles'))].filter(isRole);
  if (clauses.length === 0 || roles.length === 0) return [];
  if (!clauses.every(met) || !inSpec(policy, 'expiration_time').every(live)) return [];
  return inSpec(policy, 'target_namespaces')
    .filter(isNamespace)
    .filter((target) => isWithin(target, policy))
    .map((namespace) => ({ namespace, roles, propagate: propagates(policy) }));
}

/** What the policies give a person now. It is never cached, so a change holds at once. */
export async function grantsOfPerson(engine: Engine, person: Person): Promise<Grant[]> {
  const { method, tenant } = person;
  if (!engine.kinds.find(KIND) || (method === 'sso' && tenant === undefined)) return [];
  const claims = claimsOf(person);
  const scope = tenant === undefined ? engine.everywhere() : engine.namespace(tenant);
  const parameters = { filter: candidates(claims), traverse: true };
  const now = engine.now().getTime();
  const grants: Grant[] = [];
  for await (const policy of scope.iterate(KIND, parameters, { borrow: true })) {
    for (const grant of grantsIn(policy, claims, now)) grants.push(grant);
  }
  return grants;
}

/** Checks a policy as it would be stored, against what its writer holds. */
export function checkPolicy(policy: JsonObject, held: readonly Grant[]): void {
  const wrong = (field: string, problem: string): Error =>
    invalid('INVALID_POLICY', `${field} ${problem}.`, { field });
  const roles = checkRoles(inSpec(policy, 'permissions', 'roles'), 'spec.permissions.roles');
  const targets = inSpec(policy, 'target_namespaces');
  if (targets.length > MAX_TARGETS) {
    throw wrong('spec.target_namespaces', `may name at most ${MAX_TARGETS}; use spec.propagate`);
  }
  for (const namespace of targets) {
    if (!isNamespace(namespace)) {
      throw wrong('spec.target_namespaces', `must hold namespaces, not ${shown(namespace)}`);
    }
    checkMayGrant(held, { namespace, roles, propagate: propagates(policy) });
    if (!isWithin(namespace, policy)) {
      const problem = `may name the policy's own namespace or one below it, not ${shown(namespace)}`;
      throw wrong('spec.target_namespaces', problem);
    }
  }
  const clauses = inSpec(policy, 'clause');
  if (clauses.length === 0 || !clauses.every((text) => typeof text === 'string' && text.trim())) {
    throw wrong('spec.clause', 'must list one claim or more, such as "email=name@example.com"');
  }
  const isTime = (time: unknown): boolean => typeof time === 'string' && !isNaN(timeMs(time));
  if (!inSpec(policy, 'expiration_time').every(isTime)) {
    throw wrong('spec.expiration_time', 'must be a time such as 2030-01-31T12:00:00Z');
  }
}
