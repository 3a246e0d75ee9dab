import { isObject, type Json, type JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';
import { ENVELOPE } from './envelope.js';
import type { Kind } from './kind.js';
import { schema } from './schema.js';

const NESTED = ['items', 'additionalProperties', 'allOf', 'anyOf', 'oneOf', 'then', 'else'];

const mapValues = (object: JsonObject, change: (value: Json, key: string) => Json): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

function orNull(field: Json): Json {
  if (!isObject(field)) return field;
  const { type, enum: values } = field;
  const refusing = ['$ref', 'const', 'not', 'allOf', 'anyOf', 'oneOf'];
  if (refusing.some((key) => key in field)) return { if: { type: 'null' }, else: field };
  return {
    ...field,
    ...(type !== undefined && { type: [...new Set([type, 'null'].flat())] }),
    ...(Array.isArray(values) && { enum: [...new Set([...values, null])] }),
  };
}

/** A schema that accepts `null` for each of its optional fields, at any depth. */
function nullable(node: Json): Json {
  if (Array.isArray(node)) return node.map(nullable);
  if (!isObject(node)) return node;
  const required = Array.isArray(node.required) ? node.required : [];
  return mapValues(node, (value, keyword) => {
    if (NESTED.includes(keyword)) return nullable(value);
    if (!isObject(value)) return value;
    if (keyword === 'definitions' || keyword === '$defs') return mapValues(value, nullable);
    if (keyword !== 'properties') return value;
    return mapValues(value, (field, name) =>
      required.includes(name) ? nullable(field) : orNull(nullable(field)),
    );
  });
}

function envelopeOf(kind: Kind): JsonObject {
  const needsSpec = kind.kind !== 'Namespace';
  const required = ['meta', ...(needsSpec ? ['spec'] : []), ...(kind.context ? ['context'] : [])];
  // A kind without a context may hold part of one.
  const context = kind.context ? ENVELOPE.context : { ...ENVELOPE.context, required: [] };
  return schema.object({ ...ENVELOPE, context }, [], { required });
}

/** The rules that hold for a kind even when a write is forced. */
export const envelopeSchema = (kind: Kind): JsonObject => nullable(envelopeOf(kind)) as JsonObject;

/** The rules that a kind adds. */
export const ownSchema = (kind: Kind): JsonObject => nullable(kind.schema ?? {}) as JsonObject;

/** Merges two schemas into one, with their fields side by side for readability. */
function merge(base: JsonObject, added: JsonObject): JsonObject {
  const merged = { ...base, ...added };
  if (Array.isArray(base.required) && Array.isArray(added.required)) {
    merged.required = [...new Set([...base.required, ...added.required])];
  }
  const [ours, theirs] = [base.properties, added.properties];
  if (isObject(ours) && isObject(theirs)) {
    merged.properties = mapValues({ ...ours, ...theirs }, (field, name) =>
      isObject(ours[name]) && isObject(field) ? merge(ours[name], field) : field,
    );
  }
  return merged;
}

/** The JSON Schema of a whole object. It shares nothing with the catalogue. */
export function wholeSchema(kind: Kind): JsonObject {
  return structuredClone(nullable(merge(envelopeOf(kind), kind.schema ?? {}))) as JsonObject;
}

/** Whether the envelope or the kind's schema says that `path` holds a list. */
export function schemaHasList(kind: Kind, path: Path): boolean {
  const step = (node: Json | undefined, key: string): Json | undefined =>
    isObject(node) && isObject(node.properties) ? node.properties[key] : undefined;
  return [{ properties: ENVELOPE }, kind.schema].some((root) => {
    const node = path.reduce(step, root);
    return isObject(node) && [node.type].flat().includes('array');
  });
}
