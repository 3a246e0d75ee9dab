// A kind of one's own: the books of a lending library, with a namespace for each branch.
// Run it with `node examples/own-kind.js`.
import { createEngine, defineKind, filter, schema } from 'trommel';

const CONDITIONS = ['new', 'good', 'worn'];

const book = defineKind({
  kind: 'Book',
  schema: schema.object({
    spec: schema.object(
      {
        year: schema.integer(),
        genres: schema.list(schema.string()),
        condition: schema.known(CONDITIONS),
      },
      ['year'],
    ),
  }),
  listPaths: ['spec.genres'],
  orders: { 'spec.condition': CONDITIONS },
});

const engine = await createEngine({ kinds: [book] });
const harbour = engine.namespace('library.harbour');
const library = engine.namespace('library');

const [frankenstein] = await harbour.createMany('Book', [
  { meta: { name: 'Frankenstein' }, spec: { year: 1818, genres: ['gothic'], condition: 'new' } },
  { meta: { name: 'Emma' }, spec: { year: 1815, genres: ['comedy'], condition: 'good' } },
]);
await engine.namespace('library.hill').create('Book', {
  meta: { name: 'Dracula' },
  spec: { year: 1897, genres: ['gothic', 'epistolary'], condition: 'good' },
});

const returned = { uuid: frankenstein.uuid, spec: { condition: 'worn' } };
await harbour.update('Book', returned, { update_mask: 'spec.condition' });

const genre = 'gothic';
const { list } = await library.list('Book', {
  traverse: true,
  filter: filter`spec.genres contains ${genre}`,
  sort: { path: 'spec.condition' },
});
for (const { meta, spec, tenant_meta } of list.objects) {
  console.log(`${meta.name} (${spec.year}): ${spec.condition}, in ${tenant_meta.namespace}`);
}

await harbour
  .create('Book', { meta: { name: 'Kim' }, spec: { year: 'old', genres: 'adventure' } })
  .catch((error) => console.log(`Refused: ${error.message}`));

await engine.close();
