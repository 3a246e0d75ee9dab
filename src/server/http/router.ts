import { TrieRouter } from 'hono/router/trie-router';
import { Code, invalid, TrommelError } from '../../errors.js';
import { didYouMean, shown } from '../../wording.js';
import { queryRoutes } from './query-routes.js';
import { resourceRoutes } from './resource-routes.js';
import type { Route, Services } from './route.js';
import { serviceRoutes } from './service-routes.js';

export interface Match {
  readonly route: Route;
  /** Each is `""` where the route has no such segment. */
  readonly namespace: string;
  readonly uuid: string;
}

function decodeSegment(segment = ''): string {
  try {
    return decodeURIComponent(segment);
  } catch (cause) {
    throw invalid('INVALID_URL', `${shown(segment)} in the path is not well encoded.`, { cause });
  }
}

export function noRoute(path: string, hint = ''): TrommelError {
  return new TrommelError(Code.NOT_FOUND, 'NO_ROUTE', `There is no route ${shown(path)}.${hint}`);
}

/** Returns a function that finds the route for a path, including the routes of every kind. */
export function createRouter(
  services: Services,
  more: readonly Route[] = [],
): (path: string) => Match {
  const kinds = [...services.engine.kinds];
  const routes: Route[] = [
    ...serviceRoutes(services, () => routes),
    ...queryRoutes(services.engine.kinds),
    ...kinds.flatMap(resourceRoutes),
    ...more,
  ];
  const router = new TrieRouter<Route>();
  for (const route of routes) router.add('ALL', route.path.replace(/\{(\w+)\}/g, ':$1'), route);
  const segments = kinds.map(({ path }) => path);

  return (path) => {
    const [[found]] = router.match('ALL', path) as [[Route, Record<string, string>][]];
    if (found) {
      const [route, { namespace, uuid }] = found;
      return { route, namespace: decodeSegment(namespace), uuid: decodeSegment(uuid) };
    }
    const [, segment] = /^\/v1\/namespaces\/[^/]+\/([^/]+)/.exec(path) ?? [];
    const mistyped = segment !== undefined && !segments.includes(segment);
    throw noRoute(path, mistyped ? didYouMean(segment, segments) : '');
  };
}
