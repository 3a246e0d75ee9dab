import type { Store } from '../storage/store.js';
import { parsePath } from '../value/path.js';
import type { Catalogue } from './kind.js';

/** The paths by which objects of the API name their parent and their project. */
const DEFAULT_JOIN_KEYS = ['meta.parent_uuid', 'spec.project_uuid'];

/** Tells a store each kind's join keys. A collection that is not in the catalogue gets the default. */
export function declareJoinKeys(store: Store, kinds: Catalogue): void {
  store.setJoinKeys?.((collection) =>
    (kinds.find(collection)?.joinKeys ?? DEFAULT_JOIN_KEYS).map((path) => parsePath(path)),
  );
}
