// Schemas of libraries such as Zod, Valibot and ArkType, through https://standardschema.dev.
import { invalid } from '../errors.js';
import type { JsonObject } from '../value/json.js';
import type { Kind } from './kind.js';
import type { FieldFault } from './violations.js';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
}

interface Standard {
  validate(value: unknown): { readonly issues?: readonly Issue[] } | Promise<unknown>;
  readonly jsonSchema?: { input(options: object): object };
}

/** The library's schema behind a kind's `schema`, which is only its description. */
const described = new WeakMap<object, Standard>();

export function standardOf(schema: unknown): Standard | undefined {
  if (Object(schema) !== schema) return undefined;
  const given = schema as { '~standard'?: Standard };
  // Zod also marks the JSON Schemas that it writes.
  const standard = described.get(given) ?? ('$schema' in given ? undefined : given['~standard']);
  return typeof standard?.validate === 'function' ? standard : undefined;
}

/** The JSON Schema that describes a library's, for OpenAPI and CSV. `standardOf` leads back from it. */
export function descriptionOf(standard: Standard): JsonObject {
  let description: JsonObject = {};
  try {
    const options = { target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } };
    description = JSON.parse(JSON.stringify(standard.jsonSchema?.input(options) ?? {}));
  } catch {
    // Not every schema has such a form. It checks objects all the same.
  }
  described.set(description, standard);
  return description;
}

export function standardFaults(kind: Kind, standard: Standard, object: JsonObject): FieldFault[] {
  const result = standard.validate(object);
  if (result instanceof Promise) {
    result.catch(() => {});
    const message = `The schema of ${kind.kind} is not valid: it has a check that is asynchronous, or that throws.`;
    throw invalid('INVALID_KIND', message);
  }
  return Array.from(result.issues ?? [], ({ path = [], message }) => ({
    path: Array.from(path, (step) => {
      const key = typeof step === 'object' ? step.key : step;
      return typeof key === 'number' ? key : String(key);
    }),
    description: `is not valid: ${message}`,
  }));
}
