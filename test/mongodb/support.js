import { MongoClient } from 'mongodb';
import { createEngine } from 'trommel';
import { mongodb } from 'trommel/mongodb';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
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

/** The driver's own view of a database, which is closed after the test. */
export function databaseAt(url) {
  const client = new MongoClient(url);
  onTestFinished(() => client.close());
  return client.db();
}

/** The first field of each index of a kind, in the order in which they were made. */
export async function indexedFields(url, kind) {
  const indexes = await databaseAt(url).collection(`trommel.${kind}`).indexes();
  return indexes.map(({ key }) => Object.keys(key)[0]);
}

/** What `indexedFields` gives on a replica set, for a kind with the default join keys. */
export const USUAL_INDEXES = [
  '_id',
  expect.any(String),
  expect.stringContaining('parent_uuid'),
  expect.stringContaining('project_uuid'),
];

/** An engine, which is closed after the test. */
export async function openEngine(url, options, engineOptions) {
  const engine = await createEngine({
    storage: mongodb(url, { ...PATIENT, ...options }),
    ...engineOptions,
  });
  onTestFinished(() => engine.close());
  return engine;
}
