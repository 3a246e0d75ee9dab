import { createEngine, defineKind, schema } from 'trommel';
import { describe, expect, test } from 'vitest';
import { all, body, refusal, setUp, wrongFields } from '../engine/support.js';

const names = (kinds) => [...kinds].map(({ kind }) => kind);

test('every built-in kind takes a plain body, and has a schema that says so', async () => {
  const { engine } = await setUp();
  expect(names(engine.kinds)).toHaveLength(49);
  for (const { kind, context } of engine.kinds) {
    const given = body('acme', { template_uuid: 't' });
    const created = await engine.transaction(({ system }) =>
      system.create(kind, kind === 'Tenant' ? 'fresh' : 'acme', {
        ...given,
        meta: { name: 'fresh' },
      }),
    );
    expect(created.meta.kind).toBe(kind);
    expect(engine.kinds.schemaOf(kind).required.includes('context')).toBe(context);
  }
});

test.each([
  ['finding', 'Finding'],
  ['package-versions', 'PackageVersion'],
  ['policies', 'Policy'],
])('the unknown kind %s suggests %s', async (given, meant) => {
  const { acme } = await setUp();
  const error = await refusal(acme.list(given));
  expect(error).toMatchObject({ code: 3, reason: 'UNKNOWN_KIND' });
  expect(error.message).toContain(`Did you mean "${meant}"?`);
});

test('schemaOf joins the envelope and the kind, in a copy', async () => {
  const { kinds } = await createEngine();
  const { properties } = kinds.schemaOf('Finding');
  expect(properties.meta.required).toEqual(['name']);
  expect(properties.spec.type).toBe('object');
  expect(properties.spec.properties.level.type).toEqual(['string', 'null']);
  properties.spec.properties.level.examples.length = 0;
  expect(kinds.schemaOf('Finding').properties.spec.properties.level.examples).toHaveLength(5);
});

describe("kinds of one's own", () => {
  test.each([
    ['Book', 'books', 'ListBooksResponse'],
    ['LibraryBranch', 'library-branches', 'ListLibraryBranchesResponse'],
    ['DNSEntry', 'dns-entries', 'ListDNSEntriesResponse'],
  ])('%s needs only its name', async (kind, path, listType) => {
    const { kinds } = await createEngine({ kinds: [{ kind }] });
    expect(kinds.get(kind)).toMatchObject({ path, listType, listPaths: ['meta.tags'] });
  });

  test('replace a built-in kind, or the whole catalogue', async () => {
    const { acme } = await setUp({ kinds: [{ kind: 'Finding' }] });
    await acme.create('Finding', { meta: { name: 'x' }, spec: { level: 7 } });
    const alone = await createEngine({ kinds: [{ kind: 'Book' }], builtInKinds: false });
    expect(names(alone.kinds)).toEqual(['Book']);
  });

  test('get their orders, lists, propagation and validation', async () => {
    const sizes = ['small', 'medium', 'large'];
    const spec = schema.object(
      { size: schema.known(sizes), price: schema.number({ minimum: 0 }) },
      ['size'],
    );
    const shirt = defineKind({
      kind: 'Shirt',
      propagates: true,
      orders: { 'spec.size': sizes },
      listPaths: ['spec.colours'],
      schema: schema.object({ spec }),
    });
    const { engine, acme } = await setUp({ kinds: [shirt] });
    const bodies = ['large', 'huge', 'small'].map((size) => ({
      ...body('x', { size }),
      propagate: true,
    }));
    await acme.createMany('Shirt', bodies);
    const sorted = await all(engine.namespace('acme.shop'), 'Shirt', {
      sort: { path: 'spec.size' },
    });
    expect(sorted.map((each) => each.spec.size)).toEqual(['small', 'large', 'huge']);
    const { group_response } = await acme.list('Shirt', {
      group: { aggregation_paths: 'spec.colours' },
    });
    expect(Object.keys(group_response.groups)).toEqual(['[{"key":"spec.colours","value":[]}]']);
    const wrong = acme.create('Shirt', body('x', { price: -1 }));
    expect(await wrongFields(wrong)).toEqual(['spec.price', 'spec.size']);
  });

  test('take a plain JSON Schema, whose optional fields may be null', async () => {
    const properties = {
      colour: { enum: ['red'] },
      owner: { $ref: '#/$defs/email' },
      'a/b': { type: 'integer' },
    };
    const plain = {
      $schema: 'http://json-schema.org/draft-07/schema#',
      $id: 'https://example.com/bike',
      $defs: { email: { type: 'string', format: 'email' } },
      properties: { spec: { type: 'object', properties, additionalProperties: false } },
    };
    const { acme } = await setUp({
      kinds: ['Bike', 'Trike'].map((kind) => ({ kind, schema: plain })),
    });
    await acme.create('Bike', body('x', { colour: null, owner: null }));
    const wrong = acme.create(
      'Trike',
      body('x', { colour: 'blue', owner: 'x', 'a/b': 0.5, more: 1 }),
    );
    expect(await wrongFields(wrong)).toEqual([
      'spec."a/b"',
      'spec.colour',
      'spec.more',
      'spec.owner',
    ]);
  });

  test('a singleton that an update creates is validated whole', async () => {
    const own = schema.object({ spec: schema.object({ theme: schema.string() }, ['theme']) });
    const { acme } = await setUp({ kinds: [{ kind: 'Look', singleton: 'look', schema: own }] });
    expect(await wrongFields(acme.update('Look', {}))).toEqual(['spec.theme']);
    expect((await acme.update('Look', { spec: { theme: 'dark' } })).meta.name).toBe('look');
  });

  test.each([
    [{ type: 'bicycle' }, 'schema/type'],
    [{ properties: { spec: { properties: { gears: 'integer' } } } }, 'spec/properties/gears'],
    [{ $ref: '#/nowhere' }, '#/nowhere'],
    [{ $async: true, required: ['gears'] }, '$async'],
  ])('the broken schema %j is reported on its first use', async (own, message) => {
    const { acme } = await setUp({ kinds: [{ kind: 'Bike', schema: own }] });
    expect(await refusal(acme.create('Bike', body()))).toMatchObject({
      reason: 'INVALID_KIND',
      message: expect.stringContaining(message),
    });
  });

  test('a schema that is not JSON is refused at once', async () => {
    const cyclic = schema.object({});
    cyclic.properties.spec = cyclic;
    for (const own of [cyclic, schema.object({ gears: schema.integer })]) {
      const error = await refusal(createEngine({ kinds: [{ kind: 'Bike', schema: own }] }));
      expect(error).toMatchObject({ reason: 'INVALID_KIND', field: 'kinds[0].schema' });
    }
  });

  test.each([
    [[{}], 'kinds[0].kind'],
    [[{ kind: '_keys' }], 'kinds[0].kind'],
    [[{ kind: 'A', path: 'a/b' }], 'kinds[0].path'],
    [[{ kind: 'A', writeonly: ['spec.a'] }], 'Did you mean "writeOnly"?'],
    [[{ kind: 'A', writeOnly: 'spec.a' }], 'a list of paths'],
    [[{ kind: 'A', writeOnly: ['tenant_meta.namespace'] }], 'cannot be write-only'],
    [[{ kind: 'A', listPaths: ['a b'] }], 'is not a path'],
    [[{ kind: 'A', joinKeys: ['a b'] }], 'is not a path'],
    [[{ kind: 'A', joinKeys: [...'abcde'] }], 'at most 4 paths'],
    [[{ kind: 'A', orders: { a: 'b' } }], 'kinds[0].orders'],
    [[{ kind: 'A', operations: ['read'] }], 'kinds[0].operations'],
    [[{ kind: 'A', schema: 'object' }], 'kinds[0].schema'],
    [[{ kind: 'A' }, { kind: 'A' }], 'Two kinds have the name'],
    [[{ kind: 'A', path: 'findings' }], 'Two kinds have the path'],
  ])('%j is refused', async (kinds, message) => {
    expect((await refusal(createEngine({ kinds }))).message).toContain(message);
  });
});
