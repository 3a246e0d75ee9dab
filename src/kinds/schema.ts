import type { Json, JsonObject } from '../value/json.js';

declare const DESCRIBES: unique symbol;

/** A JSON Schema that also tells TypeScript what it describes. */
export type Schema<T = unknown> = JsonObject & { readonly [DESCRIBES]?: T };

/** The type that a schema describes: one from `schema`, a Standard Schema, or a constant JSON Schema. */
export type Infer<S> = S extends { readonly '~standard': { readonly types?: infer Types } }
  ? NonNullable<Types> extends { readonly input: infer T }
    ? T
    : unknown
  : typeof DESCRIBES extends keyof S
    ? S extends { readonly [DESCRIBES]?: infer T }
      ? T
      : unknown
    : FromKeywords<S>;

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
}

type RequiredBy<S> = S extends { required: readonly (infer Name)[] }
  ? string extends Name
    ? never
    : Name
  : never;

/** What the plainest keywords say. Anything else, such as `$ref` or `anyOf`, is `unknown`. */
type FromKeywords<S> = S extends { enum: readonly (infer Value)[] }
  ? Value
  : S extends { type: infer Type extends keyof Scalars }
    ? Scalars[Type]
    : S extends { type: 'array'; items: infer Item; prefixItems?: never }
      ? Field<Item>[]
      : S extends { properties: infer Fields; type?: 'object' }
        ? Shape<Fields, RequiredBy<S> & keyof Fields>
        : unknown;

type Field<S> = unknown extends Infer<S> ? Json : Infer<S>;

/** Objects are open: beside the known fields, any other may be there. */
type Shape<Fields, Required extends keyof Fields> = { [K in Required]: Field<Fields[K]> } & {
  [K in Exclude<keyof Fields, Required>]?: Field<Fields[K]> | null;
} & JsonObject;

/** The keyword for the most UTF-8 bytes of a string; `maxLength` counts code points. */
export const MAX_BYTES = 'x-max-bytes';

/** A builder of scalars. With the keyword `enum`, its type is the union of those values. */
interface ScalarBuilder<T> {
  <const Value extends T>(keywords: {
    enum: readonly Value[];
    [keyword: string]: unknown;
  }): Schema<Value>;
  (keywords?: JsonObject): Schema<T>;
}

const scalar = <T>(type: string): ScalarBuilder<T> =>
  ((keywords?: JsonObject) => ({ type, ...keywords })) as ScalarBuilder<T>;

/** Builds JSON Schemas and their types together. Each builder takes further keywords last. */
export const schema = {
  string: scalar<string>('string'),
  number: scalar<number>('number'),
  integer: scalar<number>('integer'),
  boolean: (keywords?: JsonObject): Schema<boolean> => ({ type: 'boolean', ...keywords }),
  time: (keywords?: JsonObject): Schema<string> => ({
    type: 'string',
    format: 'date-time',
    ...keywords,
  }),
  any: (keywords?: JsonObject): Schema<Json> => ({ ...keywords }),

  /** An open enum: these values are known, and any other text is stored too. */
  known: <const Value extends string>(
    values: readonly Value[],
    keywords?: JsonObject,
  ): Schema<Value | (string & {})> => ({ type: 'string', examples: [...values], ...keywords }),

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
