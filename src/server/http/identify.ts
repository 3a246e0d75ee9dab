import type { Engine } from '../../engine/api.js';
import { textOfError } from '../../errors.js';
import type { Authority } from '../auth/authority.js';
import { isRole, type Grant } from '../auth/grants.js';
import {
  unauthenticated,
  uuidFor,
  type Identity,
  type Principal,
  type ReachPrincipal,
} from '../auth/identity.js';
import { isNamespace, tenantOf } from '../../value/namespace.js';
import type { Connection, HandlerOptions } from './options.js';

/** For a request to a namespace, the identity may lack its grants in other tenants. */
export type Identify = (
  request: Request,
  connection: Connection,
  namespace: string,
) => Promise<Identity>;

export const byToken =
  (authority: Authority): Identify =>
  (request, _, namespace) => {
    const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '') ?? [];
    const tenant = isNamespace(namespace) ? tenantOf(namespace) : undefined;
    if (token !== undefined) return authority.identify(token, tenant);
    throw unauthenticated('NO_TOKEN', 'Send a token, as "Authorization: Bearer TOKEN".');
  };

const ONLY_IN_REACH = ['kinds', 'filter', 'hide', 'readOnly'];

/** A member such as `kinds` would narrow nothing, so a grant that has one is refused. */
const isGrant = (grant: Grant): boolean =>
  !ONLY_IN_REACH.some((name) => name in grant) &&
  isNamespace(grant.namespace) &&
  Array.isArray(grant.roles) &&
  grant.roles.every(isRole) &&
  typeof (grant.propagate ?? false) === 'boolean';

/** A malformed result from the embedder's hook is a server error, and must never widen rights. */
function checkPrincipal(
  engine: Engine,
  { name, source, grants, reach }: Partial<Principal & ReachPrincipal>,
): void {
  const rights =
    grants === undefined
      ? Array.isArray(reach)
      : !reach && Array.isArray(grants) && grants.every(isGrant);
  if (typeof name !== 'string' || typeof source !== 'string' || !rights) {
    throw new TypeError(
      'authenticate must give nothing, { name, source, grants: [{ namespace, roles, propagate }] } with roles such as ' +
        'SYSTEM_ROLE_READ_ONLY, or { name, source, reach }. Only a reach has kinds, filter, hide and readOnly.',
    );
  }
  try {
    if (reach) engine.everywhere({ caller: { name, source, reach } });
  } catch (cause) {
    throw new TypeError(`authenticate gave a wrong reach: ${textOfError(cause)}`, { cause });
  }
}

export const byHook =
  (engine: Engine, authenticate: NonNullable<HandlerOptions['authenticate']>): Identify =>
  async (request, connection) => {
    const principal = await authenticate(request, connection);
    if (!principal) throw unauthenticated('UNAUTHENTICATED', 'The request is not authenticated.');
    checkPrincipal(engine, principal);
    const {
      name,
      source,
      grants = [],
      reach,
    }: typeof principal & Partial<Principal & ReachPrincipal> = principal;
    return {
      name,
      source,
      grants: grants.filter(({ roles }) => roles.length > 0),
      reach,
      uuid: uuidFor(source, name),
      displayName: name,
      email: name.includes('@') ? name : undefined,
      authenticationSource: source,
      claims: [`user=${name}`, `provider=${source}`],
    };
  };
