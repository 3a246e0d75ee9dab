import { invalid, textOfError } from '../errors.js';
import type { Json, JsonObject } from '../value/json.js';
import { isBuiltIn } from './catalogue.js';
import { checkSchema, compileSchema } from './compile-schema.js';
import { interpret, type Breach } from './interpret.js';
import type { Kind } from './kind.js';
import { standardFaults, standardOf } from './standard-schema.js';
import type { FieldFault } from './violations.js';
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

function describe({ keyword, params, message, propertyName }: Breach): string {
  if (propertyName !== undefined) return `is not an allowed key: it ${message}`;
  if (keyword === 'required') return 'is required';
  if (/^(?:additional|unevaluated)Properties$/.test(keyword)) return 'is not a known field';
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

function faultsOf(breaches: readonly Breach[]): FieldFault[] {
  const faults = new Map<string, FieldFault>();
  const at = (path: Breach['path']): string => JSON.stringify(path);
  // A required field that is `null` may also be of the wrong type, which says more.
  const mistyped = new Set(
    breaches.flatMap(({ keyword, path }) => (keyword === 'type' ? [at(path)] : [])),
  );
  for (const breach of breaches) {
    if (breach.keyword === 'required' && mistyped.has(at(breach.path))) continue;
    const fault = { path: breach.path, description: describe(breach) };
    faults.set(JSON.stringify(fault), fault);
  }
  return [...faults.values()];
}

/** An object's depth is limited, so only a circle of references overflows the stack. */
function wrongSchema({ kind }: Kind, cause: unknown): Error {
  const why =
    cause instanceof RangeError
      ? 'a $ref leads back to itself without going into a field or an element'
      : textOfError(cause);
  return invalid('INVALID_KIND', `The schema of ${kind} is not valid: ${why}.`, { cause });
}

async function ownCheck(kind: Kind): Promise<(object: JsonObject) => Breach[]> {
  if (!kind.schema || isBuiltIn(kind)) return interpret(ownSchema(kind));
  try {
    await checkSchema(kind.schema);
    const check = await compileSchema(ownSchema(kind));
    return (object) => {
      try {
        return check(object);
      } catch (cause) {
        throw wrongSchema(kind, cause);
      }
    };
  } catch (cause) {
    if (cause instanceof EvalError) return withoutCodeGeneration(kind);
    throw wrongSchema(kind, cause);
  }
}

function withoutCodeGeneration(kind: Kind): (object: JsonObject) => Breach[] {
  try {
    return interpret(ownSchema(kind));
  } catch (cause) {
    const message = `In the schema of ${kind.kind}, ${textOfError(cause)}, which is forbidden here. Give the kind a Standard Schema, such as Zod's.`;
    throw invalid('INVALID_KIND', message, { cause });
  }
}

async function compile(kind: Kind): Promise<Validator> {
  const envelope = interpret(envelopeSchema(kind));
  const standard = standardOf(kind.schema);
  if (standard) {
    return (object, force) =>
      faultsOf(envelope(object)).concat(force ? [] : standardFaults(kind, standard, object));
  }
  const own = await ownCheck(kind);
  return (object, force) => faultsOf(envelope(object).concat(force ? [] : own(object)));
}

const validators = new WeakMap<Kind, Promise<Validator>>();

/** A kind's validator. Its schema is compiled on first use. */
export function validatorOf(kind: Kind): Promise<Validator> {
  let validator = validators.get(kind);
  if (!validator) validators.set(kind, (validator = compile(kind)));
  return validator;
}
