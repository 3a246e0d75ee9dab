import type { Awaitable, Store } from '../storage/store.js';
import type { Checks } from './check.js';
import { engineChecks } from './engine-checks.js';
import { recordChecks } from './record-checks.js';
import { snapshotChecks } from './snapshot-checks.js';

/** One test, for any runner: `run` rejects if the store fails it. */
export interface ConformanceTest {
  readonly name: string;
  readonly run: () => Promise<void>;
}

function opened(check: Checks[string]): Checks[string] {
  return async (store) => {
    await store.open?.();
    try {
      await check(store);
    } finally {
      await store.close?.();
    }
  };
}

/**
 * The tests that a store must pass. Each calls `create` once for a new, empty store, which it opens
 * and closes. A test of an optional part passes on a store that lacks the part.
 */
export function conformance(create: () => Awaitable<Store>): ConformanceTest[] {
  const tests = (group: string, checks: Checks, wrap = opened): ConformanceTest[] =>
    Object.entries(checks).map(([name, check]) => ({
      name: `${group}: ${name}`,
      run: async () => wrap(check)(await create()),
    }));
  return [
    ...tests('records', recordChecks),
    ...tests('snapshots', snapshotChecks),
    ...tests('engine', engineChecks, (check) => check),
  ];
}
