// The explorer in a server. Its page holds no data and is open to all; what it shows needs a caller.
import { explorerPage } from './explorer-page.js';
import { contentsOf, type Source } from './explorer-source.js';
import type { HandlerOptions } from './options.js';
import { fixedBody } from './response-body.js';
import type { Endpoint, Route } from './route.js';

export { asksForPage } from './explorer-page.js';

const GET: Endpoint = {
  id: 'getExplorerSource',
  summary: 'The kinds and namespaces that the explorer offers to the caller',
  response: { type: 'object', additionalProperties: true },
  async run({ engine, caller, signal }) {
    const contents = await contentsOf(engine, caller, signal);
    return fixedBody({ title: '', origin: { type: 'server' }, ...contents } satisfies Source);
  },
};

export const ROUTES: readonly Route[] = [
  { path: '/explorer/source', tag: 'Service', methods: { GET } },
];

const BROWSER_METHODS = ['google', 'github', 'gitlab', 'email', 'sso'] as const;

export function pageFor({ authenticate, signIn }: HandlerOptions): Promise<Response> {
  return explorerPage(
    authenticate ? [] : ['key', ...BROWSER_METHODS.filter((name) => signIn?.[name])],
  );
}
