// Checked by `tsc`; never run.
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import {
  createEngine,
  defineKind,
  fromRows,
  schema,
  typed,
  type Json,
  type ListParameters,
} from 'trommel';
import { createClient } from 'trommel/client';

const ticket = defineKind({
  kind: 'Ticket',
  schema: z.object({
    spec: z.object({
      title: z.string(),
      state: z.enum(['open', 'closed']),
      labels: z.array(z.string()).optional(),
    }),
  }),
});
const bike = defineKind({
  kind: 'Bike',
  schema: schema.object({
    spec: schema.object(
      { size: schema.string({ enum: ['S', 'L'] }), gears: schema.integer({ enum: [3, 7] }) },
      ['size'],
    ),
  }),
});
const note = defineKind({
  kind: 'Note',
  schema: {
    properties: {
      spec: {
        type: 'object',
        properties: {
          mood: { enum: ['good', 'bad'] },
          lines: { type: 'array', items: { type: 'string' } },
          next: { $ref: '#/properties/spec' },
        },
        required: ['mood'],
      },
    },
  },
});
const engine = await createEngine({ kinds: [ticket, bike, note, { kind: 'Shelf' }] });
const loose = engine.namespace('acme');

// Types follow each form of schema.
const found = await loose.get('Ticket', 'id');
expectTypeOf(found.spec.state).toEqualTypeOf<'open' | 'closed'>();
expectTypeOf((await loose.get('Bike', 'id')).spec.size).toEqualTypeOf<'S' | 'L'>();
expectTypeOf((await loose.get('Bike', 'id')).spec.gears).toEqualTypeOf<3 | 7 | null | undefined>();
const { spec } = await loose.get('Note', 'id');
expectTypeOf(spec.mood).toEqualTypeOf<'good' | 'bad'>();
expectTypeOf(spec.lines).toEqualTypeOf<string[] | null | undefined>();
export const next: Json | undefined = spec.next;

// A written object has the engine's fields; a loaded one may not.
expectTypeOf((await loose.create('Ticket', {})).meta.update_time).toEqualTypeOf<string>();
expectTypeOf((await loose.update('Finding', {})).meta.create_time).toEqualTypeOf<string>();
expectTypeOf(found.meta.update_time).toEqualTypeOf<string | null | undefined>();

// References are typed by their keys.
const references = [
  { query_spec: { kind: 'Ticket', references: [{ query_spec: { kind: 'Bike' } }] } },
  { query_spec: { kind: 'Ticket', return_as: 'total', list_parameters: { count: true } } },
] as const;
for (const project of (await loose.query({ kind: 'Project', references })).list.objects) {
  const { Ticket, total } = project.meta.references;
  expectTypeOf(total.count_response.count).toEqualTypeOf<number>();
  expectTypeOf(Ticket.list.objects.map((each) => each.spec.title)).toEqualTypeOf<string[]>();
  const bikes = Ticket.list.objects[0]!.meta.references.Bike.list.objects;
  expectTypeOf(bikes[0]!.spec.size).toEqualTypeOf<'S' | 'L'>();
  // @ts-expect-error A count has no list.
  void total.list.objects;
}

// What a typed handle takes.
const acme = typed(loose);
const meta = { name: 'x' };
const made = await acme.create('Ticket', { meta, spec: { title: 'a', state: 'open' } });
expectTypeOf(made.meta.update_time).toEqualTypeOf<string>();
expectTypeOf(acme.name).toEqualTypeOf<string>();
await acme.create('Ticket', found);
await acme.create('Shelf', { meta: { name: 'x', annotations: { a: 'b' } }, spec: { any: 1 } });
await acme.create('Namespace', { meta });
await acme.create('Project', { meta, spec: { git: { url: 'x' } } });
await acme.create('Finding', { meta, context: { type: 'T', id: 'i' }, spec: { summary: 's' } });
await acme.createMany('Bike', [{ meta, spec: { size: 'S', gears: null } }]);
await acme.update('Ticket', made);
await acme.update(
  'Ticket',
  { uuid: 'id', spec: { state: 'closed' } },
  { update_mask: 'spec.state' },
);
declare const parameters: ListParameters;
await acme.list('Ticket', parameters);
const page = await acme.list('Ticket', { filter: ['a == 1'], sort: { path: 'a' }, total: true });
expectTypeOf(page.list.objects[0]!.spec.title).toEqualTypeOf<string>();
expectTypeOf(page.count_response.count).toEqualTypeOf<number>();
const joined = await acme.query({
  kind: 'Project',
  references: [{ query_spec: { kind: 'Bike' } }],
});
expectTypeOf(joined.list.objects[0]!.meta.references.Bike.list.objects[0]!.spec.size).toEqualTypeOf<
  'S' | 'L'
>();
await typed(engine.everywhere()).list('Ticket');
await engine.transaction(async (transaction) =>
  typed(transaction.namespace('a')).get('Bike', 'id'),
);

// What it refuses.
// @ts-expect-error A mistyped kind.
await acme.list('Tickte');
// @ts-expect-error A mistyped kind.
await acme.delete('Tickte', 'id');
// @ts-expect-error A mistyped kind in a reference.
await acme.query({ kind: 'Project', references: [{ query_spec: { kind: 'Tickte' } }] });
// @ts-expect-error A mistyped kind.
await acme.deleteMany('Tickte', { filter: 'a == 1' });
// @ts-expect-error A wrong body.
await acme.upsert('Bike', { meta, spec: {} }, { on: ['meta.name'] });
// @ts-expect-error A value outside the enum.
await acme.create('Ticket', { meta, spec: { title: 'a', state: 'done' } });
// @ts-expect-error A required field is missing.
await acme.create('Ticket', { meta, spec: { state: 'open' } });
// @ts-expect-error The name is missing.
await acme.create('Bike', { meta: {}, spec: { size: 'S' } });
// @ts-expect-error A mistyped field.
await acme.create('Bike', { meta, spec: { size: 'S', geras: 3 } });
// @ts-expect-error A finding needs a context.
await acme.create('Finding', { meta, spec: {} });
// @ts-expect-error A field of the wrong type.
await acme.update('Ticket', { uuid: 'id', spec: { title: 1 } });
// @ts-expect-error A mistyped nested parameter.
await acme.list('Ticket', { sort: { path: 'a', oder: 'SORT_ENTRY_ORDER_DESC' } });
await acme.query({
  kind: 'Project',
  // @ts-expect-error A mistyped member of a reference.
  references: [{ conect_to: 'a', query_spec: { kind: 'Bike' } }],
});
// @ts-expect-error Reads alone have no writes.
await typed(engine.everywhere()).create('Shelf', { meta, spec: {} });

// A client has the same types, and plain arrays keep their own.
const remote = createClient({ url: '/api', kinds: [ticket] }).namespace('acme');
expectTypeOf((await remote.get('Ticket', 'id')).spec.title).toEqualTypeOf<string>();
await typed(remote).create('Ticket', { meta, spec: { title: 'a', state: 'open' } });
// @ts-expect-error A mistyped kind.
await typed(remote).list('Tickte');
const orders = fromRows([{ placed: new Date() }]);
expectTypeOf((await orders.list()).list.objects).toEqualTypeOf<{ placed: Date }[]>();
