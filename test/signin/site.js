// A server with every sign-in method, and the parties that it talks to.
import { createEngine } from 'trommel';
import { createHandler, createKey, toNodeListener } from 'trommel/http';
import { afterAll, beforeAll, beforeEach, onTestFinished, vi } from 'vitest';
import { CONTEXT, policyBody, READER } from '../http/api.js';
import { signIn } from '../http/processes.js';
import { ADA, CLIENT, listen, startGitHub, startOpenId, startSmtp } from './servers.js';
import { Visitor } from './visitor.js';

export const MINUTE = 60_000;

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** Gives the parties, which are there once the tests run, and are reset for each. */
export function useParties() {
  const parties = {};
  beforeAll(async () => {
    const front = await listen();
    const at = (route) => `${front.url}/api/v1/auth/${route}/callback`;
    const basic = { method: 'client_secret_basic', conformIdTokenClaims: false };
    Object.assign(parties, {
      front,
      // One tells its claims at its userinfo endpoint, and the other in the ID token.
      openId: await startOpenId(['google', 'sso/acme', 'sso/rival'].map(at)),
      gitlab: await startOpenId([at('gitlab')], basic),
      github: await startGitHub(at('github')),
      smtp: await startSmtp(),
      bystander: await listen(),
    });
  });
  beforeEach(() => {
    const { openId, gitlab, github, smtp } = parties;
    for (const each of [openId, gitlab]) Object.assign(each, { account: ADA, alter: undefined });
    for (const { requests } of Object.values(parties)) requests?.splice(0);
    github.emails = [
      { email: 'old@elsewhere.example', primary: false, verified: true, visibility: null },
      { email: ADA.email, primary: true, verified: true, visibility: 'private' },
    ];
    smtp.mails.length = 0;
  });
  afterAll(() => Promise.all(Object.values(parties).map((each) => each.stop())));
  return parties;
}

export const optionsFor = ({ front, openId, gitlab, github, smtp }) => ({
  publicUrl: `${front.url}/api/`,
  google: { ...CLIENT, issuer: openId.url },
  gitlab: { ...CLIENT, issuer: gitlab.url },
  github: { ...CLIENT, url: github.url },
  email: { smtpUrl: smtp.url, from: 'Trommel <trommel@acme.example>' },
  sso: { issuers: [openId.url] },
});

export const providerBody = (issuer, more) => ({
  meta: { name: 'login' },
  spec: {
    oidc_provider: {
      issuer,
      client_id: CLIENT.clientId,
      client_secret: CLIENT.clientSecret,
      ...more,
    },
  },
});

/** A server with nothing of its own in its store. It answers at the front until another does. */
export async function startServer(parties, { storage, signIn: more, ...options } = {}) {
  const clock = { ahead: 0 };
  const engine = await createEngine({ storage, now: () => new Date(Date.now() + clock.ahead) });
  onTestFinished(() => engine.close());
  const logged = [];
  const handler = await createHandler(engine, {
    basePath: '/api',
    signIn: { ...optionsFor(parties), ...more },
    log: (entry) => logged.push(entry),
    ...options,
  });
  const takeFront = () => (parties.front.listener = toNodeListener(handler));
  takeFront();
  const url = `${parties.front.url}/api`;

  async function call(token, path, method = 'GET', body = undefined) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }

  const address = (route, parameters) =>
    `${url}/v1/auth/${route}?${new URLSearchParams({ redirect: 'headless', ...parameters })}`;

  return {
    ...{ engine, handler, clock, logged, url, call, address, takeFront },
    findings: (token, namespace = 'acme') => call(token, `/v1/namespaces/${namespace}/findings`),
    errors: () => logged.filter(({ event }) => event === 'error').map(({ error }) => error.message),
    unattributed: () => logged.filter(({ event }) => event === 'sign_in'),

    /** A tenant's AuthenticationLogs of browser sign-ins, oldest first. */
    async logs(tenant = 'acme') {
      const filter = 'spec.uri != "/v1/auth/api-key"';
      const { list } = await engine.namespace(tenant).list('AuthenticationLog', { filter });
      return list.objects.map(({ spec }) => spec);
    },

    async linkFor(email) {
      const count = parties.smtp.mails.length;
      await new Visitor().request(address('login', { email }));
      return eventually(() => parties.smtp.mails[count].link);
    },
  };
}

/** The tenants `acme` and `rival`, each with a finding and a provider. Ada may read `acme`. */
export async function startSite(parties, options) {
  const site = await startServer(parties, options);
  const admins = {};
  const create = async (tenant, path, body) => {
    const reply = await site.call(admins[tenant], `/v1/namespaces/${tenant}/${path}`, 'POST', body);
    if (reply.status !== 200) throw new Error(reply.body.message);
    return reply.body;
  };
  const allow = (tenant, ...clause) =>
    create(tenant, 'authorization-policies', policyBody(clause, [READER], [tenant]));
  for (const namespace of ['acme', 'rival']) {
    admins[namespace] = await signIn(site.url, await createKey(site.engine, { namespace }));
    await site.engine.load('Finding', [{ meta: { name: namespace }, context: CONTEXT }], {
      namespace,
    });
    await create(namespace, 'identity-providers', providerBody(parties.openId.url));
  }
  return { ...site, admins, create, allow, policy: await allow('acme', ADA.email) };
}
