// Guesses where a document keeps its rows.
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { shown } from '../../wording.js';
import { mayBeResponse } from '../formats/envelope.js';
import { parseLeniently } from '../formats/non-finite.js';
import type { ReadContext } from '../formats/format.js';
import type { Segment } from '../formats/segment.js';
import { EVERY_KEY, printRowPath, type RowPath } from './row-path.js';

/** Where other APIs put the rows of a response. */
const WRAPPERS = /^(?:data|items|objects|records|results|rows|value)$/i;
/** Where scanners put theirs, often beside a longer list of rules. */
const REPORTS = /^(?:results|vulnerabilities|findings|issues|matches)$/i;
const DEEPEST = 6;
/** How many objects of a list are looked into. */
const SAMPLE = 200;

interface Collection {
  readonly path: RowPath;
  readonly objects: JsonObject[];
  /** Its share of what the objects above it hold. */
  readonly share: number;
}

/** About the length of a value's text. */
function sizeOf(value: Json, depth = 0): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null || depth > 2 * DEEPEST) return 4;
  let size = 2;
  for (const key in value) size += key.length + sizeOf((value as JsonObject)[key]!, depth + 1);
  return size;
}

/** Whether an object is a map of like objects, rather than a record with objects for fields. */
function isMap(value: JsonObject, key: string): boolean {
  const [first, ...others] = Object.values(value);
  if (!isObject(first) || !others.every(isObject)) return false;
  const keys = Object.keys(first);
  if (others.length === 0) return REPORTS.test(key);
  return others.every((other) => keys.some((name) => Object.hasOwn(other, name)));
}

/**
 * A stricter test, for a whole document and for maps of lists, where a record is likelier: no key is
 * one that usually holds rows, and the objects under each share most of their keys.
 */
function isEvenMap(value: JsonObject): boolean {
  const entries = Object.entries(value).slice(0, SAMPLE);
  if (entries.some(([key]) => WRAPPERS.test(key) || REPORTS.test(key))) return false;
  const [first, ...others] = entries.flatMap(([, held]) =>
    Array.isArray(held) ? held.slice(0, 1) : [held],
  );
  if (!isObject(first) || others.length === 0) return false;
  const keys = Object.keys(first);
  return others.every(
    (other) =>
      isObject(other) && 2 * keys.filter((key) => Object.hasOwn(other, key)).length > keys.length,
  );
}

/** The nearest lists and maps of objects below some objects, largest first. */
function collectionsIn(parents: readonly JsonObject[], above: RowPath): Collection[] {
  const found = new Map<string, { path: RowPath; objects: JsonObject[]; size: number }>();
  const add = (path: RowPath, values: Json[]): void => {
    const name = printRowPath(path);
    const entry = found.get(name) ?? found.set(name, { path, objects: [], size: 0 }).get(name)!;
    entry.objects.push(...values.slice(0, SAMPLE).filter(isObject));
    entry.size += sizeOf(values);
  };
  const visit = (object: JsonObject, path: RowPath): void => {
    for (const [key, value] of path.length < DEEPEST ? Object.entries(object) : []) {
      // The runs of a clean report have an empty list.
      const isClean = above.length > 0 && REPORTS.test(key);
      if (Array.isArray(value) && (value.length > 0 ? isObject(value[0]) : isClean))
        add([...path, key], value);
      else if (!isObject(value)) continue;
      else if (isMap(value, key) || isEvenMap(value))
        add([...path, key, EVERY_KEY], Object.values(value).flat());
      else visit(value, [...path, key]);
    }
  };
  const sample = parents.slice(0, SAMPLE);
  for (const parent of sample) visit(parent, above);
  if (found.size === 0) return [];
  const total = sizeOf(sample);
  return [...found.values()]
    .map(({ size, ...collection }) => ({ ...collection, share: size / total }))
    .sort((a, b) => b.share - a.share);
}

const isReport = ({ path }: Collection): boolean =>
  REPORTS.test(path.findLast((step) => step !== EVERY_KEY) ?? '');

/** Goes on down while the objects only group others, as a SARIF run does its results. */
function innermost(collection: Collection): RowPath {
  const { objects, path } = collection;
  if (objects.some(hasIdentity)) return path;
  const below = collectionsIn(objects, path);
  const inner = below.find(isReport) ?? below.find(({ share }) => share > 0.5);
  const deeper = inner && innermost(inner);
  // Findings have long lists of their own, so below a report's name only another such name counts.
  const counts = deeper && (!isReport(collection) || isReport({ ...inner, path: deeper }));
  return counts ? deeper : path;
}

const hasIdentity = ({ uuid, id, spec }: JsonObject): boolean => (uuid ?? id ?? spec) !== undefined;

/** The collections of a document, which may be a map of rows itself. */
function collectionsOf(document: JsonObject): Collection[] {
  if (!isEvenMap(document)) return collectionsIn([document], []);
  const objects = Object.values(document).flat().slice(0, SAMPLE).filter(isObject);
  return [{ path: [EVERY_KEY], objects, share: 1 }];
}

/** Up to three row paths that would give rows of a document, the likeliest first. */
export function likelyPaths(document: JsonObject): string[] {
  return collectionsOf(document).slice(0, 3).map(innermost).map(printRowPath);
}

/** The row path of a value that is plainly a wrapper, however many others follow it. */
function wrapperPath(value: JsonObject): RowPath | undefined {
  const isResource = (held: Json | undefined): boolean =>
    isObject(held) && typeof held.uuid === 'string' && isObject(held.meta ?? held.spec);
  const holdsRows = ([name, held]: [string, Json]): boolean =>
    Array.isArray(held)
      ? isResource(held[0]) || (WRAPPERS.test(name) && isObject(held[0]) && value.id === undefined)
      : isResource(held);
  return Object.entries(value).find(holdsRows)?.slice(0, 1) as RowPath | undefined;
}

/** The row path of a value that mostly holds other objects. */
function bulkPath(value: JsonObject): RowPath | undefined {
  if ((value.uuid ?? value.spec) !== undefined) return undefined;
  // A row may have an id and long lists, but so may a report.
  const collections = collectionsOf(value).filter(
    (collection) => !hasIdentity(value) || (isReport(collection) && collection.share > 0.5),
  );
  const share = collections.reduce((sum, collection) => sum + collection.share, 0);
  const found = collections.find(isReport) ?? (share > 0.5 ? collections[0] : undefined);
  return found && innermost(found);
}

/** How many values a segment has, and the first if it stands outside any response. */
function firstValue(segment: Segment, isWanted: boolean): { count: number; value?: Json } {
  if ('rows' in segment) return { count: segment.rows.length, value: segment.rows[0]?.row };
  const count = segment.spans.reduce((sum, { marks }) => sum + marks.length / 3, 0);
  const { marks: [start = 0, end = -1] = [], envelope } = segment.spans[0] ?? {};
  if (!isWanted || end < 0 || envelope) return { count };
  const { buffer, byteOffset } = segment.bytes;
  const bytes = Buffer.from(buffer, byteOffset + start, end - start);
  // A resource gets no advice, so it need not be parsed.
  if (/^\{\s*"uuid"/.test(bytes.toString('latin1', 0, 32))) return { count };
  const text = bytes.toString();
  return { count, value: parseLeniently(text) };
}

/** Passes on the segments of a file that is read without a row path, and warns if it needs one. */
export async function* withRowPathAdvice(
  segments: AsyncIterable<Segment>,
  { file, isJoined, warn }: ReadContext,
): AsyncGenerator<Segment> {
  const advise = (path: RowPath): void => {
    const text = printRowPath(path);
    const argument = /^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
    const advice = isJoined
      ? `end the name in --join with #${argument}`
      : `add --row-path ${argument}`;
    warn(`${file}: The rows seem to be under ${shown(text)}. If so, ${advice}`);
  };
  let values = 0;
  let ifAlone: RowPath | undefined;
  for await (const segment of segments) {
    const { count, value } = values > 1 ? { count: 0 } : firstValue(segment, values === 0);
    if (values === 0 && isObject(value) && !mayBeResponse(value)) {
      const wrapper = (value.uuid ?? value.spec) === undefined && wrapperPath(value);
      const bulk = count === 1 ? bulkPath(value) : undefined;
      if (wrapper) advise(bulk && [wrapper[0], EVERY_KEY].includes(bulk[0]) ? bulk : wrapper);
      else ifAlone = bulk;
    }
    values += count;
    yield segment;
  }
  if (ifAlone && values === 1) advise(ifAlone);
}
