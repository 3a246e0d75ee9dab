import { isIPv6 } from 'node:net';
import { Code, TrommelError } from '../../errors.js';
import { BoundedMap } from '../../bounded-map.js';

const ADDRESSES = 50_000;

/** How many sign-ins from one remote address may fail within a time. */
export interface FailureLimit {
  readonly limit: number;
  readonly seconds: number;
}

export const TOO_MANY_FAILURES = 'TOO_MANY_FAILED_SIGN_INS';

/** One IPv6 host commonly has a whole /64 to choose its address from. */
function networkOf(address: string | undefined): string | undefined {
  if (address === undefined || !isIPv6(address) || address.includes('.')) return address;
  const halves = address.replace(/%.*/, '').split('::');
  const [head = [], tail = []] = halves.map((half) => half.split(':').filter(Boolean));
  const zeros = Array<string>(8 - head.length - tail.length).fill('0');
  return [...head, ...zeros, ...tail]
    .slice(0, 4)
    .map((group) => parseInt(group, 16))
    .join(':');
}

/** Counts failed sign-ins by remote address, in this process. Unknown addresses share one count. */
export class Failures {
  readonly #windows = new BoundedMap<string | undefined, { count: number; ends: number }>(
    ADDRESSES,
  );

  constructor(
    private readonly allowed: FailureLimit,
    private readonly now: () => Date,
  ) {}

  /** The seconds until the address may try again; 0 if it may now. */
  retryAfter(address: string | undefined): number {
    const window = this.#windows.get(networkOf(address));
    if (!window || window.count < this.allowed.limit) return 0;
    return Math.max(0, Math.ceil((window.ends - this.now().getTime()) / 1000));
  }

  /** Refuses an address that has failed too often. */
  check(address: string | undefined): void {
    const seconds = this.retryAfter(address);
    if (seconds === 0) return;
    const message = `Too many sign-ins from this address have failed. Try again in ${seconds} s.`;
    throw new TrommelError(Code.RESOURCE_EXHAUSTED, TOO_MANY_FAILURES, message);
  }

  count(address: string | undefined): void {
    const now = this.now().getTime();
    const network = networkOf(address);
    const window = this.#windows.get(network);
    if (window && window.ends > now) window.count++;
    else {
      this.#windows.delete(network);
      this.#windows.set(network, { count: 1, ends: now + this.allowed.seconds * 1000 });
    }
  }
}
