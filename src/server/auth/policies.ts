// AuthorizationPolicy resources: the rights that they give a person, and who may write one.
import type { Engine } from '../../engine/api.js';
import { invalid } from '../../errors.js';
import { asPattern } from '../../filter/print.js';
import type { JsonObject } from '../../value/json.js';
import { inRange, isNamespace, namespaceOf } from '../../value/namespace.js';
import { quote } from '../../value/path.js';
import { valuesAt } from '../../value/values-at.js';
import { isStrictTime, timeMs } from '../../value/time.js';
import { shown } from '../../wording.js';
import {
  checkMayGrant,
  checkRoles,
  denied,
  holds,
  isRole,
  tenantsOf,
  type Grant,
} from './grants.js';
import { claimsOf, foldCase, type Person } from './person.js';

const KIND = 'AuthorizationPolicy';
/** Each target namespace adds work to every request of everyone whom the clause matches. */
const MAX_TARGETS = 1000;

const inSpec = (policy: JsonObject, ...path: string[]): unknown[] =>
  valuesAt(policy, ['spec', ...path]);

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
    .map((claim) => asPattern(claim.slice(claim.indexOf('=') + 1)));
  const named = `spec.clause matches ${quote(`(?i)(^|=)(${values.join('|')})$`)}`;
  const groups = claims.filter(isGroup).map(quote);
  return groups.length > 0 ? `${named} or spec.clause in [${groups.join(',')}]` : named;
}

/** A loaded policy was never checked, so whatever is malformed here grants nothing. */
function grantsIn(policy: JsonObject): Grant[] {
  const roles = [...new Set(inSpec(policy, 'permissions', 'roles'))].filter(isRole);
  if (roles.length === 0) return [];
  const propagate = propagates(policy);
  return inSpec(policy, 'target_namespaces')
    .filter(isNamespace)
    .filter((target) => isWithin(target, policy))
    .map((namespace) => ({ namespace, roles, propagate }));
}

/** The policies that match a person. They are never cached, so a change takes effect at once. */
async function* policiesOf(
  engine: Engine,
  person: Person,
  tenant = person.tenant,
): AsyncGenerator<JsonObject> {
  if (!engine.kinds.find(KIND)) return;
  if (person.method === 'sso' && (tenant === undefined || tenant !== person.tenant)) return;
  const claims = claimsOf(person);
  const now = engine.now().getTime();
  const met = (clause: unknown): boolean =>
    typeof clause === 'string' && claims.includes(claimIn(clause));
  const live = (time: unknown): boolean => typeof time === 'string' && timeMs(time) > now;
  const scope = tenant === undefined ? engine.everywhere() : engine.namespace(tenant);
  const parameters = { filter: candidates(claims), traverse: true };
  for await (const policy of scope.iterate(KIND, parameters, { borrow: true })) {
    const clauses = inSpec(policy, 'clause');
    if (clauses.length === 0 || !clauses.every(met)) continue;
    if (inSpec(policy, 'expiration_time').every(live)) yield policy;
  }
}

/** What the policies give a person: those of one tenant, or else of all. */
export async function grantsOfPerson(
  engine: Engine,
  person: Person,
  tenant?: string,
): Promise<Grant[]> {
  const grants: Grant[] = [];
  for await (const policy of policiesOf(engine, person, tenant)) {
    for (const grant of grantsIn(policy)) grants.push(grant);
  }
  return grants;
}

/** The tenants in which a person has rights. None is in both lists. */
export interface Admissions {
  /** Tenants that match the person by address, by domain or through their own provider. */
  readonly known: string[];
  /** Tenants that admit everyone who uses that sign-in method. */
  readonly open: string[];
}

export async function admissionsOf(engine: Engine, person: Person): Promise<Admissions> {
  const [known, open] = [new Set<string>(), new Set<string>()];
  const isPublic = (clause: unknown): boolean =>
    person.method !== 'sso' && claimIn(String(clause)).startsWith('provider=');
  for await (const policy of policiesOf(engine, person)) {
    const tenants = inSpec(policy, 'clause').every(isPublic) ? open : known;
    for (const tenant of tenantsOf(grantsIn(policy))) tenants.add(tenant);
  }
  return { known: [...known], open: [...open].filter((tenant) => !known.has(tenant)) };
}

/** Changing or deleting a policy revokes rights, which requires the same reach as granting them. */
export function checkMayWithdraw(policy: JsonObject, held: readonly Grant[]): void {
  if (grantsIn(policy).every((grant) => holds(held, grant))) return;
  throw denied('This policy grants more than you hold, so you cannot change or delete it.');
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
  if (!inSpec(policy, 'expiration_time').every(isStrictTime)) {
    throw wrong('spec.expiration_time', 'must be a time such as 2030-01-31T12:00:00Z');
  }
}
