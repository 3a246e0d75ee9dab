import { createEngine } from 'trommel';
import { onTestFinished } from 'vitest';
import { NOW } from './arbitraries.js';

/** A row for each value, as its `v`, with the uuids `a`, `b` and so on. */
export const rowsOf = (values) =>
  values.map((v, i) => ({ uuid: String.fromCodePoint(0x61 + i), ...(v !== undefined && { v }) }));

/** An engine in memory that lasts for the running test. Rows that name no namespace go in `acme`. */
export async function engineWith(data, options) {
  const engine = await createEngine({ now: () => new Date(NOW), ...options });
  onTestFinished(() => engine.close());
  for (const [kind, rows] of Object.entries(data))
    await engine.load(kind, rows, { namespace: 'acme' });
  return engine;
}
