// Lets pages on other origins call the API. Tokens travel in a header, so cookies are never allowed.
import { wrongOption } from '../../errors.js';
import { checkOptionNames } from '../../options.js';
import { shown } from '../../wording.js';

export interface CorsOptions {
  /** Each is an origin such as `https://app.example.com`, or `*` for any. */
  readonly origins: readonly string[];
}

const isOrigin = (text: unknown): boolean =>
  text === '*' || (typeof text === 'string' && /^[a-z][a-z\d+.-]*:\/\/[^\s/?#@*A-Z,]+$/.test(text));

export class Cors {
  readonly #origins: ReadonlySet<string>;

  constructor(options: CorsOptions) {
    checkOptionNames(options, ['origins']);
    const { origins } = options;
    const wrong: unknown[] = Array.isArray(origins)
      ? origins.filter((each) => !isOrigin(each))
      : [origins];
    if (wrong.length > 0) {
      const message = `cors.origins must list origins such as "https://app.example.com", in lower case and with no path, or "*", not ${shown(wrong[0])}.`;
      throw wrongOption('cors.origins', message);
    }
    this.#origins = new Set(origins);
  }

  /** Adds to a response's headers, which depend on the origin whether or not it is allowed. */
  allow(request: Request, headers: Record<string, string>): boolean {
    headers.vary = headers.vary ? `${headers.vary}, Origin` : 'Origin';
    const origin = this.#origins.has('*') ? '*' : request.headers.get('origin');
    if (origin === null || !this.#origins.has(origin)) return false;
    headers['access-control-allow-origin'] = origin;
    headers['access-control-expose-headers'] = 'ETag, Retry-After, Trommel-Warning';
    return true;
  }

  /** The answer to a browser's question before a call, which carries no token. */
  preflight(request: Request): Response | undefined {
    if (request.method !== 'OPTIONS' || !request.headers.has('access-control-request-method')) {
      return undefined;
    }
    const headers: Record<string, string> = { vary: 'Access-Control-Request-Headers' };
    if (this.allow(request, headers)) {
      headers['access-control-allow-methods'] = 'GET, HEAD, POST, PATCH, DELETE';
      // A host's `authenticate` may read any header.
      headers['access-control-allow-headers'] =
        request.headers.get('access-control-request-headers') ?? '';
      headers['access-control-max-age'] = '7200';
    }
    return new Response(null, { status: 204, headers });
  }
}
