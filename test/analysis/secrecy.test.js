// What a caller cannot see has no effect: an engine that holds it answers as one that does not.
import { describe, expect, test } from 'vitest';
import { engineWith } from '../support/small-engine.js';

const kinds = [{ kind: 'Hook', writeOnly: ['spec.auth.token', 'spec.targets.key'] }];
const caller = { name: 'n', source: 's', reach: [{ namespace: 'acme' }] };

const hook = (uuid, secret, namespace = 'acme') => ({
  uuid,
  tenant_meta: { namespace },
  meta: { parent_uuid: 'a' },
  guess: 'hush,7',
  spec: {
    auth: { user: uuid, ...(secret && { token: secret }) },
    targets: [{ url: uuid, ...(secret && { key: [secret, 7] }) }],
  },
});
const VISIBLE = ['a', 'b', 'c'].map((uuid) => hook(uuid));

const list = (list_parameters) => ({
  kind: 'Hook',
  list_parameters: { traverse: true, ...list_parameters },
});

function specsOn(path) {
  const expressions = [path, `size(${path})`, `coalesce(${path}, 0)`, `split(${path}, ",")`];
  const measures = ['count', 'distinct', 'values', 'min', 'max', 'sum', 'median'];
  const page = { page_cursor: 'start', page_size: 1, total: true };
  return expressions.flatMap((x) => [
    ...[
      `${x} exists`,
      `${x} > 0`,
      `guess == field(${x})`,
      `${x} any ($ == 7 or token exists or key exists)`,
    ].map((filter) => list({ filter })),
    list({ select: x }),
    list({ sort: { path: `${x} desc` }, ...page }),
    list({ summary: { by: x, measures: measures.map((name) => `${name}(${x})`).join() } }),
    ...[{ count: true }, { summary: { measures: `max(${x})` } }].map((child) => ({
      ...list({ sort: { path: 'meta.references.Hook desc' }, ...page }),
      references: [{ query_spec: list(child) }],
    })),
  ]);
}

describe.each([
  ['a write-only value', ['a', 'b', 'c'].map((uuid, i) => hook(uuid, ['husk', 'hush,7', ''][i]))],
  ['an object out of reach', [...VISIBLE, hook('d', '', 'acme.closed'), hook('0', '', 'other')]],
])('%s', (_, rows) => {
  const open = async (Hook) =>
    (await engineWith({ Hook }, { kinds })).namespace('acme', { caller });

  test.each(['spec.auth.token', 'spec.targets.key', 'spec.targets', 'spec.auth', 'uuid'])(
    'shows in no analysis of %s',
    async (path) => {
      const [holding, blind] = [await open(rows), await open(VISIBLE)];
      for (const spec of specsOn(path)) {
        expect(await holding.query(spec)).toEqual(await blind.query(spec));
        expect(await holding.explainQuery(spec)).toEqual(await blind.explainQuery(spec));
      }
    },
  );

  test('gives no place to a page of parents sorted by their children', async () => {
    const spec = {
      ...list({ sort: { path: 'meta.references.Hook' }, page_id: 'd' }),
      references: [{ query_spec: list({ count: true }) }],
    };
    await expect((await open(rows)).query(spec)).rejects.toMatchObject({ reason: 'CURSOR_GONE' });
  });
});
