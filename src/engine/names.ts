import { invalid } from '../errors.js';
import { isNamespace } from '../value/namespace.js';
import { shown } from '../wording.js';

/** Each ancestor gets a record, so an unbounded name could cause any number of writes. */
const LONGEST_NAMESPACE = 1024;

export const isUsableNamespace = (name: unknown): name is string =>
  typeof name === 'string' && name.length <= LONGEST_NAMESPACE && isNamespace(name);

export function checkNamespace(name: unknown, field = 'namespace'): string {
  if (isUsableNamespace(name)) return name;
  const message =
    `${field}: ${shown(name)} is not a namespace. A name is segments of letters, digits, _ and -, ` +
    `joined by dots, and has at most ${LONGEST_NAMESPACE} characters.`;
  throw invalid('INVALID_NAMESPACE', message, { field });
}

/** A uuid, or a private record's collection or key: any text but the empty one. */
export function checkKey(key: unknown, field = 'uuid'): string {
  if (typeof key === 'string' && key !== '') return key;
  const message = `${field} must be text that is not empty, not ${shown(key)}.`;
  throw invalid('INVALID_KEY', message, { field });
}

/** The collections of the engine's own records. No embedder's collection starts with `_.`. */
export const internal = (name: string): string => `_.${name}`;

/** The private collection with the hash and the rights of each API key, under the key's public name. */
export const API_KEYS = '_api-keys';

/** The private collection that lists the keys which each key or person has made. */
export const ISSUED_KEYS = '_issued-keys';

/** Where an embedder's private collection is kept. */
export function privateCollection(name: unknown): string {
  const checked = checkKey(name, 'collection');
  const stored = checked.startsWith('_') ? checked : `_${checked}`;
  if (!stored.startsWith(internal(''))) return stored;
  const message = `The collection name ${shown(name)} is reserved: it starts with a dot.`;
  throw invalid('INVALID_KEY', message, { field: 'collection' });
}
