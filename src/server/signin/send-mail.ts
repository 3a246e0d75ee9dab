import { isLoopback } from './addresses.js';
import { senderOf, type EmailOptions } from './options.js';

const TIMEOUT_MS = 20_000;

export interface Mail {
  /** An address that `mailboxOf` gave. */
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

export async function sendMail({ smtpUrl, from }: EmailOptions, mail: Mail): Promise<void> {
  const { createTransport } = await import('nodemailer');
  const url = new URL(smtpUrl);
  const secure = url.protocol === 'smtps:';
  // The mail holds a secret, so off this machine it needs TLS unless the operator says otherwise.
  const tls = (url.searchParams.get('tls') ?? (isLoopback(url) ? 'off' : 'on')) === 'on';
  const [user, pass] = [url.username, url.password].map(decodeURIComponent);
  const transport = createTransport({
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (secure ? 465 : 587),
    secure,
    requireTLS: tls,
    ignoreTLS: !tls,
    auth: user ? { user, pass } : undefined,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  await transport.sendMail({
    ...mail,
    from: senderOf(from),
    to: { name: '', address: mail.to },
    headers: { 'Auto-Submitted': 'auto-generated' },
  });
}
