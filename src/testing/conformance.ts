import type { Awaitable, Store } from '../storage/store.js';
import type { Checks } from './check.js';
import { engineChecks } from './engine-checks.js';
import { recordChecks } from './record-checks.js';
import { snapshotChecks } from './snapshot-checks.js';

/** One test, for any runner: `run` rejects if the store fails it. */
export interface ConformanceTest {
  readonly name: string;
  /**
   * If the store lacks the optional part under test, calls `context.skip(reason)`, which node:test and
   * Vitest pass to a test. Without such a context it just resolves.
   */
  readonly run: (context?: unknown) => Promise<void>;
}

function opened(check: Checks[string]): Checks[string] {
  return async (store) => {
    await store.open?.();
    try {
      return await check(store);
    } finally {
      await store.close?.();
    }
  };
}

/**
 * The tests that a store must pass. Each calls `create` once for a new, empty store, which it opens
 * and closes. A test of an optional part is skipped on a store that lacks the part.
 */
export function conformance(create: () => Awaitable<Store>): ConformanceTest[] {
  const tests = (group: string, checks: Checks, wrap = opened): ConformanceTest[] =>
    Object.entries(checks).map(([name, check]) => ({
      name: `${group}: ${name}`,
      // It declares no parameter: Jest and Mocha would take one for a `done` callback.
      async run() {
        // eslint-disable-next-line prefer-rest-params
        const context = arguments[0] as { skip?(reason: string): void } | undefined;
        const skipped = await wrap(check)(await create());
        if (skipped) context?.skip?.(`The store has no ${skipped.lacks}.`);
      },
    }));
  return [
    ...tests('records', recordChecks),
    ...tests('snapshots', snapshotChecks),
    ...tests('engine', engineChecks, (check) => check),
  ];
}
