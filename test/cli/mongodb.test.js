import { expect, test } from 'vitest';
import { startReplicaSet } from '../mongodb/cluster.js';
import { describeOn } from '../mongodb/support.js';
import { answer, output, rowsOf, SAMPLE, scratch, trommel } from './run.js';

const file = scratch();
const [FINDINGS] = SAMPLE;

describeOn('the commands on MongoDB', startReplicaSet, (servers) => {
  test('import, list, copy and export keep every object', async () => {
    const url = servers.freshUrl();
    const grouped = ['-r', 'Finding', '--group-aggregation-paths', 'spec.level'];
    expect((await trommel(['list', '--db', url, ...grouped])).status).toBe(1);
    await output(['import', '--db', url, FINDINGS]);
    expect(await answer(['list', '--db', url, ...grouped])).toEqual(
      await answer(['list', FINDINGS, ...grouped]),
    );
    const second = servers.freshUrl();
    await output(['copy', url, second]);
    await output(['export', '--db', second, file('out')]);
    expect(rowsOf(file('out/findings.jsonl'))).toEqual(rowsOf(FINDINGS));
    expect(
      await trommel(['bench', FINDINGS, '-f', 'a exists', '--runs', '1', '--mongodb', url]),
    ).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('already holds data'),
    });
  });

  test('bench leaves its database empty', async () => {
    const url = servers.freshUrl();
    const args = ['bench', FINDINGS, '-f', 'spec.level exists', '--runs', '1', '--mongodb', url];
    const { filters } = await answer(args);
    expect(filters[0].results.at(-1)).toMatchObject({
      on: 'mongodb',
      matched: 307,
      columns_ms: null,
    });
    expect(await output(['export', '--db', url, file('none')])).toBe('Exported 0 rows.\n');
  });
});
