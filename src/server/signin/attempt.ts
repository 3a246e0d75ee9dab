// One request of a sign-in, and its success or failure. Both outcomes are logged.
import { claimsOf, type Person, type SignInMethod } from '../auth/person.js';
import type { SignInHost } from '../auth/sign-in-host.js';
import { refusalPage, tokenPage } from './pages.js';
import type { PendingSignIns } from './pending.js';
import { Refusal, tooMany } from './refusal.js';

/** What the methods of one server share. */
export interface Site {
  readonly host: SignInHost;
  readonly publicUrl: string;
  readonly pending: PendingSignIns;
}

export class Attempt {
  readonly url: URL;
  /** What is known so far of who is signing in. */
  claims: string[];
  /** The tenants in which the attempt is logged. */
  tenants: string[] = [];
  /** Any tenant can admit the public, so a tenant that only does that is not told who signed in. */
  #open: string[] = [];

  constructor(
    private readonly host: SignInHost,
    private readonly method: SignInMethod,
    readonly request: Request,
    readonly path: string,
    readonly remoteAddress: string | undefined,
  ) {
    this.url = new URL(request.url);
    this.claims = claimsOf({ method, subject: '' });
  }

  /** The tenants in which a person who has been through `identify` has rights. */
  get admitted(): string[] {
    return [...this.tenants, ...this.#open];
  }

  parameter(name: string): string {
    return this.url.searchParams.get(name) ?? '';
  }

  /** The refusal of a remote address whose sign-ins have failed too often, if this is one. */
  lockout(): Refusal | undefined {
    const seconds = this.host.failures.retryAfter(this.remoteAddress);
    return seconds > 0 ? tooMany('sign-ins from your network have failed', seconds) : undefined;
  }

  async identify(person: Person): Promise<void> {
    this.claims = claimsOf(person);
    const { known, open } = await this.host.admissionsOf(person);
    this.tenants = known;
    this.#open = open;
  }

  async record(success: boolean): Promise<void> {
    const { path: uri, claims, remoteAddress, tenants: namespaces } = this;
    await this.host.recordSignIn({ success, uri, claims, remoteAddress, namespaces });
    if (this.#open.length === 0) return;
    const nameless = { claims: claimsOf({ method: this.method, subject: '' }), remoteAddress: '' };
    await this.host.recordSignIn({ success, uri, ...nameless, namespaces: this.#open });
  }

  /** For a person who has been through `identify`. */
  async succeed(person: Person, sessionEnds?: Date): Promise<Response> {
    const token = await this.host.issueToken(person, sessionEnds);
    await this.record(true);
    return tokenPage(person, this.admitted, token);
  }

  /** The limit on failures also bounds the logs that a stranger can cause. */
  async refuse(refusal: Refusal): Promise<Response> {
    const lockout = this.lockout();
    if (!lockout && refusal.status !== 429) {
      this.host.failures.count(this.remoteAddress);
      await this.record(false);
    }
    return refusalPage(lockout ?? refusal);
  }
}

/** A token goes to this server's own page and nowhere else. */
export function checkRedirect({ url }: Attempt): void {
  if (url.searchParams.getAll('redirect').every((value) => value === 'headless')) return;
  const message =
    'This address asks to send your token elsewhere. Only redirect=headless is allowed.';
  throw new Refusal(400, 'FOREIGN_REDIRECT', message);
}
