// The cookie that ties a flow to the browser that began it. Each flow has its own, so tabs do not clash.
import { hashOf } from '../auth/keys.js';

export class FlowCookie {
  readonly #name: string;
  readonly #attributes: string;

  constructor(publicUrl: string, state: string) {
    const secure = publicUrl.startsWith('https:');
    // With this prefix, no other host of the same domain can plant the cookie.
    this.#name = `${secure ? '__Host-' : ''}trommel-sign-in-${hashOf(state).slice(-12)}`;
    this.#attributes = `Path=/; HttpOnly; SameSite=Lax${secure ? '; Secure' : ''}`;
  }

  read({ headers }: Request): string {
    const pairs = (headers.get('cookie') ?? '').split(/;\s*/);
    return pairs.find((pair) => pair.startsWith(`${this.#name}=`))?.split('=')[1] ?? '';
  }

  set(response: Response, value: string, seconds: number): Response {
    const cookie = `${this.#name}=${value}; Max-Age=${seconds}; ${this.#attributes}`;
    response.headers.append('set-cookie', cookie);
    return response;
  }

  clear(response: Response): Response {
    return this.set(response, '', 0);
  }
}
