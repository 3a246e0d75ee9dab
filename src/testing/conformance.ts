import type { Awaitable, Store } from '../storage/store.js';
import type { Checks } from './check.js';
import { recordChecks } from './record-checks.js';
import { snapshotChecks } from './snapshot-checks.js';

/** One test, for any runner: `run` rejects if the store fails it. */
export interface ConformanceTest {
  readonly name: string;
  readonly run: () => Promise<void>;
}

/**
 * The tests that a store must pass. Each calls `create` once for a new, empty store, which it opens
 * and closes. A test of an optional part passes on a store that lacks the part.
 */
export function conformance(create: () => Awaitable<Store>): ConformanceTest[] {
  const tests = (group: string, checks: Checks): ConformanceTest[] =>
    Object.entries(checks).map(([name, check]) => ({
      name: `${group}: ${name}`,
      async run() {
        const store = await create();
        await store.open?.();
        try {
          await check(store);
        } finally {
          await store.close?.();
        }
      },
    }));
  return [...tests('records', recordChecks), ...tests('snapshots', snapshotChecks)];
}
