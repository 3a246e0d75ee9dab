import { invalid, textOfError } from '../errors.js';
import { isObject, type JsonObject } from '../value/json.js';
import { shown } from '../wording.js';
import { descriptionOf, standardOf } from './standard-schema.js';

/** The keywords by which a schema can say something about an object. */
const ASSERTING =
  /^(?:\$(?:schema|ref|dynamicRef|recursiveRef)|type|enum|const|required|not|if|(?:all|any|one)Of|properties|propertyNames|dependen(?:cies|tRequired|tSchemas)|(?:additional|pattern|unevaluated|min|max)Properties)$/;
const ANNOTATING =
  /^(?:\$.*|x-.*|title|description|default|examples|definitions|deprecated|readOnly|writeOnly)$/;

/** Anything but data would drop out of the copy, and leave its field unchecked. */
function onlyData(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (standardOf(this[key])) {
    throw new Error(`${shown(key)} is a Standard Schema, which must describe the whole object`);
  }
  if (typeof value === 'function') throw new Error(`${shown(key)} is a function`);
  return value;
}

/** A copy of a kind's JSON Schema, or the description of its Standard Schema. */
export function givenSchema(given: unknown, field: string): JsonObject | undefined {
  const standard = standardOf(given);
  if (standard) return descriptionOf(standard);
  if (!isObject(given)) return undefined;
  let schema: JsonObject;
  try {
    schema = JSON.parse(JSON.stringify(given, onlyData)) as JsonObject;
  } catch (cause) {
    const message = `${field} is not JSON: ${textOfError(cause).split('\n')[0]}.`;
    throw invalid('INVALID_KIND', message, { field, cause });
  }
  if (!isObject(schema)) return undefined;
  const keys = Object.keys(schema);
  if (keys.some((key) => ASSERTING.test(key))) return schema;
  const isPlain = Object.getPrototypeOf(Object.getPrototypeOf(given) ?? given) === null;
  const stray = keys.find((key) => !ANNOTATING.test(key));
  if (isPlain && stray === undefined) return schema;
  const why =
    stray === undefined ? 'it has no keyword' : `${shown(stray)} is no keyword for an object`;
  const message = `${field} is neither a JSON Schema nor a Standard Schema: ${why}.`;
  throw invalid('INVALID_KIND', message, { field });
}
