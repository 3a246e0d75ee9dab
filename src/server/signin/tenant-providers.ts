// Single sign-on: a tenant's IdentityProvider resource, restricted to what the operator allows.
import { BoundedMap } from '../../bounded-map.js';
import type { SignInHost } from '../auth/sign-in-host.js';
import type { Engine } from '../../engine/api.js';
import { isUsableNamespace } from '../../engine/names.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { tenantOf } from '../../value/namespace.js';
import { quote } from '../../value/path.js';
import { valuesAt } from '../../value/values-at.js';
import { shown } from '../../wording.js';
import { baseOf, urlOf } from './addresses.js';
import type { Attempt } from './attempt.js';
import type { FlowProvider } from './code-flow.js';
import type { OpenIdSettings } from './openid.js';
import type { SsoOptions } from './options.js';
import type { Provider } from './provider.js';
import { Refusal } from './refusal.js';

const KIND = 'IdentityProvider';
const KNOWN_PROVIDERS = 1000;
/** A working day. */
const SESSION_MINUTES = 480;
/** A tenant chooses the settings, and the server keeps them in memory and sends them on. */
const MAX_SETTINGS_BYTES = 16 * 1024;

async function isTenant(engine: Engine, name: string): Promise<boolean> {
  if (!engine.kinds.find('Tenant')) return false;
  const parameters = { filter: `meta.name == ${quote(name)}`, count: true } as const;
  return (await engine.namespace(name).list('Tenant', parameters)).count_response.count > 0;
}

/** The newest in the tenant's root, with its client secret. */
async function resourceOf(engine: Engine, tenant: string): Promise<JsonObject | undefined> {
  if (!engine.kinds.find(KIND)) return undefined;
  const { list } = await engine.namespace(tenant).list(KIND, {
    sort: { path: 'meta.create_time', order: 'SORT_ENTRY_ORDER_DESC' },
    mask: 'uuid',
    page_size: 1,
  });
  const [newest] = list.objects;
  return newest && engine.system.get(KIND, newest.uuid);
}

function settingsOf(resource: JsonObject, allowed: SsoOptions): OpenIdSettings {
  const fields = valuesAt(resource, ['spec', 'oidc_provider']).find(isObject) ?? {};
  if (Buffer.byteLength(JSON.stringify(fields)) > MAX_SETTINGS_BYTES) {
    const message = `The tenant's IdentityProvider has over ${MAX_SETTINGS_BYTES} bytes in spec.oidc_provider.`;
    throw new Refusal(400, 'INVALID_IDENTITY_PROVIDER', message);
  }
  const text = (name: string, usual?: string): string => {
    const value = fields[name] || usual;
    if (typeof value === 'string') return value;
    const message = `The tenant's IdentityProvider needs spec.oidc_provider.${name}, as text.`;
    throw new Refusal(400, 'INVALID_IDENTITY_PROVIDER', message);
  };
  const url = urlOf(text('issuer'));
  if (!url || !allowed.issuers.includes(baseOf(url))) {
    const message = `This server does not allow the issuer ${shown(fields.issuer)}. Its operator can add it to signIn.sso.issuers.`;
    throw new Refusal(403, 'ISSUER_NOT_ALLOWED', message);
  }
  return {
    issuer: baseOf(url),
    origins: [url.origin, ...(allowed.endpointOrigins ?? [])],
    clientId: text('client_id'),
    clientSecret: text('client_secret'),
    scopes: valuesAt(fields, ['scopes']).filter((scope) => typeof scope === 'string'),
    groupsClaim: text('groups_claim', 'groups'),
    sessionSeconds: (allowed.sessionMinutes ?? SESSION_MINUTES) * 60,
  };
}

export class TenantProviders {
  /** Caches discovery results. The resource is read at every step, so a change takes effect at once. */
  readonly #known = new BoundedMap<string, Provider>(KNOWN_PROVIDERS);

  constructor(
    private readonly host: SignInHost,
    private readonly allowed: SsoOptions,
  ) {}

  /** The provider of a namespace's tenant. From here on, the attempt is logged in that tenant. */
  async flowProvider(attempt: Attempt, namespace: string): Promise<FlowProvider> {
    if (!isUsableNamespace(namespace)) {
      const message = 'Name your tenant in the address, as in /v1/auth/sso?tenant=acme.';
      throw new Refusal(400, 'INVALID_TENANT', message);
    }
    const tenant = tenantOf(namespace);
    if (await isTenant(this.host.engine, tenant)) attempt.tenants = [tenant];
    const callback = `/v1/auth/sso/${tenant}/callback`;
    return { method: 'sso', callback, tenant, provider: () => this.#providerOf(tenant) };
  }

  async #providerOf(tenant: string): Promise<Provider> {
    const resource = await resourceOf(this.host.engine, tenant);
    if (!resource) {
      const message = `No tenant named ${shown(tenant)} has an IdentityProvider.`;
      throw new Refusal(404, 'NO_IDENTITY_PROVIDER', message);
    }
    const settings = settingsOf(resource, this.allowed);
    const key = JSON.stringify(settings);
    const { openIdProvider } = await import('./openid.js');
    if (!this.#known.has(key)) this.#known.set(key, openIdProvider(settings, this.host.log));
    return this.#known.get(key)!;
  }
}
