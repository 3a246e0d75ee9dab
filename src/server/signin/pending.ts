// Sign-ins that have begun. They live in the store, so any server can finish one, once.
import { randomBytes } from 'node:crypto';
import { hashOf, matchesHash } from '../auth/keys.js';
import type { SignInHost } from '../auth/sign-in-host.js';
import type { PrivateReads } from '../../engine/api.js';
import { DAY_MS } from '../../value/time.js';
import { tooMany } from './refusal.js';

const COLLECTION = '_sign-ins';
const SLOT_TRIES = 16;
const SWEEP_BATCH = 500;

/** A record holds no secret, only hashes. Times are in milliseconds since 1970. */
export type Pending = {
  /** The route of the one callback that may finish it. */
  readonly callback: string;
  /** The hash of the state, or of the link's secret. */
  readonly hash: string;
  /** The hash of the browser's cookie, or the mail address that got the link. */
  readonly holder: string;
  readonly expires: number;
  readonly used: boolean;
  /** With `tenants`, what the log says of a later attempt to use it. */
  readonly claims: string[];
  readonly tenants: string[];
};

export const newSecret = (): string => randomBytes(32).toString('base64url');

/**
 * There are 65,536 keys, which bounds the collection without a counter that servers would contend
 * for.
 */
const slotOf = (secret: string): string => hashOf(secret).slice(0, 4);

const read = (records: PrivateReads, slot: string): Promise<Pending | undefined> =>
  records.get(COLLECTION, slot) as Promise<Pending | undefined>;

export class PendingSignIns {
  #nextSweep = 0;

  constructor(private readonly host: Pick<SignInHost, 'engine' | 'log'>) {}

  get #now(): number {
    return this.host.engine.now().getTime();
  }

  isLive({ used, expires }: Pending): boolean {
    return !used && expires > this.#now;
  }

  /** Stores a sign-in, and gives the secret that names it. It never displaces a live one. */
  async begin(
    minutes: number,
    fields: Omit<Pending, 'hash' | 'expires' | 'used'>,
  ): Promise<string> {
    this.#sweepIfDue();
    const expires = this.#now + minutes * 60_000;
    return this.host.engine.transaction(async ({ private: records }) => {
      for (let tries = 0; tries < SLOT_TRIES; tries++) {
        const secret = newSecret();
        const other = await read(records, slotOf(secret));
        if (other && this.isLive(other)) continue;
        const pending = { ...fields, hash: hashOf(secret), expires, used: false };
        records.put(COLLECTION, slotOf(secret), pending);
        return secret;
      }
      throw tooMany('sign-ins are under way', 60);
    });
  }

  /** The sign-in that a secret names at this callback, even if it is used or has expired. */
  async find(callback: string, secret: string): Promise<Pending | undefined> {
    const pending = await read(this.host.engine.private, slotOf(secret));
    return pending?.callback === callback && matchesHash(secret, pending.hash)
      ? pending
      : undefined;
  }

  /** Marks a sign-in as used. Only one caller, across all servers, gets `true`. */
  use(secret: string): Promise<boolean> {
    return this.#change(secret, (pending) => (this.isLive(pending) ? { used: true } : undefined));
  }

  /** Records who completed a sign-in, so that a replay is logged in their tenants. */
  async attribute(
    secret: string,
    { claims, tenants }: Pick<Pending, 'claims' | 'tenants'>,
  ): Promise<void> {
    await this.#change(secret, () => ({ claims, tenants }));
  }

  #change(
    secret: string,
    change: (pending: Pending) => Partial<Pending> | undefined,
  ): Promise<boolean> {
    return this.host.engine.transaction(async ({ private: records }) => {
      const pending = await read(records, slotOf(secret));
      const changes = pending && matchesHash(secret, pending.hash) && change(pending);
      if (changes) records.put(COLLECTION, slotOf(secret), { ...pending, ...changes });
      return Boolean(changes);
    });
  }

  #sweepIfDue(): void {
    if (this.#now < this.#nextSweep) return;
    this.#nextSweep = this.#now + DAY_MS / 24;
    this.#sweep().catch((error: unknown) => this.host.log({ event: 'error', error }));
  }

  /** A record is kept for an extra day, so that a late or repeated attempt is reported accurately. */
  async #sweep(): Promise<void> {
    const { engine } = this.host;
    const oldest = this.#now - DAY_MS;
    const isStale = (pending?: Pending): boolean => !!pending && pending.expires < oldest;
    const slots: string[] = [];
    for await (const [slot, pending] of engine.private.entries(COLLECTION)) {
      if (isStale(pending as Pending)) slots.push(slot);
    }
    while (slots.length > 0) {
      const batch = slots.splice(0, SWEEP_BATCH);
      await engine.transaction(async ({ private: records }) => {
        for (const slot of batch) {
          if (isStale(await read(records, slot))) records.delete(COLLECTION, slot);
        }
      });
      await new Promise(setImmediate);
    }
  }
}
