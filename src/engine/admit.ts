import { invalid } from '../errors.js';
import { inBatch, invalidObject, MOST_FAULTS, type FieldFault } from '../kinds/violations.js';
import { pastLimit, type Limits } from '../limits.js';
import { isObject, type Json, type JsonObject } from '../value/json.js';
import { parseJson } from '../value/parse-json.js';
import { longerThan } from '../value/text.js';
import { shown } from '../wording.js';

/** The most bytes of JSON for each unit of the size estimate: a long number counts as one unit. */
const MAX_BYTES_PER_UNIT = 25;

const classOf = (value: object): string => Object.prototype.toString.call(value).slice(8, -1);

/** Whether an object is plain data. One from another realm or of a plain class counts. */
const isPlain = (value: object): boolean =>
  Object.getPrototypeOf(value) === Object.prototype ||
  (classOf(value) === 'Object' && typeof (value as { toJSON?: unknown }).toJSON !== 'function');

function whyNotJson(value: unknown): string {
  if (typeof value === 'bigint') return 'is a bigint, which JSON cannot hold (write it as text)';
  if (value instanceof Date) return 'is a Date, which JSON cannot hold (use toISOString())';
  if (typeof value === 'object') {
    return `is an instance of ${value?.constructor?.name ?? 'a class'}, which JSON cannot hold`;
  }
  const what = typeof value === 'number' || value === undefined ? value : `a ${typeof value}`;
  return `is ${what}, which JSON cannot hold`;
}

type Mode = 'copy' | 'normalise' | 'read';

/** Validates incoming objects: one pass checks that each is JSON within the limits, and copies it. */
export class Admission {
  /** At most the bytes of the last object's JSON, and usually close to it. */
  units = 0;
  readonly #limits: Limits;
  /** The containers being copied, outermost first, and the key at which each stands. */
  readonly #open: object[] = [];
  readonly #keys: (string | number)[] = [];
  readonly #faults: FieldFault[] = [];
  /** Whether the object is copied, normalised in place because it was parsed here, or only read. */
  #mode: Mode = 'copy';

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** A copy that shares nothing with `value`. A member that is `undefined` is left out. */
  object(value: unknown): JsonObject {
    return this.#take(value, 'copy');
  }

  #take(value: unknown, mode: Mode): JsonObject {
    if (!isObject(value)) {
      throw invalid('INVALID_OBJECT', `Expected a JSON object, not ${shown(value)}.`);
    }
    this.units = 0;
    this.#mode = mode;
    const object = this.#value(value, '', 0) as JsonObject;
    if (this.#faults.length > 0) throw invalidObject(this.#faults.splice(0));
    return this.#sized(object);
  }

  /** An object, or the JSON text of one. If `shallow`, only its top level is the caller's to keep. */
  row(row: unknown, shallow = false): JsonObject {
    if (typeof row !== 'string') return shallow ? { ...this.#take(row, 'read') } : this.object(row);
    let parsed: Json;
    try {
      parsed = parseJson(row.charCodeAt(0) === 0xfeff ? row.slice(1) : row);
    } catch (cause) {
      throw invalid('INVALID_JSON', `The text is not JSON: ${(cause as Error).message}.`, {
        cause,
      });
    }
    return this.#take(parsed, 'normalise');
  }

  #sized(object: JsonObject): JsonObject {
    const { objectBytes } = this.#limits;
    if (
      this.units * MAX_BYTES_PER_UNIT > objectBytes &&
      longerThan(JSON.stringify(object), objectBytes)
    ) {
      throw pastLimit(this.#limits, 'objectBytes');
    }
    return object;
  }

  /** Checks a value that is not a string, at `key` of the enclosing container. */
  #value(value: unknown, key: string | number, depth: number): Json {
    this.#keys[depth] = key;
    this.units++;
    if (typeof value === 'object') return value && this.#container(value, depth);
    // Adding zero turns -0, which no store on disk would keep, into 0.
    if (typeof value === 'number' && Number.isFinite(value)) return value + 0;
    return typeof value === 'boolean' ? value : this.#refuse(depth, whyNotJson(value));
  }

  #container(value: object, depth: number): Json {
    for (let above = 0; above < depth; above++) {
      if (this.#open[above] === value) return this.#refuse(depth, 'holds itself');
    }
    if (depth >= this.#limits.objectDepth) throw pastLimit(this.#limits, 'objectDepth');
    // Checked during the walk, since shared references could expand to more than memory holds.
    if (this.units > this.#limits.objectBytes) throw pastLimit(this.#limits, 'objectBytes');
    this.#open[depth] = value;
    if (Array.isArray(value)) return this.#list(value, depth);
    return isPlain(value) ? this.#members(value, depth) : this.#refuse(depth, whyNotJson(value));
  }

  #list(list: unknown[], depth: number): Json[] {
    if (list.length > this.#limits.objectBytes) throw pastLimit(this.#limits, 'objectBytes');
    const result = this.#mode === 'copy' ? [...list] : list;
    for (let index = 0; index < result.length; index++) {
      const item = result[index];
      if (typeof item === 'string') this.units += item.length + 2;
      else if (this.#mode === 'read') this.#value(item, index, depth + 1);
      else result[index] = this.#value(item, index, depth + 1);
    }
    return result as Json[];
  }

  // Spreading copies the shape in one step, and makes `__proto__` an own key that is safe to assign.
  // Strings, which most members are, then need no further work.
  #members(object: object, depth: number): JsonObject {
    const result = (this.#mode === 'copy' ? { ...object } : object) as Record<string, unknown>;
    const changing = this.#mode !== 'read';
    for (const key in result) {
      const member = result[key];
      if (typeof member === 'string') this.units += key.length + member.length + 5;
      else if (member === undefined) {
        if (changing) delete result[key];
      } else if (Object.hasOwn(result, key)) {
        this.units += key.length + 3;
        const value = this.#value(member, key, depth + 1);
        if (changing) result[key] = value;
      }
    }
    return result as JsonObject;
  }

  #refuse(depth: number, description: string): null {
    this.#faults.push({ path: this.#keys.slice(1, depth + 1), description });
    if (this.#faults.length >= MOST_FAULTS) throw invalidObject(this.#faults.splice(0));
    return null;
  }
}

/** A checked copy of one object. */
export function admit(value: unknown, limits: Limits): JsonObject {
  return new Admission(limits).object(value);
}

/** Checked copies of a batch of objects. An error says which one is wrong. */
export function admitAll(values: unknown, limits: Limits): JsonObject[] {
  if (!Array.isArray(values)) {
    throw invalid('INVALID_PARAMETER', `Expected a list of objects, not ${shown(values)}.`);
  }
  const admission = new Admission(limits);
  return Array.from(values, (value, index) => {
    try {
      return admission.object(value);
    } catch (error) {
      throw inBatch(error, index);
    }
  });
}
