// Everything that sign-in sends to a browser. A page loads nothing beside itself.
import { createHash } from 'node:crypto';
import { claimsOf, type Person } from '../auth/person.js';
import type { IssuedToken } from '../auth/tokens.js';
import { Markup, markup } from './html.js';
import type { Refusal } from './refusal.js';

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 40rem; margin: 12vh auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem }
label { display: block; font-weight: 600 }
textarea { box-sizing: border-box; width: 100%; padding: .5rem; word-break: break-all }
button { font: inherit; margin-right: .75rem; padding: .5rem 1.25rem; border: 0; border-radius: .3rem;
  color: #fff; background: #1d5fbf; cursor: pointer }
footer { margin-top: 2rem; font-size: .875rem; opacity: .75 }
`;

const COPY_SCRIPT = `
const [token, copy, result] = ['token', 'copy', 'result'].map((id) => document.getElementById(id));
copy.addEventListener('click', async () => {
  token.select();
  try {
    await navigator.clipboard.writeText(token.value);
    result.textContent = 'Copied.';
  } catch {
    result.textContent = 'The token is selected: press Ctrl+C or Cmd+C.';
  }
});
`;

const source = (text: string): string =>
  `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const HEADERS = {
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-opener-policy': 'same-origin',
  'content-security-policy': [
    "default-src 'none'",
    `style-src ${source(STYLE)}`,
    `script-src ${source(COPY_SCRIPT)}`,
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
};

function page(title: string, content: Markup, status = 200): Response {
  const { text } = markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Trommel</title>
<style>${new Markup(STYLE)}</style>
<main>
<h1>${title}</h1>
${content}
</main>
</html>
`;
  const headers = { ...HEADERS, 'content-type': 'text/html; charset=utf-8' };
  return new Response(text, { status, headers });
}

export function redirectTo(location: URL): Response {
  return new Response(null, { status: 302, headers: { ...HEADERS, location: location.href } });
}

export function tokenPage(
  person: Person,
  tenants: readonly string[],
  { token, expires }: IssuedToken,
): Response {
  const { name, email, subject } = person;
  const who = name && email ? `${name} (${email})` : (email ?? name ?? subject);
  const access =
    tenants.length > 0
      ? `You have access to ${tenants.join(', ')}.`
      : 'No policy gives you access yet. Ask an admin for one; this token will then work.';
  const until = `${expires.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const claims = claimsOf(person).map((claim) => markup` <code>${claim}</code>`);
  return page(
    'You are signed in',
    markup`<p>Signed in as <strong><bdi>${who}</bdi></strong>. ${access}</p>
<label for="token">Your token, good until ${until}</label>
<textarea id="token" rows="9" readonly spellcheck="false">${token}</textarea>
<p><button id="copy" type="button">Copy token</button><span id="result" role="status"></span></p>
<p>Paste it into the program that asked you to sign in. Whoever holds it can act as you.</p>
<footer>Your claims:${claims}</footer>
<script>${new Markup(COPY_SCRIPT)}</script>`,
  );
}

export function linkSentPage(address: string, minutes: number): Response {
  return page(
    'Check your mail',
    markup`<p>If a policy gives <strong>${address}</strong> access, a sign-in link is on its way there.
It works once, for ${String(minutes)} minutes.</p>
<p>You can close this page.</p>`,
  );
}

/** The form posts to the page's own address, which holds the link's secret. */
export function confirmPage(address: string): Response {
  return page(
    'Finish signing in',
    markup`<p>This link signs you in as <strong>${address}</strong>.</p>
<form method="post"><button>Sign in</button></form>`,
  );
}

export function refusalPage({ status, reason, message, retryAfter }: Refusal): Response {
  const content = markup`<p>${message}</p>
<footer>Reason: <code id="reason">${reason}</code></footer>`;
  const response = page('You are not signed in', content, status);
  if (retryAfter) response.headers.set('retry-after', String(retryAfter));
  return response;
}
