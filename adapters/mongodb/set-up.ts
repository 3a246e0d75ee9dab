import { setTimeout as sleep } from 'node:timers/promises';
import { catalogueOf } from './collections.js';
import type { MongoConnection } from './connection.js';
import { isFailure } from './failures.js';

const ATTEMPTS = 20;
const CHECK_EVERY_MS = 1000;

/**
 * Building an index may rightly take hours, and no timeout ends its wait for stalled secondaries. So a
 * write that changes nothing, and that does time out, is sent beside it until it is done.
 */
async function whileReplicating(
  connection: MongoConnection,
  step: Promise<unknown>,
): Promise<void> {
  const done = new AbortController();
  const check = async (): Promise<never> => {
    for (;;) {
      await sleep(CHECK_EVERY_MS, undefined, { signal: done.signal });
      await catalogueOf(connection).deleteOne({ _id: '' });
    }
  };
  await connection.watch(Promise.race([step, check()])).finally(() => done.abort());
}

/** Changes how a collection is set up. Several servers may do so at once, so a step may be repeated. */
export async function setUp(
  connection: MongoConnection,
  step: () => Promise<unknown>,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await whileReplicating(connection, step());
    } catch (error) {
      if (!isFailure(error, 'busy') || attempt === ATTEMPTS) throw error;
      await sleep(100 * attempt);
    }
  }
}
