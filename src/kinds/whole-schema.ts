import { isObject, type Json, type JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';
import { ENVELOPE } from './envelope.js';
import type { Kind } from './kind.js';
import { mapValues, nullable, requiringValues } from './nulls.js';
import { schema } from './schema.js';
import { standardOf } from './standard-schema.js';

function envelopeOf(kind: Kind): JsonObject {
  const needsSpec = kind.kind !== 'Namespace';
  const required = ['meta', ...(needsSpec ? ['spec'] : []), ...(kind.context ? ['context'] : [])];
  // A kind without a context may hold part of one.
  const context = kind.context ? ENVELOPE.context : { ...ENVELOPE.context, required: [] };
  return schema.object({ ...ENVELOPE, context }, [], { required });
}

/** The rules that hold for a kind even when a write is forced. */
export const envelopeSchema = (kind: Kind): JsonObject => nullable(envelopeOf(kind));

/** The rules that a kind adds. */
export const ownSchema = (kind: Kind): JsonObject =>
  nullable(requiringValues(kind.schema ?? {}), true);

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
  const { schema: own = {} } = kind;
  // A Standard Schema has its own rules for `null`.
  return structuredClone(
    standardOf(own) ? merge(envelopeSchema(kind), own) : nullable(merge(envelopeOf(kind), own)),
  );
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
