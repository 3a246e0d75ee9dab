// The other parties of a sign-in, on loopback: OpenID providers, a GitHub look-alike and a mail server.
import { createHash, generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

// It warns that its set-up is not fit for production.
const { warn } = console;
console.warn = (...parts) => /^\S*oidc-provider WARNING/.test(parts[0]) || warn(...parts);
const { default: Provider } = await import('oidc-provider');

export const CLIENT = { clientId: 'trommel', clientSecret: 'client-secret_1' };

export const ADA = {
  sub: 'ada-1',
  name: 'Ada',
  email: 'ada@acme.example',
  email_verified: true,
  groups: ['security'],
};

/** A server whose `listener` can be set and replaced. It keeps the path of each request. */
export async function listen(hostname = '127.0.0.1') {
  const server = createServer((request, response) => {
    self.requests.push(request.url.split('?')[0]);
    self.listener(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const self = {
    url: `http://${hostname}:${server.address().port}`,
    requests: [],
    listener: (_, response) => response.writeHead(404).end(),
    stop: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return self;
}

/**
 * Whoever presses its button becomes `account`. `alter(context)` may change a reply. It is called
 * `localhost`, so that a browser takes it for another site than a server at 127.0.0.1.
 */
export async function startOpenId(callbacks, { method = 'client_secret_post', ...more } = {}) {
  const self = Object.assign(await listen('localhost'), { account: ADA, alter: undefined });
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const provider = new Provider(self.url, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: callbacks,
        token_endpoint_auth_method: method,
        id_token_signed_response_alg: 'ES256',
      },
    ],
    clientAuthMethods: [method],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    claims: {
      openid: ['sub', 'session_expiry', 'hasgroups'],
      email: ['email', 'email_verified'],
      profile: ['name', 'groups'],
      teams: ['teams'],
    },
    ttl: { AccessToken: 7200, IdToken: 120, Grant: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => self.account }),
    // The library's own pages load a font from the web.
    features: { devInteractions: { enabled: false } },
    renderError: (context, out) => void (context.body = JSON.stringify(out)),
    ...more,
  });
  provider.use(async (context, next) => {
    await next();
    self.alter?.(context);
  });

  async function interact(request, response) {
    if (request.method === 'GET') {
      response.writeHead(200, { 'content-type': 'text/html' });
      return response.end('<form method="post"><button>Continue</button></form>');
    }
    if (!self.account) {
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    }
    const { params } = await provider.interactionDetails(request, response);
    const accountId = self.account.sub;
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const serve = provider.callback();
  self.listener = (request, response) =>
    (request.url.startsWith('/interaction/') ? interact : serve)(request, response);
  return self;
}

/** Answers as GitHub's documentation says, errors with status 200 included. */
export async function startGitHub(callback) {
  const self = Object.assign(await listen('localhost'), { emails: [] });
  const challenges = new Map();

  function authorize(query, response) {
    const code = randomUUID();
    challenges.set(code, query.get('code_challenge'));
    self.scope = query.get('scope');
    const back = { code, state: query.get('state'), iss: `${self.url}/login/oauth` };
    response.writeHead(302, { location: `${callback}?${new URLSearchParams(back)}` }).end();
  }

  function exchange(form) {
    const challenge = challenges.get(form.get('code'));
    challenges.delete(form.get('code'));
    const hash = createHash('sha256').update(form.get('code_verifier') ?? '');
    if (form.get('client_secret') !== CLIENT.clientSecret) {
      return { error: 'incorrect_client_credentials' };
    }
    if (form.get('redirect_uri') !== callback) return { error: 'redirect_uri_mismatch' };
    if (challenge !== hash.digest('base64url')) return { error: 'bad_verification_code' };
    return { access_token: 'gho_test', scope: self.scope, token_type: 'bearer' };
  }

  self.listener = async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, self.url);
    const { accept, authorization, 'user-agent': agent } = request.headers;
    const json = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname === '/login/oauth/authorize') return authorize(searchParams, response);
    if (pathname === '/login/oauth/access_token') {
      const reply = exchange(new URLSearchParams(await text(request)));
      return accept === 'application/json'
        ? json(reply)
        : response.end(String(new URLSearchParams(reply)));
    }
    if (authorization !== 'Bearer gho_test' || !agent) return json({ message: 'Denied' }, 401);
    if (pathname === '/api/v3/user') {
      return json({ login: 'ada', id: 42, name: null, email: 'shown@acme.example' });
    }
    const mayRead = pathname === '/api/v3/user/emails' && self.scope === 'user:email';
    return mayRead ? json(self.emails) : json({ message: 'Not Found' }, 404);
  };
  return self;
}

const unquote = (body) =>
  body.replaceAll('=\r\n', '').replace(/=([\dA-F]{2})/g, (_, hex) => Buffer.from(hex, 'hex'));

/** It wants a password, and keeps each mail in `mails`. With a `key` and a `cert` it wants TLS. */
export async function startSmtp(tls) {
  const mails = [];
  const server = new SMTPServer({
    ...(tls ?? { disabledCommands: ['STARTTLS'], allowInsecureAuth: true }),
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      password === 'p@ss/1' ? done(null, { user: username }) : done(new Error('Wrong password')),
    async onData(stream, { envelope }, done) {
      const [head, ...rest] = (await text(stream)).split('\r\n\r\n');
      const [link] = /http\S+\?code=\S+/.exec(unquote(rest.join('\n')));
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), head, link });
      done();
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `smtp://mailer:p%40ss%2F1@127.0.0.1:${server.server.address().port}`,
    mails,
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}
