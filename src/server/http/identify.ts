import type { Authority } from '../auth/authority.js';
import { isRole } from '../auth/grants.js';
import { unauthenticated, uuidFor, type Identity, type Principal } from '../auth/identity.js';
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

/** A malformed result from the embedder's hook is a server error, and must never widen rights. */
function checkPrincipal({ name, source, grants }: Principal): void {
  const sound =
    typeof name === 'string' &&
    typeof source === 'string' &&
    Array.isArray(grants) &&
    grants.every(
      ({ namespace, roles, propagate = false }) =>
        isNamespace(namespace) &&
        Array.isArray(roles) &&
        roles.every(isRole) &&
        typeof propagate === 'boolean',
    );
  if (sound) return;
  throw new TypeError(
    'authenticate must give nothing, or { name, source, grants: [{ namespace, roles, propagate }] } with roles such as SYSTEM_ROLE_READ_ONLY.',
  );
}

export const byHook =
  (authenticate: NonNullable<HandlerOptions['authenticate']>): Identify =>
  async (request, connection) => {
    const principal = await authenticate(request, connection);
    if (!principal) throw unauthenticated('UNAUTHENTICATED', 'The request is not authenticated.');
    checkPrincipal(principal);
    const { name, source, grants } = principal;
    return {
      name,
      source,
      grants: grants.filter(({ roles }) => roles.length > 0),
      uuid: uuidFor(source, name),
      displayName: name,
      email: name.includes('@') ? name : undefined,
      authenticationSource: source,
      claims: [`user=${name}`, `provider=${source}`],
    };
  };
