// The OAuth authorization code flow: a redirect to the provider, and its callback with a code.
import { createHmac } from 'node:crypto';
import { hashOf, matchesHash } from '../auth/keys.js';
import { claimsOf, type Person, type SignInMethod } from '../auth/person.js';
import { DAY_MS } from '../../value/time.js';
import { rateLimiter, type RateLimiter } from './rate-limiter.js';
import { checkRedirect, type Attempt, type Site } from './attempt.js';
import { FlowCookie } from './flow-cookie.js';
import { redirectTo } from './pages.js';
import { newSecret } from './pending.js';
import type { Account, Proofs, Provider } from './provider.js';
import { Refusal, tooMany } from './refusal.js';

const MINUTES = 10;
const STARTS = { limit: 120, seconds: 60 };

/** A token carries the groups, and must fit in a request's headers. */
const MAX_GROUP_BYTES = 8 * 1024;

const OVERAGE =
  'The provider left your groups out of its token, as Microsoft Entra ID does for anyone in more than 200 (a group overage). Its admin can send only the groups assigned to this application, or use app roles.';

/** Marks a request that was already redirected to the public URL, even if a proxy rewrote its host. */
const MOVED = 'moved';

/** A provider, as configured for the flow. */
export interface FlowProvider {
  readonly method: SignInMethod;
  /** Every provider and tenant has its own, so none can be handed a code that is meant for another. */
  readonly callback: string;
  /** For single sign-on. */
  readonly tenant?: string;
  provider(): Promise<Provider>;
}

/** The verifier and the nonce are derived from the cookie, so neither is stored. */
function proofsOf(state: string, cookie: string): Proofs {
  const derive = (purpose: string): string =>
    createHmac('sha256', cookie).update(`${purpose} ${state}`).digest('base64url');
  return { state, nonce: derive('nonce'), verifier: derive('verifier') };
}

const wrongState = (reason: string, problem: string): Refusal =>
  new Refusal(400, reason, `${problem}. Start the sign-in again.`);

const usedState = (): Refusal => wrongState('STATE_USED', 'This sign-in has already been used');

export class CodeFlow {
  readonly #starts: RateLimiter;

  constructor(private readonly site: Site) {
    this.#starts = rateLimiter(site.host.engine, STARTS);
  }

  async start(attempt: Attempt, flowProvider: FlowProvider): Promise<Response> {
    const { publicUrl, pending } = this.site;
    checkRedirect(attempt);
    const here = new URL(publicUrl + attempt.path + attempt.url.search);
    if (here.hostname !== attempt.url.hostname && !attempt.parameter(MOVED)) {
      // A cookie that is set under another name of this server would not reach the callback.
      here.searchParams.set(MOVED, '1');
      return redirectTo(here);
    }
    const wait = this.#starts(attempt.remoteAddress);
    if (wait > 0) throw tooMany('sign-ins have begun from your network', wait);
    const provider = await flowProvider.provider();
    const { callback } = flowProvider;
    const { claims, tenants } = attempt;
    const cookie = newSecret();
    const state = await pending.begin(MINUTES, {
      callback,
      holder: hashOf(cookie),
      claims,
      tenants,
    });
    const proofs = proofsOf(state, cookie);
    const target = await provider.authorizationUrl(new URL(publicUrl + callback), proofs);
    return new FlowCookie(publicUrl, state).set(redirectTo(target), cookie, MINUTES * 60);
  }

  async finish(attempt: Attempt, flowProvider: FlowProvider): Promise<Response> {
    const { host, publicUrl, pending } = this.site;
    const state = attempt.parameter('state');
    const jar = new FlowCookie(publicUrl, state);
    const cookie = jar.read(attempt.request);
    await this.#useState(attempt, flowProvider, state, cookie);
    const returned = new URL(publicUrl + flowProvider.callback + attempt.url.search);
    const account = await (
      await flowProvider.provider()
    ).account(returned, proofsOf(state, cookie));
    const person = await this.#admit(attempt, flowProvider, account);
    await pending.attribute(state, attempt);
    const lasts = Math.min((account.seconds ?? Infinity) * 1000, DAY_MS);
    const ends = new Date(host.engine.now().getTime() + lasts);
    return jar.clear(await attempt.succeed(person, ends));
  }

  async #useState(
    attempt: Attempt,
    { callback }: FlowProvider,
    state: string,
    cookie: string,
  ): Promise<void> {
    const { pending } = this.site;
    const begun = await pending.find(callback, state);
    if (!begun) throw wrongState('WRONG_STATE', 'This server began no such sign-in');
    attempt.claims = begun.claims;
    attempt.tenants = begun.tenants;
    if (begun.used) throw usedState();
    if (!pending.isLive(begun)) {
      throw wrongState('STATE_EXPIRED', `This sign-in took more than ${MINUTES} minutes`);
    }
    if (!matchesHash(cookie, begun.holder)) {
      throw wrongState(
        'WRONG_BROWSER',
        'This sign-in began in another browser, or cookies are off',
      );
    }
    if (!(await pending.use(state))) throw usedState();
  }

  /** Decides whether what a provider said is enough for a token. */
  async #admit(
    attempt: Attempt,
    { method, tenant }: FlowProvider,
    account: Account,
  ): Promise<Person> {
    const { subject, name, email, verified, groups, groupOverage, seconds } = account;
    if (Buffer.byteLength(JSON.stringify(groups ?? [])) > MAX_GROUP_BYTES) {
      const message = `Your groups take over ${MAX_GROUP_BYTES} bytes. The provider must send fewer.`;
      throw new Refusal(400, 'TOO_MANY_CLAIMS', message);
    }
    const claimed = { method, subject, name, email, tenant, groups };
    // A tenant's provider may give only groups, or an address with no verified flag, which earns no
    // claim.
    const unverified = tenant === undefined ? !verified || !email : verified === false;
    const person = verified ? claimed : { ...claimed, email: undefined };
    await attempt.identify(unverified ? claimed : person);
    const hasRights = attempt.tenants.length > 0;
    if (tenant !== undefined) attempt.tenants = [tenant];
    if (unverified) {
      attempt.claims = [...claimsOf(person), ...(email ? [`unverified-email=${email}`] : [])];
      const message = `The provider has not verified ${email ?? 'a mail address for you'}. Verify it there, then sign in again.`;
      throw new Refusal(403, 'UNVERIFIED_EMAIL', message);
    }
    if (tenant !== undefined && !hasRights) {
      const message = `No policy of the tenant "${tenant}" gives you access, and what its provider says counts in no other tenant. Your claims: ${attempt.claims.join(', ')}.`;
      throw new Refusal(
        403,
        'NO_ACCESS_IN_TENANT',
        groupOverage ? `${message} ${OVERAGE}` : message,
      );
    }
    if (seconds !== undefined && seconds <= 0) {
      throw new Refusal(401, 'SESSION_ENDED', 'The provider says that your session has ended.');
    }
    return person;
  }
}
