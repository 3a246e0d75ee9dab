// Checked by `tsc`; never run.
import { expectTypeOf } from 'vitest';
import {
  createEngine,
  defineKind,
  schema,
  type Engine,
  type Finding,
  type Group,
  type JsonObject,
  type KindTypes,
  type ListParameters,
  type Policy,
  type QuerySpec,
  type Resource,
} from 'trommel';

const acme = (await createEngine()).namespace('acme');

// Built-in kinds.
const [finding] = (await acme.list('Finding', { filter: 'a == b' })).list.objects;
expectTypeOf(finding!).toExtend<Finding>();
expectTypeOf(finding!).toExtend<JsonObject>();
expectTypeOf(finding!.uuid).toEqualTypeOf<string>();
expectTypeOf(finding!.meta.name).toEqualTypeOf<string>();
expectTypeOf(finding!.context.id).toEqualTypeOf<string>();
expectTypeOf(finding!.spec.project_uuid).toEqualTypeOf<string | null | undefined>();
expectTypeOf(finding!.spec.code_owners?.owners).toEqualTypeOf<string[] | null | undefined>();
expectTypeOf(finding!.meta.references?.Metric?.count_response?.count).toEqualTypeOf<
  number | undefined
>();
finding!.spec.level = 'A_LEVEL_ADDED_LATER';
// @ts-expect-error A level is text.
finding!.spec.level = 3;
expectTypeOf(await acme.get('Policy', 'id')).toExtend<Policy>();
expectTypeOf((await acme.create('Policy', {})).spec.rule).toEqualTypeOf<
  string | null | undefined
>();
expectTypeOf(await acme.update('Vuln', {})).toExtend<Resource>();
for await (const project of acme.iterate('Project')) {
  expectTypeOf(project.processing_status?.scan_time).toEqualTypeOf<string | null | undefined>();
}

// The parameters say which members are there.
expectTypeOf((await acme.list('Finding')).list.objects.length).toEqualTypeOf<number>();
expectTypeOf((await acme.list('Finding', { count: false })).list.response).toBeObject();
const counted = await acme.list('Finding', { count: true });
expectTypeOf(counted.count_response.count).toEqualTypeOf<number>();
// @ts-expect-error A count has no list.
void counted.list.objects;
const grouped = await acme.list('Finding', { group: { aggregation_paths: 'spec.level' } });
expectTypeOf(grouped.group_response.groups).toEqualTypeOf<Record<string, Group>>();
// @ts-expect-error No count was asked for.
void grouped.count_response.count;
const summarised = await acme.list('Finding', { summary: { by: 'spec.level' } });
expectTypeOf(summarised.summary_response.rows).toEqualTypeOf<JsonObject[]>();
// @ts-expect-error A summary has no list.
void summarised.list.objects;
// @ts-expect-error No summary was asked for.
void counted.summary_response.rows;
// @ts-expect-error A summary has no such member.
await acme.list('Finding', { summary: { group: 'spec.level' } });
const totalled = await acme.list('Finding', { total: true, filter: ['a == b', 'c exists'] });
expectTypeOf(totalled.count_response.count).toEqualTypeOf<number>();
expectTypeOf(totalled.list.objects[0]!).toExtend<Finding>();
expectTypeOf(totalled.list.response.next_page_cursor).toEqualTypeOf<string | undefined>();
const selected = await acme.list('Finding', { select: 'uuid' });
expectTypeOf(selected.list.objects[0]!).toEqualTypeOf<JsonObject>();
for await (const row of acme.iterate('Finding', { select: 'uuid' })) {
  expectTypeOf(row).toEqualTypeOf<JsonObject>();
}
declare const unknownParameters: ListParameters;
// @ts-expect-error These may ask for a count.
void (await acme.list('Finding', unknownParameters)).list.objects;
// @ts-expect-error There is no such parameter.
await acme.list('Finding', { traverse: true, page_sise: 1 });

const joined = await acme.query({ kind: 'Finding', references: [] });
expectTypeOf(joined.list.objects[0]!).toExtend<Finding>();
const total = await acme.query({ kind: 'Finding', list_parameters: { count: true } });
expectTypeOf(total.count_response.count).toEqualTypeOf<number>();
const rows = await acme.query({ kind: 'Finding', list_parameters: { summary: {} } });
expectTypeOf(rows.summary_response.rows).toEqualTypeOf<JsonObject[]>();
const columns = await acme.query({ kind: 'Finding', list_parameters: { select: 'uuid' } });
expectTypeOf(columns.list.objects[0]!).toEqualTypeOf<JsonObject>();
declare const unknownSpec: QuerySpec;
// @ts-expect-error This may ask for a count.
void (await acme.query(unknownSpec)).list.objects;

declare const unknownKind: string;
expectTypeOf(await acme.get(unknownKind, 'id')).toEqualTypeOf<JsonObject>();

// Kinds of one's own.
const book = defineKind({
  kind: 'Book',
  schema: schema.object({
    spec: schema.object({ pages: schema.integer(), genres: schema.list(schema.string()) }, [
      'pages',
    ]),
  }),
});
const library = await createEngine({ kinds: [book, { kind: 'Shelf' }] });
const town = library.namespace('town');
const { spec } = await town.get('Book', 'id');
expectTypeOf(spec.pages).toEqualTypeOf<number>();
expectTypeOf(spec.genres).toEqualTypeOf<string[] | null | undefined>();
expectTypeOf(await town.get('Shelf', 'id')).toExtend<Resource>();
expectTypeOf(await town.get('Finding', 'id')).toExtend<Finding>();
await library.transaction(async (transaction) => {
  const created = await transaction.namespace('town').create('Book', {});
  expectTypeOf(created.spec.pages).toEqualTypeOf<number>();
});

const PLAIN = { properties: { spec: { required: ['a'] } } } as const;
const plainKinds = await createEngine({
  kinds: [
    { kind: 'Inline', schema: { type: 'object', required: ['spec'] } },
    { kind: 'Constant', schema: PLAIN },
  ],
});
expectTypeOf((await plainKinds.namespace('a').get('Inline', 'id')).uuid).toEqualTypeOf<string>();
expectTypeOf((await plainKinds.namespace('a').get('Constant', 'id')).uuid).toEqualTypeOf<string>();

const replaced = await createEngine({
  kinds: [
    {
      kind: 'Finding',
      schema: schema.object({ spec: schema.object({ level: schema.number() }, ['level']) }),
    },
  ],
});
expectTypeOf(
  (await replaced.namespace('a').get('Finding', 'id')).spec.level,
).toEqualTypeOf<number>();

// Added kinds leave an engine a plain one; `Engine<KindTypes>` is any engine at all.
export const plain: Engine = library;
export const engines: Engine<KindTypes>[] = [library, replaced];
