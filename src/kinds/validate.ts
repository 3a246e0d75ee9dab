import type { Ajv, ErrorObject } from 'ajv';
import { invalid } from '../errors.js';
import { isObject, type Json, type JsonObject } from '../value/json.js';
import { longerThan } from '../value/text.js';
import { isStrictTime } from '../value/time.js';
import { isBuiltIn } from './catalogue.js';
import type { Kind } from './kind.js';
import { MAX_BYTES } from './schema.js';
import type { FieldFault, FieldPath } from './violations.js';
import { envelopeSchema, ownSchema } from './whole-schema.js';

/** Finds an object's wrong fields. With `force`, only those that break the envelope's rules. */
export type Validator = (object: JsonObject, force: boolean) => FieldFault[];

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};

/** These only say that a part of them failed, and that part has an error of its own. */
const ECHOES = ['if', 'propertyNames'];

async function loadAjv(): Promise<Ajv> {
  const [ajvModule, formatsModule] = await Promise.all([import('ajv'), import('ajv-formats')]);
  // Both are CommonJS, so what `default` holds depends on who loaded them.
  const unwrap = <T extends object>(loaded: T | { default: T }): T =>
    'default' in loaded && loaded.default !== loaded ? unwrap(loaded.default) : (loaded as T);
  const AjvClass = unwrap(ajvModule) as unknown as typeof Ajv;
  const addFormats = unwrap(formatsModule) as unknown as (ajv: Ajv) => void;
  const options = { allErrors: true, ownProperties: true, strict: false, addUsedSchema: false };
  const ajv = new AjvClass({ ...options, validateSchema: false, logger: false });
  addFormats(ajv);
  ajv.addFormat('date-time', isStrictTime);
  return ajv.addKeyword({
    keyword: MAX_BYTES,
    type: 'string',
    schemaType: 'number',
    errors: false,
    validate: (bytes: number, text: string) => !longerThan(text, bytes),
    error: { message: ({ schema }) => `must be at most ${schema} bytes of UTF-8` },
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

function describe({ keyword, params, message, propertyName }: ErrorObject): string {
  if (propertyName !== undefined) return `is not an allowed key: it ${message}`;
  if (keyword === 'required') return 'is required';
  if (keyword === 'additionalProperties') return 'is not a known field';
  if (keyword === 'minLength' && params.limit === 1) return 'must not be empty';
  if (keyword === 'format' && params.format === 'date-time') {
    return 'must be a real time such as 2024-01-31T12:00:00Z';
  }
  if (keyword === 'enum') {
    const values = (params.allowedValues as Json[]).filter((value) => value !== null);
    return `must be one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
  }
  if (keyword !== 'type') return message ?? 'is wrong';
  const words = [params.type as string[]].flat().flatMap((type) => TYPE_WORDS[type] ?? []);
  return `must be ${words.join(' or ') || 'null'}`;
}

function faultsOf(object: JsonObject, errors: readonly ErrorObject[]): FieldFault[] {
  const faults = new Map<string, FieldFault>();
  for (const error of errors) {
    if (ECHOES.includes(error.keyword)) continue;
    const key =
      error.params.missingProperty ?? error.params.additionalProperty ?? error.propertyName;
    const path = [...fieldPathOf(object, error.instancePath), ...(key === undefined ? [] : [key])];
    const fault = { path, description: describe(error) };
    faults.set(JSON.stringify(fault), fault);
  }
  return [...faults.values()];
}

/** Ajv skips a malformed part of a schema, and an asynchronous schema would pass every object. */
function checkSchema(compiler: Ajv, schema: JsonObject): void {
  if (schema.$async) throw new Error('$async is not supported');
  if (compiler.validate('http://json-schema.org/draft-07/schema', schema)) return;
  throw new Error(compiler.errorsText(compiler.errors!.slice(0, 1), { dataVar: 'schema' }));
}

let ajv: Promise<Ajv> | undefined;

async function compile(kind: Kind): Promise<Validator> {
  const compiler = await (ajv ??= loadAjv());
  const compiled = (schema: JsonObject): ((object: JsonObject) => ErrorObject[]) => {
    const validate = compiler.compile(schema);
    // Ajv would otherwise keep every schema of every engine for good.
    compiler.removeSchema(schema);
    return (object) => (validate(object) ? [] : validate.errors!);
  };
  try {
    // The check compiles the schema of schemas, which would slow a first write for nothing.
    if (kind.schema && !isBuiltIn(kind)) checkSchema(compiler, kind.schema);
    const [envelope, own] = [compiled(envelopeSchema(kind)), compiled(ownSchema(kind))];
    return (object, force) => faultsOf(object, envelope(object).concat(force ? [] : own(object)));
  } catch (cause) {
    const message = `The schema of ${kind.kind} is not valid: ${(cause as Error).message}.`;
    throw invalid('INVALID_KIND', message, { cause });
  }
}

const validators = new WeakMap<Kind, Promise<Validator>>();

/** A kind's validator. Ajv is loaded, and the schema compiled, on first use. */
export function validatorOf(kind: Kind): Promise<Validator> {
  let validator = validators.get(kind);
  if (!validator) validators.set(kind, (validator = compile(kind)));
  return validator;
}
