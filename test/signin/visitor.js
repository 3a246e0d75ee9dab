// The least of a browser: it keeps cookies, follows redirects and presses a provider's button.
const first = (pattern, text) => pattern.exec(text)?.[1];

export class Visitor {
  /** Values by host name and cookie name. */
  cookies = new Map();

  async request(address, method = 'GET') {
    const { hostname } = new URL(address);
    const jar = this.cookies.get(hostname) ?? new Map();
    this.cookies.set(hostname, jar);
    const cookie = [...jar].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(address, { method, headers: { cookie }, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    const html = await response.text();
    const location = response.headers.get('location');
    return {
      status: response.status,
      headers: response.headers,
      html,
      location: location && new URL(location, address).href,
      token: first(/<textarea[^>]*>([^<]+)/, html),
      refusal: [response.status, first(/id="reason">(\w+)/, html)],
    };
  }

  /** The page on which the way ends; or the address for which `stop` holds, unopened. */
  async open(start, stop = () => false) {
    for (let address = start; !stop(address);) {
      const page = await this.request(address, address.includes('/interaction/') ? 'POST' : 'GET');
      if (!page.location) return page;
      address = start = page.location;
    }
    return start;
  }

  /** Signs in at the provider, and gives the address to which it sends the browser back. */
  callbackOf(start) {
    return this.open(start, (address) => new URL(address).pathname.endsWith('/callback'));
  }
}

export const visit = (address) => new Visitor().open(address);
