// Sign-in by a link that is sent by mail.
import type { Person } from '../auth/person.js';
import { mailboxOf } from './addresses.js';
import { rateLimiter, type RateLimiter } from './rate-limiter.js';
import { checkRedirect, type Attempt, type Site } from './attempt.js';
import type { EmailOptions } from './options.js';
import { confirmPage, linkSentPage } from './pages.js';
import { Refusal, tooMany } from './refusal.js';
import { sendMail } from './send-mail.js';

export const LINK_CALLBACK = '/v1/auth/login/callback';

const MINUTES = 15;
const FROM_ONE_NETWORK = { limit: 30, seconds: MINUTES * 60 };
const TO_ONE_MAILBOX = { limit: 5, seconds: MINUTES * 60 };

const personOf = (email: string): Person => ({ method: 'email', subject: email, email });

const wrongLink = (reason: string, problem: string): Refusal =>
  new Refusal(400, reason, `This link ${problem}. Ask for a new one.`);

const usedLink = (): Refusal => wrongLink('LINK_USED', 'has already been used');

export class EmailLinks {
  readonly #requests: RateLimiter;
  readonly #mails: RateLimiter;

  constructor(
    private readonly site: Site,
    private readonly options: EmailOptions,
  ) {
    this.#requests = rateLimiter(site.host.engine, FROM_ONE_NETWORK);
    this.#mails = rateLimiter(site.host.engine, TO_ONE_MAILBOX);
  }

  async request(attempt: Attempt): Promise<Response> {
    checkRedirect(attempt);
    // A `+` that was typed into the address bar arrives as a space.
    const address = mailboxOf(attempt.parameter('email').trim().replaceAll(' ', '+'));
    if (!address) {
      const message = 'Give one plain mail address, as in /v1/auth/login?email=name@example.com.';
      throw new Refusal(400, 'INVALID_EMAIL', message);
    }
    const wait = this.#requests(attempt.remoteAddress);
    if (wait > 0) throw tooMany('links have been asked for from your network', wait);
    // Work that depends on the address runs after the reply, so response time reveals nothing about
    // it.
    setImmediate(() => {
      this.#send(attempt, address).catch((error: unknown) => {
        this.site.host.log({ event: 'error', error });
      });
    });
    return linkSentPage(address, MINUTES);
  }

  /** Mail scanners open every link, so only the POST from the page's button consumes one. */
  async follow(attempt: Attempt): Promise<Response> {
    const { pending } = this.site;
    const secret = attempt.parameter('code');
    const link = await pending.find(LINK_CALLBACK, secret);
    if (!link) throw wrongLink('WRONG_LINK', 'is incomplete or too old');
    const person = personOf(link.holder);
    await attempt.identify(person);
    if (link.used) throw usedLink();
    if (!pending.isLive(link)) throw wrongLink('LINK_EXPIRED', `is over ${MINUTES} minutes old`);
    if (attempt.request.method !== 'POST') return confirmPage(link.holder);
    if (!(await pending.use(secret))) throw usedLink();
    return attempt.succeed(person);
  }

  async #send(attempt: Attempt, to: string): Promise<void> {
    const { pending, publicUrl } = this.site;
    await attempt.identify(personOf(to));
    const { claims, tenants, admitted } = attempt;
    // `name+1@…` and `name+2@…` fill one mailbox.
    const mailbox = to.replace(/\+.*@/, '@');
    if (admitted.length === 0 || this.#mails(mailbox) > 0) return attempt.record(false);
    const link = { callback: LINK_CALLBACK, holder: to, claims, tenants };
    const text = [
      `Open this link to sign in to ${publicUrl}:`,
      `${publicUrl}${LINK_CALLBACK}?code=${await pending.begin(MINUTES, link)}`,
      `It works once, for ${MINUTES} minutes. If you did not ask for it, ignore this mail.\n`,
    ].join('\n\n');
    const subject = `Sign in to ${new URL(publicUrl).host}`;
    await sendMail(this.options, { to, subject, text }).catch(async (cause: Error) => {
      await attempt.record(false);
      throw new Error(`The sign-in link for ${to} was not sent: ${cause.message}`);
    });
  }
}
