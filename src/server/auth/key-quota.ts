// Bounds the live API keys that one caller has made.
import type { Engine, Transaction } from '../../engine/api.js';
import { ISSUED_KEYS } from '../../engine/names.js';
import { Code, TrommelError } from '../../errors.js';
import { identityOfPerson, type Credential } from './identity.js';
import { findKey, isLive } from './keys.js';

/** A delegated key spends the quota of whoever began its chain, or each would bring a new one. */
async function accountOf(transaction: Transaction, credential: Credential): Promise<string> {
  if ('person' in credential) return identityOfPerson(credential.person, []).uuid;
  const parent = (await findKey(transaction, credential.key))?.parent;
  return parent ? accountOf(transaction, parent.credential) : credential.key;
}

async function liveAmong(engine: Engine, keys: readonly string[]): Promise<string[]> {
  const records = await Promise.all(keys.map((key) => findKey(engine, key)));
  const live = await Promise.all(records.map((record) => record && isLive(engine, record)));
  return keys.filter((_, i) => live[i]);
}

/** Counts a new key. The list is read and written in its transaction, so racing requests conflict. */
export async function chargeKey(
  engine: Engine,
  transaction: Transaction,
  credential: Credential,
  key: string,
  most: number,
): Promise<void> {
  const account = await accountOf(transaction, credential);
  const listed = ((await transaction.private.get(ISSUED_KEYS, account))?.keys ?? []) as string[];
  const keys = listed.length < most ? listed : await liveAmong(engine, listed);
  if (keys.length >= most) {
    const message = `The caller has made ${keys.length} API keys that still work (limit maxKeysPerCaller). Delete one first.`;
    throw new TrommelError(Code.FAILED_PRECONDITION, 'TOO_MANY_KEYS', message);
  }
  transaction.private.put(ISSUED_KEYS, account, { keys: [...keys, key] });
}
