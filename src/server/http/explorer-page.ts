// The explorer's page: one document that holds its script and its style, and loads nothing else.
import { createHash, randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { Markup, markup } from '../signin/html.js';

const asset = (name: string): Promise<string> =>
  readFile(new URL(`./explorer/${name}`, import.meta.url), 'utf8');

/** `signIn` names the ways to get a token: `key`, and the methods of browser sign-in. */
export async function explorerPage(signIn: readonly string[] = []): Promise<Response> {
  const [script, style] = await Promise.all([asset('page.js'), asset('page.css')]);
  // The editor adds a style sheet as it runs, so styles go by a nonce and not by a hash.
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    `style-src 'nonce-${nonce}'`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  const { text } = markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Trommel</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${new Markup(style)}</style>
<body data-sign-in="${signIn.join(' ')}">
<noscript>The explorer needs JavaScript.</noscript>
<script>${new Markup(script)}</script>
`;
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy.join('; '),
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    'cross-origin-opener-policy': 'same-origin',
  };
  return new Response(text, { headers });
}

export const asksForPage = ({ method }: Request, path: string): boolean =>
  path === '/explorer' && (method === 'GET' || method === 'HEAD');
