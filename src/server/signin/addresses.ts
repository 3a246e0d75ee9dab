// Which web and mail addresses sign-in accepts.
import { foldCase } from '../auth/person.js';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Narrower than the standard: relays may read quotes, `%`, `!` and `=?` as another destination. */
const MAILBOX = /^[\w+'&=-]+(?:\.[\w+'&=-]+)*@[a-z\d-]+(?:\.[a-z\d-]+)*$/;
const LONGEST_MAILBOX = 254;

export const urlOf = (text: unknown): URL | undefined =>
  typeof text === 'string' && URL.canParse(text) ? new URL(text) : undefined;

export const isLoopback = ({ hostname }: URL): boolean => LOOPBACK.test(hostname);

/** Whether it is safe to send a secret to the URL. */
export const isProtected = (url: URL): boolean =>
  url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));

/** The normal form of a base URL, with no trailing slash. */
export const baseOf = (url: URL): string => url.href.replace(/(?<!\/)\/+$/, '');

/** One plain mail address in lower case, or nothing if the text is anything else. */
export function mailboxOf(text: string): string | undefined {
  const address = foldCase(text.trim());
  return address.length <= LONGEST_MAILBOX && MAILBOX.test(address) ? address : undefined;
}
