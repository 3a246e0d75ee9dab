// A store in this package may share its objects with the engine just as it holds them, text included.
import type { Store } from './store.js';
import type { HeldObject } from './text-row.js';

/** Some objects, and the key of each at the same index. */
export interface HeldBatch {
  readonly keys: readonly string[];
  readonly objects: readonly HeldObject[];
}

/** `scan`, with the objects as the store holds them. */
export type HeldScan = (collection: string) => Iterable<HeldBatch>;

const holders = new WeakMap<Store, { readonly methods: Store; readonly scan: HeldScan }>();

/** Marks a store as one that keeps a write's `text` as it is. */
export function holding(store: Store, scan: HeldScan): Store {
  holders.set(store, { methods: { ...store }, scan });
  return store;
}

/** The store's `HeldScan`. A copied, proxied or patched store has none, and is given parsed objects. */
export function heldScanOf(store: Store): HeldScan | undefined {
  const { methods, scan } = holders.get(store) ?? {};
  const names = ['get', 'scan', 'commit'] as const;
  return names.every((name) => store[name] === methods?.[name]) ? scan : undefined;
}
