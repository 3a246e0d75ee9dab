import { describe, expect, test } from 'vitest';
import { all, body, contents, refusal, row, setUp } from './support.js';

const kinds = [{ kind: 'Hook', writeOnly: ['spec.auth.token', 'spec.targets.key'] }];
const SPEC = {
  auth: { user: 'u', token: 'hush' },
  targets: [{ url: 'a', key: 'hush' }, { url: 'b' }],
};
const SHOWN = { auth: { user: 'u' }, targets: [{ url: 'a' }, { url: 'b' }] };

const WAYS = [
  ['created', async ({ acme }) => acme.create('Hook', body('x', SPEC))],
  [
    'updated',
    async ({ acme }) => acme.update('Hook', { ...(await acme.create('Hook', body())), spec: SPEC }),
  ],
  [
    'loaded',
    async ({ engine, acme }) => {
      await engine.load('Hook', [row('h', 'acme', { spec: SPEC })]);
      return acme.get('Hook', 'h');
    },
  ],
];

describe.each(WAYS)('a %s secret', (_, write) => {
  test('is in no object that the store holds for the kind, and goes with it', async () => {
    const parts = await setUp({ kinds });
    const { engine, acme, storage } = parts;
    const { uuid, spec } = await write(parts);
    expect(spec).toEqual(SHOWN);
    expect(contents(storage).Hook[uuid].spec).toEqual(SHOWN);
    expect((await engine.system.get('Hook', uuid)).spec).toEqual(SPEC);
    await acme.delete('Hook', uuid);
    expect(JSON.stringify(contents(storage))).not.toContain('hush');
  });

  test('shows in no filter, sort, group, mask, reference or hint', async () => {
    const parts = await setUp({ kinds });
    const { engine, acme } = parts;
    const shown = await write(parts);
    const blind = await setUp({ kinds });
    await blind.engine.load('Hook', [shown]);
    for (const each of [engine, blind.engine]) {
      await each.load('Hook', [row('0', 'acme', { guess: 'hush' }), row('z', 'acme')]);
    }
    for (const path of ['spec.auth.token', 'spec.targets.key', 'spec.auth', 'spec']) {
      const lists = [
        ...['== hush', '== husk', '> h', 'matches h', 'exists'].map((t) => ({
          filter: `${path} ${t}`,
        })),
        { sort: { path } },
        { mask: path },
        { group: { aggregation_paths: path, unique_value_paths: path } },
      ].map((list_parameters) => ({ kind: 'Hook', list_parameters }));
      const reference = { connect_from: 'guess', connect_to: path, query_spec: { kind: 'Hook' } };
      for (const spec of [...lists, { kind: 'Hook', references: [reference] }]) {
        expect(await acme.query(spec)).toEqual(await blind.acme.query(spec));
        expect(await acme.explainQuery(spec)).toEqual(await blind.acme.explainQuery(spec));
      }
    }
  });
});

test.each([
  ['meta.tags', {}, SPEC],
  ['spec.auth.token', { auth: { token: 'new' } }, { ...SPEC, auth: { user: 'u', token: 'new' } }],
  ['spec.auth.token', {}, { ...SPEC, auth: { user: 'u' } }],
  ['spec.auth', { auth: { user: 'v' } }, { ...SPEC, auth: { user: 'v', token: 'hush' } }],
  ['spec.auth', {}, { targets: SPEC.targets }],
  [undefined, { auth: { token: null } }, { auth: { token: null } }],
  [undefined, SHOWN, { ...SHOWN, auth: SPEC.auth }],
])('after an update of %j with %j', async (update_mask, spec, expected) => {
  const { engine, acme } = await setUp({ kinds });
  const { uuid } = await acme.create('Hook', body('x', SPEC));
  await acme.update('Hook', { uuid, spec }, { update_mask });
  expect((await engine.system.get('Hook', uuid)).spec).toEqual(expected);
});

test('loading an export again keeps the secret that it lacks', async () => {
  const { engine, acme } = await setUp({ kinds });
  const { uuid } = await acme.create('Hook', body('x', SPEC));
  await engine.load('Hook', await all(acme, 'Hook'));
  expect((await engine.system.get('Hook', uuid)).spec.auth).toEqual(SPEC.auth);
});

test.each([
  ['APIKey', { secret: 'hush' }],
  ['IdentityProvider', { oidc_provider: { client_secret: 'hush' } }],
  ['IdentityProvider', { client_secret: 'hush' }],
])('%s hides %j', async (kind, spec) => {
  const { acme } = await setUp();
  const seen = [await acme.create(kind, body('x', spec)), await all(acme, kind)];
  const error = await refusal(acme.create(kind, { spec }));
  expect(JSON.stringify([seen, error.message, error.violations])).not.toContain('hush');
});
