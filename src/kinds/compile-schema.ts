// Compiles an embedder's JSON Schema with Ajv, which is loaded on first use.
import type { Ajv, ErrorObject, SchemaValidateFunction } from 'ajv';
import { isObject, own, type Json, type JsonObject } from '../value/json.js';
import { longerThan } from '../value/text.js';
import { isStrictTime } from '../value/time.js';
import { tooManyBytes, type Breach } from './interpret.js';
import { NOT_NULL } from './nulls.js';
import { MAX_BYTES } from './schema.js';
import type { FieldPath } from './violations.js';

/** Each draft, by the address of its schema of schemas. */
const DRAFTS = {
  'https://json-schema.org/draft/2020-12/schema': () => import('ajv/dist/2020.js'),
  'https://json-schema.org/draft/2019-09/schema': () => import('ajv/dist/2019.js'),
  'http://json-schema.org/draft-07/schema': () => import('ajv'),
};
type Draft = keyof typeof DRAFTS;

/** These only say that a part of them failed, and that part has an error of its own. */
const ECHOES = ['if', 'propertyNames'];

function draftOf({ $schema }: JsonObject): Draft {
  const year = /\/draft\/(2020-12|2019-09)\//.exec(String($schema))?.[1] ?? 'draft-07';
  return Object.keys(DRAFTS).find((address) => address.includes(year)) as Draft;
}

/** Compares the decimals that were written, since in doubles 19.99 / 0.01 is no whole number. */
function isMultiple(step: number, value: number): boolean {
  const [a, b] = [value, step].map((number) => {
    const [digits, power] = number.toExponential().split('e') as [string, string];
    const decimals = digits.split('.')[1]?.length ?? 0;
    return { digits: BigInt(digits.replace('.', '')), power: Number(power) - decimals };
  });
  const scale = (by: number): bigint => 10n ** BigInt(Math.max(0, by));
  return (a!.digits * scale(a!.power - b!.power)) % (b!.digits * scale(b!.power - a!.power)) === 0n;
}

const hasValues: SchemaValidateFunction = (names: string[], object: JsonObject) => {
  hasValues.errors = names
    .filter((name) => own(object, name) === null)
    .map((missingProperty) => ({ keyword: 'required', params: { missingProperty } }));
  return hasValues.errors.length === 0;
};

async function newAjv(draft: Draft): Promise<Ajv> {
  const [ajvModule, formatsModule] = await Promise.all([DRAFTS[draft](), import('ajv-formats')]);
  // Both are CommonJS, so what `default` holds depends on who loaded them.
  const unwrap = (loaded: object): unknown =>
    'default' in loaded && loaded.default !== loaded ? unwrap(loaded.default as object) : loaded;
  const options = { allErrors: true, ownProperties: true, strict: false, validateSchema: false };
  const ajv = new (unwrap(ajvModule) as typeof Ajv)({ ...options, logger: false });
  (unwrap(formatsModule) as (ajv: Ajv) => void)(ajv);
  return ajv
    .addFormat('date-time', isStrictTime)
    .addKeyword({ keyword: NOT_NULL, type: 'object', validate: hasValues })
    .addKeyword({
      keyword: MAX_BYTES,
      type: 'string',
      schemaType: 'number',
      errors: false,
      validate: (bytes: number, text: string) => !longerThan(text, bytes),
      error: { message: ({ schema }) => tooManyBytes(schema) },
    })
    .removeKeyword('multipleOf')
    .addKeyword({
      keyword: 'multipleOf',
      type: 'number',
      errors: false,
      validate: isMultiple,
      error: { message: ({ schema }) => `must be multiple of ${schema}` },
    });
}

function fieldPathOf(object: JsonObject, pointer: string): FieldPath {
  let value: Json | undefined = object;
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    const holder = value;
    value = Array.isArray(holder)
      ? holder[Number(key)]
      : isObject(holder)
        ? holder[key]
        : undefined;
    return Array.isArray(holder) ? Number(key) : key;
  });
}

function breachOf(object: JsonObject, error: ErrorObject): Breach {
  const { missingProperty, additionalProperty, unevaluatedProperty } = error.params;
  const key = missingProperty ?? additionalProperty ?? unevaluatedProperty ?? error.propertyName;
  const path = [...fieldPathOf(object, error.instancePath), ...(key === undefined ? [] : [key])];
  return { ...error, path };
}

/** Shared, since a schema of schemas is slow to compile. */
const checkers: Partial<Record<Draft, Promise<Ajv>>> = {};

/** Ajv skips a malformed part of a schema, and an asynchronous schema would pass every object. */
export async function checkSchema(schema: JsonObject): Promise<void> {
  if (schema.$async) throw new Error('$async is not supported');
  const draft = draftOf(schema);
  const checker = await (checkers[draft] ??= newAjv(draft));
  if (checker.validate(draft, schema)) return;
  throw new Error(checker.errorsText(checker.errors!.slice(0, 1), { dataVar: 'schema' }));
}

/** Each schema has a compiler of its own, so two may share an `$id`, and none outlives its engine. */
export async function compileSchema(schema: JsonObject): Promise<(object: JsonObject) => Breach[]> {
  const validate = (await newAjv(draftOf(schema))).compile(schema);
  return (object) =>
    (validate(object) ? [] : validate.errors!)
      .filter(({ keyword }) => !ECHOES.includes(keyword))
      .map((error) => breachOf(object, error));
}
