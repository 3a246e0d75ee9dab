// Parquet's values as JSON.
import { isUtf8 } from 'node:buffer';
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { isListLike, isMapLike } from 'hyparquet/src/schema.js';
import { put, type Json, type JsonObject } from '../../value/json.js';
import { survivesDouble } from '../../value/number.js';
import { clockText, dateText } from '../../value/time-text.js';
import { shown } from '../../wording.js';
import { parseLeniently } from './non-finite.js';

/** It may change the lists and structs that it is given. It is never given `null`. */
export type Converter = (value: unknown) => Json;

const NANOSECONDS = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };

const typeOf = ({ converted_type, logical_type }: SchemaElement): string | undefined =>
  converted_type ?? logical_type?.type;

export const isStruct = ({ element, children }: SchemaTree): boolean =>
  children.length > 0 && !typeOf(element) && element.repetition_type !== 'REPEATED';

export const nodesOf = (node: SchemaTree): SchemaTree[] => [
  node,
  ...node.children.flatMap(nodesOf),
];

/** Whether its values are decoded here, since the library would round, refuse or overlook their type. */
export function isDecodedHere(element: SchemaElement): boolean {
  const { converted_type: converted, precision = 0 } = element;
  const type = typeOf(element);
  if (type === 'DECIMAL') return !converted || precision > 15;
  return type === 'INTERVAL' || type === 'JSON' || (type === 'DATE' && !converted);
}

/** A list whose repeated group is the item itself, as Avro and Thrift write it. The library knows only the newer form. */
function isOldList({ element, children: [group] }: SchemaTree): boolean {
  if (typeOf(element) !== 'LIST' || group?.element.repetition_type !== 'REPEATED') return false;
  const [field, second] = group.children;
  const isNamedSo = ['array', `${element.name}_tuple`].includes(group.element.name);
  return !!second || (!!field && isNamedSo && field.element.repetition_type !== 'REPEATED');
}

/** A column's elements as the library should read them. A map is its entries, whose keys have types too. */
export function elementsToRead(node: SchemaTree): SchemaElement[] {
  const { element, children } = node;
  if (typeOf(element) === 'VARIANT') return nodesOf(node).map((inner) => inner.element);
  const isBare = isDecodedHere(element) || isMapLike(node) || isOldList(node);
  return [
    isBare ? { ...element, converted_type: undefined, logical_type: undefined } : element,
    ...children.flatMap(elementsToRead),
  ];
}

function decimalOf(unscaled: number | bigint | Uint8Array, scale: number): Json {
  const integer =
    typeof unscaled === 'object'
      ? BigInt.asIntN(8 * unscaled.length, BigInt(`0x0${Buffer.from(unscaled).toString('hex')}`))
      : BigInt(unscaled);
  const unit = 10n ** BigInt(scale);
  const whole = String(integer / unit);
  return integer % unit === 0n && !survivesDouble(whole) ? whole : Number(`${integer}e-${scale}`);
}

/** Months, days and milliseconds, as a duration of ISO 8601. */
function intervalText(bytes: Buffer): string {
  const [months, days, ms] = [0, 4, 8].map((at) => bytes.readUInt32LE(at));
  const date = `${months ? `${months}M` : ''}${days ? `${days}D` : ''}`;
  return `P${date}${ms || !date ? `T${ms! / 1000}S` : ''}`;
}

function clockUnitOf({ logical_type, converted_type }: SchemaElement): bigint | undefined {
  if (logical_type?.type === 'TIME') return NANOSECONDS[logical_type.unit];
  if (converted_type === 'TIME_MILLIS') return NANOSECONDS.MILLIS;
  return converted_type === 'TIME_MICROS' ? NANOSECONDS.MICROS : undefined;
}

/** The shortest decimal that is the same 32-bit float: 7.1, not 7.099999904632568. */
function shortest(value: number): number {
  for (let digits = 6; digits < 10 && !Number.isInteger(value); digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/** Copies any value, by its type alone. */
function plainConverter(onNonFinite: () => void): Converter {
  return function toJson(value): Json {
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number')
      return Number.isFinite(value) ? value + 0 : (onNonFinite(), null);
    if (typeof value === 'bigint') {
      const number = Number(value);
      return Number.isSafeInteger(number) || survivesDouble(String(value)) ? number : String(value);
    }
    if (value === null || value === undefined) return null;
    if (Array.isArray(value)) return value.map(toJson);
    if (value instanceof Uint8Array)
      return Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'base64');
    const object: JsonObject = {};
    for (const key of Object.keys(value)) put(object, key, toJson((value as JsonObject)[key]));
    return object;
  };
}

/** For single values. Nothing, where the library's are JSON already. */
export function leafConverter(
  { element, path }: SchemaTree,
  onNonFinite: () => void,
): Converter | undefined {
  const plain = plainConverter(onNonFinite);
  const type = typeOf(element) ?? element.type;
  const unit = clockUnitOf(element);
  if (unit !== undefined) return (value) => clockText(BigInt(value as number | bigint) * unit);
  if (type === 'UTF8' || type === 'STRING' || type === 'BOOLEAN') return undefined;
  if (type === 'FLOAT') return (value) => plain(shortest(value as number));
  if (!isDecodedHere(element)) return plain;
  if (type === 'DATE') return (value) => dateText(value as number);
  if (type === 'INTERVAL') return (value) => intervalText(Buffer.from(value as Uint8Array));
  if (type === 'DECIMAL') {
    const { scale = 0 } = element.logical_type?.type === 'DECIMAL' ? element.logical_type : element;
    return (value) => decimalOf(value as number | bigint | Uint8Array, scale);
  }
  return (value) => {
    const text = Buffer.from(value as Uint8Array).toString();
    const json = parseLeniently(text, onNonFinite);
    if (json === undefined) throw new Error(`${shown(text)} in ${path[0]} is not JSON`);
    return plain(json);
  };
}

export const converted = (value: unknown, convert: Converter | undefined): Json =>
  convert && value !== null ? convert(value) : (value as Json);

/**
 * For the values of a column, in the shape that the library gives them. Nothing, where they are JSON
 * already. `isListItem` marks the repeated group of a list, which stands for its only child.
 */
export function converter(
  node: SchemaTree,
  onNonFinite: () => void,
  isListItem = false,
): Converter | undefined {
  const convert = itemConverter(node, onNonFinite, isListItem);
  if (!convert || node.element.repetition_type !== 'REPEATED') return convert;
  return (items) => (items as unknown[]).map((item) => converted(item, convert));
}

function itemConverter(
  node: SchemaTree,
  onNonFinite: () => void,
  isListItem: boolean,
): Converter | undefined {
  const { element, children } = node;
  const [first] = children;
  if (!first) return leafConverter(node, onNonFinite);
  if (isListItem) return converter(first, onNonFinite);
  if (isOldList(node)) {
    const itemsOf = converter(first, onNonFinite);
    return (group) => converted((group as JsonObject)[first.element.name], itemsOf);
  }
  if (isListLike(node)) return converter(first, onNonFinite, true);
  if (typeOf(element) === 'VARIANT') return plainConverter(onNonFinite);
  if (isMapLike(node)) {
    const entriesOf = converter(first, onNonFinite);
    const [keyName, valueName] = first.children.map((child) => child.element.name);
    return (group) => {
      const map: JsonObject = {};
      const entries = converted((group as JsonObject)[first.element.name], entriesOf);
      for (const { [keyName!]: key, [valueName!]: value } of entries as JsonObject[])
        put(map, typeof key === 'string' ? key : JSON.stringify(key), value!);
      return map;
    };
  }
  const fields = children.flatMap((child) => {
    const { name } = child.element;
    // The library would take it for the struct's prototype.
    if (name === '__proto__') throw new Error(`a field of ${node.path[0]} is named ${name}`);
    const convert = converter(child, onNonFinite);
    return convert ? [{ name, convert }] : [];
  });
  if (fields.length === 0) return undefined;
  return (value) => {
    const struct = value as JsonObject;
    for (const { name, convert } of fields) struct[name] = converted(struct[name], convert);
    return struct;
  };
}
