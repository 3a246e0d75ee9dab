import { createEngine } from 'trommel';
import { expect, onTestFinished, test, vi } from 'vitest';

test('onQuery reports each read, with the columns that it built', async () => {
  const reports = [];
  const engine = await createEngine({ onQuery: (report) => reports.push(report) });
  await engine.load('Project', [{ uuid: 'p', spec: { n: 1 } }], { namespace: 'acme' });
  const parameters = { filter: 'spec.n>0' };
  await engine.namespace('acme').list('Project', parameters);
  await engine.namespace('acme').query({ kind: 'Project', list_parameters: parameters });
  for await (const { spec } of engine.everywhere().iterate('Project')) expect(spec.n).toBe(1);
  await engine.namespace('acme').get('Project', 'p');
  expect(reports).toMatchObject([
    { kind: 'Project', namespace: 'acme', filter: 'spec.n > 0', ms: expect.any(Number) },
    { filter: 'spec.n > 0', columnsBuilt: 0 },
    { namespace: undefined, filter: '' },
    { kind: 'Project', filter: 'uuid == "p"' },
  ]);
  expect(reports[0].columnsBuilt).toBeGreaterThan(0);
});

test('a hook that throws is logged, and the read succeeds', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const engine = await createEngine({ onQuery: () => JSON.parse('{') });
  expect((await engine.everywhere().list('Project')).list.objects).toEqual([]);
  expect(logged).toHaveBeenCalledOnce();
});
