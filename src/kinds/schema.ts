import type { Json, JsonObject } from '../value/json.js';

declare const DESCRIBES: unique symbol;

/** A JSON Schema that also tells TypeScript what it describes. */
export type Schema<T = unknown> = JsonObject & { readonly [DESCRIBES]?: T };

/** The type that a schema describes: `unknown` for one written as plain JSON. */
export type Infer<S> = S extends { readonly [DESCRIBES]?: infer T } ? T : unknown;

/** Objects are open: beside the known fields, any other may be there. */
type Shape<Fields, Required extends keyof Fields> = { [K in Required]: Infer<Fields[K]> } & {
  [K in Exclude<keyof Fields, Required>]?: Infer<Fields[K]> | null;
} & JsonObject;

/** The keyword for the most UTF-8 bytes of a string; `maxLength` counts code points. */
export const MAX_BYTES = 'x-max-bytes';

/** Builds JSON Schemas and their types together. Each builder takes further keywords last. */
export const schema = {
  string: (keywords?: JsonObject): Schema<string> => ({ type: 'string', ...keywords }),
  number: (keywords?: JsonObject): Schema<number> => ({ type: 'number', ...keywords }),
  integer: (keywords?: JsonObject): Schema<number> => ({ type: 'integer', ...keywords }),
  boolean: (keywords?: JsonObject): Schema<boolean> => ({ type: 'boolean', ...keywords }),
  time: (keywords?: JsonObject): Schema<string> =>
    schema.string({ format: 'date-time', ...keywords }),
  any: (keywords?: JsonObject): Schema<Json> => ({ ...keywords }),

  /** An open enum: these values are known, and any other text is stored too. */
  known: <const Value extends string>(
    values: readonly Value[],
    keywords?: JsonObject,
  ): Schema<Value | (string & {})> => schema.string({ examples: [...values], ...keywords }),

  list: <T>(items: Schema<T>, keywords?: JsonObject): Schema<T[]> => ({
    type: 'array',
    items,
    ...keywords,
  }),

  map: <T>(values: Schema<T>, keywords?: JsonObject): Schema<Record<string, T>> => ({
    type: 'object',
    additionalProperties: values,
    ...keywords,
  }),

  /** A field that `required` does not name may be absent or `null`. */
  object: <Fields extends Record<string, Schema>, Required extends keyof Fields & string = never>(
    fields: Fields,
    required: readonly Required[] = [],
    keywords?: JsonObject,
  ): Schema<Shape<Fields, NoInfer<Required>>> => ({
    type: 'object',
    properties: fields,
    ...(required.length > 0 && { required: [...required] }),
    ...keywords,
  }),
};
