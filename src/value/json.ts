import { isLongInteger } from './number.js';
import { compareText } from './text.js';

/** A JSON value that is neither `null` nor a container. */
export type Scalar = string | number | boolean;
export type Json = Scalar | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isEmptyObject(value: unknown): boolean {
  if (!isObject(value)) return false;
  for (const key in value) if (Object.hasOwn(value, key)) return false;
  return true;
}

/** The value under `key`, never an inherited one. */
export function own(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** The same for any value: nothing unless it is an object. */
export function member(value: Json | undefined, key: string): Json | undefined {
  return isObject(value) ? own(value, key) : undefined;
}

/** Assigns a key that a caller chose: `__proto__` is an ordinary key here. */
export function put<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else {
    const property = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(object, key, property);
  }
}

/** A deep copy of a value that is known to be JSON. */
export function copy<T extends Json>(value: T): T {
  return (typeof value === 'object' && value !== null ? copyContainer(value) : value) as T;
}

// Spreading copies the shape in one step, and makes `__proto__` an own key that is safe to assign.
function copyContainer(source: Json[] | JsonObject): Json {
  if (Array.isArray(source)) {
    const list = source.slice();
    for (let i = 0; i < list.length; i++) {
      const value = list[i];
      if (typeof value === 'object' && value !== null) list[i] = copyContainer(value);
    }
    return list;
  }
  const object = { ...source };
  for (const key in source) {
    const value = source[key];
    if (typeof value === 'object' && value !== null) object[key] = copyContainer(value);
  }
  return object;
}

/**
 * A program's own value as JSON would hold it: a `Date` is a time and a `bigint` a number. What JSON
 * cannot hold, such as `NaN` or a function, gives nothing. It does not look inside a list or a map.
 */
export function asJson(value: unknown): Json | undefined {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isNaN(value) ? undefined : value;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : value.toISOString();
  if (typeof value === 'object') return value as Json;
  if (typeof value !== 'bigint') return undefined;
  const digits = String(value);
  return isLongInteger(digits) ? digits : Number(value);
}

/** Compact JSON with a map's keys in code point order: equal values have equal text. */
export function canonicalJson(given: Json): string {
  const value = asJson(given) ?? null;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${Array.from(value, canonicalJson).join(',')}]`;
  const members = Object.keys(value)
    .filter((key) => value[key] !== undefined)
    .sort(compareText)
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key]!)}`);
  return `{${members.join(',')}}`;
}

/** About the length of a value's JSON, and seldom more, found without writing it. */
export function roughBytes(value: unknown): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 1;
  let bytes = 2;
  if (Array.isArray(value)) for (const item of value) bytes += roughBytes(item) + 1;
  else for (const key in value) bytes += key.length + 3 + roughBytes((value as JsonObject)[key]);
  return bytes;
}
