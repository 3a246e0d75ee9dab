// What roles allow. Every credential comes down to grants, and `reachOf` turns grants into the
// engine's limits on a caller, which hold for lists, gets, queries, references and writes alike.
import type { Reach } from '../../engine/api.js';
import { Code, invalid, TrommelError } from '../../errors.js';
import type { Catalogue, Kind } from '../../kinds/kind.js';
import { inRange, tenantOf } from '../../value/namespace.js';
import { didYouMean, shown } from '../../wording.js';

export const ADMIN = 'SYSTEM_ROLE_ADMIN';
export const READ_ONLY = 'SYSTEM_ROLE_READ_ONLY';
export const ROLES = [
  ADMIN,
  READ_ONLY,
  'SYSTEM_ROLE_POLICY_EDITOR',
  'SYSTEM_ROLE_CODE_SCANNER',
] as const;
export type Role = (typeof ROLES)[number];

/** Roles on a namespace. */
export interface Grant {
  readonly namespace: string;
  readonly roles: readonly Role[];
  /** Also on every namespace below it. */
  readonly propagate?: boolean | undefined;
}

/** Every caller reads some kinds here; the catalogue says which. */
export const PUBLIC_NAMESPACE = 'oss';

/** The kinds that each role writes, beside the API keys that anyone may. An admin writes all. */
const WRITES: Record<Exclude<Role, typeof ADMIN>, (kind: Kind) => boolean> = {
  SYSTEM_ROLE_READ_ONLY: () => false,
  SYSTEM_ROLE_POLICY_EDITOR: ({ kind }) => kind === 'Policy' || kind === 'PolicyTemplate',
  SYSTEM_ROLE_CODE_SCANNER: ({ kind, context }) =>
    context || kind === 'Project' || kind === 'Repository',
};

export const isRole = (name: unknown): name is Role => ROLES.includes(name as Role);

export const tenantsOf = (grants: readonly Grant[]): string[] => [
  ...new Set(grants.map(({ namespace }) => tenantOf(namespace))),
];

export function denied(message: string): TrommelError {
  return new TrommelError(Code.PERMISSION_DENIED, 'PERMISSION_DENIED', message);
}

/** Refuses an unknown role. If it were stored, a mistyped name would silently grant nothing. */
export function checkRoles(names: readonly unknown[], field: string): Role[] {
  return names.map((name) => {
    if (isRole(name)) return name;
    const hint = didYouMean(String(name), ROLES) || ` The roles are ${ROLES.join(', ')}.`;
    throw invalid('UNKNOWN_ROLE', `There is no role ${shown(name)}.${hint}`, { field });
  });
}

/** Returns a function that converts grants to the engine's `Reach` list. */
export function reachOf(catalogue: Catalogue): (grants: readonly Grant[]) => Reach[] {
  const writable = new Map(
    Object.entries(WRITES).map(([role, writes]) => {
      const kinds = [...catalogue].filter(writes).map(({ kind }) => kind);
      return [role, ['APIKey', ...kinds]];
    }),
  );
  return (grants) => {
    const reach: Reach[] = [];
    for (const { namespace, roles, propagate } of grants) {
      const range = { namespace, descendants: propagate === true };
      for (const role of roles) {
        if (role === ADMIN) reach.push(range);
        else reach.push({ ...range, readOnly: true }, { ...range, kinds: writable.get(role)! });
      }
    }
    for (const namespace of tenantsOf(grants)) {
      reach.push({ namespace, kinds: ['Tenant'], readOnly: true });
    }
    return reach;
  };
}

/** Whether `held` allows everything that `wanted` does. Every role includes reading. */
export function holds(held: readonly Grant[], wanted: Grant): boolean {
  const covering = held.filter(
    ({ namespace, propagate = false }) =>
      inRange(wanted.namespace, { namespace, descendants: propagate }) &&
      (propagate || !wanted.propagate),
  );
  const roles = new Set(covering.flatMap((grant) => grant.roles));
  if (roles.size === 0) return false;
  return roles.has(ADMIN) || wanted.roles.every((role) => role === READ_ONLY || roles.has(role));
}

export function isAdminOf(held: readonly Grant[], namespace: string, propagate = false): boolean {
  return holds(held, { namespace, propagate, roles: [ADMIN] });
}

/** Nobody grants more than they hold, and only the operator grants anything on `oss`. */
export function checkMayGrant(held: readonly Grant[], wanted: Grant): void {
  if (tenantOf(wanted.namespace) === PUBLIC_NAMESPACE) {
    throw denied(`Only the operator grants rights on "${PUBLIC_NAMESPACE}", with "trommel key".`);
  }
  if (holds(held, wanted)) return;
  const where = shown(wanted.namespace) + (wanted.propagate ? ' and the namespaces below it' : '');
  const what = wanted.roles.join(', ') || 'a role';
  throw denied(`You cannot grant ${what} on ${where}: that is more than you hold.`);
}
