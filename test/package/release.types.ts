// Programs as they were typed against 0.1.0. Checked by `tsc`; never run.
import {
  createEngine,
  schema,
  type Engine,
  type Finding,
  type JsonObject,
  type KindTypes,
  type NamespaceHandle,
  type Objects,
  type Reference,
  type Schema,
} from 'trommel';
import { lmdb, type StoreOptions } from 'trommel/lmdb';

const options: StoreOptions = { flush: false };
const keywords: JsonObject = { enum: ['a'] };
export const builders: ((keywords?: JsonObject) => Schema)[] = [schema.string, schema.integer];
export const text: Schema<string>[] = [schema.string(keywords), schema.string({ enum: ['a'] })];

const plain = { type: 'object', properties: { spec: { type: 'object', required: ['a'] } } };
const engine = await createEngine({
  storage: lmdb('x', options),
  kinds: [{ kind: 'Own', schema: plain }],
});
export const usual: Engine = engine;
export const any: Engine<KindTypes> = engine;
const acme: NamespaceHandle = engine.namespace('acme');
export const objects: Objects<KindTypes> = acme;

// Any text is a kind, and any object a body.
interface Body {
  meta: { name: string };
}
declare const [kind, body, references]: [string, Body, Reference[]];
export const made: JsonObject = await acme.create(kind, body);
export const many: Finding[] = await acme.createMany('Finding', [body]);
export const own: JsonObject = (await engine.namespace('a').get('Own', 'id')).spec;

// A finding needs none of the engine's fields.
export const literal: Finding = {
  uuid: 'id',
  tenant_meta: { namespace: 'acme' },
  meta: { name: 'x' },
  context: { type: 'T', id: 'i' },
  spec: {},
};

await acme.query<'Finding'>({ kind: 'Finding', references: [{ query_spec: { kind } }] });
await acme.query({ kind: 'Finding', references });
const { list } = await acme.query({
  kind: 'Project',
  references: [{ query_spec: { kind: 'Metric' } }],
});
export const count = list.objects[0]?.meta.references?.Other?.count_response?.count;
