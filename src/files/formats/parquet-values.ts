// Parquet's values as JSON.
import { isUtf8 } from 'node:buffer';
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { put, type Json, type JsonObject } from '../../value/json.js';
import { survivesDouble } from '../../value/number.js';
import { clockText } from './time-text.js';

type Converter = (value: unknown) => Json;

const NANOSECONDS = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };

export const isStruct = ({ element, children }: SchemaTree): boolean =>
  children.length > 0 &&
  !element.converted_type &&
  !element.logical_type &&
  element.repetition_type !== 'REPEATED';

export const nodesOf = (node: SchemaTree): SchemaTree[] => [
  node,
  ...node.children.flatMap(nodesOf),
];

/** Whether it may have more digits than a double holds. */
export const isWideDecimal = ({ precision = 0 }: SchemaElement): boolean => precision > 15;

/** A column as the library should read it: a wide decimal as its integer, which it would round. */
export const undecoded = (element: SchemaElement): SchemaElement =>
  isWideDecimal(element)
    ? { ...element, converted_type: undefined, logical_type: undefined }
    : element;

function decimalOf(unscaled: bigint | Uint8Array, scale: number): Json {
  const integer =
    typeof unscaled === 'bigint'
      ? unscaled
      : BigInt.asIntN(8 * unscaled.length, BigInt(`0x0${Buffer.from(unscaled).toString('hex')}`));
  const unit = 10n ** BigInt(scale);
  const whole = String(integer / unit);
  return integer % unit === 0n && !survivesDouble(whole) ? whole : Number(`${integer}e-${scale}`);
}

function clockUnitOf({ logical_type, converted_type }: SchemaElement): bigint | undefined {
  if (logical_type?.type === 'TIME') return NANOSECONDS[logical_type.unit];
  if (converted_type === 'TIME_MILLIS') return NANOSECONDS.MILLIS;
  return converted_type === 'TIME_MICROS' ? NANOSECONDS.MICROS : undefined;
}

/** The shortest decimal that is the same 32-bit float: 7.1, not 7.099999904632568. */
function shortest(value: number): number {
  for (let digits = 6; digits < 10; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/** For any column, by the types of its values alone. */
function plainConverter(column: SchemaTree, onNonFinite: () => void): Converter {
  const hasFloats = nodesOf(column).some(({ element }) => element.type === 'FLOAT');
  return function toJson(value): Json {
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') {
      if (!Number.isFinite(value)) return (onNonFinite(), null);
      return hasFloats && !Number.isInteger(value) ? shortest(value) : value + 0;
    }
    if (typeof value === 'bigint')
      return survivesDouble(String(value)) ? Number(value) : String(value);
    if (value === null || value === undefined) return null;
    if (Array.isArray(value)) return value.map(toJson);
    if (value instanceof Uint8Array)
      return Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'base64');
    const object: JsonObject = {};
    for (const key of Object.keys(value)) put(object, key, toJson((value as JsonObject)[key]));
    return object;
  };
}

/** Gives a function that copies the library's values of a column into JSON. */
export function converter(column: SchemaTree, onNonFinite: () => void): Converter {
  const { element, children } = column;
  const plain = plainConverter(column, onNonFinite);
  if (isStruct(column)) {
    const names = children.map((child) => child.element.name);
    const converters = children.map((child) => converter(child, onNonFinite));
    return (value) => {
      if (value === null || value === undefined) return null;
      const object: JsonObject = {};
      for (let i = 0; i < names.length; i++)
        put(object, names[i]!, converters[i]!((value as JsonObject)[names[i]!]));
      return object;
    };
  }
  const unit = clockUnitOf(element);
  if (unit === undefined && !isWideDecimal(element)) return plain;
  return function exact(value): Json {
    if (value === null || value === undefined) return null;
    if (Array.isArray(value)) return value.map(exact);
    return unit === undefined
      ? decimalOf(value as bigint | Uint8Array, element.scale ?? 0)
      : clockText(BigInt(value as number | bigint) * unit);
  };
}
