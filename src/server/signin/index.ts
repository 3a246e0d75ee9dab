// The routes of browser sign-in.
import type { SignInMethod } from '../auth/person.js';
import type { SignInHost, SignInRoutes } from '../auth/sign-in-host.js';
import { Code, TrommelError } from '../../errors.js';
import { shown } from '../../wording.js';
import { Attempt, type Site } from './attempt.js';
import { CodeFlow, type FlowProvider } from './code-flow.js';
import { EmailLinks, LINK_CALLBACK } from './email-links.js';
import { checkSignInOptions, type SignInOptions } from './options.js';
import { PendingSignIns } from './pending.js';
import type { Provider } from './provider.js';
import { Refusal } from './refusal.js';
import { TenantProviders } from './tenant-providers.js';

export type { SignInOptions };

const ISSUERS = { google: 'https://accounts.google.com', gitlab: 'https://gitlab.com' };

interface SignInRoute {
  readonly method: SignInMethod;
  readonly path: RegExp;
  /** The default is GET alone: a HEAD must not send mail or use a code. */
  readonly verbs?: readonly string[];
  run(attempt: Attempt, match: RegExpExecArray): Promise<Response>;
}

const exactly = (path: string): RegExp => new RegExp(`^${path}$`);

function providerRoutes(
  flow: CodeFlow,
  method: SignInMethod,
  load: () => Promise<Provider>,
): SignInRoute[] {
  let provider: Promise<Provider> | undefined;
  const start = `/v1/auth/${method}`;
  const callback = `${start}/callback`;
  const flowProvider: FlowProvider = { method, callback, provider: () => (provider ??= load()) };
  return [
    { method, path: exactly(start), run: (attempt) => flow.start(attempt, flowProvider) },
    { method, path: exactly(callback), run: (attempt) => flow.finish(attempt, flowProvider) },
  ];
}

function ssoRoutes(flow: CodeFlow, tenants: TenantProviders): SignInRoute[] {
  const start: SignInRoute['run'] = async (attempt) =>
    flow.start(attempt, await tenants.flowProvider(attempt, attempt.parameter('tenant')));
  const finish: SignInRoute['run'] = async (attempt, [, tenant]) =>
    flow.finish(attempt, await tenants.flowProvider(attempt, tenant!));
  return [
    { method: 'sso', path: exactly('/v1/auth/sso'), run: start },
    { method: 'sso', path: exactly('/v1/auth/sso/([\\w-]{1,1024})/callback'), run: finish },
  ];
}

function emailRoutes(links: EmailLinks): SignInRoute[] {
  const verbs = ['GET', 'HEAD', 'POST'];
  return [
    { method: 'email', path: exactly('/v1/auth/login'), run: (attempt) => links.request(attempt) },
    {
      method: 'email',
      path: exactly(LINK_CALLBACK),
      verbs,
      run: (attempt) => links.follow(attempt),
    },
  ];
}

function routesOf(options: SignInOptions, host: SignInHost): SignInRoute[] {
  const { publicUrl, github, sso, email } = options;
  const site: Site = { host, publicUrl, pending: new PendingSignIns(host) };
  const flow = new CodeFlow(site);
  const routes: SignInRoute[] = [];
  for (const method of ['google', 'gitlab'] as const) {
    const given = options[method];
    if (!given) continue;
    const settings = { ...given, issuer: given.issuer ?? ISSUERS[method] };
    const load = async (): Promise<Provider> =>
      (await import('./openid.js')).openIdProvider(settings, host.log);
    routes.push(...providerRoutes(flow, method, load));
  }
  if (github) {
    const load = async (): Promise<Provider> =>
      (await import('./github.js')).gitHubProvider(github, host.log);
    routes.push(...providerRoutes(flow, 'github', load));
  }
  if (sso) routes.push(...ssoRoutes(flow, new TenantProviders(host, sso)));
  if (email) routes.push(...emailRoutes(new EmailLinks(site, email)));
  return routes;
}

/** Checks the configuration, and gives the routes of the methods that it turns on. */
export async function createSignIn(
  options: SignInOptions,
  host: SignInHost,
): Promise<SignInRoutes> {
  const routes = routesOf(checkSignInOptions(options), host);
  return async (request, { path, remoteAddress }) => {
    const route = routes.find((each) => each.path.test(path));
    if (!route) return undefined;
    const { verbs = ['GET'] } = route;
    if (!verbs.includes(request.method)) {
      const message = `The route ${path} has no method ${shown(request.method)}. It has ${verbs.join(', ')}.`;
      throw new TrommelError(Code.UNIMPLEMENTED, 'METHOD_NOT_SUPPORTED', message);
    }
    const attempt = new Attempt(host, route.method, request, path, remoteAddress);
    const lockout = attempt.lockout();
    if (lockout) return attempt.refuse(lockout);
    return route.run(attempt, route.path.exec(path)!).catch((error: unknown) => {
      if (error instanceof Refusal) return attempt.refuse(error);
      throw error;
    });
  };
}
