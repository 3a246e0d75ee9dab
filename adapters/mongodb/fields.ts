// The names of a document's fields. Those of an object's form never start with `_`.
import type { Path } from '../../src/value/path.js';

/** The version of the layout that this release writes, and the newest that it reads. */
export const FORMAT = 2;
/** What every document of this format holds, and so also the query for them. */
export const CURRENT = { _f: FORMAT };

/** The document's own fields, beside `_id`, which is the record's key. */
export const VERSION = '_v';
export const TEXT = '_j';
export const PROPAGATES = '_p';
/** The namespace is stored twice, so that a query can choose whether MongoDB uses the index. */
export const INDEXED_NAMESPACE = '_n';
export const SCANNED_NAMESPACE = '_m';

/** What follows a key's name in each of the fields that describe what the key reaches. */
export const Part = {
  /** The scalars: one alone, or an array. A `null` in the array says that they are not the value. */
  scalars: '',
  /** The forms of the maps, merged. */
  members: '/',
  /** The JSON of a `null`, `[]` or `{}`. */
  blank: '~',
  /** The key of each time. */
  times: '@',
  /** Each integer text as a Decimal128, and each decimal text as a plain number. */
  numbers: '+',
  /** In a list that holds times, the strings that are not times. */
  untimed: "'",
  /** The sort key of each scalar, where none of the other parts gives them all. */
  keys: '#',
} as const;
export type Part = keyof typeof Part;

/** MongoDB stores documents up to 180 deep, and a form is as deep as its object. */
export const DEEPEST = 150;

const UNSAFE = /^_|[^\w-]/g;

/** A key as a field name that MongoDB and its driver read nothing into. */
export function nameOf(key: string): string {
  const escape = (unit: string): string => `%${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return key === '' ? '%' : key.replace(UNSAFE, escape);
}

export function keyOf(name: string): string {
  const unescape = (_: string, hex: string): string => String.fromCharCode(parseInt(hex, 16));
  return name === '%' ? '' : name.replace(/%(.{4})/g, unescape);
}

/** The dotted name of one part of what a path reaches. */
export function fieldOf(path: Path, part: Part = 'scalars'): string {
  if (part === 'scalars' && path.length === 1 && path[0] === 'uuid') return '_id';
  if (path.length > DEEPEST) return '_nothing';
  return path.map(nameOf).join(`${Part.members}.`) + Part[part];
}

/** The expression for the first of `parts` that a document has. It is missing if it has none. */
export function firstOf(path: Path, ...parts: Part[]): unknown {
  const fields = parts.map((part) => `$${fieldOf(path, part)}`);
  return fields.length === 1 ? fields[0] : { $ifNull: fields };
}

/** The expression for an array, from one that gives an array, a single value or nothing. */
export function asArray(expression: unknown): object {
  const array = { $cond: [{ $isArray: ['$$value'] }, '$$value', ['$$value']] };
  return { $let: { vars: { value: { $ifNull: [expression, []] } }, in: array } };
}
