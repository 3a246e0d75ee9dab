/** Ends a sign-in on a page that says why. The message is for the person at the browser. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
    /** For a 429: the seconds to wait. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }
}

export function tooMany(what: string, seconds: number): Refusal {
  const message = `Too many ${what}. Try again in ${seconds} s.`;
  return new Refusal(429, 'TOO_MANY_SIGN_INS', message, seconds);
}
