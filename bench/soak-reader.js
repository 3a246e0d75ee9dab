// A process that queries the soak suite's store, then stays in the middle of a read until it is killed.
import { createEngine } from 'trommel';
import { LITERALS, NAMESPACE, QUERIES } from './workload.js';

const [type, path, turn] = process.argv.slice(2);
process.on('disconnect', () => process.exit());
const storage = (await import(`trommel/${type}`))[type](path, { create: false });
const engine = await createEngine({ storage });
// A new process saves the columns of what was written since the last one.
await engine.namespace(NAMESPACE).query(QUERIES[turn % QUERIES.length].spec(LITERALS[0]));
// Exported, so that the collector does not end the read.
export const snapshot = storage.snapshot();
process.send('reading');
