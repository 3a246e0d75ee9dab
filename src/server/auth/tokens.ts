import { createHash, createHmac, randomUUID, type KeyObject } from 'node:crypto';
import { errors, jwtVerify, SignJWT } from 'jose';
import { invalid } from '../../errors.js';
import type { JsonObject } from '../../value/json.js';
import { BoundedMap } from '../../bounded-map.js';
import { unauthenticated, type Credential } from './identity.js';
import type { SigningKey } from './signing-key.js';

const ISSUER = 'trommel';
const MAX_TOKEN_LENGTH = 16 * 1024;
const VERIFIED_TOKENS = 2000;

export interface TokenContent {
  readonly credential: Credential;
  /** In milliseconds since 1970. */
  readonly expires: number;
}

export interface IssuedToken {
  readonly token: string;
  readonly expires: Date;
}

const badToken = (): Error => unauthenticated('INVALID_TOKEN', 'The token is not valid.');
const expired = (): Error => unauthenticated('TOKEN_EXPIRED', 'The token has expired.');

/** Decoders ignore a signature's last few bits, so an altered token could otherwise still pass. */
function isCanonical(token: string): boolean {
  const signature = token.slice(token.lastIndexOf('.') + 1);
  return Buffer.from(signature, 'base64url').toString('base64url') === signature;
}

/** Signs and checks JWTs. A token only names a credential: rights are looked up at each use. */
export class Tokens {
  readonly #key: SigningKey;
  readonly #publicKey: KeyObject;
  readonly #thumbprint: string;
  readonly #now: () => Date;
  /** Checking a signature costs more than most queries, and its result never changes. */
  readonly #verified = new BoundedMap<string, TokenContent>(VERIFIED_TOKENS);

  constructor(key: SigningKey, now: () => Date) {
    this.#key = key;
    this.#publicKey = key.certificate.publicKey;
    this.#thumbprint = createHash('sha256').update(key.certificate.raw).digest('base64url');
    this.#now = now;
  }

  /** The JSON Web Key Set with which anyone can check a token. */
  jwks(): JsonObject {
    const key = {
      ...(this.#publicKey.export({ format: 'jwk' }) as JsonObject),
      use: 'sig',
      alg: this.#key.algorithm,
      kid: this.#thumbprint,
      'x5t#S256': this.#thumbprint,
      x5c: [this.#key.certificate.raw.toString('base64')],
    };
    return { keys: [key] };
  }

  /** A keyed digest of a secret, which reveals nothing to anyone without the signing key. */
  fingerprint(secret: string): string {
    const key = this.#key.privateKey.export({ type: 'pkcs8', format: 'der' });
    return createHmac('sha256', key).update(secret).digest('base64url');
  }

  async sign(subject: string, { credential, expires }: TokenContent): Promise<IssuedToken> {
    const seconds = Math.floor(expires / 1000);
    const kid = this.#thumbprint;
    const token = await new SignJWT({ credential })
      .setProtectedHeader({ alg: this.#key.algorithm, typ: 'JWT', kid, 'x5t#S256': kid })
      .setIssuer(ISSUER)
      .setSubject(subject)
      .setJti(randomUUID())
      .setIssuedAt(this.#now())
      .setExpirationTime(seconds)
      .sign(this.#key.privateKey);
    if (token.length > MAX_TOKEN_LENGTH) {
      throw invalid(
        'TOO_MANY_CLAIMS',
        `The claims need a token of over ${MAX_TOKEN_LENGTH} bytes.`,
      );
    }
    return { token, expires: new Date(seconds * 1000) };
  }

  async verify(token: string): Promise<TokenContent> {
    const content = this.#verified.get(token) ?? (await this.#checkSignature(token));
    if (content.expires <= this.#now().getTime()) throw expired();
    return content;
  }

  async #checkSignature(token: string): Promise<TokenContent> {
    if (token.length > MAX_TOKEN_LENGTH || !isCanonical(token)) throw badToken();
    const { payload } = await jwtVerify<{ credential: Credential }>(token, this.#publicKey, {
      algorithms: [this.#key.algorithm],
      issuer: ISSUER,
      requiredClaims: ['exp', 'sub', 'credential'],
      currentDate: this.#now(),
    }).catch((error: unknown) => {
      throw error instanceof errors.JWTExpired ? expired() : badToken();
    });
    const content = { credential: payload.credential, expires: payload.exp! * 1000 };
    // A slice of a header keeps the whole header alive, however long; a copy does not.
    this.#verified.set(Buffer.from(token).toString(), content);
    return content;
  }
}
