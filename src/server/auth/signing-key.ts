import { createPrivateKey, randomBytes, webcrypto, X509Certificate, KeyObject } from 'node:crypto';
import type { Engine } from '../../engine/api.js';
import { wrongOption } from '../../errors.js';
import { DAY_MS } from '../../value/time.js';

const COLLECTION = '_signing-keys';
const CURRENT = 'current';

/** An X.509 certificate and its private key, both as PEM. */
export type SigningPair = { readonly certificate: string; readonly privateKey: string };

export interface SigningKey {
  readonly certificate: X509Certificate;
  readonly privateKey: KeyObject;
  /** The one JWS algorithm that this key signs and verifies with. */
  readonly algorithm: string;
}

const CURVES: Readonly<Record<string, string>> = {
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
};

function algorithmOf({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): string | undefined {
  if (asymmetricKeyType === 'ed25519') return 'EdDSA';
  if (asymmetricKeyType === 'ec') return CURVES[asymmetricKeyDetails?.namedCurve ?? ''];
  const bits = asymmetricKeyDetails?.modulusLength ?? 0;
  return asymmetricKeyType === 'rsa' && bits >= 2048 ? 'RS256' : undefined;
}

function readPair(pair: SigningPair): SigningKey {
  const wrong = (problem: string, cause?: unknown): Error =>
    wrongOption('signingKey', `The signing ${problem}.`, cause);
  const read = <T>(what: string, parse: () => T): T => {
    try {
      return parse();
    } catch (cause) {
      throw wrong(`${what} is not readable as unencrypted PEM`, cause);
    }
  };
  const certificate = read('certificate', () => new X509Certificate(pair.certificate));
  const privateKey = read('key', () => createPrivateKey(pair.privateKey));
  if (!certificate.checkPrivateKey(privateKey)) throw wrong('key is not that of the certificate');
  const algorithm = algorithmOf(privateKey);
  if (!algorithm)
    throw wrong('key must be P-256, P-384, P-521, Ed25519, or RSA of 2048 bits or more');
  return { certificate, privateKey, algorithm };
}

async function makePair(now: Date): Promise<SigningPair> {
  await import('reflect-metadata');
  const { X509CertificateGenerator } = await import('@peculiar/x509');
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned(
    {
      name: 'CN=Trommel tokens',
      serialNumber: `01${randomBytes(15).toString('hex')}`,
      notBefore: new Date(now.getTime() - DAY_MS),
      notAfter: new Date(now.getTime() + 20 * 365 * DAY_MS),
      signingAlgorithm: algorithm,
      keys: keys as CryptoKeyPair,
    },
    webcrypto as Crypto,
  );
  const privateKey = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { certificate: certificate.toString('pem'), privateKey: privateKey.toString() };
}

/** The operator's key pair, or else the one in the store, which the first server to start generates. */
export async function loadSigningKey(engine: Engine, given?: SigningPair): Promise<SigningKey> {
  if (given) return readPair(given);
  const pair = await engine.transaction(async (transaction) => {
    const kept = await transaction.private.get(COLLECTION, CURRENT);
    if (kept) return kept as SigningPair;
    const made = await makePair(engine.now());
    transaction.private.put(COLLECTION, CURRENT, made);
    return made;
  });
  return readPair(pair);
}
