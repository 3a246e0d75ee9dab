import { DEFAULT_JOIN_KEYS } from '../storage/default-join-keys.js';
import type { Store } from '../storage/store.js';
import { parsePath } from '../value/path.js';
import type { Catalogue } from './kind.js';

/** A collection that is not in the catalogue gets the default. */
export const joinKeysOf = (kinds: Catalogue, collection: string): readonly string[] =>
  kinds.find(collection)?.joinKeys ?? DEFAULT_JOIN_KEYS;

/** Tells a store each kind's join keys. */
export function declareJoinKeys(store: Store, kinds: Catalogue): void {
  store.setJoinKeys?.((collection) => joinKeysOf(kinds, collection).map((path) => parsePath(path)));
}
