// Checks values against the few keywords that the envelope and the built-in kinds use. Unlike Ajv it
// generates no code, so it also runs under a strict Content Security Policy and in edge runtimes.
import { isObject, own, type Json, type JsonObject } from '../value/json.js';
import { longerThan } from '../value/text.js';
import { isStrictTime } from '../value/time.js';
import { NOT_NULL } from './nulls.js';
import { MAX_BYTES } from './schema.js';
import type { FieldPath } from './violations.js';

/** A keyword that a value breaks, with the details that Ajv would give. */
export interface Breach {
  readonly path: FieldPath;
  readonly keyword: string;
  readonly params: Record<string, unknown>;
  readonly message?: string | undefined;
  readonly propertyName?: string | undefined;
}

/** Adds a value's breaches to `found`. `path` is a stack that it leaves as it was. */
type Check = (value: Json, path: (string | number)[], found: Breach[]) => void;

const ANNOTATIONS = /^(?:title|description|default|examples|deprecated|readOnly|then|else)$/;

export const tooManyBytes = (bytes: unknown): string => `must be at most ${bytes} bytes of UTF-8`;

function typeOf(value: Json): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

function breaches(check: Check, value: Json): Breach[] {
  const found: Breach[] = [];
  check(value, [], found);
  return found;
}

const rule =
  (keyword: string, breaks: (value: Json) => boolean, params = {}, message?: string): Check =>
  (value, path, found) => {
    if (breaks(value)) found.push({ path: [...path], keyword, params, message });
  };

const onText = (breaks: (text: string) => boolean) => (value: Json) =>
  typeof value === 'string' && breaks(value);

const inside = (
  check: Check,
  value: Json,
  key: string | number,
  path: (string | number)[],
  found: Breach[],
): void => {
  path.push(key);
  check(value, path, found);
  path.pop();
};

const needing =
  (lacking: null | undefined) =>
  (names: string[]): Check =>
  (value, path, found) => {
    for (const name of isObject(value) ? names : []) {
      if (own(value as JsonObject, name) !== lacking) continue;
      found.push({ path: [...path, name], keyword: 'required', params: {} });
    }
  };

function checkOf(schema: JsonObject): Check {
  // In the order in which Ajv applies them. One that gives nothing cannot take that argument.
  const keywords: Record<string, (argument: never) => Check | false> = {
    type(type: string | string[]) {
      const types = [type].flat();
      const whole = types.includes('integer');
      const breaks = (value: Json): boolean =>
        !types.includes(typeOf(value)) && !(whole && Number.isInteger(value));
      return rule('type', breaks, { type });
    },
    enum: (allowedValues: Json[]) =>
      allowedValues.every((value) => value === null || typeof value !== 'object') &&
      rule('enum', (value) => !(allowedValues as Json[]).includes(value), { allowedValues }),
    if(test: JsonObject) {
      const [holds, then, otherwise] = [test, schema.then, schema.else].map((part) =>
        checkOf((part ?? {}) as JsonObject),
      );
      return (value, path, found) =>
        (breaches(holds!, value).length === 0 ? then : otherwise)!(value, path, found);
    },
    minLength: (limit: number) =>
      limit === 1 && rule('minLength', (value) => value === '', { limit }),
    pattern(pattern: string) {
      const regex = new RegExp(pattern, 'u');
      const breaks = onText((text) => !regex.test(text));
      return rule('pattern', breaks, {}, `must match pattern "${pattern}"`);
    },
    format: (format: string) =>
      format === 'date-time' &&
      rule(
        'format',
        onText((text) => !isStrictTime(text)),
        { format },
      ),
    [MAX_BYTES]: (bytes: number) =>
      rule(
        MAX_BYTES,
        onText((text) => longerThan(text, bytes)),
        {},
        tooManyBytes(bytes),
      ),
    items(items: JsonObject) {
      const check = checkOf(items);
      return (value, path, found) => {
        if (Array.isArray(value)) value.forEach((item, at) => inside(check, item, at, path, found));
      };
    },
    required: needing(undefined),
    propertyNames(names: JsonObject) {
      const check = checkOf(names);
      return (value, path, found) => {
        for (const propertyName of isObject(value) ? Object.keys(value) : []) {
          for (const breach of breaches(check, propertyName)) {
            found.push({ ...breach, path: [...path, propertyName], propertyName });
          }
        }
      };
    },
    additionalProperties(others: JsonObject) {
      const [check, known] = [checkOf(others), (schema.properties ?? {}) as JsonObject];
      return (value, path, found) => {
        for (const [key, field] of isObject(value) ? Object.entries(value) : []) {
          if (!Object.hasOwn(known, key)) inside(check, field, key, path, found);
        }
      };
    },
    properties(fields: Record<string, JsonObject>) {
      const checks = Object.keys(fields).map((key) => ({ key, check: checkOf(fields[key]!) }));
      return (value, path, found) => {
        for (const { key, check } of isObject(value) ? checks : []) {
          const field = own(value as JsonObject, key);
          if (field !== undefined) inside(check, field, key, path, found);
        }
      };
    },
    [NOT_NULL]: needing(null),
  };

  const refuse = (what: string): never => {
    throw new Error(`${what} cannot be checked without generating code`);
  };
  if (!isObject(schema)) refuse(JSON.stringify(schema));
  for (const keyword of Object.keys(schema)) {
    if (!Object.hasOwn(keywords, keyword) && !ANNOTATIONS.test(keyword)) refuse(keyword);
  }
  const checks = Object.keys(keywords)
    .filter((keyword) => keyword in schema)
    .map((keyword) => keywords[keyword]!(schema[keyword] as never) || refuse(keyword));
  return (value, path, found) => {
    for (const check of checks) check(value, path, found);
  };
}

/** Throws for a schema with any other keyword. */
export function interpret(schema: JsonObject): (object: JsonObject) => Breach[] {
  const check = checkOf(schema);
  return (object) => breaches(check, object);
}
