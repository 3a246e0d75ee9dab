import { execFileSync } from 'node:child_process';
import { createEngine, schema } from 'trommel';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { refusal } from '../engine/support.js';

const engineWith = (own) => createEngine({ kinds: [{ kind: 'Thing', schema: own }] });

/** The wrong fields of a Thing with this `spec`. */
async function faults(own, spec, more) {
  const things = (await engineWith(own)).namespace('acme');
  return things.create('Thing', { meta: { name: 'x' }, spec, ...more }).then(
    () => [],
    (error) =>
      error.violations ? [...new Set(error.violations.map(({ field }) => field))] : error,
  );
}

const ofSpec = (spec, root) => ({ ...root, properties: { spec } });
const text = { type: 'string' };

describe('a Standard Schema', () => {
  const own = z.object({ spec: z.object({ n: z.number(), tags: z.array(z.string()).optional() }) });

  test('checks creates and updates, and changes nothing', async () => {
    expect(await faults(own, { n: 'a', tags: ['a', 1] })).toEqual(['spec.n', 'spec.tags[1]']);
    const things = (await engineWith(own)).namespace('acme');
    const { uuid, spec } = await things.create('Thing', {
      meta: { name: 'x' },
      spec: { n: 1, m: 2 },
    });
    expect(spec).toEqual({ n: 1, m: 2 });
    expect((await refusal(things.update('Thing', { uuid, spec: {} }))).field).toBe('spec.n');
    expect((await things.update('Thing', { uuid, spec: {} }, { force: true })).spec).toEqual({});
  });

  test('is described, and still checks when its kind is given to another engine', async () => {
    const { kinds } = await engineWith(own);
    expect(kinds.schemaOf('Thing').properties.spec.properties.n).toEqual({ type: 'number' });
    const refined = (await engineWith(own.refine(() => false))).kinds.get('Thing').schema;
    expect(await faults(refined, { n: 1 })).toEqual(['']);
  });

  test('may be a function with no description, whose paths are objects', async () => {
    const validate = () => ({ issues: [{ message: 'no', path: [{ key: 'spec' }, { key: 0 }] }] });
    expect(
      await faults(
        Object.assign(() => {}, { '~standard': { validate } }),
        {},
      ),
    ).toEqual(['spec[0]']);
  });

  test('may not be asynchronous', async () => {
    expect(
      (
        await faults(
          own.refine(async () => false),
          { n: 1 },
        )
      ).reason,
    ).toBe('INVALID_KIND');
  });
});

test.each([
  ['a map of fields', { spec: schema.object({}) }],
  ['a map of type names', { title: 'string', year: 'number' }],
  ['a map of Zod schemas', { title: z.string() }],
  ['Zod inside JSON Schema', { properties: { spec: z.object({}) } }],
  ['an instance of a class', new Map()],
  ['a Date', new Date(0)],
])('%s is refused as a schema', async (_, own) => {
  expect((await refusal(engineWith(own))).field).toBe('kinds[0].schema');
});

test('$schema chooses the draft', async () => {
  const draft = (year) => ({ $schema: `https://json-schema.org/draft/${year}/schema` });
  const pair = { properties: { pair: { prefixItems: [text, text] } } };
  expect(await faults(ofSpec(pair, draft('2020-12')), { pair: ['a', 1] })).toEqual([
    'spec.pair[1]',
  ]);
  expect(await faults(ofSpec(pair), { pair: ['a', 1] })).toEqual([]);
  const closed = { allOf: [{ properties: { a: text } }], unevaluatedProperties: false };
  for (const year of ['2019-09', '2020-12']) {
    expect(await faults(ofSpec(closed, draft(year)), { a: 'a', b: 1 })).toEqual(['spec.b']);
    expect(await faults(ofSpec(closed, draft(year)), { a: null })).toEqual([]);
  }
});

test('a $ref may lead to the root, to a definition or through fields', async () => {
  const tree = { properties: { n: { type: 'number' }, kid: { $ref: '#' } } };
  expect(await faults(tree, {}, { kid: { kid: { n: 'a', kid: null } } })).toEqual(['kid.kid.n']);
  const own = ofSpec({
    properties: {
      a: { allOf: [{ properties: { 'x/y': text } }] },
      b: { items: { $ref: '#/properties/spec/properties/a/allOf/0/properties/x~1y' } },
      next: { $ref: '#/properties/spec' },
    },
  });
  expect(await faults(own, { next: { b: ['a', null], next: null } })).toEqual(['spec.next.b[1]']);
});

test.each([
  ['alone', { required: ['a'] }],
  ['in allOf', { properties: { a: text }, allOf: [{ required: ['a'] }] }],
  ['beside a $ref', { $ref: '#/definitions/fields', required: ['a'] }],
  ['through a $ref', { $ref: '#/definitions/needs', properties: { a: text } }],
  ['by then', { properties: { a: text }, if: { required: ['b'] }, then: { required: ['a'] } }],
  ['by a dependency', { properties: { a: text }, dependencies: { b: ['a'] } }],
])('a field that is required %s is never null', async (_, spec) => {
  const definitions = { fields: { properties: { a: text } }, needs: { required: ['a'] } };
  expect(await faults(ofSpec(spec, { definitions }), { a: null, b: 1 })).toEqual(['spec.a']);
  expect(await faults(ofSpec(spec, { definitions }), { a: 'a', b: 1 })).toEqual([]);
});

test.each([
  ['a pointer', '#/components/schemas/it', {}],
  ['an $id', 'it.json', { $id: 'it.json' }],
  ['an anchor', '#it', { $id: '#it' }],
])('the rules for null hold where %s leads outside $defs', async (_, $ref, name) => {
  const it = { ...name, properties: { b: text }, required: ['a'] };
  const own = ofSpec({ $ref }, { components: { schemas: { it } } });
  expect(await faults(own, { a: null })).toEqual(['spec.a']);
  expect(await faults(own, { a: 'a', b: null })).toEqual([]);
  expect(await faults(own, { a: 'a', b: 1 })).toEqual(['spec.b']);
});

test.each([
  [{ $ref: '#' }],
  [{ allOf: [{ $ref: '#' }] }],
  [{ $ref: '#/$defs/a', $defs: { a: { $ref: '#/$defs/b' }, b: { $ref: '#/$defs/a' } } }],
])('%j, which goes round in a circle, is refused', async (own) => {
  const { reason, message } = await faults(own, {});
  expect([reason, message]).toEqual(['INVALID_KIND', expect.stringContaining('back to itself')]);
});

test('a required field whose own schema names null may be null', async () => {
  const own = z.toJSONSchema(z.looseObject({ spec: z.object({ a: z.string().nullable() }) }));
  expect(await faults(own, { a: null })).toEqual([]);
  expect(await faults(own, {})).toEqual(['spec.a']);
});

test.each([
  [0.01, [19.99, 0.07, -1.1, 0, 123456789012.34, 1e21], [19.999, 1e-9]],
  [5, [15, 0], [7, 2.5]],
])('multipleOf %d goes by decimals', async (multipleOf, right, wrong) => {
  const own = ofSpec({
    properties: { right: { items: { multipleOf } }, wrong: { items: { multipleOf } } },
  });
  expect(await faults(own, { right, wrong })).toEqual(['spec.wrong[0]', 'spec.wrong[1]']);
});

test('writes are checked where code generation is forbidden', () => {
  const program = `
    import { createEngine, schema } from 'trommel';
    import { z } from 'zod';
    const spec = (n) => schema.object({ spec: schema.object({ level: n }) });
    const kinds = [
      { kind: 'Bare' },
      { kind: 'Built', schema: spec(schema.string()) },
      { kind: 'Zod', schema: z.object({ spec: z.object({ level: z.string() }) }) },
      { kind: 'Rich', schema: spec({ oneOf: [schema.string()] }) },
    ];
    const acme = (await createEngine({ kinds })).namespace('acme');
    for (const kind of ['Bare', 'Finding', 'Built', 'Zod', 'Rich']) {
      const body = (level) => ({ meta: { name: 'x' }, context: { type: 'T', id: 'i' }, spec: { level } });
      const outcome = (level) => acme.create(kind, body(level)).then(() => 'ok', (error) => error.reason);
      console.log(kind, await outcome('a'), await outcome(1));
    }`;
  const flags = ['--disallow-code-generation-from-strings', '--input-type=module', '-e', program];
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8' }).trim().split('\n')).toEqual([
    'Bare ok ok',
    'Finding ok INVALID_OBJECT',
    'Built ok INVALID_OBJECT',
    'Zod ok INVALID_OBJECT',
    'Rich INVALID_KIND INVALID_KIND',
  ]);
});
