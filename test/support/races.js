import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ticket, ticketEngine } from './embedding.js';

const PROGRAM = fileURLToPath(new URL('writer-process.js', import.meta.url));

export const startWriter = (type, place, options, job) =>
  promisify(execFile)(process.execPath, [PROGRAM, type, place, JSON.stringify(options), job]);

/** `store(place, options)` opens the store that `trommel/<type>` exports. */
export function testRaces(type, store, freshPlace, options) {
  test('between two processes, "if" loses no update, "unique" admits one and "upsert" makes one', async () => {
    const place = freshPlace();
    const engine = await ticketEngine(store(place, options));
    await engine.load('Ticket', [{ uuid: 'counter', ...ticket({ n: 0 }) }], { namespace: 'acme' });
    const outputs = await Promise.all([1, 2].map(() => startWriter(type, place, options, 'race')));
    const acme = engine.namespace('acme');
    const summary = {
      measures: 'count(spec.email) as created, count(spec.board) as upserted, max(spec.n) as n',
    };
    expect((await acme.list('Ticket', { summary })).summary_response.rows).toEqual([
      { created: 30, upserted: 30, n: 60 },
    ]);
    expect(Number(outputs[0].stdout) + Number(outputs[1].stdout)).toBe(30);
  });
}
