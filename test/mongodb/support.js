import { createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { afterAll, beforeAll, describe, onTestFinished, test } from 'vitest';
import { missing } from './cluster.js';

/** A busy machine must not look like a database that is gone. */
export const PATIENT = { unavailableAfterMs: 60_000 };

/**
 * Describes tests that need servers. `start` runs before them, and what it gives is in the object that
 * `define` gets from then on. Without MongoDB they are skipped, unless services are required.
 */
export function describeOn(title, start, define) {
  if (missing && process.env.TROMMEL_REQUIRE_SERVICES !== '1') {
    process.stderr.write(`Skipping "${title}": ${missing}.\n`);
    test.skip(title);
    return;
  }
  describe(title, () => {
    let databases = 0;
    const servers = { freshUrl: () => servers.url(`test${++databases}`) };
    beforeAll(async () => {
      if (missing) throw new Error(`TROMMEL_REQUIRE_SERVICES is set, but ${missing}.`);
      Object.assign(servers, await start());
    });
    afterAll(() => servers.stop?.());
    define(servers);
  });
}

/** An open store, which is closed after the test. */
export async function openStore(url, options) {
  const store = mongodb(url, { ...PATIENT, ...options });
  await store.open();
  onTestFinished(() => store.close());
  return store;
}

/** An engine, which is closed after the test. */
export async function openEngine(url, options, engineOptions) {
  const engine = await createEngine({
    storage: mongodb(url, { ...PATIENT, ...options }),
    ...engineOptions,
  });
  onTestFinished(() => engine.close());
  return engine;
}
